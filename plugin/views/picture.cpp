#include "plugin/views/picture.h"

#include <algorithm>

#include "plugin/tensor/math/views.h"

namespace tensorpeek {
namespace {

// An expression such as `S + 1` looks sparse, but every element of it must be computed.
constexpr int64_t most_in_pattern = int64_t{1} << 27;

Result<Shrunk> fill_raster(const Program& program, const Descriptor& tensor, Raster raster,
                           DeviceAccess access) {
  const Descriptor view = viewed(tensor, raster.reading_order());
  Statistics statistics;
  WalkReport report = TRY(walk(
      program, {&view}, {access, raster.is_pattern() ? Walk::Order::storage : Walk::Order::runs},
      [&](const Chunk& chunk) -> Result<void> {
        const Numbers numbers = chunk.numbers();
        statistics.add(numbers, chunk.indices);
        raster.add(numbers, chunk.indices);
        if (!raster.is_pattern() || statistics.finite <= most_in_pattern) return {};
        return fail("the pattern takes over {} elements to draw: add a subscript", most_in_pattern);
      }));
  statistics.add_zeros(report.zeros);
  raster.finish(statistics.min.value, statistics.max.value);
  report.header.shape = tensor.layout.shape;
  return Shrunk{std::move(raster), std::move(statistics), std::move(report)};
}

}  // namespace

bool is_pattern(const Descriptor& tensor, const Picture& picture) {
  if (picture.kind != Picture::Kind::heat_map) return false;
  const Descriptor view = viewed(tensor, picture.layout);
  const std::array tensors{&view};
  return std::ranges::all_of(Fusion(tensors).leaves, [](const Descriptor& leaf) {
    const auto is_expanded = [&](size_t axis) { return leaf.layout.strides[axis] == 0; };
    return leaf.source->is_sparse() &&
           std::ranges::none_of(storage_order(leaf.layout), is_expanded);
  });
}

Result<Shrunk> shrink(const Program& program, const Descriptor& tensor, const Picture& picture,
                      const Bins& rows, const Bins& columns, DeviceAccess access) {
  const bool pattern = is_pattern(tensor, picture);
  Shrunk first = TRY(fill_raster(program, tensor, {picture, rows, columns, pattern, 0}, access));
  // Doubles would round integers that are all this large, perhaps to one value.
  constexpr double largest_exact = 0x1p53;
  const Statistics& all = first.statistics;
  if (tensor.dtype->is_floating() ||
      (all.min.value < largest_exact && all.max.value > -largest_exact))
    return first;
  return fill_raster(program, tensor, {picture, rows, columns, pattern, all.min.value}, access);
}

}  // namespace tensorpeek
