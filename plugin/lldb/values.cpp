#include "plugin/lldb/values.h"

#include <lldb/API/SBAddress.h>
#include <lldb/API/SBData.h>
#include <lldb/API/SBDeclaration.h>
#include <lldb/API/SBError.h>
#include <lldb/API/SBFunction.h>
#include <lldb/API/SBLineEntry.h>
#include <lldb/API/SBModule.h>
#include <lldb/API/SBProcess.h>
#include <lldb/API/SBStream.h>
#include <lldb/API/SBSymbol.h>
#include <lldb/API/SBTarget.h>
#include <lldb/API/SBThread.h>

#include <algorithm>

#include "formatter/text.h"
#include "plugin/core/declaration.h"
#include "plugin/core/object.h"
#include "plugin/libraries/library.h"
#include "plugin/lldb/expressions.h"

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

/// Whether no earlier instruction of the function is on the frame's line.
bool is_at_start_of_line(const lldb::SBFrame& frame, lldb::SBTarget target) {
  const lldb::SBLineEntry here = frame.GetLineEntry();
  const Address first = frame.GetFunction().GetStartAddress().GetLoadAddress(target);
  for (Address pc = frame.GetPC(); pc > first;) {
    const lldb::SBLineEntry before = target.ResolveLoadAddress(pc - 1).GetLineEntry();
    if (before.GetLine() == here.GetLine() && file_of(before) == file_of(here)) return false;
    pc = std::min(before.GetStartAddress().GetLoadAddress(target), pc - 1);
  }
  return true;
}

/// The variable that the value is, or else the one that `path` starts with.
lldb::SBValue root_variable(lldb::SBValue& value, std::string_view path) {
  if (value.GetDeclaration().IsValid()) return value;
  const std::string own_path = path.empty() ? expression_path(value) : std::string(path);
  const auto first = std::ranges::find_if(own_path, is_identifier_character);
  const std::string name(first, std::find_if_not(first, own_path.end(), is_identifier_character));
  if (name.empty() || own_path.starts_with("::")) return {};
  return frame_of(value).FindVariable(name.c_str(), lldb::eNoDynamicValues);
}

bool is_unconstructed(lldb::SBValue variable) {
  if (variable.GetValueType() != lldb::eValueTypeVariableLocal) return false;
  const lldb::SBFrame frame = variable.GetFrame();
  const lldb::SBDeclaration declaration = variable.GetDeclaration();
  const lldb::SBLineEntry here = frame.GetLineEntry();
  if (here.GetLine() == 0 || file_of(here) != file_of(declaration)) return false;
  const std::string source =
      fmt::format("{}/{}", text_of(here.GetFileSpec().GetDirectory()), file_of(here));
  const auto pending = is_declaration_pending(source, static_cast<int>(declaration.GetLine()),
                                              static_cast<int>(here.GetLine()));
  return pending ? *pending : is_at_start_of_line(frame, variable.GetTarget());
}

// Where g++ has moved a function's cold code away, LLDB may unwind it by the rules for that part.
// It then looks for the variables in the wrong place, and for the caller too.
bool is_misplaced(lldb::SBValue& variable) {
  const lldb::ValueType kind = variable.GetValueType();
  if (kind != lldb::eValueTypeVariableLocal && kind != lldb::eValueTypeVariableArgument)
    return false;
  const lldb::SBFrame frame = variable.GetFrame();
  if (frame.GetFunction().GetStartAddress() == frame.GetSymbol().GetStartAddress() ||
      !text_of(variable.GetLocation()).starts_with("0x")) {
    return false;
  }
  lldb::SBFrame caller = frame;
  while (caller.IsInlined()) caller = frame.GetThread().GetFrameAtIndex(caller.GetFrameID() + 1);
  return !frame.GetThread().GetFrameAtIndex(caller.GetFrameID() + 1).GetModule().IsValid();
}

/// The bytes as LLDB has them.
std::optional<Bytes> bytes_of(lldb::SBValue& value) {
  lldb::SBData data = value.GetData();
  Bytes bytes(data.GetByteSize());
  lldb::SBError error;
  data.ReadRawData(error, 0, bytes.data(), bytes.size());
  return error.Fail() || value.GetError().Fail() ? std::nullopt : std::optional(bytes);
}

// LLDB puts zeros where a variable that is held in pieces has lost one, and does not say where.
bool may_lack_pieces(lldb::SBValue& value, const Bytes& bytes) {
  if (value.GetValueType() == lldb::eValueTypeConstResult || bytes.size() <= sizeof(Address))
    return false;
  return !std::ranges::search_n(bytes, 4, std::byte{}).empty();
}

Value held_value(lldb::SBValue& value, TypePtr type) {
  const auto bytes = bytes_of(value);
  if (!bytes || may_lack_pieces(value, *bytes))
    return {.type = std::move(type), .life = Value::Life::optimized_out};
  return {std::move(type), 0, std::make_shared<Bytes>(*bytes)};
}

/// The result of an expression is a copy, which LLDB keeps with the address that it came from.
Value value_at(lldb::SBValue& value, TypePtr type, Address address) {
  constexpr int64_t largest_copy = 1 << 16;
  const bool is_copy =
      value.GetValueType() == lldb::eValueTypeConstResult && type->size() <= largest_copy;
  if (const auto kept = is_copy ? bytes_of(value) : std::nullopt) {
    Bytes now(kept->size());
    lldb::SBError error;
    value.GetProcess().ReadMemory(address, now.data(), now.size(), error);
    if (now != *kept)
      return {std::move(type), 0, std::make_shared<Bytes>(*kept), Value::Life::outdated};
  }
  return {std::move(type), address};
}

// The type of a dynamic value answers some questions as the static type; that of a new value does
// not.
lldb::SBType type_of(lldb::SBValue& value) {
  if (!value.IsDynamic()) return value.GetType();
  return raw_value(value.CreateValueFromAddress("typed", 0, value.GetType())).GetType();
}

Value locate(lldb::SBValue& value) {
  TypePtr type = to_type(type_of(value));
  if (type->kind() == Kind::record || type->kind() == Kind::array) {
    const lldb::addr_t address = value.GetLoadAddress();
    // For a small struct that optimised code computes, LLDB gives its contents as its address.
    const bool in_memory =
        address != LLDB_INVALID_ADDRESS && text_of(value.GetLocation()) != "scalar";
    return in_memory ? value_at(value, type, address) : held_value(value, type);
  }
  lldb::SBError error;
  const auto bits = static_cast<uint64_t>(value.GetValueAsSigned(error));
  if (type->kind() == Kind::reference) type = type->target();
  if (error.Fail()) return {.type = type, .life = Value::Life::optimized_out};
  return value.GetType().GetCanonicalType().IsReferenceType() ? Value{type, bits}
                                                              : scalar_value(type, bits);
}

}  // namespace

TypePtr to_type(lldb::SBType type) {
  return std::make_shared<LldbType>(type.GetCanonicalType().GetUnqualifiedType());
}

lldb::SBValue raw_value(lldb::SBValue value) {
  value = value.GetNonSyntheticValue().GetStaticValue();
  value.SetPreferSyntheticValue(false);
  return value;
}

lldb::SBValue shown_value(lldb::SBValue value) {
  lldb::SBValue raw = raw_value(value);
  if (!value.IsDynamic()) return raw;
  const TypePtr declared = to_type(raw.GetType());
  if (is_tensor(declared->target() ? declared->target() : declared)) return raw;
  value = value.GetNonSyntheticValue();
  value.SetPreferSyntheticValue(false);
  return value;
}

std::string expression_path(lldb::SBValue& value) {
  lldb::SBStream stream;
  value.GetExpressionPath(stream);
  return std::string(text_of(stream.GetData()));
}

Value to_value(lldb::SBValue value, std::string_view path) {
  if (value.GetValueType() == lldb::eValueTypeConstResult) {
    if (const auto original = find_in_core(value.GetTarget(), frame_of(value), path))
      value = *original;
  }
  value = shown_value(value);
  Value result = locate(value);
  const lldb::ValueType kind = value.GetValueType();
  const bool may_be_in_frame = !path.empty() || kind == lldb::eValueTypeVariableLocal ||
                               kind == lldb::eValueTypeVariableArgument;
  if (result.life != Value::Life::alive || !may_be_in_frame) return result;
  lldb::SBValue variable = root_variable(value, path);
  if (is_unconstructed(variable)) {
    result.life = Value::Life::not_constructed;
  } else if (is_misplaced(variable)) {
    result.life = Value::Life::optimized_out;
  }
  return result;
}

lldb::SBFrame frame_of(lldb::SBValue& value) {
  lldb::SBFrame frame = value.GetFrame();
  return frame.IsValid() ? frame : value.GetProcess().GetSelectedThread().GetSelectedFrame();
}

}  // namespace tensorpeek
