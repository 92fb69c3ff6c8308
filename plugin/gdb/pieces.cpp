#include "plugin/gdb/pieces.h"

#include "plugin/gdb/api.h"
#include "plugin/gdb/parsing.h"

namespace tensorpeek {
namespace {

/// Returns the size without the padding and the empty members at the end.
int64_t used_size(const Type& type) {
  if (type.kind() == Type::Kind::array && type.size() > 0)
    return type.size() - type.target()->size() + used_size(*type.target());
  if (type.kind() != Type::Kind::record) return type.size();
  int64_t end = 0;
  for (const Field& field : type.fields()) {
    if (const int64_t size = used_size(*field.type); size > 0)
      end = std::max(end, field.offset + size);
  }
  return end;
}

/// GDB describes each of several locations as `Range 0xc0-0xd0: a variable in $v1 [16-byte piece]`.
std::string_view location_at(std::string_view description, Address pc) {
  if (!has_text(description, "multi-location:")) return description;
  while (skip_past(description, " Range ")) {
    const auto range = take_range(description, "-");
    if (range && range->contains(pc)) return description.substr(0, description.find(" Range "));
  }
  return {};
}

}  // namespace

std::string location_of(const std::string& variable, Address pc) {
  return std::string(location_at(output_of("info address " + variable), pc));
}

bool may_lack_last_piece(const Value& value) {
  const Type::Kind kind = value.type->kind();
  if (!value.held || (kind != Type::Kind::record && kind != Type::Kind::array)) return false;
  const int64_t used = used_size(*value.type);
  return used > 0 && used <= std::ssize(*value.held) && (*value.held)[used - 1] == std::byte{};
}

bool lacks_last_piece(const std::string& variable, const Type& type, Address pc) {
  const std::string description = location_of(variable, pc);
  std::string_view location = description;
  int64_t described = 0;
  for (size_t end = 0; (end = location.find("-byte piece")) != npos;) {
    const size_t start = location.find_last_not_of(decimal_digits, end - 1) + 1;
    described += parse_integer(location.substr(start, end - start)).value_or(0);
    location.remove_prefix(end + 1);
  }
  return described > 0 && described < used_size(type);
}

}  // namespace tensorpeek
