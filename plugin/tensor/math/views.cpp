#include "plugin/tensor/math/views.h"

#include <algorithm>
#include <numeric>

#include "formatter/array/tiling.h"
#include "formatter/array/views.h"
#include "plugin/tensor/sources/computed.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

class GatherSource : public ComputedSource {
 public:
  GatherSource(Descriptor whole, Gathering gathering)
      : whole_(std::move(whole)), gathering_(std::move(gathering)) {}

 private:
  std::vector<const Descriptor*> parts() const override { return {&whole_}; }

  Result<void> compute(PartReader& read, std::span<const int64_t> indices,
                       Reading& out) const override {
    const auto& [table, block, period] = gathering_;
    std::vector<int64_t> wanted(indices.begin(), indices.end());
    for (int64_t& index : wanted) {
      const int64_t entry = index / block;
      index =
          (entry / std::ssize(table) * period) + table[entry % std::ssize(table)] + (index % block);
    }
    out.sample = TRY(read.values(whole_, wanted));
    return {};
  }

  Descriptor whole_;
  Gathering gathering_;
};

}  // namespace

Descriptor viewed(Descriptor tensor, Layout layout) {
  tensor.layout = std::move(layout);
  tensor.marks = tensor.marks.of_view();
  tensor.orientation = Orientation::none;
  tensor.grad = nullptr;  // It would have the shape of the whole.
  return tensor;
}

Result<Descriptor> subscripted(const Descriptor& tensor, const Subscript& subscript) {
  Descriptor view =
      viewed(tensor, TRY(apply_subscript(tensor.layout, subscript, tensor.dtype->name)));
  if (tensor.grad) {
    view.grad = [whole = tensor.grad, subscript](const Program& program) -> Result<Descriptor> {
      return subscripted(TRY(validate(program, TRY(whole(program)))), subscript);
    };
  }
  if (view.layout.rank() == 1 && tensor.layout.rank() == 1) view.orientation = tensor.orientation;
  return view;
}

Result<Descriptor> permuted(const Descriptor& tensor, const std::vector<int64_t>& axes) {
  const size_t rank = tensor.layout.rank();
  std::vector<size_t> order;
  for (const int64_t axis : axes) {
    if (const size_t checked = TRY(checked_axis(axis, rank));
        std::ranges::count(order, checked) == 0)
      order.push_back(checked);
  }
  if (order.size() != rank || axes.size() != rank)
    return fail("expected each of the {} axes of {} once, found {}", rank, tensor.header().type(),
                bracketed(axes));
  return viewed(tensor, with_axes(tensor.layout, order));
}

Result<Descriptor> swap_axes(const Descriptor& tensor, int64_t first, int64_t second) {
  std::vector<int64_t> axes(tensor.layout.rank());
  std::iota(axes.begin(), axes.end(), 0);
  std::swap(axes[TRY(checked_axis(first, axes.size()))],
            axes[TRY(checked_axis(second, axes.size()))]);
  return permuted(tensor, axes);
}

Descriptor transposed(const Descriptor& tensor) {
  Descriptor view = viewed(tensor, tensor.layout);
  std::ranges::reverse(view.layout.shape);
  std::ranges::reverse(view.layout.strides);
  if (tensor.orientation != Orientation::none)
    view.orientation =
        tensor.orientation == Orientation::row ? Orientation::column : Orientation::row;
  return view;
}

Result<Descriptor> reshaped(const Descriptor& tensor, Shape shape) {
  TRY(check_rank(std::ssize(shape)));
  const int64_t count = element_count(tensor.layout.shape);
  const Shape asked = shape;
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    const bool is_possible = std::ranges::min(shape) > 0;
    *open = is_possible ? count / element_count(shape) : -1;
  }
  if (std::ranges::any_of(shape, [](int64_t size) { return size < 0; }) ||
      element_count(shape) != count)
    return fail("{} has {} elements, which do not fill the shape {}", tensor.header().type(), count,
                bracketed(asked));

  const Layout wanted = Layout::row_major(shape);
  if (count == 0 || !tensor.no_values_reason.empty()) return viewed(tensor, wanted);
  if (const auto strided = compose(wanted, coalesced(tensor.layout)))
    return viewed(tensor, *strided);
  return gathered(tensor, shape, {{0}, count});
}

Result<Descriptor> reinterpreted(const Descriptor& tensor, const DType& dtype) {
  TRY(check_has_values(tensor));
  if (tensor.source->storage() != tensor.source.get() || tensor.dtype->block_size > 1)
    return fail("view needs elements that are stored one by one, and those of {} are computed",
                tensor.header().type());
  Descriptor view = viewed(tensor, tensor.layout);
  view.dtype = &dtype;
  const int64_t old_size = tensor.dtype->block_bytes;
  const int64_t size = dtype.block_bytes;
  if (size == old_size && dtype.block_size == 1) return view;

  auto& [shape, strides, offset] = view.layout;
  bool fits =
      !shape.empty() && element_count(shape) > 0 && (strides.back() == 1 || shape.back() == 1);
  const auto rescale = [&](int64_t& count) {
    fits = fits && !__builtin_mul_overflow(count, old_size, &count) && count % size == 0 &&
           !__builtin_mul_overflow(count / size, dtype.block_size, &count);
  };
  for (size_t axis = 0; axis + 1 < shape.size(); ++axis) {
    if (shape[axis] > 1) rescale(strides[axis]);
  }
  rescale(offset);
  if (fits) rescale(shape.back());
  if (!fits) {
    return fail(
        "{} cannot be viewed as {}: its last axis must be contiguous, and a multiple of {} bytes",
        tensor.header().type(), dtype.name, size);
  }
  strides.back() = 1;
  return view;
}

Descriptor gathered(const Descriptor& tensor, Shape shape, Gathering gathering) {
  Descriptor view = viewed(tensor, Layout::row_major(std::move(shape)));
  view.source = std::make_shared<GatherSource>(tensor, std::move(gathering));
  return view;
}

}  // namespace tensorpeek
