#include "plugin/libraries/library.h"

#include <algorithm>
#include <array>

#include "formatter/base/text.h"
#include "plugin/target/bases.h"
#include "plugin/target/heap/freed.h"
#include "plugin/target/memory/line_cache.h"
#include "plugin/target/type_name.h"

namespace tensorpeek {

extern const Library armadillo, eigen, kokkos, mdspan, opencv, xtensor;
extern const Library dlpack, ggml, libtorch, numpy, onnxruntime, paddle, thrust;

namespace {

// NOLINTBEGIN(*-non-const-global-variables): the hosts let one thread in at a time
Library defined{"defined"};
size_t definitions = 0;
// NOLINTEND(*-non-const-global-variables)

}  // namespace

std::span<const Library* const> all_libraries() {
  static constexpr auto libraries = std::to_array<const Library*>({
      &defined,  // first, so that a user's definition wins
      &eigen,
      &opencv,
      &xtensor,
      &armadillo,
      &mdspan,
      &kokkos,
      &libtorch,
      &paddle,
      &ggml,
      &onnxruntime,
      &numpy,
      &dlpack,
      &thrust,
  });
  return libraries;
}

void define_type(TensorType type) {
  std::erase_if(defined.types, [&](const TensorType& old) { return old.family == type.family; });
  defined.types.push_back(std::move(type));
  ++definitions;
}

size_t definition_count() { return definitions; }

TensorType expression_base(std::string_view family, size_t derived_argument) {
  return {.family = std::string(family), .derived_argument = derived_argument};
}

tl::unexpected<Error> lazy_expression(std::string_view family) {
  return fail(
      "{} is a lazy expression, or another form that stores no array of its elements: evaluate it "
      "into a variable in the program, or print its operands",
      printable(family));
}

namespace {

struct Match {
  const Library* library;
  const TensorType* entry;
  Field part;  // of the object, that is the tensor; with no type if that is all of it

  const Type& type_in(const Type& whole) const { return part.type ? *part.type : whole; }
};

std::optional<Match> match_exactly(const Type& type) {
  for (const Library* library : all_libraries()) {
    const auto entry = std::ranges::find_if(library->types, [&](const TensorType& candidate) {
      return candidate.family == type.family() || candidate.family == type.name();
    });
    if (entry != library->types.end()) return Match{library, &*entry};
  }
  return std::nullopt;
}

std::string_view namespace_of(const Type& type) {
  const size_t colons = type.family().find("::");
  return std::string_view(type.family()).substr(0, colons == std::string::npos ? 0 : colons);
}

/// A class that gives its base's elements other indices must not be shown as that base. A library's
/// own classes often do that with templates, which debuggers do not list.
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

Result<std::optional<Match>> match_with_bases(const Type& type) {
  auto found = match_exactly(type);
  if (found || type.is_union()) return found;
  const auto base = find_base(type, [&](const Type& candidate) {
    found = match_exactly(candidate);
    return found.has_value();
  });
  if (!found || !base) return found;
  found->part = *base;
  const auto leads_to_tensor = [](const Field& field) {
    return field.name.empty() && match_with_bases(*field.type).value_or(std::nullopt);
  };
  if (std::ranges::count_if(type.fields(), leads_to_tensor) > 1)
    return fail("{} has several tensors as bases: cast it to one of them",
                printable(type.family()));
  if (!found->entry->derived_argument) TRY(check_keeps_indexing(type, *base->type));
  return found;
}

/// From a match for an expression base to one for the class that derives from it.
Result<Match> match_derived(const Match& found, const Type& base, size_t argument) {
  const TypePtr derived = base.template_argument(argument);
  auto inner = derived ? TRY(match_with_bases(*derived)) : std::nullopt;
  if (!inner || inner->entry->derived_argument)
    return lazy_expression(family_of(template_argument_of(base.name(), argument)));
  const auto place =
      find_base(*derived, [&](const Type& candidate) { return candidate.name() == base.name(); });
  if (!place)
    return fail("the debug information has no members for {}", printable(derived->name()));
  inner->part.offset += found.part.offset - place->offset;
  if (!inner->part.type) inner->part.type = derived;
  return *inner;
}

/// Nothing for a type of no tensor library, and an error for one that is left to the debugger.
Result<std::optional<Match>> match(const Type& type) {
  auto found = TRY(match_with_bases(type));
  if (!found) return found;
  if (const auto argument = found->entry->derived_argument)
    found = TRY(match_derived(*found, found->type_in(type), *argument));
  if (found->entry->check_supported != nullptr)
    TRY(found->entry->check_supported(found->type_in(type)));
  return found;
}

}  // namespace

const Library* library_of(const Type& type) {
  const auto found = match(type).value_or(std::nullopt);
  return found ? found->library : nullptr;
}

bool is_tensor(const TypePtr& type) { return type && library_of(*type) != nullptr; }

std::optional<Error> refusal_of(const Type& type) {
  const auto found = match(type);
  return found ? std::nullopt : std::optional(found.error());
}

Result<Descriptor> describe(const Object& object) {
  const Program& program = object.program();
  TRY(check_pointer_width(program));
  LineCache lines(program);
  if (object.type().kind() == Type::Kind::pointer)
    return describe(TRY(TRY(object.alive()).dereference()));

  const TypePtr type = program.intern(object.value().type);
  const auto found = TRY(match(*type));
  if (!found) return fail("expected a tensor, found {}", printable(type->name()));
  const Field& part = found->part;
  auto read =
      found->entry->read(TRY(object.part(part.offset, part.type ? part.type : type).alive()));
  if (object.value().origin == Value::Origin::saved && !(read && read->held))
    return failure(elements_not_kept());
  Descriptor tensor = TRY(std::move(read));
  tensor.library = found->library->name;
  return with_storage_checked(program, TRY(validate(program, std::move(tensor))));
}

Error elements_not_kept() { return {"an earlier value, whose elements were not kept"}; }

Result<Descriptor> describe_grad(const Program& program, const Descriptor& tensor) {
  if (!tensor.grad) {
    return fail("{} has no gradient: {}", tensor.header().type(),
                tensor.marks.requires_grad ? "backward() has not reached it, or it is not a leaf"
                                           : "it does not require grad");
  }
  Descriptor grad = TRY(tensor.grad(program));
  grad.library = tensor.library;
  return validate(program, std::move(grad));
}

Result<const DType*> element_dtype(const TypePtr& element) {
  if (const DType* found = element ? dtype_of(*element) : nullptr) return found;
  return fail("expected elements that are numbers, found {}",
              element ? printable(element->name()) : "an unknown type");
}

}  // namespace tensorpeek
