#include "plugin/tensor/math/reductions.h"

#include <algorithm>
#include <list>

#include "formatter/array/tiling.h"
#include "formatter/array/views.h"
#include "plugin/tensor/math/elementwise.h"
#include "plugin/tensor/walk.h"

namespace tensorpeek {
namespace {

// A reduction with more results than this computes them a block at a time, when they are read.
constexpr int64_t most_eager_results = int64_t{1} << 20;
constexpr int64_t block_results = int64_t{1} << 18;
constexpr size_t cached_blocks = 8;

const DType& reduced_dtype(Reduction reduction, const DType& dtype) {
  const Domain domain = domain_of(dtype);
  return dtype_of(reduction == Reduction::sum ? std::max(domain, Domain::integer) : domain);
}

/// The shape of the results, with a size of 1 on each reduced axis.
Shape kept_shape(Shape shape, const Axes& axes) {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (axes.is_reduced[axis]) shape[axis] = 1;
  }
  return shape;
}

Result<Descriptor> reduce_now(const ReadContext& context, Reduction reduction,
                              const Descriptor& tensor, const Axes& axes) {
  const Shape shape = kept_shape(tensor.layout.shape, axes);
  const auto totals = Accumulator::make(reduction, domain_of(*tensor.dtype), element_count(shape));
  Walk how{context.access, Walk::Order::storage};
  if (element_count(shape) != 1)
    how.labels = broadcast_to(Layout::row_major(shape), tensor.layout.shape);
  const WalkReport report = TRY(walk(context.program, {&tensor}, how, [&](const Chunk& chunk) {
    return totals->add(chunk.numbers(), chunk.indices);
  }));
  TRY(totals->repeat(report.copies()));
  return tensor_of_numbers(totals->results(), reduced_dtype(reduction, *tensor.dtype), shape,
                           report.unsynced);
}

/// Each block is a range of consecutive results.
class BlockReduction : public ElementSource {
 public:
  BlockReduction(Reduction reduction, Descriptor operand, Axes axes)
      : reduction_(reduction),
        operand_(std::move(operand)),
        axes_(std::move(axes)),
        results_(Layout::row_major(kept_shape(operand_.layout.shape, axes_))),
        block_shape_(tile_shape({&results_, 1}, block_results)) {}

  /// The cache of blocks is not for two threads. Computing a block uses both anyway.
  bool is_direct(const ReadContext& /*context*/, const Descriptor& /*tensor*/) const override {
    return false;
  }

  Result<Reading> read(const ReadContext& context, const Descriptor& tensor,
                       std::span<const Run> runs, int64_t count) const override {
    Reading all(*tensor.dtype, count);
    size_t done = 0;
    for (Run rest : runs) {
      while (rest.count > 0) {
        const Block& block = *TRY(block_at(context, rest.offset));
        Run part{rest.offset - block.first, rest.count, rest.stride};
        const int64_t room = part.stride > 0
                                 ? element_count(block.values.layout.shape) - 1 - part.offset
                                 : part.offset;
        if (part.stride != 0) part.count = std::min(part.count, (room / std::abs(part.stride)) + 1);
        all.put(done,
                TRY(block.values.source->read(context, block.values, {&part, 1}, part.count)));
        done += part.count;
        rest = {rest.offset + (part.count * rest.stride), rest.count - part.count, rest.stride};
      }
    }
    return all;
  }

 private:
  struct Block {
    int64_t first;
    Descriptor values;
  };

  Result<const Block*> block_at(const ReadContext& context, int64_t offset) const {
    const auto cached = std::ranges::find_if(cache_, [&](const Block& block) {
      return offset >= block.first &&
             offset - block.first < element_count(block.values.layout.shape);
    });
    if (cached != cache_.end()) {
      cache_.splice(cache_.begin(), cache_, cached);
      return &cache_.front();
    }

    Descriptor part = operand_;
    int64_t first = 0;
    const Shape index = unravel(results_.shape, offset);
    for (size_t axis = 0; axis < index.size(); ++axis) {
      if (axes_.is_reduced[axis]) continue;
      const int64_t start = index[axis] - (index[axis] % block_shape_[axis]);
      first += start * results_.strides[axis];
      part.layout.shape[axis] = std::min(block_shape_[axis], results_.shape[axis] - start);
      if (element_count(part.layout.shape) > 0)
        part.layout.offset += start * part.layout.strides[axis];
    }
    if (cache_.size() == cached_blocks) cache_.pop_back();
    cache_.push_front({first, TRY(reduce_now(context, reduction_, part, axes_))});
    return &cache_.front();
  }

  Reduction reduction_;
  Descriptor operand_;
  Axes axes_;
  Layout results_;
  Shape block_shape_;
  mutable std::list<Block> cache_;  // The most recently used is first.
};

Result<Descriptor> as_real(const Descriptor& tensor) {
  return tensor.dtype->is_floating() ? tensor : cast(tensor, dtype("float64"));
}

}  // namespace

Result<Axes> Axes::of(const Descriptor& tensor, const std::optional<std::vector<int64_t>>& listed,
                      bool keeps_dims) {
  Axes axes{std::vector<bool>(tensor.layout.rank(), !listed), keeps_dims};
  for (const int64_t axis : listed.value_or(std::vector<int64_t>())) {
    const size_t checked = TRY(checked_axis(axis, tensor.layout.rank()));
    if (axes.is_reduced[checked]) return fail("axis {} is given twice", checked);
    axes.is_reduced[checked] = true;
  }
  return axes;
}

int64_t Axes::count_in(const Shape& shape) const {
  Shape reduced;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (is_reduced[axis]) reduced.push_back(shape[axis]);
  }
  return element_count(reduced);
}

Result<Descriptor> reduce(const ReadContext& context, Reduction reduction, const Descriptor& tensor,
                          const Axes& axes) {
  TRY(check_has_values(tensor));
  if (reduction != Reduction::sum && tensor.dtype->kind == DType::Kind::complex)
    return fail("complex numbers have no order: take their abs or real part first");
  if (reduction != Reduction::sum && axes.count_in(tensor.layout.shape) == 0)
    return fail("{} has no elements to choose from", tensor.header().type());

  Shape shape = kept_shape(tensor.layout.shape, axes);
  if (element_count(shape) > int64_t{1} << 52)
    return fail("the result would have the shape {}, which is too large", bracketed(shape));
  Descriptor result =
      element_count(shape) <= most_eager_results
          ? TRY(reduce_now(context, reduction, tensor, axes))
          : computed_tensor(reduced_dtype(reduction, *tensor.dtype), shape,
                            std::make_shared<BlockReduction>(reduction, tensor, axes));
  for (size_t axis = shape.size(); !axes.keeps_dims && axis-- > 0;) {
    if (axes.is_reduced[axis]) shape.erase(shape.begin() + static_cast<int64_t>(axis));
  }
  result.layout = Layout::row_major(shape);
  result.dialect = tensor.dialect;
  return result;
}

Result<Descriptor> mean(const ReadContext& context, const Descriptor& tensor, const Axes& axes) {
  const Descriptor total = TRY(reduce(context, Reduction::sum, TRY(as_real(tensor)), axes));
  return elementwise(Operation::divide, {total, constant(axes.count_in(tensor.layout.shape))});
}

Result<Descriptor> variance(const ReadContext& context, const Descriptor& tensor, const Axes& axes,
                            double correction) {
  // A second pass over the distances from the mean loses nothing to cancellation.
  const Descriptor centred = TRY(
      elementwise(Operation::subtract, {tensor, TRY(mean(context, tensor, axes.keeping_dims()))}));
  const Descriptor squares = TRY(
      reduce(context, Reduction::sum, TRY(elementwise(Operation::squared_abs, {centred})), axes));
  const auto count = static_cast<double>(axes.count_in(tensor.layout.shape));
  return elementwise(Operation::divide, {squares, constant(std::max(count - correction, 0.))});
}

Result<Descriptor> vector_norm(const ReadContext& context, const Descriptor& tensor,
                               const Axes& axes, double order) {
  const auto sum = [&](const Descriptor& terms) {
    return reduce(context, Reduction::sum, terms, axes);
  };
  const Descriptor real = TRY(as_real(tensor));
  if (order == 2)
    return elementwise(Operation::sqrt,
                       {TRY(sum(TRY(elementwise(Operation::squared_abs, {real}))))});
  if (order == 0)
    return as_real(TRY(sum(TRY(elementwise(Operation::unequal, {real, constant(0.)})))));
  const Descriptor sizes = TRY(elementwise(Operation::abs, {real}));
  if (std::isinf(order))
    return reduce(context, order > 0 ? Reduction::max : Reduction::min, sizes, axes);
  if (order == 1) return sum(sizes);
  return elementwise(Operation::power,
                     {TRY(sum(TRY(elementwise(Operation::power, {sizes, constant(order)})))),
                      constant(1 / order)});
}

Result<Descriptor> arg_extreme(const ReadContext& context, Reduction extreme,
                               const Descriptor& tensor, const Axes& axes) {
  const Descriptor best = TRY(reduce(context, extreme, tensor, axes.keeping_dims()));
  Descriptor is_best = TRY(elementwise(Operation::equal, {tensor, best}));
  if (tensor.dtype->is_floating())
    is_best = TRY(
        elementwise(Operation::bit_or, {is_best, TRY(elementwise(Operation::isnan, {tensor}))}));
  Axes others = axes;
  others.is_reduced.flip();
  const Descriptor indices = offsets_of(Layout::row_major(kept_shape(tensor.layout.shape, others)));
  // The indices go through doubles, which hold them exactly, and whose loops are vectorised.
  const Descriptor candidates =
      TRY(elementwise(Operation::where, {is_best, indices, constant(infinity)}));
  return cast(TRY(reduce(context, Reduction::min, candidates, axes)), dtype("int64"));
}

Result<Descriptor> softmax(const ReadContext& context, const Descriptor& tensor, const Axes& axes) {
  const Descriptor real = TRY(as_real(tensor));
  const Descriptor largest = TRY(reduce(context, Reduction::max, real, axes.keeping_dims()));
  const Descriptor powers =
      TRY(elementwise(Operation::exp, {TRY(elementwise(Operation::subtract, {real, largest}))}));
  return elementwise(Operation::divide,
                     {powers, TRY(reduce(context, Reduction::sum, powers, axes.keeping_dims()))});
}

}  // namespace tensorpeek
