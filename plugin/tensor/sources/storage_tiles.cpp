#include "plugin/tensor/sources/storage_tiles.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "formatter/array/tiling.h"

namespace tensorpeek {
namespace {

/// A tile is read as contiguous ranges of one length, which lie side by side in a buffer.
struct Plan {
  Layout starts;  // where each range starts in the storage
  int64_t length = 1;
  Layout packed;  // where each element of the tile is in the buffer
};

Plan plan_tile(const Layout& tile, int64_t gap) {
  Plan plan{.packed = tile};
  plan.packed.offset = 0;
  auto axes = storage_order(tile);
  for (; !axes.empty() && std::abs(tile.strides[axes.back()]) <= plan.length + gap;
       axes.pop_back()) {
    const int64_t distance = (tile.shape[axes.back()] - 1) * tile.strides[axes.back()];
    plan.length += std::abs(distance);
    plan.packed.offset -= std::min<int64_t>(distance, 0);
  }
  plan.starts = with_axes(tile, axes);
  plan.starts.offset -= plan.packed.offset;
  for (int64_t stride = plan.length; !axes.empty(); axes.pop_back()) {
    plan.packed.strides[axes.back()] = stride;
    stride = element_count({stride, tile.shape[axes.back()]});
  }
  return plan;
}

/// Copies a square along its next to last axis. That is quicker where rows are as short as points.
void repack_short_rows(const std::byte* from, const Layout& source, std::byte* to,
                       const Layout& target, int64_t size) {
  const size_t down = source.rank() - 2;
  const int64_t row = source.shape.back();
  const int64_t piece = source.strides.back() == 1 ? row : 1;
  for (int64_t first = 0, end = element_count(source.shape); first < end;
       first += row * source.shape[down]) {
    for (int64_t at = first; at < first + row; at += piece) {
      copy_pieces(from + (offset_at(source, at) * size), source.strides[down] * size,
                  to + (offset_at(target, at) * size), target.strides[down] * size,
                  source.shape[down], piece * size);
    }
  }
}

/// Copies the elements of `from` into row-major order, in squares that stay in the cache.
void repack(const std::byte* from, const Layout& layout, size_t size, Bytes& to) {
  const std::array layouts = {Layout::row_major(layout.shape), layout};
  const Tiles squares(layout.shape, tile_shape(layouts, chunk_size));
  to.resize(element_count(layout.shape) * size);
  for (int64_t square = 0; square < squares.count(); ++square) {
    const Layout source = squares.of(layout, square);
    const Layout target = squares.of(layouts[0], square);
    const int64_t row = source.shape.back();
    if (source.rank() > 1 && row < std::min<int64_t>(source.shape[source.rank() - 2], 32)) {
      repack_short_rows(from, source, to.data(), target, static_cast<int64_t>(size));
      continue;
    }
    for (int64_t first = 0, end = element_count(source.shape); first < end; first += row) {
      gather(from + (offset_at(source, first) * size), source.strides.back(), row, size,
             &to[offset_at(target, first) * size]);
    }
  }
}

class CopyingTileReader : public TileReader {
 public:
  CopyingTileReader(const ReadContext& context, const Descriptor& tensor, const Storage& storage)
      : TileReader(context, tensor),
        storage_(storage),
        gap_((storage.is_direct(context, tensor) ? 512 : 4096) / dtype_.block_bytes) {}

  int64_t capacity(int64_t budget) const override { return budget / dtype_.block_bytes; }

  bool can_hold(const Layout& tile, int64_t budget) const override {
    const Plan plan = plan_tile(tile, gap_);
    const int64_t cost =
        std::max<int64_t>(plan.length * dtype_.block_bytes, 4 * sizeof(ReadRequest));
    return element_count(plan.starts.shape) <= budget / cost;
  }

  bool is_readable(int64_t index) const override {
    const Address address = storage_.address_of(dtype_, offset_at(tile_, index));
    const auto hole = std::ranges::upper_bound(report().holes, address, {}, &Hole::end);
    return hole == report().holes.end() || hole->begin >= address + dtype_.block_bytes;
  }

 private:
  Result<ReadReport> fill(const Layout& tile, Bytes& elements) override {
    tile_ = tile;
    const Plan plan = plan_tile(tile, gap_);
    const size_t length = plan.length * dtype_.block_bytes;
    const Layout packed = coalesced(plan.packed);
    const bool is_in_order = packed.strides == Shape{1};

    std::vector<ReadRequest> requests(element_count(plan.starts.shape));
    Bytes& buffer = is_in_order ? elements : unordered_;
    buffer.resize(std::max(buffer.size(), requests.size() * length));
    for (int64_t i = 0; i < std::ssize(requests); ++i)
      requests[i] = {storage_.address_of(dtype_, offset_at(plan.starts, i)),
                     {&buffer[i * length], length}};
    ReadReport report = TRY(storage_.read_bytes(context_, tensor_, requests));
    if (!is_in_order) repack(unordered_.data(), packed, dtype_.block_bytes, elements);

    // The ranges may overlap or go backwards, and `is_readable` needs both ends of the holes in
    // order.
    std::ranges::sort(report.holes, {}, &Hole::begin);
    for (size_t i = 1; i < report.holes.size(); ++i)
      report.holes[i].end = std::max(report.holes[i].end, report.holes[i - 1].end);
    return report;
  }

  const Storage& storage_;
  int64_t gap_;  // the most elements that are read only to save another read
  Layout tile_;
  Bytes unordered_;
};

}  // namespace

void copy_pieces(const std::byte* from, int64_t from_step, std::byte* to, int64_t to_step,
                 int64_t count, size_t size) {
  const auto copy = [=](auto bytes) {
    for (int64_t i = 0; i < count; ++i)
      std::memcpy(to + (i * to_step), from + (i * from_step), bytes);
  };
  // With a constant size, each copy is a move or two instead of a call.
  const auto copy_if_one_of = [&]<size_t... Sizes>(std::index_sequence<Sizes...> /*sizes*/) {
    return ((size == Sizes && (copy(std::integral_constant<size_t, Sizes>()), true)) || ...);
  };
  if (!copy_if_one_of(std::index_sequence<1, 2, 3, 4, 8, 12, 16, 24>())) copy(size);
}

std::unique_ptr<TileReader> copying_tile_reader(const ReadContext& context,
                                                const Descriptor& tensor, const Storage& storage) {
  return std::make_unique<CopyingTileReader>(context, tensor, storage);
}

}  // namespace tensorpeek
