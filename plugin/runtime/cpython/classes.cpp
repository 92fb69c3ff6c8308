// PyObject { uint32_t references; ...; PyTypeObject* type (at 8); }
// The members of PyTypeObject that are read here have the same offsets in every version.

#include "plugin/runtime/cpython/classes.h"

#include <algorithm>
#include <array>
#include <map>

#include "plugin/runtime/python.h"

namespace tensorpeek {
namespace {

struct KnownPythonClasses : std::map<Address, PythonClass> {};

/// Each base has a shorter `mro` than the class before it, so `longest_mro` ends any cycle.
Result<const PythonClass*> class_at(const Python& python, Address type, int64_t longest_mro) {
  const Program& program = python.program;
  auto& known = program.until_resume().get<KnownPythonClasses>();
  if (const auto found = known.find(type); found != known.end()) return &found->second;

  const auto words = TRY(program.read<std::array<uint64_t, 44>>(type));
  const auto at = [&](size_t offset) { return words[offset / 8]; };
  PythonClass made{.address = type,
                   .name = TRY(python_class_name(program, type)),
                   .flags = at(168),
                   .basic_size = static_cast<int64_t>(at(32)),
                   .item_size = static_cast<int64_t>(at(40)),
                   .dict_offset = static_cast<int64_t>(at(288)),
                   .dict = at(264),
                   .get_attribute = at(144),
                   .descriptor_get = at(272),
                   .descriptor_set = at(280)};
  const Address mro = at(344);
  const auto length = TRY(program.read<int64_t>(mro + python_header_bytes));
  if (length < 1 || length > longest_mro) return fail("{:#x} is not a Python class", type);
  for (int64_t i = 1; i < length; ++i) {
    const auto base = TRY(program.read<Address>(mro + python.layout.tuple_items + (8 * i)));
    made.mro.push_back(TRY(class_at(python, base, length - 1)));
  }
  PythonClass& kept = known.emplace(type, std::move(made)).first->second;
  if (std::ssize(kept.mro) < length) kept.mro.insert(kept.mro.begin(), &kept);
  return &kept;
}

}  // namespace

bool PythonClass::is_a(std::string_view c_class) const {
  return std::ranges::any_of(mro, [&](const PythonClass* base) {
    return base->name == c_class && base->is_written_in_c();
  });
}

Result<const PythonClass*> class_of(const Python& python, Address object) {
  constexpr int64_t longest_mro = 64;
  struct Head {
    uint32_t references;
    Address type;
  };
  const auto head = python.program.read<Head>(object);
  if (!head) return python.program.unreadable(object);
  const auto found =
      head->references != 0 ? class_at(python, head->type, longest_mro) : fail("freed");
  return found ? found : fail("{:#x} holds no live Python object", object);
}

}  // namespace tensorpeek
