#include "plugin/target/bases.h"

namespace tensorpeek {

std::optional<Field> find_base(const Type& type, const std::function<bool(const Type&)>& wanted) {
  for (const Field& field : type.fields()) {
    if (!field.name.empty()) continue;
    if (wanted(*field.type)) return field;
    if (auto found = find_base(*field.type, wanted)) {
      found->offset += field.offset;
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace tensorpeek
