#include "formatter/styles/style.h"

#include <array>

namespace tensorpeek {

std::span<const Style> all_styles() {
  static constexpr std::array styles = {
      Style{"plain", {}, append_plain},
      Style{"torch", {}, append_torch},
      Style{"numpy", {.linewidth = 75, .precision = 8}, append_numpy},
      Style{"paddle", {.precision = 8, .sci_mode = SciMode::off}, append_paddle},
  };
  return styles;
}

}  // namespace tensorpeek
