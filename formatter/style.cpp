#include "formatter/style.h"

#include <array>

namespace tensorpeek {

std::span<const Style> all_styles() {
  static constexpr std::array styles = {
      Style{"plain", {}, append_plain},
      Style{"torch", {}, append_torch},
  };
  return styles;
}

}  // namespace tensorpeek
