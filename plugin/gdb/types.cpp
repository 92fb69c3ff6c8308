#include <map>

#include "plugin/gdb/parsing.h"
#include "plugin/gdb/types.h"

namespace tensorpeek {
namespace {

/// Whether the elements are contiguous and start at index 0.
bool is_c_array(const Py& array, std::string_view name) {
  const Py range = array.call("range");
  const int64_t size = size_of_type(array);
  const bool is_dense =
      size == 0 || size == (range[1].integer() + 1) * size_of_type(array.call("target"));
  return range[0].integer() == 0 && is_dense && !is_fortran_array(name);
}

Type::Kind kind_of_type(const Py& type, std::string_view name) {
  using Kind = Type::Kind;
  switch (code_of(type)) {
    case TypeCode::boolean:  // Fortran's `logical` is wider than a byte.
      return size_of_type(type) > 1 ? Kind::signed_integer : Kind::boolean;
    case TypeCode::integer:
      return type.attr("is_signed").truth() ? Kind::signed_integer : Kind::unsigned_integer;
    case TypeCode::real:
      return Kind::real;
    case TypeCode::complex:
      return code_of(type.call("target").call("strip_typedefs")) == TypeCode::real ? Kind::complex
                                                                                   : Kind::other;
    case TypeCode::pointer:
      return Kind::pointer;
    case TypeCode::reference:
      return Kind::reference;
    case TypeCode::array:
      return is_c_array(type, name) ? Kind::array : Kind::other;
    case TypeCode::structure:
    case TypeCode::union_type:
      return Kind::record;
    default:
      return Kind::other;
  }
}

/// The attribute `scalar_storage_order` shows only in how GDB reads a number.
bool is_big_endian(const GdbType& number) {
  const auto with_byte_at = [&](size_t index) {
    Bytes bytes(number.size());
    bytes[index] = std::byte{0x40};
    return gdb().call("Value", std::span<const std::byte>(bytes), number.handle());
  };
  return with_byte_at(0).compare(Py_GT, with_byte_at(number.size() - 1));
}

/// Returns the axes of a Fortran array that is stored in place and has fixed bounds, or else none.
std::vector<ArrayAxis> fixed_axes(const GdbType& array) {
  if (array.size() == 0 || !is_fortran_array(array.name()) ||
      array.handle().attr("dynamic").truth())
    return {};
  std::vector<ArrayAxis> axes;
  for (Py type = array.handle(); code_of(type) == TypeCode::array; type = type.call("target")) {
    const Py range = type.call("range");
    const ArrayAxis axis{range[0].integer(), range[1].integer() - range[0].integer() + 1,
                         size_of_type(type.call("target"))};
    if (axis.size * axis.byte_stride != size_of_type(type)) return {};
    axes.insert(axes.begin(), axis);
  }
  return axes;
}

/// Translates the type of a member or an element, which the core will read as little-endian.
TypePtr to_stored_type(const Py& stored) {
  const GdbTypePtr type = to_type(stored);
  if (type->code() == TypeCode::array && type->kind() == Type::Kind::other) {
    if (auto axes = fixed_axes(*type); !axes.empty())
      return std::make_shared<GdbType>(Type::Kind::strided_array, type->name(), type->handle(),
                                       std::move(axes));
  }
  const bool is_number = type->code() == TypeCode::integer || type->code() == TypeCode::real;
  if (!is_number || type->size() <= 1 || type->size() > 8 || !is_big_endian(*type)) return type;
  return std::make_shared<GdbType>(Type::Kind::other, "big-endian " + type->name(), type->handle());
}

}  // namespace

TypeCode code_of(const Py& type) {
  const auto number = [](const char* name) { return gdb().attr(name).integer(); };
  static const std::map<int64_t, TypeCode> codes{
      {number("TYPE_CODE_BOOL"), TypeCode::boolean},
      {number("TYPE_CODE_INT"), TypeCode::integer},
      {number("TYPE_CODE_CHAR"), TypeCode::integer},
      {number("TYPE_CODE_ENUM"), TypeCode::integer},
      {number("TYPE_CODE_FLT"), TypeCode::real},
      {number("TYPE_CODE_COMPLEX"), TypeCode::complex},
      {number("TYPE_CODE_PTR"), TypeCode::pointer},
      {number("TYPE_CODE_REF"), TypeCode::reference},
      {number("TYPE_CODE_RVALUE_REF"), TypeCode::reference},
      {number("TYPE_CODE_ARRAY"), TypeCode::array},
      {number("TYPE_CODE_STRUCT"), TypeCode::structure},
      {number("TYPE_CODE_UNION"), TypeCode::union_type},
      {number("TYPE_CODE_TYPEDEF"), TypeCode::alias},
  };
  const auto found = codes.find(type.attr("code").integer());
  return found == codes.end() ? TypeCode::other : found->second;
}

Py bare_type_of(const Py& value) { return value.attr("type").call("strip_typedefs"); }

int64_t size_of_type(const Py& type) { return type.attr("sizeof").integer(); }

std::string name_of_type(Py type) {
  Py alias = Py::none();
  for (; code_of(type) == TypeCode::alias; type = type.call("target")) alias = type.attr("name");
  const std::string name = type.attr("name").text();
  return name.empty() && code_of(type) == TypeCode::structure ? alias.text() : name;
}

std::optional<int64_t> offset_of_field(const Py& field) {
  if (!field.has("bitpos") || field.attr("bitsize").truth()) return std::nullopt;
  const Py bits = field.attr("bitpos");
  if (bits.is_none() || bits.integer() < 0) return std::nullopt;
  return bits.integer() / 8;
}

bool is_fortran_array(std::string_view type_name) {
  const size_t open = type_name.rfind(" (");
  return open != npos && type_name.ends_with(')') &&
         has_only(type_name.substr(open + 2, type_name.size() - open - 3), "-0123456789:,*");
}

bool GdbType::is_same(const Type& other) const {
  const auto* same_host = dynamic_cast<const GdbType*>(&other);
  return same_host != nullptr && type_.compare(Py_EQ, same_host->type_);
}

bool GdbType::has_unlisted_members() const {
  return std::ranges::any_of(type_.call("fields").items(), [](const Py& field) {
    if (field.attr("artificial").truth()) return !field.attr("name").text().starts_with("_vptr");
    return field.has("bitpos") && !offset_of_field(field);  // A static member has no `bitpos`.
  });
}

// The format shows only in how GDB reads a number, so GDB is given a 1 in each.
WideFormat GdbType::wide_format() const {
  if (kind() != Kind::real || size() != 16) return WideFormat::none;
  const auto reads_as_one = [&](std::array<uint64_t, 2> words) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(words));
    return gdb().call("Value", bytes, type_).compare(Py_EQ, Py::of(1));
  };
  if (reads_as_one({uint64_t{1} << 63, 0x3fff})) return WideFormat::float80;
  return reads_as_one({0, uint64_t{0x3fff} << 48}) ? WideFormat::float128 : WideFormat::none;
}

std::string GdbType::load_definition() const {
  // GDB cannot parse the name of every type, so `ptype` is given a variable of it.
  gdb().call("set_convenience_variable", "_tensorpeek",
             gdb().call("Value", 0).call("cast", type_.call("pointer")));
  std::string definition = output_of("ptype/rt $_tensorpeek");
  gdb().call("set_convenience_variable", "_tensorpeek", Py::none());
  return definition;
}

std::vector<Field> GdbType::load_fields() const {
  std::vector<Field> fields;
  for (const Py& field : type_.call("fields").items()) {
    const auto offset = offset_of_field(field);
    const Py type = field.attr("type");
    if (!offset || type.is_none() || field.attr("artificial").truth()) continue;
    fields.push_back({field.attr("is_base_class").truth() ? "" : field.attr("name").text(), *offset,
                      to_stored_type(type)});
  }
  return fields;
}

TypePtr GdbType::load_target() const {
  Py inner = type_.call("target");
  // GDB has an array of arrays where Fortran has one array with several axes.
  if (code_ == TypeCode::array && code_of(inner) == TypeCode::array &&
      !is_c_array(type_, type_.text())) {
    while (code_of(inner) == TypeCode::array) inner = inner.call("target");
  }
  return to_stored_type(inner);
}

TypePtr GdbType::load_template_argument(size_t index) const {
  const auto argument =
      attempt([&] { return type_.call("template_argument", index); }, PyExc_RuntimeError);
  return argument && argument->is_a(gdb().attr("Type")) ? to_type(*argument) : nullptr;
}

GdbTypePtr to_type(const Py& type) {
  const Py bare = type.call("strip_typedefs").call("unqualified");
  std::string name = name_of_type(type);
  if (name.empty()) name = bare.text();
  const Type::Kind kind = kind_of_type(bare, name);
  return std::make_shared<GdbType>(kind, std::move(name), bare);
}

}  // namespace tensorpeek
