// `vectorised` compiles a loop for each generation of vector instructions, and calls the best that
// the processor has. Arm needs no choice: every 64-bit Arm processor has NEON.
#pragma once

namespace tensorpeek {

#ifdef __x86_64__
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl"), gnu::flatten]] auto with_avx512(
    const auto& loop) {
  return loop();
}

[[gnu::target("avx2,fma"), gnu::flatten]] auto with_avx2(const auto& loop) { return loop(); }
#endif

auto vectorised(const auto& loop) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl"))
    return with_avx512(loop);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return with_avx2(loop);
#endif
  return loop();
}

/// Counts the indices from `first` to `last - 1` that pass the test.
int count_passing(int first, int last, const auto& test) {
  return vectorised([=] {
    int count = 0;
    for (int i = first; i < last; ++i) count += test(i) ? 1 : 0;
    return count;
  });
}

}  // namespace tensorpeek
