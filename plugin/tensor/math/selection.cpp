#include "plugin/tensor/math/selection.h"

#include <algorithm>

#include "formatter/array/kernels/ranking.h"
#include "formatter/base/allocation.h"
#include "plugin/tensor/math/views.h"
#include "plugin/tensor/walk.h"

namespace tensorpeek {
namespace {

constexpr int64_t most_ranked = int64_t{1} << 20;
constexpr int64_t most_selected = int64_t{1} << 23;

Result<void> check_ordered(const Descriptor& tensor) {
  if (tensor.dtype->kind != DType::Kind::complex) return check_has_values(tensor);
  return fail("complex numbers have no order: take their abs or real part first");
}

/// The flat indices at which a mask is true, or else the values of a tensor of integers.
Result<std::vector<int64_t>> listed_by(const ReadContext& context, const Descriptor& index) {
  const bool is_mask = index.dtype->kind == DType::Kind::boolean;
  std::vector<int64_t> listed;
  std::vector<int64_t> buffer;
  TRY(walk(context.program, {&index},
           {context.access, is_mask ? Walk::Order::runs : Walk::Order::logical},
           [&](const Chunk& chunk) -> Result<void> {
             const auto values = TRY(converted(chunk.numbers(), buffer));
             const int64_t first = chunk.indices[0];
             for (int i = 0; i < chunk.count; ++i) {
               if (!is_mask || values[i] != 0) listed.push_back(is_mask ? first + i : values[i]);
             }
             if (std::ssize(listed) <= most_selected) return {};
             return fail(
                 "the index selects over {} elements, which is the limit: use where(mask, x, 0)",
                 most_selected);
           }));
  if (is_mask) std::ranges::sort(listed);
  return listed;
}

}  // namespace

Result<Found> top_k(const ReadContext& context, const Descriptor& tensor, int64_t k, int64_t axis,
                    bool largest) {
  TRY(check_ordered(tensor));
  const Descriptor rows = TRY(swap_axes(tensor, axis, -1));
  const int64_t length = rows.layout.shape.back();
  if (k < 1 || k > length)
    return fail("expected a k from 1 to {}, the size of the axis, found {}", length, k);
  Shape shape = rows.layout.shape;
  shape.back() = k;
  const int64_t count = element_count(shape);
  if (count > most_ranked)
    return fail("topk would give {} elements, and the limit is {}: add a subscript", count,
                most_ranked);

  TopK top(*tensor.dtype, count / k, length, k, largest);
  const WalkReport report = TRY(walk(context.program, {&rows}, {context.access, Walk::Order::runs},
                                     [&](const Chunk& chunk) -> Result<void> {
                                       top.add(chunk.numbers(), chunk.indices[0]);
                                       return {};
                                     }));
  std::vector<int64_t> indices = std::move(top).indices();
  const Descriptor found =
      tensor_of_numbers(std::span<const int64_t>(indices), dtype("int64"), shape, report.unsynced);
  for (int64_t i = 0; i < count; ++i) indices[i] += i / k * length;
  Descriptor values = gathered(rows, shape, {std::move(indices)});
  values.marks = {};
  return Found{TRY(swap_axes(values, axis, -1)), TRY(swap_axes(found, axis, -1))};
}

Result<Descriptor> unique(const ReadContext& context, const Descriptor& tensor) {
  TRY(check_ordered(tensor));
  Distinct distinct(*tensor.dtype);
  const WalkReport report = TRY(
      walk(context.program, {&tensor}, {context.access, Walk::Order::storage},
           [&](const Chunk& chunk) -> Result<void> {
             distinct.add(chunk.numbers());
             if (distinct.count() <= most_ranked) return {};
             return fail(
                 "it has over {} distinct values, which is the limit: round it, or add a subscript",
                 most_ranked);
           }));
  const std::vector<uint64_t> words = distinct.sorted();
  Numbers values = std::span(words);
  if (tensor.dtype->is_floating())
    values = std::span(reinterpret_cast<const double*>(words.data()), words.size());
  return tensor_of_numbers(values, tensor.source->ElementSource::tile_dtype(tensor),
                           {std::ssize(words)}, report.unsynced);
}

Result<Descriptor> select(const ReadContext& context, const Descriptor& tensor, size_t axis,
                          const Descriptor& index) {
  TRY(check_has_values(tensor));
  if (index.dtype->is_floating())
    return fail("expected a mask or integers as an index, found {}", index.header().type());
  const bool is_mask = index.dtype->kind == DType::Kind::boolean;
  const Shape& shape = tensor.layout.shape;
  const auto first = shape.begin() + static_cast<int64_t>(axis);
  const auto last =
      first + std::min<int64_t>(is_mask ? std::ssize(index.layout.shape) : 1, shape.end() - first);
  if (first == last || (is_mask && Shape(first, last) != index.layout.shape))
    return fail("the index has the shape {}, which does not match {} from axis {} on",
                bracketed(index.layout.shape), bracketed(shape), axis);
  if (!has_room_for(3 * most_selected * 8))
    return fail("the debugger has too little memory for the index");

  Gathering gathering{TRY(listed_by(context, index)), element_count({last, shape.end()}),
                      element_count({first, shape.end()})};
  const int64_t size = element_count({first, last});
  for (int64_t& entry : gathering.indices) {
    if (entry < -size || entry >= size)
      return fail("index {} is out of range: axis {} of {} has {} elements", entry, axis,
                  tensor.header().type(), size);
    entry = (entry < 0 ? entry + size : entry) * gathering.block;
  }
  Shape result(shape.begin(), first);
  const Shape selected = is_mask ? Shape{std::ssize(gathering.indices)} : index.layout.shape;
  result.insert(result.end(), selected.begin(), selected.end());
  result.insert(result.end(), last, shape.end());
  TRY(check_rank(std::ssize(result)));
  if (element_count(result) > int64_t{1} << 52)
    return fail("the result would have the shape {}, which is too large", bracketed(result));
  return gathered(tensor, result, std::move(gathering));
}

}  // namespace tensorpeek
