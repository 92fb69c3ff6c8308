
#include "plugin/gdb/contents.h"
#include "plugin/gdb/parsing.h"
#include "plugin/gdb/types.h"

namespace tensorpeek {
namespace {

Bytes to_bytes(const Py& python_bytes) {
  const auto bytes = std::as_bytes(std::span<const char>(python_bytes.bytes()));
  return {bytes.begin(), bytes.end()};
}

/// An empty base class has a size, but shares its address with a member.
bool is_empty_base(const Py& field) {
  return field.attr("is_base_class").truth() && !field.attr("type").is_none() &&
         std::ranges::all_of(field.attr("type").call("fields").items(), is_empty_base);
}

struct StoredMember {
  Py field;
  int64_t offset;
};

std::vector<StoredMember> stored_members(const Py& type) {
  std::vector<StoredMember> members;
  for (const Py& field : type.call("fields").items()) {
    if (const auto offset = offset_of_field(field); offset && !is_empty_base(field))
      members.push_back({field, *offset});
  }
  return members;
}

Bytes bytes_of_array(const Py& array, const Py& type) {
  const Py range = type.call("range");
  Bytes whole;
  for (int64_t i = range[0].integer(), last = range[1].integer(); i <= last; ++i)
    std::ranges::copy(bytes_of(array[i]), std::back_inserter(whole));
  return whole;
}

Bytes bytes_of_record(const Py& record, const Py& type) {
  Bytes whole(size_of_type(type));
  for (const auto& [field, offset] : stored_members(type)) {
    const Bytes part = bytes_of(record[field]);
    whole.resize(std::max(whole.size(), offset + part.size()));
    std::ranges::copy(part, whole.begin() + offset);
  }
  return whole;
}

Bytes bytes_of_scalar(const Py& scalar, const Py& type, TypeCode code) {
  const int64_t size = size_of_type(type);
  if (code == TypeCode::real && (size == 2 || size == 4 || size == 8) &&
      type.attr("name").text() != "__bf16") {
    const char* narrow_format = size == 2 ? "e" : "f";
    return to_bytes(Py::import("struct").call("pack", size == 8 ? "d" : narrow_format,
                                              Py(PyFloat_FromDouble(scalar.real()))));
  }
  if (code == TypeCode::real || code == TypeCode::complex || code == TypeCode::reference)
    raise_gdb_error("it is not in memory, and GDB before 15 cannot give all of its bytes");
  // The arithmetic is Python's, because the integer may be wider than 64 bits.
  const Py modulus = Py::of(1).call("__lshift__", 8 * size);
  return to_bytes(scalar.to_int().call("__mod__", modulus).call("to_bytes", size, "little"));
}

}  // namespace

std::optional<Address> address_of(const Py& value) {
  // If it were asked for the address of an array that has none, GDB would call malloc.
  const Py type = bare_type_of(value);
  if (code_of(type) == TypeCode::array && size_of_type(type) != 0)
    return address_of(value[type.call("range")[0]]);
  const Py address = value.attr("address");
  return address.is_none() ? std::nullopt : std::optional(address.number());
}

Address address_or_zero(const Py& value) {
  const Py address = value.attr("address");
  return address.is_none() ? 0 : address.number();
}

Bytes bytes_of(const Py& value) {
  // GDB 15 added this attribute. It fails if any byte is optimised out, even one of padding.
  static const bool has_bytes = gdb().attr("Value").has("bytes");
  if (has_bytes) {
    if (const auto bytes = attempt([&] { return value.attr("bytes"); })) return to_bytes(*bytes);
  }
  // A cast to bytes could make GDB copy the value into the program, so it is taken apart instead.
  value.call("fetch_lazy");
  const Py type = bare_type_of(value);
  const TypeCode code = code_of(type);
  if (code == TypeCode::array) return bytes_of_array(value, type);
  if (code == TypeCode::structure || code == TypeCode::union_type)
    return bytes_of_record(value, type);
  return bytes_of_scalar(value, type, code);
}

bool is_outdated(const Py& value) {
  const auto differs = [&] {
    if (value.attr("is_lazy").truth()) return false;
    const Py address = value.attr("address");
    return !address.is_none() && value.compare(Py_NE, address.call("dereference"));
  };
  // The comparison fails if part of the value is optimised out.
  return attempt(differs).value_or(false);
}

bool has_synthetic_pointer(const Py& value) {
  const Py type = bare_type_of(value);
  switch (code_of(type)) {
    case TypeCode::structure:
      return std::ranges::any_of(stored_members(type), [&](const StoredMember& member) {
        return has_synthetic_pointer(value[member.field]);
      });
    case TypeCode::reference:  // GDB aborts if it follows or prints a synthetic reference.
      return std::ranges::all_of(bytes_of(value),
                                 [](std::byte byte) { return byte == std::byte{}; });
    case TypeCode::pointer:
      return value.number() == 0 &&
             has_text(value.call_with("format_string", "raw", true).text(), "synthetic");
    default:
      return false;
  }
}

}  // namespace tensorpeek
