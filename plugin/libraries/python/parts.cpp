#include "plugin/libraries/python/parts.h"

#include <algorithm>
#include <map>

#include "formatter/base/text.h"
#include "plugin/libraries/describe.h"
#include "plugin/libraries/type_erased.h"

namespace tensorpeek {
namespace {

struct KnownKinds : std::map<Address, PythonKind> {};

PythonKind kind_of_class(const Python& python, const PythonClass& type, Address instance) {
  if (unwrap_type_erased(python_object(python.program, instance))) return PythonKind::tensor;
  if (type.has(PythonClass::is_metaclass) || type.is_a("module")) return PythonKind::leaf;
  if (derives_from_torch_module(python, type).value_or(false)) return PythonKind::torch_module;
  if (subscripting_of(python, type).value_or(std::nullopt)) return PythonKind::container;
  return !type.is_written_in_c() || type.is_a("types.SimpleNamespace") ? PythonKind::instance
                                                                       : PythonKind::leaf;
}

std::string subscript_step(std::string_view key) {
  std::string step = "[\"";
  for (const char c : key)
    step += c == '"' || c == '\\' ? std::string{'\\', c} : printable({&c, 1});
  return step + "\"]";
}

bool is_identifier(std::string_view name) {
  return !name.empty() && !parse_integer(name.substr(0, 1)) &&
         std::ranges::all_of(name, is_identifier_character);
}

/// Returns the way to the entry at `position` in one of a module's dicts.
std::string state_step(const std::optional<Subscripting>& how, std::string_view holder,
                       const std::string& name, size_t position) {
  using enum Subscripting::Integers;
  if (is_identifier(name)) return "." + name;
  const bool is_item = how && how->holder == holder;
  if (is_item && how->integers == are_keys) return subscript_step(name);
  if (is_item && (how->integers == are_positions || name == std::to_string(position)))
    return fmt::format("[{}]", position);
  return fmt::format(".{}{}", holder, subscript_step(name));
}

class PartFinder {
 public:
  explicit PartFinder(const Python& python) : python_(python) {}

  PythonParts found;

  Result<void> add_items(Address object, const Subscripting& how, int64_t most_items) {
    const Address holder = TRY(holder_of(python_, object, how));
    if (!TRY(class_of(python_, holder))->has(PythonClass::is_dict)) {
      const PythonSequence sequence = TRY(python_sequence(python_, holder));
      const std::vector<Address> items = TRY(sequence.read(python_, most_items));
      found.unseen = sequence.size - std::ssize(items);
      for (size_t i = 0; i < items.size(); ++i) {
        if (is_wanted(items[i])) add({items[i], std::to_string(i), fmt::format("[{}]", i)});
      }
      return {};
    }
    const PythonEntries entries = TRY(dict_entries(python_, holder));
    found.unseen = std::max<int64_t>(std::ssize(entries) - most_items, 0);
    for (int64_t i = 0; i < std::ssize(entries) - found.unseen; ++i) {
      const auto [key, value] = entries[i];
      if (!is_wanted(value)) continue;
      if (const auto name = python_string(python_, key)) {
        add({value, *name, subscript_step(*name)});
      } else if (const auto number = python_integer(python_, key)) {
        add({value, std::to_string(*number), fmt::format("[{}]", *number)});
      } else {
        add({value, fmt::format("#{}", i), "", key});
      }
    }
    return {};
  }

  Result<void> add_attributes(Address object, bool is_module) {
    if (!check_ordinary_lookup(python_, *TRY(class_of(python_, object)))) return {};
    for (const auto& [key, value] : TRY(stored_attributes(python_, object))) {
      if (!is_wanted(value)) continue;
      const std::string name = python_string(python_, key).value_or("");
      if (is_identifier(name) && (!is_module || std::ranges::count(module_dicts, name) == 0))
        add({value, name, "." + name, 0, is_module});
    }
    return {};
  }

  Result<void> add_state(Address module) {
    const auto how =
        subscripting_of(python_, *TRY(class_of(python_, module))).value_or(std::nullopt);
    const PythonEntries attributes = TRY(stored_attributes(python_, module));
    for (const std::string_view holder : module_dicts) {
      // A module that is being constructed may have none of these yet.
      const Address dict = value_named(python_, attributes, holder);
      const PythonEntries entries = dict != 0 ? TRY(dict_entries(python_, dict)) : PythonEntries();
      for (size_t i = 0; i < entries.size(); ++i) {
        if (!is_wanted(entries[i].value)) continue;
        const std::string name = TRY(python_string(python_, entries[i].key));
        add({entries[i].value, name, state_step(how, holder, name, i)});
      }
    }
    return {};
  }

 private:
  bool is_wanted(Address value) {
    ++found.seen;
    return python_kind(python_, value) != PythonKind::leaf;
  }
  void add(PythonPart part) { found.parts.push_back(std::move(part)); }

  const Python& python_;
};

}  // namespace

Object python_object(const Program& program, Address object) {
  static const TypePtr type = type_named("PyObject");
  return {program, {type, object, nullptr, Value::Origin::checked}};
}

Result<Descriptor> describe_python_tensor(const Program& program, Address object) {
  Descriptor tensor = TRY(describe(TRY(unwrap_type_erased(python_object(program, object)))));
  const auto python = find_python(program);
  if (python && *python && mask_of(**python, object) != 0)
    tensor.no_values_reason = "tensorpeek does not apply a mask: look at its .data and its .mask";
  return tensor;
}

PythonKind python_kind(const Python& python, Address object) {
  const auto type = class_of(python, object);
  if (!type) return PythonKind::leaf;
  auto& known = python.program.until_resume().get<KnownKinds>();
  const auto found = known.find((*type)->address);
  if (found != known.end()) return found->second;
  return known[(*type)->address] = kind_of_class(python, **type, object);
}

Result<PythonParts> python_parts(const Python& python, Address object, int64_t most_items) {
  PartFinder finder(python);
  const PythonKind kind = python_kind(python, object);
  if (kind == PythonKind::container) {
    const auto how = TRY(subscripting_of(python, *TRY(class_of(python, object))));
    TRY(finder.add_items(object, *how, most_items));
  }
  if (kind == PythonKind::torch_module) TRY(finder.add_state(object));
  if (kind == PythonKind::torch_module || kind == PythonKind::instance)
    TRY(finder.add_attributes(object, kind == PythonKind::torch_module));
  return std::move(finder.found);
}

}  // namespace tensorpeek
