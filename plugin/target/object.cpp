#include "plugin/target/object.h"

#include <fmt/ranges.h>

#include <cstring>

#include "formatter/base/text.h"
#include "plugin/target/lifetime/lifetime.h"

namespace tensorpeek {

Result<Object> Object::member(std::string_view path) const {
  const size_t dot = path.find('.');
  const std::string_view name = path.substr(0, dot);
  const auto field = type().field(name);
  if (!field && type().size() == 0) {
    return fail(
        "the debug information has no members for {}: compile with -fstandalone-debug (clang) or "
        "-femit-class-debug-always (gcc)",
        printable(type().family()));
  }
  if (!field) {
    return fail("{} has no member {}: found {}", printable(type().family()), name,
                printable(fmt::to_string(fmt::join(member_names(type()), ", "))));
  }
  Object found = part(field->offset, field->type);
  if (found.type().kind() == Type::Kind::reference) found = TRY(TRY(found.alive()).dereference());
  return dot == std::string_view::npos ? found : found.member(path.substr(dot + 1));
}

Object Object::part(int64_t offset, TypePtr type) const {
  Value inner = value_;
  inner.type = std::move(type);
  inner.address += offset;
  return {program_, std::move(inner)};
}

Result<Object> Object::dereference() const {
  const auto address = TRY(read<Address>());
  if (!type().target()) return fail("expected a pointer, found {}", printable(type().name()));
  if (address == 0) return fail("null pointer");
  return Object(program_, {type().target(), address});
}

Result<Object> Object::element(int64_t index) const {
  const Object first =
      type().kind() == Type::Kind::array ? part(0, type().target()) : TRY(dereference());
  int64_t offset = 0;
  if (index != 0 && first.type().size() == 0) {
    return fail(
        "cannot index: the debugger does not know the size of {}",
        first.type().kind() == Type::Kind::array ? "a row" : printable(first.type().name()));
  }
  if (__builtin_mul_overflow(index, first.type().size(), &offset)) {
    return fail("index {} is beyond any address", index);
  }
  return first.part(offset, first.value_.type);
}

Result<Object> Object::alive() const {
  if (value_.origin == Value::Origin::optimized_out) return fail("optimized out");
  if (value_.origin == Value::Origin::program && program_.symbols().may_confuse(type()))
    return fail(
        "the debugger confuses this {} with another file's, whose type has the same name: rename "
        "that type",
        printable(type().family()));
  TRY(check_alive(program_, value_));
  Object checked = *this;
  if (value_.origin == Value::Origin::program) checked.value_.origin = Value::Origin::checked;
  return checked;
}

Result<Address> Object::address() const {
  if (value_.origin == Value::Origin::optimized_out) return fail("optimized out");
  if (!value_.held) return value_.address;
  return fail("this copy of a {} is not in the program's memory", printable(type().family()));
}

Result<int64_t> Object::integer() const {
  const auto kind = type().kind();
  const int64_t size = type().size();
  const bool whole =
      type().is_integer() || kind == Type::Kind::boolean || kind == Type::Kind::pointer;
  if (!whole || size < 1 || size > 8)
    return fail("expected an integer, found {}", printable(type().name()));
  uint64_t bits = 0;
  TRY(read(0, std::as_writable_bytes(std::span(&bits, 1)).first(size)));
  const int64_t spare_bits = kind == Type::Kind::signed_integer ? 64 - (8 * size) : 0;
  return static_cast<int64_t>(bits << spare_bits) >> spare_bits;
}

Result<void> Object::read(int64_t offset, std::span<std::byte> into) const {
  if (value_.origin == Value::Origin::optimized_out) return fail("optimized out");
  const Address address = value_.address + offset;
  if (!value_.held) return program_.read(address, into);
  if (address > value_.held->size() || into.size() > value_.held->size() - address) {
    return fail("the debugger has only {} bytes of this {}", value_.held->size(),
                printable(type().name()));
  }
  std::memcpy(into.data(), value_.held->data() + address, into.size());
  return {};
}

Failure elements_not_kept() { return fail("an earlier value, whose elements were not kept"); }

Value scalar_value(TypePtr type, uint64_t bits) {
  const auto bytes = std::as_bytes(std::span(&bits, 1));
  return {std::move(type), 0, std::make_shared<Bytes>(bytes.begin(), bytes.end())};
}

std::vector<std::string> member_names(const Type& type) {
  std::vector<std::string> names;
  for (const Field& field : type.fields()) {
    const auto inner = field.name.empty() ? member_names(*field.type) : std::vector{field.name};
    names.insert(names.end(), inner.begin(), inner.end());
  }
  return names;
}

}  // namespace tensorpeek
