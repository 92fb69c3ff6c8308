// Tensor <Engine, Layout<Shape, Stride>>
// Tensor <Engine, ComposedLayout<Swizzle<Bits, Base, Shift>, Offset, Layout<Shape, Stride>>>
// A shape or a stride is a tree of `tuple`s. Its constant leaves, `C<n>`, exist only in the type's
// name. The others are the object's integer members, in the same order. The engine has a pointer or
// an array. Each top-level mode is one axis, along which its first leaf varies fastest.

#include <algorithm>

#include <bit>
#include "formatter/array/tiling.h"
#include "formatter/base/text.h"
#include "plugin/libraries/element_buffer.h"
#include "plugin/libraries/library.h"
#include "plugin/target/type_name.h"
#include "plugin/tensor/math/views.h"
#include "plugin/tensor/sources/computed.h"

namespace tensorpeek {
namespace {

/// Flips the bits of an offset that are `shift` below those in `mask`.
struct Swizzle {
  int64_t mask, shift;

  int64_t flips(int64_t offset) const {
    return shift >= 0 ? (offset & mask) >> shift : (offset & mask) << -shift;
  }
};

struct CuteLayout {
  Shape shape;
  /// This has an axis for each leaf, and the same order of elements as `shape`.
  Layout leaves;
  std::optional<Swizzle> swizzle;
  std::string text;
};

bool is_name_of_integer(std::string_view name) {
  return std::ranges::all_of(split_unnested(name, " "), [](std::string_view word) {
    return word == "int" || word == "long" || word == "short" || word == "unsigned";
  });
}

class CuteLayoutParser {
 public:
  /// A leaf beyond the end of `members` is taken as 1, so that a type can be checked by itself.
  explicit CuteLayoutParser(std::span<const int64_t> members) : members_(members) {}

  size_t members_used() const { return used_; }

  Result<CuteLayout> parse(std::string_view name) {
    CuteLayout layout;
    auto arguments = template_arguments_of(name);
    if (family_of(name) == "cute::ComposedLayout" && arguments.size() == 3 &&
        family_of(arguments[0]) == "cute::Swizzle") {
      layout.swizzle = TRY(parse_swizzle(arguments[0]));
      layout.leaves.offset = TRY(parse_leaf(arguments[1]));
      text_ += " o ";
      name = arguments[2];
      arguments = template_arguments_of(name);
    }
    if (family_of(name) != "cute::Layout" || arguments.size() != 2)
      return fail("expected a cute::Layout, or a swizzle of one, found {}", printable(name));
    const Modes sizes = TRY(parse_modes(arguments[0], 0));
    text_ += ':';
    const Modes strides = TRY(parse_modes(arguments[1], 0));
    if (!std::ranges::equal(sizes, strides, {}, &Shape::size, &Shape::size))
      return fail("the shape and the stride of {} are nested differently", text_);
    for (size_t mode = 0; mode < sizes.size(); ++mode) {
      std::ranges::reverse_copy(sizes[mode], std::back_inserter(layout.leaves.shape));
      std::ranges::reverse_copy(strides[mode], std::back_inserter(layout.leaves.strides));
      layout.shape.push_back(element_count(sizes[mode]));
    }
    layout.text = text_;
    return layout;
  }

 private:
  /// This has the leaves of each top-level mode.
  using Modes = std::vector<Shape>;

  Result<Swizzle> parse_swizzle(std::string_view name) {
    const auto numbers = TRY(template_constants(name));
    const auto is_small = [](int64_t number) { return number > -20 && number < 20; };
    if (numbers.size() != 3 || !std::ranges::all_of(numbers, is_small) || numbers[0] < 0 ||
        numbers[1] < 0)
      return fail("expected a swizzle of the low bits of an offset, found {}", printable(name));
    text_ += fmt::format("Sw<{},{},{}> o ", numbers[0], numbers[1], numbers[2]);
    const int64_t lowest_bit = numbers[1] + std::max<int64_t>(numbers[2], 0);
    return Swizzle{((int64_t{1} << numbers[0]) - 1) << lowest_bit, numbers[2]};
  }

  Result<int64_t> parse_leaf(std::string_view name) {
    int64_t value = 1;
    if (family_of(name) == "cute::C") {
      value = TRY(template_constant(name, 0));
      text_ += '_';
    } else if (!is_name_of_integer(name)) {
      return fail("expected a layout of integers, found {} in it", printable(family_of(name)));
    } else if (used_++ < members_.size()) {
      value = members_[used_ - 1];
    }
    text_ += std::to_string(value);
    return value;
  }

  Result<Modes> parse_modes(std::string_view name, int64_t depth) {
    if (family_of(name) != "cute::tuple") return Modes{{TRY(parse_leaf(name))}};
    TRY(check_rank(depth));
    Modes modes;
    text_ += '(';
    for (const std::string_view mode : template_arguments_of(name)) {
      if (!modes.empty()) text_ += ',';
      Shape& leaves = modes.emplace_back();
      for (const Shape& inner : TRY(parse_modes(mode, depth + 1)))
        leaves.insert(leaves.end(), inner.begin(), inner.end());
    }
    // LLDB may lose the arguments of a variadic template.
    if (modes.empty()) return fail("expected a layout with modes, found an empty tuple");
    text_ += ')';
    return modes;
  }

  std::span<const int64_t> members_;
  size_t used_ = 0;
  std::string text_;
};

class SwizzledSource : public ComputedSource {
 public:
  SwizzledSource(Descriptor flat, Layout leaves, Swizzle swizzle)
      : flat_(std::move(flat)), leaves_(std::move(leaves)), swizzle_(swizzle) {}

 private:
  std::vector<const Descriptor*> parts() const override { return {&flat_}; }

  Result<void> compute(PartReader& read, std::span<const int64_t> indices,
                       Reading& out) const override {
    std::vector<int64_t> offsets;
    offsets.reserve(indices.size());
    for (const int64_t index : indices) {
      const int64_t offset = offset_at(leaves_, index);
      offsets.push_back(offset ^ swizzle_.flips(offset));
      if (offsets.back() >= flat_.layout.shape[0])
        return fail("its swizzle reaches beyond its {} elements", flat_.layout.shape[0]);
    }
    const Sample values = TRY(read.values(flat_, offsets));
    out.sample.elements = values.elements;
    for (size_t i = 0; i < indices.size(); ++i) {
      if (!values.is_readable(i)) out.mark_unreadable(i);
    }
    return {};
  }

  Descriptor flat_;
  Layout leaves_;
  Swizzle swizzle_;
};

/// `tensor` has the leaves as its axes, and is validated.
Result<Descriptor> with_swizzle(const Program& program, const ElementBuffer& buffer,
                                Descriptor tensor, const Swizzle& swizzle) {
  if (!tensor.no_values_reason.empty() || element_count(tensor.layout.shape) == 0) return tensor;
  const auto offsets = reach(tensor.layout);
  if (!offsets || offsets->lowest < 0) return fail("expected no negative offsets in a swizzle");
  // A swizzle keeps each offset within an aligned block, which ends with its highest flipped bit.
  const auto block = std::bit_ceil<uint64_t>(swizzle.flips(-1) + 1);
  Descriptor flat = tensor;
  flat.layout = Layout::row_major({buffer.size ? *buffer.size / tensor.dtype->block_bytes
                                               : offsets->highest + static_cast<int64_t>(block)});
  TRY(validate_parts(program, {&flat}));
  tensor.source = std::make_shared<SwizzledSource>(flat, tensor.layout, swizzle);
  tensor.layout = Layout::row_major(tensor.layout.shape);
  return tensor;
}

/// Returns the members that are not classes, at any depth.
std::vector<Field> leaf_members(const Type& type) {
  std::vector<Field> leaves;
  for (const Field& field : type.fields()) {
    if (field.type->kind() != Type::Kind::record) leaves.push_back(field);
    for (const Field& inner : leaf_members(*field.type))
      leaves.push_back({inner.name, field.offset + inner.offset, inner.type});
  }
  return leaves;
}

Result<void> check_engine(std::string_view name) {
  for (const std::string_view wrapper :
       {"ViewEngine", "ConstViewEngine", "gmem_ptr", "smem_ptr", "rmem_ptr"}) {
    if (!name.ends_with('*') && family_of(name) == fmt::format("cute::{}", wrapper))
      name = template_argument_of(name, 0);
  }
  if (name.ends_with('*') || family_of(name) == "cute::ArrayEngine") return {};
  return fail("its elements come from {}, which only the program can run",
              printable(family_of(name)));
}

Result<void> check_cute_tensor(const Type& type) {
  const std::string_view engine = template_argument_of(type.name(), 0);
  TRY(check_engine(engine));
  TRY(CuteLayoutParser({}).parse(template_argument_of(type.name(), 1)));
  const std::vector<Field> members = leaf_members(type);
  // The reader reports missing members, with advice on compiler flags.
  if (members.empty()) return {};
  // An array of elements that are smaller than a byte has another name, and holds bytes.
  if (family_of(engine) == "cute::ArrayEngine" && members.back().name != "__elems_")
    return fail("expected elements that are numbers, found {}",
                printable(template_argument_of(engine, 0)));
  TRY(element_dtype(members.back().type->target()));
  return {};
}

Result<Descriptor> read_cute_tensor(const Object& object) {
  std::vector<Object> members;
  for (const Field& field : leaf_members(object.type()))
    members.push_back(object.part(field.offset, field.type));
  std::vector<int64_t> integers;
  for (size_t i = 0; i + 1 < members.size(); ++i) integers.push_back(TRY(members[i].integer()));
  CuteLayoutParser parser(integers);
  const CuteLayout layout = TRY(parser.parse(template_argument_of(object.type().name(), 1)));
  if (members.size() != parser.members_used() + 1) {
    return fail(
        "expected {} members in a cute::Tensor, found {}: with clang, compile with "
        "-fstandalone-debug",
        parser.members_used() + 1, members.size());
  }

  const ElementBuffer buffer = TRY(buffer_of(members.back()));
  Descriptor tensor = TRY(validate(object.program(), TRY(stored_in(buffer, layout.leaves))));
  if (layout.swizzle) tensor = TRY(with_swizzle(object.program(), buffer, tensor, *layout.swizzle));
  if (layout.shape != layout.leaves.shape) tensor = TRY(reshaped(tensor, layout.shape));
  tensor.details.line("layout", layout.text);
  return tensor;
}

}  // namespace

extern const Library cute{"cute", {{"cute::Tensor", read_cute_tensor, check_cute_tensor}}};

}  // namespace tensorpeek
