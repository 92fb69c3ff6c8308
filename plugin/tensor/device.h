#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tensorpeek {

/// Where a tensor's elements are.
struct Device {
  /// A device is `unstated` if the tensor's type does not say. The memory map then decides.
  enum class Kind : uint8_t { unstated, cpu, cuda, other };

  Kind kind = Kind::unstated;
  int index = -1;
  std::string other_name;

  /// The device that a library calls `type`, such as `cpu`, `cuda` or `xpu`.
  static Device named(std::string_view type, int index = -1);
  /// The same for what people type, where any letter case, `host` and `gpu` are taken too.
  static Device typed(std::string_view text);

  std::string name() const;
};

}  // namespace tensorpeek
