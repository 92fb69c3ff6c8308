#include "plugin/target/type.h"

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/target/type_name.h"

namespace tensorpeek {

Type::Type(Kind kind, std::string name, int64_t size)
    : kind_(kind), name_(std::move(name)), family_(family_of(name_)), size_(size) {}

const std::vector<Field>& Type::fields() const {
  if (!fields_) fields_ = kind_ == Kind::record ? load_fields() : std::vector<Field>();
  return *fields_;
}

std::optional<Field> Type::field(std::string_view name) const {
  const auto own = std::ranges::find(fields(), name, &Field::name);
  if (own != fields().end()) return *own;
  for (const Field& outer : fields()) {
    if (!outer.name.empty()) continue;
    if (auto inner = outer.type->field(name)) {
      inner->offset += outer.offset;
      return inner;
    }
  }
  return std::nullopt;
}

const std::string& Type::definition() const {
  if (!definition_) definition_ = load_definition();
  return *definition_;
}

bool Type::declares(std::string_view name) const {
  const std::string_view text = definition();
  for (size_t at = text.find('{'); (at = text.find(name, at)) != std::string_view::npos;
       at += name.size()) {
    const std::string_view after = trim(text.substr(at + name.size()));
    const bool starts_a_word = std::string_view(" *&").find(text[at - 1]) != std::string_view::npos;
    const bool ends_a_declarator = after.find_first_of(";[(<=:") == 0 && !after.starts_with("::");
    const std::string_view before = text.substr(0, at);
    const bool is_nested = std::ranges::count(before, '{') > std::ranges::count(before, '}') + 1;
    if (starts_a_word && ends_a_declarator && !is_nested) return true;
  }
  return false;
}

TypePtr Type::target() const {
  const bool has_target = kind_ == Kind::pointer || kind_ == Kind::reference ||
                          kind_ == Kind::array || kind_ == Kind::strided_array;
  if (has_target && !target_) target_ = load_target();
  return target_;
}

TypePtr Type::template_argument(size_t index) const {
  if (template_arguments_.size() <= index) template_arguments_.resize(index + 1);
  if (!template_arguments_[index]) template_arguments_[index] = load_template_argument(index);
  return template_arguments_[index];
}

TypePtr type_named(std::string name) {
  return std::make_shared<Type>(Type::Kind::record, std::move(name), 0);
}

}  // namespace tensorpeek
