// These arguments do not fit in the registers. Each element is the number in its array's name.

#include <array>

using Four = std::array<double, 4>;

[[gnu::noinline]] void use(const void* pointer) { asm volatile("" : : "r"(pointer) : "memory"); }

// With nothing to do, optimised code returns before it makes its frame.
[[gnu::noinline]] void crowded(long count, long, long, long, long, long, long, long,
                               const Four& referred1, Four copied2) {
  if (count == 0) return;
  Four local3{3, 3, 3, 3};
  use(&local3), use(&referred1), use(&copied2);
}

// On Arm this has no frame pointer.
[[gnu::noinline]] void leaf(long, long, long, long, long, long, long, long, const Four& referred1,
                            Four copied2) {
  Four local3{3, 3, 3, 3};
  asm volatile("" : : "r"(&local3), "r"(&referred1), "r"(&copied2) : "memory");
}

// On Arm, GCC reuses the register from which it says that the aligned variable is found.
[[gnu::noinline]] void aligned(const Four& referred1, Four copied2) {
  alignas(64) Four local3{3, 3, 3, 3};
  use(&local3);
  Four other{};
  use(&other), use(&other);
  use(&copied2);
  crowded(1, 0, 0, 0, 0, 0, 0, 0, referred1, copied2);
}

int main(int count, char** /*words*/) {
  const Four ones{1, 1, 1, 1};
  crowded(count - 1, 0, 0, 0, 0, 0, 0, 0, ones, {2, 2, 2, 2});  // break: main
  leaf(0, 0, 0, 0, 0, 0, 0, 0, ones, {2, 2, 2, 2});
  aligned(ones, {2, 2, 2, 2});
  use(&ones);
}
