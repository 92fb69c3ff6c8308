#include "plugin/libraries/registry.h"

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/libraries/defined/type_pattern.h"
#include "plugin/target/bases.h"
#include "plugin/target/type_name.h"

namespace tensorpeek {
namespace {

using Match = Registry::Match;

std::string_view namespace_of(const Type& type) {
  const size_t colons = type.family().find("::");
  return std::string_view(type.family()).substr(0, colons == std::string::npos ? 0 : colons);
}

/// Fails if `derived` may index its elements differently from `base`, as showing the base would
/// then mislead. A class in the library's own namespace always fails, because its accessors are
/// often templates, which debuggers do not list.
Result<void> check_keeps_indexing(const Type& derived, const Type& base) {
  if (derived.name() == base.name()) return {};
  constexpr auto accessors =
      std::to_array<std::string_view>({"operator()", "operator[]", "at", "coeff"});
  const bool is_of_library =
      !namespace_of(base).empty() && namespace_of(derived) == namespace_of(base);
  if (is_of_library ||
      std::ranges::any_of(accessors, [&](auto name) { return derived.declares(name); })) {
    return fail(
        "{} may index its elements in another way than its base {}: 'tensor define' can describe "
        "it",
        printable(derived.family()), printable(base.family()));
  }
  const auto is_the_base = [&](const Type& candidate) { return candidate.name() == base.name(); };
  for (const Field& field : derived.fields()) {
    if (field.name.empty() && find_base(*field.type, is_the_base))
      TRY(check_keeps_indexing(*field.type, base));
  }
  return {};
}

}  // namespace

Registry::Registry() : libraries_{&defined_} {
  std::ranges::copy(built_in_libraries(), std::back_inserter(libraries_));
}

void Registry::define(TensorType type) {
  std::erase_if(defined_.types, [&](const TensorType& old) { return old.family == type.family; });
  defined_.types.push_back(std::move(type));
  ++revision_;
}

std::optional<Match> Registry::match_exactly(const Type& type) const {
  // Of the user's definitions, the closest applies, and of several such the latest.
  std::optional<Match> defined;
  int best = 1;
  for (const TensorType& candidate : defined_.types) {
    if (const int own = closeness(candidate.family, type.name()); own >= best) {
      best = own;
      defined = Match{&defined_, &candidate};
    }
  }
  if (defined) return defined;

  const std::string name = without_inline_namespaces(type.name());
  for (const Library* library : built_in_libraries()) {
    const auto entry = std::ranges::find_if(library->types, [&](const TensorType& candidate) {
      return candidate.family == type.family() || candidate.family == name;
    });
    if (entry != library->types.end()) return Match{library, &*entry};
  }
  return std::nullopt;
}

Result<std::optional<Match>> Registry::match_with_bases(const Type& type) const {
  auto found = match_exactly(type);
  if (found || type.is_union()) return found;
  const auto base = find_base(type, [&](const Type& candidate) {
    found = match_exactly(candidate);
    return found.has_value();
  });
  if (!found || !base) return found;
  found->part = *base;
  const auto leads_to_tensor = [&](const Field& field) {
    return field.name.empty() && match_with_bases(*field.type).value_or(std::nullopt);
  };
  if (std::ranges::count_if(type.fields(), leads_to_tensor) > 1)
    return fail("{} has several tensors as bases: cast it to one of them",
                printable(type.family()));
  if (!found->entry->derived_argument) TRY(check_keeps_indexing(type, *base->type));
  return found;
}

/// Converts a match for an expression base class into a match for the actual, derived class.
Result<Match> Registry::match_derived(const Match& found, const Type& base, size_t argument) const {
  const TypePtr derived = base.template_argument(argument);
  auto inner = derived ? TRY(match_with_bases(*derived)) : std::nullopt;
  if (!inner || inner->entry->derived_argument)
    return lazy_expression(family_of(template_argument_of(base.name(), argument)));
  const auto base_part =
      find_base(*derived, [&](const Type& candidate) { return candidate.name() == base.name(); });
  if (!base_part)
    return fail("the debug information has no members for {}", printable(derived->name()));
  inner->part.offset += found.part.offset - base_part->offset;
  if (!inner->part.type) inner->part.type = derived;
  return *inner;
}

Result<void> Registry::check_viewed(const Type& view, std::string_view member) const {
  const auto field = view.field(member);
  // The reader reports a missing member, with advice on compiler flags.
  if (!field) return {};
  const TypePtr viewed =
      field->type->kind() == Type::Kind::reference ? field->type->target() : field->type;
  if (TRY(match(*viewed))) return {};
  return lazy_expression(viewed->family());
}

Result<std::optional<Match>> Registry::match(const Type& type) const {
  auto found = TRY(match_with_bases(type));
  if (!found) return found;
  if (const auto argument = found->entry->derived_argument)
    found = TRY(match_derived(*found, found->type_in(type), *argument));
  const TensorType& entry = *found->entry;
  if (entry.check_supported != nullptr) TRY(entry.check_supported(found->type_in(type)));
  if (!entry.viewed_member.empty()) TRY(check_viewed(found->type_in(type), entry.viewed_member));
  return found;
}

const Library* Registry::library_of(const Type& type) const {
  const auto found = match(type).value_or(std::nullopt);
  return found ? found->library : nullptr;
}

bool Registry::knows(const TypePtr& type) const {
  if (!type) return false;
  const auto found = match(*type);
  return !found || found->has_value();
}

}  // namespace tensorpeek
