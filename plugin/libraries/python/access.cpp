#include "plugin/libraries/python/access.h"

#include <algorithm>

#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

using Integers = Subscripting::Integers;

constexpr std::string_view torch_module = "torch.nn.modules.module.Module";
constexpr std::string_view batch_encoding = "transformers.tokenization_utils_base.BatchEncoding";
constexpr std::string_view batch_feature = "transformers.feature_extraction_utils.BatchFeature";

struct KnownGetItem {
  std::string_view origin;
  Subscripting how;
};

constexpr auto known_getitems = std::to_array<KnownGetItem>({
    {"dict"},
    {"list"},
    {"tuple"},
    {"torch.Size"},
    {"collections.UserDict", {"data"}},
    {"collections.UserList", {"data"}},
    {batch_encoding, {"data"}},
    {batch_feature, {"data"}},
    {"transformers.utils.generic.ModelOutput", {"", Integers::are_positions}},
    {"torch.nn.modules.container.Sequential", {"_modules", Integers::are_positions}},
    {"torch.nn.modules.container.ModuleList", {"_modules", Integers::are_written_as_keys}},
    {"torch.nn.modules.container.ModuleDict", {"_modules"}},
    {"torch.nn.modules.container.ParameterList",
     {"_parameters", Integers::are_written_as_keys, "_size"}},
    {"torch.nn.modules.container.ParameterDict", {"_parameters"}},
});

Result<int64_t> position_in(int64_t index, int64_t size) {
  if (index >= -size && index < size) return index < 0 ? index + size : index;
  return fail("index {} is out of range: the container {}", index,
              size == 0 ? "is empty" : fmt::format("takes {} to {}", -size, size - 1));
}

/// Returns the first few of the names or keys, for an error that says one is missing.
std::string some_keys(const Python& python, const PythonEntries& entries) {
  constexpr int most_shown = 8;
  std::string text;
  int shown = 0;
  for (const PythonEntry& entry : entries) {
    const auto key = python_string(python, entry.key);
    if (!key || key->starts_with('_')) continue;
    if (shown++ == most_shown) return text + ", ...";
    text += (text.empty() ? ": it has " : ", ") + printable(*key);
  }
  return text;
}

Result<Address> value_for_key(const Python& python, const PythonEntries& entries,
                              const PythonKey& key) {
  if (const auto* name = std::get_if<std::string>(&key)) {
    if (const Address value = value_named(python, entries, *name)) return value;
    return fail("there is no key \"{}\"{}", printable(*name), some_keys(python, entries));
  }
  const auto* number = std::get_if<int64_t>(&key);
  const auto found = std::ranges::find_if(entries, [&](const PythonEntry& entry) {
    return number ? python_integer(python, entry.key) == *number
                  : entry.key == std::get<Address>(key);
  });
  if (found != entries.end()) return found->value;
  if (number) return fail("there is no key {}{}", *number, some_keys(python, entries));
  return fail("no key is that very object, and tensorpeek does not run __eq__");
}

}  // namespace

Result<bool> derives_from_torch_module(const Python& python, const PythonClass& type) {
  const auto base =
      std::ranges::find(type.mro.rbegin(), type.mro.rend(), "Module", &PythonClass::name);
  return base != type.mro.rend() &&
         TRY(method_origin(python, **base, "state_dict")) == torch_module;
}

Result<Address> python_attribute(const Python& python, Address object, std::string_view name) {
  if (const Address stored = TRY(stored_attribute(python, object, name))) return stored;
  const PythonClass& type = *TRY(class_of(python, object));
  const std::string origin = TRY(method_origin(python, type, "__getattr__"));
  std::vector<std::string_view> holders;
  if (origin == torch_module) holders.assign(module_dicts.begin(), module_dicts.end());
  if (origin == batch_encoding || origin == batch_feature) holders = {"data"};
  if (!origin.empty() && holders.empty())
    return fail("{} stores no attribute {}, and tensorpeek does not run the __getattr__ of {}",
                type.name, printable(name), origin);

  PythonEntries others;
  for (const std::string_view holder : holders) {
    const Address dict = TRY(stored_attribute(python, object, holder));
    const PythonEntries entries = dict != 0 ? TRY(dict_entries(python, dict)) : PythonEntries();
    if (const Address value = value_named(python, entries, name)) return value;
    others.insert(others.end(), entries.begin(), entries.end());
  }
  std::ranges::copy(TRY(stored_attributes(python, object)), std::back_inserter(others));
  return fail("{} stores no attribute {}{}", type.name, printable(name), some_keys(python, others));
}

Result<void> check_not_overridden(const Python& python, Address tensor, std::string_view name) {
  const PythonClass* owner = TRY(defining_class(python, *TRY(class_of(python, tensor)), name));
  // PyTorch writes its own Tensor partly in Python, and a memmap only changes its results' class.
  const auto is_in_c = [](const PythonClass* type) { return type->is_written_in_c(); };
  if (owner == nullptr || is_in_c(owner) ||
      ((owner->name == "Tensor" || owner->name == "memmap") &&
       std::all_of(owner->mro.begin() + 1, owner->mro.end(), is_in_c)))
    return {};
  if (owner->name == "MaskedArray" && (name == "data" || name == "shape")) return {};
  return fail("{} has its own {}, which tensorpeek does not run{}", owner->name, printable(name),
              name == "data" ? "" : ": its .data has the stored elements");
}

Address mask_of(const Python& python, Address object) {
  const auto type = class_of(python, object);
  if (!type || !(*type)->is_a("numpy.ndarray") ||
      std::ranges::count((*type)->mro, "MaskedArray", &PythonClass::name) == 0)
    return 0;
  const Address mask = stored_attribute(python, object, "_mask").value_or(0);
  const auto mask_type = class_of(python, mask);
  return mask_type && (*mask_type)->is_a("numpy.ndarray") ? mask : 0;
}

Result<std::optional<Subscripting>> subscripting_of(const Python& python, const PythonClass& type) {
  const std::string origin = TRY(method_origin(python, type, "__getitem__"));
  const auto* known = std::ranges::find(known_getitems, origin, &KnownGetItem::origin);
  if (known != known_getitems.end()) return known->how;
  if (!origin.empty()) return fail("tensorpeek does not run the __getitem__ of {}", origin);
  if (type.has(PythonClass::is_dict) || type.has(PythonClass::is_list) ||
      type.has(PythonClass::is_tuple))
    return Subscripting();
  return std::nullopt;
}

Result<Address> holder_of(const Python& python, Address object, const Subscripting& how) {
  if (how.holder.empty()) return object;
  const Address holder = TRY(python_attribute(python, object, how.holder));
  const PythonClass& type = *TRY(class_of(python, holder));
  const auto inner = TRY(subscripting_of(python, type));
  if (inner && inner->holder.empty() && inner->integers == Integers::are_keys) return holder;
  return fail("expected its {} to be a dict or a list, found a {}", how.holder, type.name);
}

Result<Address> python_item(const Python& python, Address object, const Subscripting& how,
                            const PythonKey& key) {
  const Address holder = TRY(holder_of(python, object, how));
  const PythonClass& type = *TRY(class_of(python, holder));
  const auto* index = std::get_if<int64_t>(&key);
  if (!type.has(PythonClass::is_dict)) {
    if (index == nullptr) return fail("expected an integer as the index of a {}", type.name);
    const PythonSequence sequence = TRY(python_sequence(python, holder));
    return python.program.read<Address>(sequence.items +
                                        (8 * TRY(position_in(*index, sequence.size))));
  }
  const PythonEntries entries = TRY(dict_entries(python, holder));
  if (index == nullptr || how.integers == Integers::are_keys)
    return value_for_key(python, entries, key);
  const int64_t size =
      how.length.empty()
          ? std::ssize(entries)
          : TRY(python_integer(python, TRY(python_attribute(python, object, how.length))));
  const int64_t position = TRY(position_in(*index, size));
  if (how.integers == Integers::are_positions) return entries[position].value;
  return value_for_key(python, entries, std::to_string(position));
}

}  // namespace tensorpeek
