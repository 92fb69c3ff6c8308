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

bool is_broadcast(const Layout& layout) {
  const auto axes = storage_order(layout);
  return !axes.empty() && layout.strides[axes.back()] == 0;
}

Route plan_route(std::span<const Descriptor> leaves, const Walk& how) {
  std::vector<Layout> layouts;
  for (const Descriptor& leaf : leaves) layouts.push_back(leaf.layout);
  const Layout flat = Layout::row_major(layouts[0].shape);
  const bool by_storage = how.order == Walk::Order::storage;
  const auto dense = std::ranges::find_if_not(layouts, is_broadcast);
  const Layout& leader = by_storage && dense != layouts.end() ? *dense : flat;

  std::vector<size_t> walked;
  std::vector<size_t> repeated;
  for (const size_t axis :
       storage_order(by_storage && layouts.size() == 1 && !how.labels ? layouts[0] : leader)) {
    const auto is_expanded = [&](const Layout& layout) { return layout.strides[axis] == 0; };
    (by_storage && !how.labels && std::ranges::all_of(layouts, is_expanded) ? repeated : walked)
        .push_back(axis);
  }
  for (Layout& layout : layouts) layout = with_axes(layout, walked);
  return {layouts, with_axes(how.labels.value_or(flat), walked), with_axes(flat, repeated),
          std::ranges::is_sorted(walked)};
}

/// The layouts in which a tile should have long runs. A broadcast operand is small, and has no say.
std::vector<Layout> layouts_to_follow(const Route& route, Walk::Order order) {
  std::vector<Layout> layouts{Layout::row_major(route.flat_indices.shape)};
  for (const Layout& layout : route.layouts) {
    const auto has_its_order = [&](const Layout& other) {
      return storage_order(other) == storage_order(layout);
    };
    if (order != Walk::Order::logical && !is_broadcast(layout) &&
        std::ranges::none_of(layouts, has_its_order))
      layouts.push_back(layout);
  }
  return layouts;
}

Tiles largest_tiles(const Route& route, std::span<const Descriptor> leaves, const Readers& readers,
                    Walk::Order order) {
  const std::vector<Layout> followed = layouts_to_follow(route, order);
  const auto budget = [&](size_t i) {
    int64_t bytes = followed.size() > 1 ? square_tile_bytes : cached_tile_bytes;
    if (leaves[i].device.kind == Device::Kind::cuda) bytes = device_tile_bytes;
    return 2 * bytes /
           std::max<int64_t>(std::ssize(leaves), 2);  // Many leaves share the memory of two.
  };

  int64_t count = unlimited;
  for (size_t i = 0; i < leaves.size(); ++i)
    count = std::min(count, readers.leaves[i]->capacity(budget(i)));
  for (;; count /= 2) {
    Tiles tiles(route.flat_indices.shape, tile_shape(followed, count));
    bool fits = true;
    for (size_t i = 0; i < leaves.size(); ++i)
      fits = fits && readers.leaves[i]->can_hold(tiles.of(route.layouts[i], 0), budget(i));
    if (fits) return tiles;
  }
}

std::optional<Address> first_hole(const Readers& readers) {
  for (const auto& reader : readers.leaves) {
    if (!reader->report().holes.empty()) return reader->report().holes.front().begin;
  }
  return std::nullopt;
}

/// Shortens the chunk until its elements are all readable or all unreadable. It returns true if
/// they are readable.
bool cut_at_hole(Chunk& chunk) {
  const auto is_readable = [&](int i) {
    return std::ranges::all_of(chunk.readers.leaves, [&](const auto& reader) {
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
      TRY(chunk.readers.outcome);
    } else {
      unreadable += chunk.count;
    }
  }
  return unreadable;
}

/// `named` is the tensor whose header the report gets.
Result<WalkReport> walk_tiles(const ReadContext& context, const Fusion& fusion, const Walk& how,
                              const Visit& visit, const Descriptor& named) {
  const std::vector<Descriptor>& leaves = fusion.leaves;
  std::array<Readers, max_workers> workers;
  for (Readers& readers : workers) fusion.make_readers(context, readers);
  const bool is_direct = std::ranges::all_of(
      leaves, [&](const Descriptor& leaf) { return leaf.source->is_direct(context, leaf); });

  const Route route = plan_route(leaves, how);
  const Tiles tiles = largest_tiles(route, leaves, workers[main_worker], how.order);
  const auto load = [&](Worker worker, int64_t tile) -> Result<void> {
    for (size_t i = 0; i < leaves.size(); ++i)
      TRY(workers[worker].leaves[i]->load(tiles.of(route.layouts[i], tile)));
    return {};
  };

  Progress progress(context.program.console(), tiles.count());
  const int64_t tolerated =
      how.holes == Walk::Holes::fail
          ? 0
          : std::min(most_unreadable, element_count(route.flat_indices.shape) - 1);
  int64_t unreadable = 0;
  Address lost_at = 0;
  ReadReport all_reads;
  const auto use = [&](Worker worker, int64_t tile) -> Result<void> {
    const Readers& readers = workers[worker];
    for (const auto& reader : readers.leaves) all_reads.merge(reader->report());
    const Layout indices = coalesced(tiles.of(route.flat_indices, tile));
    const auto hole = first_hole(readers);
    if (hole && unreadable == 0) lost_at = *hole;
    unreadable += TRY(
        visit_tile({readers, {indices, 0, route.ascending}}, how.order, hole.has_value(), visit));
    if (unreadable > tolerated) return context.program.unreadable(lost_at);
    return worker == main_worker ? progress.reach(tile + 1) : Result<void>();
  };
  TRY(run_pipeline(tiles.count(), is_direct, load, use));
  return WalkReport{header_after(named, all_reads), route.repeats,
                    unreadable * element_count(route.repeats.shape), 0, all_reads.unsynced};
}

/// Whether the tensors are all zero where none of their sparse operands stores anything.
Result<bool> are_zero_at(const ReadContext& context, std::span<const Descriptor* const> tensors,
                         int64_t flat_index) {
  for (const Descriptor* tensor : tensors) {
    const Run run{offset_at(tensor->layout, flat_index), 1, 1};
    const Element found =
        TRY(tensor->source->read(context, *tensor, {&run, 1}, 1)).sample.elements[0];
    if ((tensor->dtype->is_floating() ? found.real != 0 : found.natural != 0) || found.imag != 0)
      return false;
  }
  return true;
}

}  // namespace

Result<WalkReport> walk(const Program& program, std::initializer_list<const Descriptor*> tensors,
                        const Walk& how, const Visit& visit) {
  for (const Descriptor* tensor : tensors) TRY(check_has_values(*tensor));
  const Descriptor& first = **tensors.begin();
  if (element_count(first.layout.shape) == 0) return WalkReport{first.header()};
  const ReadContext context(program, how.access);
  Fusion fusion(tensors);
  if (how.order != Walk::Order::storage || how.labels ||
      !std::ranges::all_of(fusion.leaves, is_worth_compacting))
    return walk_tiles(context, fusion, how, visit, first);

  const Compaction compaction = TRY(compact(context, fusion.leaves));
  if (!compaction.first_zero || !TRY(are_zero_at(context, tensors, *compaction.first_zero)))
    return walk_tiles(context, fusion, how, visit, first);
  fusion.leaves = compaction.tensors;
  const auto visit_with_table = [&](Chunk chunk) {
    chunk.indices.table = *compaction.indices;
    return visit(chunk);
  };
  WalkReport report = TRY(walk_tiles(context, fusion, how, visit_with_table, first));
  report.zeros = element_count(first.layout.shape) - std::ssize(*compaction.indices);
  return report;
}

}  // namespace tensorpeek
