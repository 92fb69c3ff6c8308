#include "plugin/lldb/types.h"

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
  if (is(lldb::eTypeIsArray) || is(lldb::eTypeIsVector)) return Kind::array;
  if (is(lldb::eTypeIsEnumeration)) {
    lldb::SBType underlying = type.GetEnumerationIntegerType().GetCanonicalType();
    return kind_of(underlying);
  }
  if (is(lldb::eTypeIsComplex)) return is(lldb::eTypeIsFloat) ? Kind::complex : Kind::other;
  if (is(lldb::eTypeIsFloat)) return Kind::real;
  if (text_of(type.GetName()) == "bool") return Kind::boolean;
  if (is(lldb::eTypeIsInteger))
    return is(lldb::eTypeIsSigned) ? Kind::signed_integer : Kind::unsigned_integer;
  return is(lldb::eTypeIsClass) || is(lldb::eTypeIsStructUnion) ? Kind::record : Kind::other;
}

class LldbType : public Type {
 public:
  explicit LldbType(lldb::SBType type)
      : Type(kind_of(type), std::string(text_of(type.GetName())),
             type.IsTypeComplete() ? static_cast<int64_t>(type.GetByteSize()) : 0),
        type_(type) {}

 private:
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
    if (kind() == Kind::reference) return to_type(type_.GetDereferencedType());
    if (kind() == Kind::pointer) return to_type(type_.GetPointeeType());
    return to_type(type_.IsVectorType() ? type_.GetVectorElementType()
                                        : type_.GetArrayElementType());
  }

  TypePtr load_template_argument(size_t index) const override {
    if (type_.GetTemplateArgumentKind(index) != lldb::eTemplateArgumentKindType) return nullptr;
    return to_type(type_.GetTemplateArgumentType(index));
  }

  static int64_t offset_of(lldb::SBTypeMember& member) {
    return static_cast<int64_t>(member.GetOffsetInBytes());
  }

  // Its offset depends on the object.
  bool is_virtual_base(lldb::SBTypeMember& base) const {
    for (uint32_t i = 0; i < type_.GetNumberOfVirtualBaseClasses(); ++i) {
      if (text_of(type_.GetVirtualBaseClassAtIndex(i).GetName()) == text_of(base.GetName()))
        return true;
    }
    return false;
  }

  mutable lldb::SBType type_;
};

}  // namespace

TypePtr to_type(lldb::SBType type) {
  return std::make_shared<LldbType>(type.GetCanonicalType().GetUnqualifiedType());
}

}  // namespace tensorpeek
