#include "plugin/libraries/arrays/contents.h"

#include <algorithm>
#include <array>

#include "formatter/array/tiling.h"
#include "plugin/libraries/describe.h"
#include "plugin/runtime/containers.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

// Each number of a struct is listed, and a tensor type is tried on a value of its size.
constexpr int64_t most_listed_numbers = 65'536;
constexpr int64_t largest_fixed_tensor = int64_t{1} << 20;

/// A dual number stands for its value, and its derivatives are left out.
struct DualNumber {
  std::string_view family, value;
};

constexpr auto dual_numbers =
    std::to_array<DualNumber>({{"ceres::Jet", "a"}, {"Eigen::AutoDiffScalar", "m_value"}});

/// Returns the elements of an array that is stored in place.
std::optional<Part> array_elements(const Type& type) {
  const bool is_strided = type.kind() == Type::Kind::strided_array;
  const TypePtr element = is_strided || is_fixed_array(type) ? element_type_of(type) : nullptr;
  if (!element || element->size() == 0 || type.size() < element->size()) return std::nullopt;
  if (type.kind() == Type::Kind::record) {  // An empty std::array has a size, and no C array.
    const auto inner = type.fields().empty() ? nullptr : type.fields().front().type;
    return inner && inner->kind() == Type::Kind::array ? array_elements(*inner) : std::nullopt;
  }
  if (!is_strided) return Part{element, {{type.size() / element->size()}, {element->size()}}};
  Part part{element};
  for (const ArrayAxis& axis : type.axes())
    part.layout = nested_layout(part.layout, {{axis.size}, {axis.byte_stride}});
  return part;
}

/// Reads a made-up value whose bytes start at `first` and rise by `step`. The layout of the result
/// counts bytes.
std::optional<Descriptor> read_made_up(const Program& program, const TypePtr& type, int first,
                                       int step) {
  const auto bytes = std::make_shared<Bytes>(type->size());
  for (size_t i = 0; i < bytes->size(); ++i)
    (*bytes)[i] = static_cast<std::byte>(first + (i * step));
  const Value value{type, 0, bytes, Value::Origin::checked};
  auto tensor = read_with_library({program, value});
  if (!tensor || !is_self_contained(*tensor) || !tensor->no_values_reason.empty() ||
      tensor->dtype->block_size > 1 || tensor->layout.strides.size() != tensor->layout.rank() ||
      std::ranges::any_of(tensor->layout.shape, [](int64_t size) { return size <= 0; }))
    return std::nullopt;
  Layout& layout = tensor->layout;
  const int64_t size = tensor->dtype->block_bytes;
  const auto base = static_cast<int64_t>(tensor->source->storage()->base());
  const auto offsets = reach(layout);
  if (!offsets || offsets->lowest < 0 || offsets->highest >= (type->size() - base) / size)
    return std::nullopt;
  for (size_t axis = 0; axis < layout.rank(); ++axis)
    layout.strides[axis] = layout.shape[axis] > 1 ? layout.strides[axis] * size : 0;
  layout.offset = base + (layout.offset * size);
  return *std::move(tensor);
}

/// A tensor type has a fixed size if its reader finds the elements inside the value, and in the
/// same places whatever its bytes are.
std::optional<Descriptor> fixed_tensor(const Program& program, const TypePtr& type) {
  if (type->size() == 0 || type->size() > largest_fixed_tensor) return std::nullopt;
  const auto zeros = read_made_up(program, type, 0, 0);
  const auto is_same = [&](int first, int step) {
    const auto other = read_made_up(program, type, first, step);
    return other && zeros->dtype == other->dtype && zeros->layout.shape == other->layout.shape &&
           zeros->layout.strides == other->layout.strides &&
           zeros->layout.offset == other->layout.offset;
  };
  // A size such as `hi - lo + 1` is the same for any filling in which all bytes are equal.
  return zeros && is_same(1, 0) && is_same(0x81, 7) ? zeros : std::nullopt;
}

std::vector<int64_t> listed_offsets(const Layout& layout) {
  const int64_t count = element_count(layout.shape);
  std::vector<int64_t> offsets(count <= most_listed_numbers ? count : 0);
  for (int64_t i = 0; i < std::ssize(offsets); ++i) offsets[i] = offset_at(layout, i);
  return offsets;
}

/// Gives the contents these offsets, as strides if there are any that reach them.
Contents with_offsets(Contents contents, std::vector<int64_t> offsets) {
  Layout& layout = contents.layout = Layout::row_major(contents.layout.shape);
  layout.offset = offsets[0];
  for (size_t axis = 0; axis < layout.rank(); ++axis)
    layout.strides[axis] = layout.shape[axis] > 1 ? offsets[layout.strides[axis]] - offsets[0] : 0;
  if (listed_offsets(layout) == offsets) offsets.clear();
  contents.uneven_offsets = std::move(offsets);
  return contents;
}

bool are_alike(const Contents& a, const Contents& b) {
  return a.dtype == b.dtype && a.format == b.format;
}

bool stores_nothing(const Type& type) {
  return type.kind() == Type::Kind::record && type.size() == 1 && !type.has_unlisted_members() &&
         std::ranges::all_of(type.fields(), [](const Field& field) {
           return field.name.empty() && stores_nothing(*field.type);
         });
}

class ContentsFinder {
 public:
  /// Without a program, a tensor type is taken for a plain struct.
  explicit ContentsFinder(const Program* program) : program_(program) {}

  std::optional<Contents> find(const Part& part) const {
    auto inner = part.type ? in_one(part.type) : std::nullopt;
    if (!inner) return std::nullopt;
    const std::vector<int64_t> uneven = std::move(inner->uneven_offsets);
    inner->uneven_offsets.clear();
    inner->layout = nested_layout(part.layout, inner->layout);
    if (uneven.empty()) return inner;
    if (element_count(inner->layout.shape) > most_listed_numbers) return std::nullopt;
    for (const int64_t start : listed_offsets(part.layout)) {
      for (const int64_t offset : uneven) inner->uneven_offsets.push_back(start + offset);
    }
    return inner;
  }

 private:
  struct Member {
    std::string name;
    Contents contents;
  };
  using Members = std::vector<Member>;

  std::optional<Contents> in_one(const TypePtr& type) const {
    if (const DType* number = dtype_of(*type))
      return number->block_size == 1 ? std::optional(Contents{number}) : std::nullopt;
    if (const WideFormat format = type->wide_format(); format != WideFormat::none)
      return Contents{.dtype = &dtype("float64"), .format = format, .marks = {"rounded"}};
    if (const auto elements = array_elements(*type)) return find(*elements);
    if (type->kind() != Type::Kind::record) return std::nullopt;
    if (is_of_library(type)) return in_tensor(type);

    const auto* dual = std::ranges::find(dual_numbers, type->family(), &DualNumber::family);
    if (dual == dual_numbers.end()) return in_struct(*type);
    const auto value = type->field(dual->value);
    auto contents = value ? find({value->type, {.offset = value->offset}}) : std::nullopt;
    if (contents && std::ranges::count(contents->marks, "dual") == 0)
      contents->marks.emplace_back("dual");
    return contents;
  }

  bool is_of_library(const TypePtr& type) const {
    return program_ != nullptr && registry_of(*program_).knows(type);
  }

  std::optional<Contents> in_tensor(const TypePtr& type) const {
    const auto tensor = fixed_tensor(*program_, type);
    if (!tensor) return std::nullopt;
    if (tensor->element) return find({tensor->element, tensor->layout});
    return Contents{
        .dtype = tensor->dtype, .layout = tensor->layout, .marks = tensor->marks.others};
  }

  /// The members of bases and of anonymous structs count as the struct's own.
  std::optional<Members> members_in(const Field& field) const {
    if (field.name.empty()) return members_of(*field.type, field.offset);
    const auto contents = find({field.type, {.offset = field.offset}});
    return contents ? std::optional(Members{{field.name, *contents}}) : std::nullopt;
  }

  std::optional<Members> members_of(const Type& type, int64_t offset) const {
    // The other standard classes keep their members in no useful order, or do not keep them alive.
    const bool is_opaque = type.family().starts_with("std::") && type.family() != "std::pair";
    if (is_opaque || type.size() == 0 || type.has_unlisted_members()) return std::nullopt;
    Members all;
    std::optional<Contents> previous;
    bool has_anonymous_view = false;
    bool lacks_a_view = false;
    for (Field field : type.fields()) {
      if (field.name.empty() && stores_nothing(*field.type)) continue;
      field.offset += offset;
      // LLDB loses the length of an array in a union that g++ has compiled.
      const bool lacks_length = type.is_union() && has_unknown_bounds(*field.type);
      if (lacks_length) field.type = field.type->target();
      const auto more = members_in(field);
      if (!more || more->empty() || (previous && !are_alike(*previous, more->front().contents)))
        return std::nullopt;
      previous = more->front().contents;
      lacks_a_view = lacks_a_view || lacks_length;
      if (lacks_length) continue;
      // The members of a union are views of the same numbers. An anonymous struct names those that
      // are not padding, as in `union { float data[4]; struct { float x, y, z; }; }`.
      if (!type.is_union()) {
        all.insert(all.end(), more->begin(), more->end());
      } else if (all.empty() || (field.name.empty() && !has_anonymous_view)) {
        all = *more;
        has_anonymous_view = field.name.empty();
      }
    }
    return lacks_a_view && !has_anonymous_view ? std::nullopt : std::optional(all);
  }

  std::optional<Contents> in_struct(const Type& type) const {
    const auto members = members_of(type, 0);
    if (!members || members->empty()) return std::nullopt;
    Contents whole = members->front().contents;
    const Shape first_shape = whole.layout.shape;
    if (members->size() == 1 && !first_shape.empty()) return whole;
    // A lone integer often encodes another kind of number, such as a half or a fixed-point one.
    if (members->size() == 1 && !whole.dtype->is_floating()) return std::nullopt;

    std::vector<int64_t> offsets;
    bool have_one_shape = true;
    whole.members.clear();
    for (const auto& [name, contents] : *members) {
      const std::vector<int64_t> more = contents.offsets();
      offsets.insert(offsets.end(), more.begin(), more.end());
      if (more.empty() || std::ssize(offsets) > most_listed_numbers) return std::nullopt;
      have_one_shape = have_one_shape && contents.layout.shape == first_shape;
      std::erase_if(whole.marks, [&marks = contents.marks](const std::string& mark) {
        return std::ranges::count(marks, mark) == 0;
      });
      whole.members.push_back(name);
    }
    whole.layout.shape = have_one_shape ? first_shape : Shape();
    whole.layout.shape.insert(whole.layout.shape.begin(),
                              have_one_shape ? std::ssize(*members) : std::ssize(offsets));
    return with_offsets(std::move(whole), std::move(offsets));
  }

  const Program* program_;
};

}  // namespace

std::vector<int64_t> Contents::offsets() const {
  return uneven_offsets.empty() ? listed_offsets(layout) : uneven_offsets;
}

std::optional<Contents> contents_of(const Program& program, const Part& part) {
  return ContentsFinder(&program).find(part);
}

std::optional<Contents> contents_of(const Program& program, const TypePtr& type) {
  const bool is_class = type && type->kind() == Type::Kind::record;
  return contents_of(program, Part{is_class ? program.intern(type) : type});
}

Result<void> check_elements(const TypePtr& element) {
  const auto number = element_dtype(element);
  // Readers look through an array to its own elements.
  if (number || (element && !is_fixed_array(*element) && ContentsFinder(nullptr).find({element})))
    return {};
  return failure(number.error());
}

std::optional<Part> elements_of(const Program& program, const Part& part) {
  std::optional<Part> inner = array_elements(*part.type);
  if (!inner && registry_of(program).is_tensor(part.type)) {
    const auto tensor = fixed_tensor(program, part.type);
    if (tensor && tensor->element) inner = {tensor->element, tensor->layout};
  }
  if (inner) inner->layout = nested_layout(part.layout, inner->layout);
  return inner;
}

Layout nested_layout(Layout outer, const Layout& inner) {
  outer.shape.insert(outer.shape.end(), inner.shape.begin(), inner.shape.end());
  outer.strides.insert(outer.strides.end(), inner.strides.begin(), inner.strides.end());
  outer.offset += inner.offset;
  return outer;
}

}  // namespace tensorpeek
