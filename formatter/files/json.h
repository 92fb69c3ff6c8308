// JSON is read as a stream of values. A tree would lose the order of the keys, and take many times
// the memory of the text.
#pragma once

#include <functional>
#include <optional>

#include "formatter/files/file.h"

namespace tensorpeek {

/// This is also the safetensors library's limit.
inline constexpr int64_t longest_json = 100'000'000;

struct JsonValue {
  enum class Kind : uint8_t { object, array, other };
  Kind kind = Kind::other;
  /// It is empty unless the value is a string.
  std::string_view text;
  /// It is negative unless the value is an integer from 0 to the largest int64.
  int64_t count = -1;
  std::optional<double> number;
};

/// The keys that lead to a value. An array's items have an empty key.
using JsonPath = std::span<const std::string>;
using JsonVisitor = std::function<Result<void>(JsonPath path, const JsonValue& value)>;

/// Visits each value in order, an object or an array before its contents.
Result<void> visit_json(const InputFile& file, const JsonVisitor& visit);

}  // namespace tensorpeek
