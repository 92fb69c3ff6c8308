#include "plugin/tensor/walk.h"

#include <algorithm>

#include "plugin/target/memory/pipeline.h"
#include "plugin/target/progress.h"
#include "plugin/tensor/compaction.h"
#include "plugin/tensor/read.h"
#include "plugin/views/display.h"

namespace tensorpeek {
namespace {

// Each page of them costs a read that fails, and a garbage shape can have billions.
constexpr int64_t most_unreadable = 1'000'000;

/// The tensors' layouts with their axes in the order of the walk.
struct Route {
  std::vector<Layout> layouts;
  Layout places, repeats;
  bool ascending;
};

Route plan_route(std::span<const Descriptor* const> tensors, Walk::Order order) {
  std::vector<Layout> layouts;
  for (const Descriptor* tensor : tensors) {
    layouts.push_back(tensor->layout);
    if (tensor->zeroed) std::ranges::fill(layouts.back().strides, 0);
  }
  const Layout places = Layout::row_major(layouts[0].shape);
  const bool by_storage = order == Walk::Order::storage;
  std::vector<size_t> walked;
  std::vector<size_t> repeated;
  for (const size_t axis : storage_order(by_storage ? layouts[0] : places)) {
    const auto is_expanded = [&](const Layout& layout) { return layout.strides[axis] == 0; };
    (by_storage && std::ranges::all_of(layouts, is_expanded) ? repeated : walked).push_back(axis);
  }
  for (Layout& layout : layouts) layout = with_axes(layout, walked);
  return {layouts, with_axes(places, walked), with_axes(places, repeated),
          std::ranges::is_sorted(walked)};
}

/// The layouts in which a tile should have long stretches.
std::vector<Layout> leaders_of(const Route& route, Walk::Order order) {
  std::vector<Layout> leaders;
  if (order != Walk::Order::storage) leaders.push_back(route.places);
  if (order != Walk::Order::logical)
    leaders.insert(leaders.end(), route.layouts.begin(), route.layouts.end());
  return leaders;
}

Tiles largest_tiles(const Route& route, std::span<const TileReader> readers, Walk::Order order) {
  const std::vector<Layout> leaders = leaders_of(route, order);
  // Stretches that cross are only as long as the side of a square.
  const bool cross = storage_order(leaders.front()) != storage_order(leaders.back());
  int64_t count = unlimited;
  for (const TileReader& reader : readers) count = std::min(count, reader.capacity(cross));
  for (;; count /= 2) {
    Tiles tiles(route.places.shape, tile_shape(leaders, count));
    bool fits = true;
    for (size_t i = 0; i < readers.size(); ++i)
      fits = fits && readers[i].can_hold(tiles.of(route.layouts[i], 0), cross);
    if (fits) return tiles;
  }
}

std::optional<Address> first_hole(std::span<const TileReader> readers) {
  for (const TileReader& reader : readers) {
    if (!reader.report().holes.empty()) return reader.report().holes.front().begin;
  }
  return std::nullopt;
}

/// Cuts the chunk where its elements turn from readable to not, or back. Gives which they are.
bool cut_at_hole(Chunk& chunk) {
  const auto is_readable = [&](int i) {
    return std::ranges::all_of(chunk.readers, [&](const TileReader& reader) {
      return reader.is_readable(chunk.places.first + i);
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
  const Layout& places = chunk.places.tile;
  const int64_t count = element_count(places.shape);
  const int64_t run = places.strides.back() == 1 ? places.shape.back() : 1;
  const int64_t stretch = order == Walk::Order::runs ? run : count;
  int64_t unreadable = 0;
  for (; chunk.places.first < count; chunk.places.first += chunk.count) {
    chunk.count =
        static_cast<int>(std::min<int64_t>(chunk_size, stretch - (chunk.places.first % stretch)));
    if (!has_holes || cut_at_hole(chunk)) {
      TRY(visit(chunk));
    } else {
      unreadable += chunk.count;
    }
  }
  return unreadable;
}

Result<WalkReport> walk_tiles(const Program& program, std::span<const Descriptor* const> tensors,
                              const Walk& how, const Visit& visit, const Descriptor& named) {
  std::array<std::vector<TileReader>, max_workers> workers;
  for (const Descriptor* tensor : tensors) {
    if (!tensor->no_values_reason.empty()) return fail("{}", tensor->no_values_reason);
    for (auto& readers : workers) readers.emplace_back(program, *tensor, how.access);
  }
  if (element_count(named.layout.shape) == 0) return WalkReport{named.header()};

  const Route route = plan_route(tensors, how.order);
  const Tiles tiles = largest_tiles(route, workers[main_worker], how.order);
  const auto load = [&](Worker worker, int64_t tile) -> Result<void> {
    for (size_t i = 0; i < tensors.size(); ++i)
      TRY(workers[worker][i].load(tiles.of(route.layouts[i], tile)));
    return {};
  };

  Progress progress(program.debugger(), tiles.count());
  const int64_t tolerated = how.holes == Walk::Holes::fail
                                ? 0
                                : std::min(most_unreadable, element_count(route.places.shape) - 1);
  int64_t unreadable = 0;
  Address lost_at = 0;
  const auto use = [&](Worker worker, int64_t tile) -> Result<void> {
    const Layout places = coalesced(tiles.of(route.places, tile));
    const auto hole = first_hole(workers[worker]);
    if (hole && unreadable == 0) lost_at = *hole;
    unreadable += TRY(visit_tile({workers[worker], {places, 0, route.ascending}}, how.order,
                                 hole.has_value(), visit));
    if (unreadable > tolerated) return failure(unreadable_memory(program, lost_at));
    return worker == main_worker ? progress.reach(tile + 1) : Result<void>();
  };

  TRY(run_pipeline(tiles.count(), std::ranges::all_of(workers[main_worker], &TileReader::is_direct),
                   load, use));
  return WalkReport{header_after(named, workers[main_worker][0].report()), route.repeats,
                    unreadable * element_count(route.repeats.shape), 0,
                    std::ranges::any_of(workers[main_worker], [](const TileReader& reader) {
                      return reader.report().unsynced;
                    })};
}

}  // namespace

Result<WalkReport> walk(const Program& program, std::initializer_list<const Descriptor*> tensors,
                        const Walk& how, const Visit& visit) {
  const Descriptor& first = **tensors.begin();
  if (how.order != Walk::Order::storage || !std::ranges::all_of(tensors, is_worth_packing))
    return walk_tiles(program, tensors, how, visit, first);

  const Packing packing = TRY(pack(program, tensors, how.access));
  std::vector<const Descriptor*> packed;
  packed.reserve(tensors.size());
  for (const Descriptor& tensor : packing.tensors) packed.push_back(&tensor);
  const auto visit_in_place = [&](Chunk chunk) {
    chunk.places.table = *packing.places;
    return visit(chunk);
  };
  WalkReport report = TRY(walk_tiles(program, packed, how, visit_in_place, first));
  report.zeros = element_count(first.layout.shape) - std::ssize(*packing.places);
  return report;
}

}  // namespace tensorpeek
