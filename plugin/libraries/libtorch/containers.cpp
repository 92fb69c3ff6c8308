// The debug information often lacks these classes, so they are read by offset. The numbers of an
// IValue's tags change between releases, so a container is known by its run-time type information.
//
// IValue         { payload; uint32_t tag; }, where a List, a Dict and a Tuple are each one pointer
// ListImpl       { vptr; counts; vector<IValue>; }
// Tuple          { vptr; counts; size_t inline_count; IValue[3], or if that is 0 a vector; }
// DictImpl       { vptr; counts; DictTable; }, whose entries form a ring with the sentinel
// ConstantString { vptr; counts; string; }
// OrderedDict    { unordered_map index; vector<pair<string, Value>> items; string key_description;
// }

#include "plugin/libraries/libtorch/containers.h"

#include <array>
#include <ranges>

#include "formatter/base/text.h"
#include "plugin/libraries/libtorch/calibration.h"
#include "plugin/libraries/libtorch/standard_library.h"
#include "plugin/runtime/rtti.h"
#include "plugin/target/type_name.h"

namespace tensorpeek {
namespace {

constexpr std::string_view list_class = "c10::detail::ListImpl", tuple_class = "c10::ivalue::Tuple",
                           dict_class = "c10::detail::DictImpl";
constexpr uint32_t integer_tag = 5;  // The tags up to this one are the same in every release.

struct RawIValue {
  Address payload;
  uint32_t tag;
};

struct DictTable {
  std::array<uint64_t, 3> slots;
  uint64_t count;
  Address owned_sentinel, sentinel;
};

struct DictEntry {
  Address previous, next;
  int8_t distance;
  RawIValue key, value;
};

/// A pointer to, or an ArrayRef of, one type.
class MadeType : public Type {
 public:
  MadeType(Kind kind, std::string name, int64_t size, TypePtr element, std::vector<Field> members)
      : Type(kind, std::move(name), size),
        element_(std::move(element)),
        members_(std::move(members)) {}

 private:
  std::vector<Field> load_fields() const override { return members_; }
  TypePtr load_target() const override { return element_; }
  TypePtr load_template_argument(size_t /*index*/) const override { return element_; }

  TypePtr element_;
  std::vector<Field> members_;
};

const TypePtr& ivalue_type() {
  static const TypePtr type =
      std::make_shared<Type>(Type::Kind::record, "c10::IValue", sizeof(RawIValue));
  return type;
}

Object array_of_ivalues(const Program& program, Address first, uint64_t count) {
  using enum Type::Kind;
  static const TypePtr type = std::make_shared<MadeType>(
      record, "c10::ArrayRef<c10::IValue>", 16, ivalue_type(),
      std::vector<Field>{
          {"Data", 0,
           std::make_shared<MadeType>(pointer, "c10::IValue *", 8, ivalue_type(),
                                      std::vector<Field>())},
          {"Length", 8, std::make_shared<Type>(unsigned_integer, "unsigned long", 8)}});
  const std::array words{first, count};
  const auto bytes = std::as_bytes(std::span(words));
  return {program,
          {type, 0, std::make_shared<Bytes>(bytes.begin(), bytes.end()), Value::Origin::checked}};
}

/// Returns the address of the members of a reference-counted object, if it is alive and of the
/// class.
Result<Address> members_of_counted(const Program& program, Address object, std::string_view name) {
  if (object == 0) return fail("null pointer");
  const auto found = class_of_object(program, object);
  if (!found || found->name() != name || TRY(program.read<uint32_t>(object + 8)) == 0)
    return fail("{:#x} holds no {}, so that is freed or overwritten", object, name);
  return object + TRY(torch_layout(program)).first_member;
}

Result<std::string> key_string_at(const Program& program, Address string) {
  constexpr size_t longest_key = 4096;
  std::string key = TRY(torch_string_at(program, string, longest_key));
  if (key.size() < longest_key) return key;
  return fail("expected keys of under {} bytes, found a longer one", longest_key);
}

Result<Object> open_sequence(const Program& program, Address object, bool is_tuple) {
  constexpr uint64_t most_inline = 3;
  Address vector = TRY(members_of_counted(program, object, is_tuple ? tuple_class : list_class));
  if (is_tuple) {
    const auto count = TRY(program.read<uint64_t>(vector));
    vector += sizeof count;
    if (count > most_inline) return fail("corrupt tuple: it has {} elements inline", count);
    if (count > 0) return array_of_ivalues(program, vector, count);
  }
  const auto [begin, end, limit] = TRY(program.read<std::array<Address, 3>>(vector));
  if (begin > end || end > limit || (end - begin) % sizeof(RawIValue) != 0)
    return fail("corrupt container: its elements go from {:#x} to {:#x}", begin, end);
  return array_of_ivalues(program, begin, (end - begin) / sizeof(RawIValue));
}

Result<MapKey> dict_key(const Program& program, const RawIValue& key) {
  if (key.tag == integer_tag) return static_cast<int64_t>(key.payload);
  const auto string = members_of_counted(program, key.payload, "c10::ivalue::ConstantString");
  if (key.tag > integer_tag && string) return TRY(key_string_at(program, *string));
  return fail("expected a Dict whose keys are integers or strings, found one with tag {}", key.tag);
}

Result<KeyedObjects> dict_items(const Program& program, Address dict, size_t most) {
  const auto table =
      TRY(program.read<DictTable>(TRY(members_of_counted(program, dict, dict_class))));
  if (table.count > most) return too_many_items(most);
  KeyedObjects items;
  Address previous = table.sentinel;
  Address at = TRY(program.read<DictEntry>(previous)).next;
  while (at != table.sentinel && items.size() < table.count) {
    const auto entry = TRY(program.read<DictEntry>(at));
    if (entry.previous != previous) break;
    items.push_back({TRY(dict_key(program, entry.key)),
                     {program, {ivalue_type(), at + offsetof(DictEntry, value)}}});
    previous = std::exchange(at, entry.next);
  }
  if (at == table.sentinel && items.size() == table.count) return items;
  return fail("corrupt Dict: its entries do not form a ring of {}", table.count);
}

Result<TypePtr> value_type_of(const Type& ordered_dict) {
  const std::string_view key = template_argument_of(ordered_dict.name(), 0);
  if (family_of(key) != "std::basic_string" && family_of(key) != "std::string")
    return fail("expected an OrderedDict whose keys are strings, found keys of {}", printable(key));
  const std::string_view name = template_argument_of(ordered_dict.name(), 1);
  if (name == torch_tensor_type()->name()) return torch_tensor_type();
  if (without_inline_namespaces(name) == "std::shared_ptr<torch::nn::Module>")
    return module_holder_type();
  const TypePtr type = ordered_dict.template_argument(1);
  if (type && type->size() > 0) return type;
  return fail("the debug information lacks {}: compile with -fstandalone-debug", printable(name));
}

}  // namespace

const TypePtr& torch_tensor_type() {
  static const TypePtr type = std::make_shared<Type>(Type::Kind::record, "at::Tensor", 8);
  return type;
}

const TypePtr& module_holder_type() {
  static const TypePtr type =
      std::make_shared<Type>(Type::Kind::record, "torch::nn::ModuleHolder<torch::nn::Module>", 16);
  return type;
}

bool is_torch_sequence(const Type& type) {
  return type.family() == "c10::List" || type.name() == tuple_class ||
         (type.family() == "c10::intrusive_ptr" &&
          template_argument_of(type.name(), 0) == tuple_class);
}

Result<Object> open_torch_container(const Object& container) {
  const Object object = TRY(container.alive());
  const Program& program = object.program();
  const Type& type = object.type();
  if (object.value().origin == Value::Origin::saved) return elements_not_kept();
  if (type.name() == tuple_class) return open_sequence(program, TRY(object.address()), true);
  if (is_torch_sequence(type))
    return open_sequence(program, TRY(object.read<Address>()), type.family() != "c10::List");

  const auto [payload, tag] = TRY(object.read<RawIValue>());
  const auto held = tag > integer_tag ? class_of_object(program, payload) : fail("no object");
  if (!held) return object;
  static const TypePtr dict = type_named("c10::Dict<c10::IValue, c10::IValue>");
  if (held->name() == dict_class) return object.part(0, dict);
  if (held->name() != list_class && held->name() != tuple_class) return object;
  return open_sequence(program, payload, held->name() == tuple_class);
}

Result<KeyedObjects> torch_dict_items(const Object& dict, size_t most) {
  if (dict.type().family() == "c10::Dict")
    return dict_items(dict.program(), TRY(dict.read<Address>()), most);
  return ordered_dict_items(dict.program(), TRY(dict.address()), TRY(value_type_of(dict.type())),
                            most);
}

Result<KeyedObjects> ordered_dict_items(const Program& program, Address dict,
                                        const TypePtr& value_type, size_t most) {
  constexpr Address count_in_index = 24;
  const std::span candidates = torch_standard_sizes(program);
  const auto count = TRY(program.read<uint64_t>(dict + count_in_index));
  const auto [begin, end] =
      TRY(program.read<std::array<Address, 2>>(dict + candidates.front().unordered_map));
  if (count > most) return too_many_items(most);
  // The two counts agree for only one of the sizes that a string can have.
  for (const Address string_size : candidates | std::views::transform(&StandardSizes::string)) {
    const Address item_size = string_size + ((value_type->size() + 7) / 8 * 8);
    if (end - begin != count * item_size) continue;
    KeyedObjects items;
    for (Address item = begin; item != end; item += item_size)
      items.push_back(
          {TRY(key_string_at(program, item)), {program, {value_type, item + string_size}}});
    return items;
  }
  return fail("corrupt OrderedDict: it has {} keys, and {} bytes of items", count, end - begin);
}

}  // namespace tensorpeek
