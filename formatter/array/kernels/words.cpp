#include "formatter/array/kernels/words.h"

#include <algorithm>

#include "formatter/array/kernels/vectorised.h"

namespace tensorpeek {

std::vector<size_t> find_words(std::span<const uint64_t> words, std::span<const uint64_t> wanted) {
  constexpr int group = 512;
  const auto [lowest, highest] = std::ranges::minmax(wanted);
  const auto is_near = [words, from = lowest, span = highest - lowest](int i) {
    return words[i] - from <= span;
  };
  std::vector<size_t> found;
  for (int start = 0; start < std::ssize(words); start += group) {
    const int end = std::min(start + group, static_cast<int>(words.size()));
    if (count_passing(start, end, is_near) == 0) continue;
    for (int i = start; i < end; ++i) {
      if (is_near(i) && std::ranges::count(wanted, words[i]) > 0) found.push_back(i);
    }
  }
  return found;
}

}  // namespace tensorpeek
