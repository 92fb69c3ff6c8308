// member_descriptor { PyObject; ...; PyMemberDef* member (at 40); }
// PyMemberDef       { const char* name; int type; int64_t offset; }
// _tuplegetter      { PyObject; int64_t index; }
// function          { PyObject; globals; builtins; name; qualified_name; }

#include "plugin/runtime/cpython/attributes.h"

#include <algorithm>
#include <array>
#include <map>

#include "formatter/base/text.h"
#include "plugin/runtime/python.h"

namespace tensorpeek {
namespace {

using ClassDict = std::map<std::string, PythonEntry, std::less<>>;
struct KnownClassDicts : std::map<Address, ClassDict> {};

Result<const ClassDict*> class_dict(const Python& python, const PythonClass& type) {
  auto& known = python.program.until_resume().get<KnownClassDicts>();
  if (const auto found = known.find(type.address); found != known.end()) return &found->second;
  ClassDict dict;
  for (const PythonEntry& entry :
       type.dict != 0 ? TRY(dict_entries(python, type.dict)) : PythonEntries()) {
    if (const auto name = python_string(python, entry.key)) dict.emplace(*name, entry);
  }
  return &(known[type.address] = std::move(dict));
}

struct Inherited {
  const PythonClass* owner = nullptr;
  Address value = 0;
};

Result<Inherited> class_attribute(const Python& python, const PythonClass& type,
                                  std::string_view name) {
  for (const PythonClass* base : type.mro) {
    const ClassDict& dict = *TRY(class_dict(python, *base));
    if (const auto found = dict.find(name); found != dict.end())
      return Inherited{base, found->second.value};
  }
  return Inherited{};
}

/// Reads a `__dict__` that the interpreter manages. The dict itself is made only on demand, and
/// until then its values are in an array, whose place depends on the version.
Result<PythonEntries> managed_entries(const Python& python, Address object,
                                      const PythonClass& type) {
  const Program& program = python.program;
  Address dict = TRY(program.read<Address>(object - 24));
  Address values = 0;
  if (python.layout.minor == 11) {
    values = TRY(program.read<Address>(object - 32));
  } else if (python.layout.minor == 12) {
    if (dict % 2 == 1) values = std::exchange(dict, 0) + 1;
  } else if (type.has(PythonClass::has_inline_values)) {
    const bool are_valid = TRY(program.read<uint8_t>(object + type.basic_size + 3)) != 0;
    if (are_valid) values = object + type.basic_size;
  }
  if (dict != 0) return dict_entries(python, dict);
  if (values == 0) return PythonEntries();
  const auto keys = TRY(program.read<Address>(type.address + python.layout.shared_keys));
  return split_entries(python, keys, values);
}

Result<PythonEntries> instance_entries(const Python& python, Address object,
                                       const PythonClass& type) {
  if (python.layout.minor >= 11 && type.has(PythonClass::has_managed_dict))
    return managed_entries(python, object, type);
  if (type.dict_offset == 0) return PythonEntries();
  Address slot = object + type.dict_offset;
  // A negative offset counts from the end of an object whose size varies, such as a tuple.
  if (type.dict_offset < 0) {
    const auto size = TRY(python.program.read<uint64_t>(object + python_header_bytes));
    const uint64_t items = std::min(size, -size);
    slot += (type.basic_size + (items * type.item_size) + 7) / 8 * 8;
  }
  const auto dict = TRY(python.program.read<Address>(slot));
  return dict != 0 ? dict_entries(python, dict) : PythonEntries();
}

/// Applies a descriptor that only fetches a member. It returns nullopt for any other descriptor.
Result<std::optional<Address>> fetched_member(const Python& python, Address object,
                                              Address descriptor) {
  const Program& program = python.program;
  const PythonClass& type = *TRY(class_of(python, descriptor));
  if (type.is_a("collections._tuplegetter") || type.is_a("_collections._tuplegetter")) {
    const PythonSequence tuple = TRY(python_sequence(python, object));
    const auto index = TRY(program.read<int64_t>(descriptor + python_header_bytes));
    if (index < 0 || index >= tuple.size) return 0;
    return TRY(program.read<Address>(tuple.items + (8 * index)));
  }
  if (!type.is_a("member_descriptor")) return std::nullopt;
  struct Member {
    Address name;
    int32_t type;
    int64_t offset;
  };
  constexpr std::array object_types{6, 16};  // Py_T_OBJECT and Py_T_OBJECT_EX
  const auto member = TRY(program.read<Member>(TRY(program.read<Address>(descriptor + 40))));
  if (std::ranges::count(object_types, member.type) == 0) return std::nullopt;
  return TRY(program.read<Address>(object + member.offset));
}

/// Whether the class has a descriptor of this name that wins over an instance's own attribute.
Result<bool> has_data_descriptor(const Python& python, const PythonClass& type,
                                 std::string_view name) {
  const Address inherited = TRY(class_attribute(python, type, name)).value;
  if (inherited == 0) return false;
  const PythonClass& kind = *TRY(class_of(python, inherited));
  return kind.descriptor_get != 0 && kind.descriptor_set != 0;
}

}  // namespace

Result<void> check_ordinary_lookup(const Python& python, const PythonClass& type) {
  for (const PythonClass* base : type.mro) {
    // A module's own lookup differs only in what it does about a missing name.
    if (base->get_attribute == type.mro.back()->get_attribute || base->is_a("module")) continue;
    if (base->dict == 0 || TRY(class_dict(python, *base))->contains("__getattribute__"))
      return fail("{} has its own __getattribute__, which tensorpeek does not run", base->name);
  }
  return {};
}

Result<Address> stored_attribute(const Python& python, Address object, std::string_view name) {
  const PythonClass& type = *TRY(class_of(python, object));
  TRY(check_ordinary_lookup(python, type));
  if (!TRY(has_data_descriptor(python, type, name))) {
    const Address own = value_named(python, TRY(instance_entries(python, object, type)), name);
    if (own != 0) return own;
  }
  const Address inherited = TRY(class_attribute(python, type, name)).value;
  const PythonClass* kind = inherited != 0 ? TRY(class_of(python, inherited)) : nullptr;
  if (kind == nullptr || kind->descriptor_get == 0) return inherited;
  if (const auto member = TRY(fetched_member(python, object, inherited))) return *member;
  return fail("{}.{} is a {}, which tensorpeek does not run", type.name, printable(name),
              kind->is_a("getset_descriptor") ? "property" : kind->name);
}

Result<PythonEntries> stored_attributes(const Python& python, Address object) {
  const PythonClass& type = *TRY(class_of(python, object));
  PythonEntries all;
  for (const PythonEntry& entry : TRY(instance_entries(python, object, type))) {
    const auto name = python_string(python, entry.key);
    if (name && !TRY(has_data_descriptor(python, type, *name))) all.push_back(entry);
  }
  for (const PythonClass* base : type.mro) {
    if (base->is_written_in_c()) continue;
    const ClassDict& dict = *TRY(class_dict(python, *base));
    if (!dict.contains("__slots__")) continue;
    for (const auto& [name, slot] : dict) {
      const Address value = TRY(fetched_member(python, object, slot.value)).value_or(0);
      if (value != 0 && TRY(class_attribute(python, type, name)).owner == base)
        all.push_back({slot.key, value});
    }
  }
  return all;
}

Result<const PythonClass*> defining_class(const Python& python, const PythonClass& type,
                                          std::string_view name) {
  return TRY(class_attribute(python, type, name)).owner;
}

Result<std::string> method_origin(const Python& python, const PythonClass& type,
                                  std::string_view name) {
  const auto [owner, method] = TRY(class_attribute(python, type, name));
  if (owner == nullptr) return "";
  if (!TRY(class_of(python, method))->is_a("function")) return owner->name;
  // A wrapper may copy a function's names, but its globals still tell where it was written.
  const auto [globals, builtins, short_name, qualified_name] =
      TRY(python.program.read<std::array<Address, 4>>(method + python_header_bytes));
  const Address module = value_named(python, TRY(dict_entries(python, globals)), "__name__");
  const std::string qualified = TRY(python_string(python, qualified_name));
  return printable(fmt::format("{}.{}", python_string(python, module).value_or("?"),
                               qualified.substr(0, qualified.rfind('.'))));
}

}  // namespace tensorpeek
