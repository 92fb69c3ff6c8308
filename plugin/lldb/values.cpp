#include "plugin/lldb/values.h"

#include <lldb/API/SBData.h>
#include <lldb/API/SBError.h>
#include <lldb/API/SBProcess.h>
#include <lldb/API/SBStream.h>
#include <lldb/API/SBTarget.h>
#include <lldb/API/SBThread.h>

#include <algorithm>

#include "plugin/lldb/expressions.h"
#include "plugin/lldb/saved.h"
#include "plugin/lldb/state.h"
#include "plugin/lldb/variables.h"
#include "plugin/target/object.h"

namespace tensorpeek {
namespace {

using Kind = Type::Kind;

/// The bytes as LLDB has them.
std::optional<Bytes> bytes_of(lldb::SBValue& value) {
  lldb::SBData data = value.GetData();
  Bytes bytes(data.GetByteSize());
  lldb::SBError error;
  data.ReadRawData(error, 0, bytes.data(), bytes.size());
  return error.Fail() || value.GetError().Fail() ? std::nullopt : std::optional(bytes);
}

Value held_value(lldb::SBValue& value, TypePtr type, Value::Origin origin) {
  const auto bytes = bytes_of(value);
  if (!bytes) return {.type = std::move(type), .origin = Value::Origin::optimized_out};
  return {std::move(type), 0, std::make_shared<Bytes>(*bytes), origin};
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
      return {std::move(type), 0, std::make_shared<Bytes>(*kept), Value::Origin::saved};
  }
  return {std::move(type), address};
}

// The type of a dynamic value answers some questions as the static type; that of a new value does
// not.
lldb::SBType type_of(lldb::SBValue& value) {
  if (!value.IsDynamic()) return value.GetType();
  return raw_value(value.CreateValueFromAddress("typed", 0, value.GetType())).GetType();
}

Value locate(lldb::SBValue& value, TypePtr type) {
  const lldb::addr_t address = value.GetLoadAddress();
  // For a small value that optimised code computes, LLDB gives its contents as its address.
  const bool in_memory =
      address != LLDB_INVALID_ADDRESS && text_of(value.GetLocation()) != "scalar";
  if (type->kind() == Kind::record || type->kind() == Kind::array)
    return in_memory ? value_at(value, type, address)
                     : held_value(value, type, Value::Origin::program);

  if (type->kind() == Kind::real || type->kind() == Kind::complex) {
    Value number = held_value(value, type, Value::Origin::program);
    number.slot = in_memory ? address : 0;
    return number;
  }

  lldb::SBError error;
  const auto bits = static_cast<uint64_t>(value.GetValueAsSigned(error));
  const bool is_reference = type->kind() == Kind::reference;
  if (is_reference) type = type->target();
  if (error.Fail()) return {.type = type, .origin = Value::Origin::optimized_out};
  Value result = is_reference ? Value{type, bits} : scalar_value(type, bits);
  result.slot = in_memory ? address : 0;
  return result;
}

bool may_lack_pieces(const Value& value) {
  const Kind kind = value.type->kind();
  return value.held && value.origin == Value::Origin::program &&
         (kind == Kind::record || kind == Kind::array) &&
         std::ranges::count(*value.held, std::byte{}) > 0;
}

}  // namespace

lldb::SBValue raw_value(lldb::SBValue value) {
  value = value.GetNonSyntheticValue().GetStaticValue();
  value.SetPreferSyntheticValue(false);
  return value;
}

lldb::SBValue shown_value(lldb::SBValue value) {
  lldb::SBValue raw = raw_value(value);
  if (!value.IsDynamic()) return raw;
  const TypePtr declared = to_type(raw.GetType());
  if (state_of(value).session.registry().is_tensor(declared->target() ? declared->target()
                                                                      : declared))
    return raw;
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
  lldb::SBValue root = root_variable(value, path);
  TypePtr type = to_type(type_of(value));
  if (type->target() && root.IsValid() && !has_true_bounds(root))
    type = to_type(type_of(value), false);
  const bool is_aggregate = type->kind() == Kind::record || type->kind() == Kind::array;
  if (is_aggregate && is_earlier_copy(value, path))
    return held_value(value, type, Value::Origin::saved);

  lldb::SBValue placed = relocated(value, path);
  Value result = placed.IsValid() ? locate(placed, type)
                                  : Value{.type = type, .origin = Value::Origin::optimized_out};
  if (!root.IsValid()) return result;
  result.variable = text_of(root.GetName());
  if (is_misplaced(root) || (may_lack_pieces(result) && !has_all_pieces(root)))
    result.origin = Value::Origin::optimized_out;
  return result;
}

lldb::SBFrame frame_of(lldb::SBValue& value) {
  lldb::SBFrame frame = value.GetFrame();
  return frame.IsValid() ? frame : value.GetProcess().GetSelectedThread().GetSelectedFrame();
}

}  // namespace tensorpeek
