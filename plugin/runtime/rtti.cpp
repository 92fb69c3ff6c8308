// vtable[-1] -> type_info { vptr; const char* name; const type_info* base (single inheritance) }

#include "plugin/runtime/rtti.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

constexpr size_t longest_name = 256;
constexpr size_t deepest_lineage = 4;

struct KnownClasses : std::unordered_map<Address, DynamicClass> {};

/// Appends the name in a type_info, such as `N3c1010TensorImplE`, to the lineage. It is demangled
/// here because the system's demangler is not safe on arbitrary bytes.
Result<void> append_class(const Program& program, Address type_info, DynamicClass& found) {
  // On Apple silicon, the top bit of the name's address says that other libraries may have copies.
  const Address text = TRY(program.read<Address>(type_info + 8)) & INT64_MAX;
  const std::string mangled = TRY(program.read_string(text, longest_name));
  std::string_view rest = mangled;
  for (const char prefix : {'*', 'N'}) {
    if (rest.starts_with(prefix)) rest.remove_prefix(1);
  }
  std::string name;
  while (true) {
    size_t length = 0;
    rest.remove_prefix(std::from_chars(rest.begin(), rest.end(), length).ptr - rest.begin());
    if (length == 0 || length > rest.size()) break;
    name += (name.empty() ? "" : "::") + printable(rest.substr(0, length));
    rest.remove_prefix(length);
  }
  if (name.empty()) return fail("{:#x} does not describe a class", type_info);
  if (found.lineage.empty()) found.is_template = rest.starts_with('I');
  found.lineage.push_back(std::move(name));
  return {};
}

}  // namespace

bool DynamicClass::is_a(std::string_view name) const {
  return std::ranges::count(lineage, name) > 0;
}

Result<DynamicClass> class_of_vtable(const Program& program, Address vtable) {
  auto& known = program.until_library_change().get<KnownClasses>();
  if (const auto found = known.find(vtable); found != known.end()) return found->second;

  DynamicClass found;
  auto type_info = program.read<Address>(vtable - 8);
  TRY(append_class(program, TRY(type_info), found));
  while (found.lineage.size() < deepest_lineage) {
    type_info = program.read<Address>(*type_info + 16);
    if (!type_info || !append_class(program, *type_info, found)) break;
  }
  return known[vtable] = found;
}

Result<DynamicClass> class_of_object(const Program& program, Address object) {
  return class_of_vtable(program, TRY(program.read<Address>(object)));
}

}  // namespace tensorpeek
