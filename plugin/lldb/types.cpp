#include "plugin/lldb/types.h"

#include <fmt/format.h>
#include <lldb/API/SBStream.h>

#include "plugin/lldb/api.h"

namespace tensorpeek {
namespace {

using Kind = Type::Kind;

// The numbers of eBasicType differ between versions of LLDB; these flags do not.
Kind kind_of(lldb::SBType& type) {
  const uint32_t flags = type.GetTypeFlags();
  const auto is = [&](uint32_t flag) { return (flags & flag) != 0; };
  if (is(lldb::eTypeIsReference)) return Kind::reference;
  if (is(lldb::eTypeIsPointer)) return Kind::pointer;
  if (is(lldb::eTypeIsArray)) return Kind::array;
  if (is(lldb::eTypeIsVector)) {  // A vector of three elements has the size of four.
    const uint64_t count =
        type.GetByteSize() / std::max<uint64_t>(type.GetVectorElementType().GetByteSize(), 1);
    const std::string_view name = text_of(type.GetName());
    const bool is_padded = name.find("ext_vector_type(") != std::string_view::npos &&
                           !name.ends_with(fmt::format("({})))", count));
    return is_padded ? Kind::other : Kind::array;
  }
  if (is(lldb::eTypeIsEnumeration)) {
    lldb::SBType underlying = type.GetEnumerationIntegerType().GetCanonicalType();
    return kind_of(underlying);
  }
  // Before LLDB 22, the flags of a complex integer are those of a complex float.
  if (is(lldb::eTypeIsComplex)) {
    const std::string_view name = text_of(type.GetName());
    return name == "_Complex float" || name == "_Complex double" ? Kind::complex : Kind::other;
  }
  if (is(lldb::eTypeIsFloat)) return Kind::real;
  if (text_of(type.GetName()) == "bool") return Kind::boolean;
  if (is(lldb::eTypeIsInteger))
    return is(lldb::eTypeIsSigned) ? Kind::signed_integer : Kind::unsigned_integer;
  return is(lldb::eTypeIsClass) || is(lldb::eTypeIsStructUnion) ? Kind::record : Kind::other;
}

int64_t size_of(lldb::SBType& type, bool trusts_bounds) {
  // LLDB gives an array with no bound the size of one element.
  if (type.IsArrayType() &&
      (!trusts_bounds || text_of(type.GetName()).find("[]") != std::string_view::npos))
    return 0;
  return type.IsTypeComplete() ? static_cast<int64_t>(type.GetByteSize()) : 0;
}

class LldbType : public Type {
 public:
  LldbType(lldb::SBType type, bool trusts_bounds)
      : Type(kind_of(type), std::string(text_of(type.GetName())), size_of(type, trusts_bounds)),
        type_(type),
        trusts_bounds_(trusts_bounds) {}

  bool is_same(const Type& other) const override {
    const auto* same_host = dynamic_cast<const LldbType*>(&other);
    return same_host != nullptr && type_ == same_host->type_ && size() == other.size();
  }
  bool is_union() const override { return type_.GetTypeClass() == lldb::eTypeClassUnion; }

  bool has_unlisted_members() const override {
    for (uint32_t i = 0; i < type_.GetNumberOfFields(); ++i) {
      lldb::SBTypeMember member = type_.GetFieldAtIndex(i);
      if (member.IsBitfield() || text_of(member.GetName()) == "$variants$") return true;
    }
    return type_.GetNumberOfVirtualBaseClasses() > 0;
  }

  // LLDB may take any floating type of this size for a `long double`.
  WideFormat wide_format() const override {
    if (name() == "__float128") return WideFormat::float128;
    return kind() == Kind::real && size() == 16 ? WideFormat::either : WideFormat::none;
  }

 private:
  std::string load_definition() const override {
    lldb::SBStream text;
    type_.GetDescription(text, lldb::eDescriptionLevelFull);
    return std::string(text_of(text.GetData()));
  }

  std::vector<Field> load_fields() const override {
    std::vector<Field> fields;
    for (uint32_t i = 0; i < type_.GetNumberOfDirectBaseClasses(); ++i) {
      lldb::SBTypeMember base = type_.GetDirectBaseClassAtIndex(i);
      if (!is_virtual_base(base)) fields.push_back({"", offset_of(base), to_type(base.GetType())});
    }
    for (uint32_t i = 0; i < type_.GetNumberOfFields(); ++i) {
      lldb::SBTypeMember member = type_.GetFieldAtIndex(i);
      if (member.IsBitfield()) continue;
      fields.push_back(
          {std::string(text_of(member.GetName())), offset_of(member), to_type(member.GetType())});
    }
    return fields;
  }

  TypePtr load_target() const override {
    if (kind() == Kind::reference) return to_type(type_.GetDereferencedType(), trusts_bounds_);
    if (kind() == Kind::pointer) return to_type(type_.GetPointeeType(), trusts_bounds_);
    return to_type(
        type_.IsVectorType() ? type_.GetVectorElementType() : type_.GetArrayElementType(),
        trusts_bounds_);
  }

  TypePtr load_template_argument(size_t index) const override {
    if (type_.GetTemplateArgumentKind(index) != lldb::eTemplateArgumentKindType) return nullptr;
    return to_type(type_.GetTemplateArgumentType(index));
  }

  static int64_t offset_of(lldb::SBTypeMember& member) {
    return static_cast<int64_t>(member.GetOffsetInBytes());
  }

  // A virtual base's offset depends on the object.
  bool is_virtual_base(lldb::SBTypeMember& base) const {
    for (uint32_t i = 0; i < type_.GetNumberOfVirtualBaseClasses(); ++i) {
      if (text_of(type_.GetVirtualBaseClassAtIndex(i).GetName()) == text_of(base.GetName()))
        return true;
    }
    return false;
  }

  mutable lldb::SBType type_;
  bool trusts_bounds_;
};

}  // namespace

TypePtr to_type(lldb::SBType type, bool trusts_bounds) {
  return std::make_shared<LldbType>(type.GetCanonicalType().GetUnqualifiedType(), trusts_bounds);
}

}  // namespace tensorpeek
