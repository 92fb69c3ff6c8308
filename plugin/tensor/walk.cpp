#include "plugin/tensor/walk.h"

#include <algorithm>
#include <array>

#include "plugin/target/memory/pipeline.h"
#include "plugin/target/progress.h"
#include "plugin/tensor/compaction.h"
#include "plugin/tensor/read.h"

namespace tensorpeek {
namespace {

// Each unreadable page costs a read that fails, and a garbage shape can have billions of them.
constexpr int64_t most_unreadable = 1'000'000;

// A tile of this size stays in the cache. Smaller ones would make two workers contend for one page
// table.
constexpr int64_t cached_tile_bytes = int64_t{1} << 20;
// Where two layouts are contiguous along different axes, a tile is a square. It must be larger, or
// each read would be short.
constexpr int64_t square_tile_bytes = int64_t{8} << 20;
// Each read from a GPU is a call into the program.
constexpr int64_t device_tile_bytes = int64_t{16} << 20;

/// The tensors' layouts, with their axes in the order of the walk.
struct Route {
  std::vector<Layout> layouts;
  Layout flat_indices, repeats;
  bool ascending;
};

Route plan_route(std::span<const Descriptor* const> tensors, Walk::Order order) {
  std::vector<Layout> layouts;
  for (const Descriptor* tensor : tensors) layouts.push_back(tensor->layout);
  const Layout flat = Layout::row_major(layouts[0].shape);
  const bool by_storage = order == Walk::Order::storage;

  std::vector<size_t> walked;
  std::vector<size_t> repeated;
  for (const size_t axis : storage_order(by_storage ? layouts[0] : flat)) {
    const auto is_expanded = [&](const Layout& layout) { return layout.strides[axis] == 0; };
    (by_storage && std::ranges::all_of(layouts, is_expanded) ? repeated : walked).push_back(axis);
  }
  for (Layout& layout : layouts) layout = with_axes(layout, walked);
  return {layouts, with_axes(flat, walked), with_axes(flat, repeated),
          std::ranges::is_sorted(walked)};
}

/// The layouts in which a tile should have long runs.
std::vector<Layout> layouts_to_follow(const Route& route, Walk::Order order) {
  std::vector<Layout> layouts;
  if (order != Walk::Order::storage) layouts.push_back(route.flat_indices);
  if (order != Walk::Order::logical)
    layouts.insert(layouts.end(), route.layouts.begin(), route.layouts.end());
  return layouts;
}

Tiles largest_tiles(const Route& route, std::span<const Descriptor* const> tensors,
                    const TileReaders& readers, Walk::Order order) {
  const std::vector<Layout> followed = layouts_to_follow(route, order);
  const bool is_square = storage_order(followed.front()) != storage_order(followed.back());
  const auto budget = [&](size_t i) {
    if (tensors[i]->device.kind == Device::Kind::cuda) return device_tile_bytes;
    return is_square ? square_tile_bytes : cached_tile_bytes;
  };

  int64_t count = unlimited;
  for (size_t i = 0; i < readers.size(); ++i)
    count = std::min(count, readers[i]->capacity(budget(i)));
  for (;; count /= 2) {
    Tiles tiles(route.flat_indices.shape, tile_shape(followed, count));
    bool fits = true;
    for (size_t i = 0; i < readers.size(); ++i)
      fits = fits && readers[i]->can_hold(tiles.of(route.layouts[i], 0), budget(i));
    if (fits) return tiles;
  }
}

std::optional<Address> first_hole(const TileReaders& readers) {
  for (const auto& reader : readers) {
    if (!reader->report().holes.empty()) return reader->report().holes.front().begin;
  }
  return std::nullopt;
}

/// Shortens the chunk until its elements are all readable or all unreadable. It returns true if
/// they are readable.
bool cut_at_hole(Chunk& chunk) {
  const auto is_readable = [&](int i) {
    return std::ranges::all_of(chunk.readers, [&](const auto& reader) {
      return reader->is_readable(chunk.indices.first + i);
    });
  };
  const bool readable = is_readable(0);
  int alike = 1;
  while (alike < chunk.count && is_readable(alike) == readable) ++alike;
  chunk.count = alike;
  return readable;
}

/// Visits the readable elements of the tile that the readers hold, and counts the others.
Result<int64_t> visit_tile(Chunk chunk, Walk::Order order, bool has_holes, const Visit& visit) {
  const Layout& tile = chunk.indices.tile;
  const int64_t count = element_count(tile.shape);
  const int64_t run = tile.strides.back() == 1 ? tile.shape.back() : 1;
  const int64_t longest = order == Walk::Order::runs ? run : count;
  int64_t unreadable = 0;
  for (; chunk.indices.first < count; chunk.indices.first += chunk.count) {
    chunk.count =
        static_cast<int>(std::min<int64_t>(chunk_size, longest - (chunk.indices.first % longest)));
    if (!has_holes || cut_at_hole(chunk)) {
      TRY(visit(chunk));
    } else {
      unreadable += chunk.count;
    }
  }
  return unreadable;
}

/// `named` is the tensor whose header the report gets.
Result<WalkReport> walk_tiles(const ReadContext& context,
                              std::span<const Descriptor* const> tensors, const Walk& how,
                              const Visit& visit, const Descriptor& named) {
  std::array<TileReaders, max_workers> workers;
  bool is_direct = true;
  for (const Descriptor* tensor : tensors) {
    TRY(check_has_values(*tensor));
    is_direct = is_direct && tensor->source->is_direct(context, *tensor);
    for (auto& readers : workers) readers.push_back(tensor->source->tile_reader(context, *tensor));
  }
  if (element_count(named.layout.shape) == 0) return WalkReport{named.header()};

  const Route route = plan_route(tensors, how.order);
  const Tiles tiles = largest_tiles(route, tensors, workers[main_worker], how.order);
  const auto load = [&](Worker worker, int64_t tile) -> Result<void> {
    for (size_t i = 0; i < tensors.size(); ++i)
      TRY(workers[worker][i]->load(tiles.of(route.layouts[i], tile)));
    return {};
  };

  Progress progress(context.program.console(), tiles.count());
  const int64_t tolerated =
      how.holes == Walk::Holes::fail
          ? 0
          : std::min(most_unreadable, element_count(route.flat_indices.shape) - 1);
  int64_t unreadable = 0;
  Address lost_at = 0;
  ReadReport of_first;
  bool unsynced = false;
  const auto use = [&](Worker worker, int64_t tile) -> Result<void> {
    const TileReaders& readers = workers[worker];
    of_first.merge(readers[0]->report());
    for (const auto& reader : readers) unsynced = unsynced || reader->report().unsynced;
    const Layout indices = coalesced(tiles.of(route.flat_indices, tile));
    const auto hole = first_hole(readers);
    if (hole && unreadable == 0) lost_at = *hole;
    unreadable += TRY(
        visit_tile({readers, {indices, 0, route.ascending}}, how.order, hole.has_value(), visit));
    if (unreadable > tolerated) return context.program.unreadable(lost_at);
    return worker == main_worker ? progress.reach(tile + 1) : Result<void>();
  };
  TRY(run_pipeline(tiles.count(), is_direct, load, use));
  return WalkReport{header_after(named, of_first), route.repeats,
                    unreadable * element_count(route.repeats.shape), 0, unsynced};
}

}  // namespace

Result<WalkReport> walk(const Program& program, std::initializer_list<const Descriptor*> tensors,
                        const Walk& how, const Visit& visit) {
  const ReadContext context(program, how.access);
  const Descriptor& first = **tensors.begin();
  if (how.order != Walk::Order::storage || !std::ranges::all_of(tensors, is_worth_compacting))
    return walk_tiles(context, tensors, how, visit, first);

  const Compaction compaction = TRY(compact(context, tensors));
  std::vector<const Descriptor*> compacted;
  compacted.reserve(tensors.size());
  for (const Descriptor& tensor : compaction.tensors) compacted.push_back(&tensor);
  const auto visit_with_table = [&](Chunk chunk) {
    chunk.indices.table = *compaction.indices;
    return visit(chunk);
  };
  WalkReport report = TRY(walk_tiles(context, compacted, how, visit_with_table, first));
  report.zeros = element_count(first.layout.shape) - std::ssize(*compaction.indices);
  return report;
}

}  // namespace tensorpeek
