// The options that control how values are printed. They follow `torch.set_printoptions`.
#pragma once

#include <cstdint>
#include <limits>

namespace tensorpeek {

enum class SciMode : uint8_t { automatic, on, off };

inline constexpr int64_t unlimited = std::numeric_limits<int64_t>::max();
/// This precision prints as many digits as it takes to read each value back exactly.
inline constexpr int full_precision = -1;
inline constexpr int max_precision = 50;

struct PrintOptions {
  int64_t linewidth = 80;
  int precision = 4;
  int64_t threshold = 1000;
  int64_t edgeitems = 3;
  SciMode sci_mode = SciMode::automatic;
};

}  // namespace tensorpeek
