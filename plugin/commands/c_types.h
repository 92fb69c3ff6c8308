#pragma once

#include <algorithm>
#include <array>

#include "formatter/array/dtype.h"

namespace tensorpeek {

/// The type that a debugger has built in for a dtype, or an empty string.
inline std::string_view c_type_of(const DType& dtype) {
  using Names = std::pair<std::string_view, std::string_view>;
  static constexpr auto types = std::to_array<Names>({
      {"float32", "float"},
      {"float64", "double"},
      {"int8", "signed char"},
      {"int16", "short"},
      {"int32", "int"},
      {"int64", "long"},
      {"uint8", "unsigned char"},
      {"uint16", "unsigned short"},
      {"uint32", "unsigned int"},
      {"uint64", "unsigned long"},
  });
  const auto found = std::ranges::find(types, dtype.name, &Names::first);
  return found == types.end() ? "" : found->second;
}

}  // namespace tensorpeek
