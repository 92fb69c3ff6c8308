// Module      { vptr; weak_ptr self; OrderedDict parameters, buffers, children; }
// OrderedDict { unordered_map index; vector<pair<string, Value>> items; string key_description; }
// The values are Tensors, and for the children `shared_ptr<Module>`s. A user's debug information
// often lacks these members, so they are read by offset. The three descriptions, which are always
// the same words, confirm the layout and show which of libstdc++'s two strings is in use.

#include "plugin/libraries/libtorch/module.h"

#include <array>

#include "plugin/libraries/libtorch/calibration.h"

namespace tensorpeek {
namespace {

using State = std::vector<std::pair<std::string, Object>>;

constexpr Address first_dict = 24, items_in_dict = 56, description_in_dict = 80;
constexpr size_t most_module_entries = 100'000;
constexpr int deepest_module = 64;

/// Both kinds of string start with a pointer to their characters.
Result<std::string> string_at(const Program& program, Address address) {
  return program.read_string(TRY(program.read<Address>(address)), 1024);
}

Address dict_at(Address module, Address string_size, size_t index) {
  return module + first_dict + (index * (description_in_dict + string_size));
}

/// Returns the size of a `std::string`, or nothing if no module is at the address.
std::optional<Address> string_size_in(const Program& program, Address module) {
  constexpr auto descriptions =
      std::to_array<std::string_view>({"Parameter", "Buffer", "Submodule"});
  for (const Address size : {32, 8}) {
    size_t found = 0;
    while (found < 3 &&
           string_at(program, dict_at(module, size, found) + description_in_dict).value_or("") ==
               descriptions[found])
      ++found;
    if (found == 3) return size;
  }
  return std::nullopt;
}

Result<void> add_state(const Program& program, Address module, const std::string& prefix, int depth,
                       size_t& visited, State& state) {
  const auto string_size = string_size_in(program, module);
  if (!string_size || depth > deepest_module)
    return fail("corrupt module: {:#x} holds no torch::nn::Module, or it contains itself", module);
  const Address undefined = TRY(torch_layout(program)).undefined;
  for (size_t dict = 0; dict < 3; ++dict) {
    const bool has_children = dict == 2;
    const auto [begin, end] = TRY(
        program.read<std::array<Address, 2>>(dict_at(module, *string_size, dict) + items_in_dict));
    for (Address item = begin; item < end; item += *string_size + (has_children ? 16 : 8)) {
      if (++visited > most_module_entries)
        return fail("the module has over {} tensors and children", most_module_entries);
      const std::string name = prefix + TRY(string_at(program, item));
      const auto value = TRY(program.read<Address>(item + *string_size));
      if (has_children) {
        TRY(add_state(program, value, name + '.', depth + 1, visited, state));
      } else if (value != undefined) {
        state.emplace_back(name, Object(program, {type_named("at::Tensor"), item + *string_size}));
      }
    }
  }
  return {};
}

}  // namespace

std::optional<Address> as_torch_module(const Object& object) {
  const Program& program = object.program();
  const auto address = object.address();
  if (!address || object.type().kind() != Type::Kind::record) return std::nullopt;
  // A virtual base may be anywhere in the object. Its vtable gives the distance back to the start,
  // which tells it from a module that is only a member.
  constexpr int64_t farthest_base = 4096;
  if (program.read<int64_t>(program.read<Address>(*address).value_or(0) - 16).value_or(1) > 0)
    return std::nullopt;
  const int64_t size =
      object.type().size() == 0 ? farthest_base : std::min(object.type().size(), farthest_base);
  for (int64_t offset = 0; offset < size; offset += 8) {
    const Address vtable = program.read<Address>(*address + offset).value_or(0);
    const bool is_base = offset == 0 || program.read<int64_t>(vtable - 16) == -offset;
    if (is_base && string_size_in(program, *address + offset)) return *address + offset;
  }
  return std::nullopt;
}

Result<State> state_of_module(const Program& program, Address module) {
  State state;
  size_t visited = 0;
  TRY(add_state(program, module, "", 0, visited, state));
  return state;
}

}  // namespace tensorpeek
