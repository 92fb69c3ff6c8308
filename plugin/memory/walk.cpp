#include "plugin/memory/walk.h"

#include <algorithm>

#include "plugin/core/display.h"
#include "plugin/core/progress.h"
#include "plugin/memory/elements.h"

namespace tensorpeek {
namespace {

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

Tiles largest_tiles(const Route& route, std::span<const TileReader> readers, Walk::Order order) {
  int64_t count = unlimited;
  for (const TileReader& reader : readers) count = std::min(count, reader.capacity());
  const std::span<const Layout> leaders =
      order == Walk::Order::storage ? std::span(route.layouts) : std::span(&route.places, 1);
  for (;; count /= 2) {
    Tiles tiles(route.places.shape, tile_shape(leaders, count));
    bool fits = true;
    for (size_t i = 0; i < readers.size(); ++i)
      fits = fits && readers[i].can_hold(tiles.of(route.layouts[i]));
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

}  // namespace

Result<WalkReport> walk(const Program& program, std::initializer_list<const Descriptor*> tensors,
                        const Walk& how, const std::function<Result<void>(const Chunk&)>& visit) {
  std::vector<TileReader> readers;
  for (const Descriptor* tensor : tensors) {
    if (!tensor->absence.empty()) return fail("{}", tensor->absence);
    readers.emplace_back(program, *tensor, how.access);
  }
  const Descriptor& leader = **tensors.begin();
  if (element_count(leader.layout.shape) == 0) return WalkReport{leader.header()};

  const Route route = plan_route(tensors, how.order);
  const int64_t total = element_count(route.places.shape);
  Progress progress(program.debugger(), total);
  Tiles tiles = largest_tiles(route, readers, how.order);
  int64_t unreadable = 0;
  Address lost_at = 0;
  do {
    for (size_t i = 0; i < readers.size(); ++i) TRY(readers[i].load(tiles.of(route.layouts[i])));
    const Layout places = coalesced(tiles.of(route.places));
    const int64_t count = element_count(places.shape);
    const auto hole = first_hole(readers);
    for (Chunk chunk{readers, {places, 0, route.ascending}}; chunk.places.first < count;
         chunk.places.first += chunk.count) {
      chunk.count = static_cast<int>(std::min<int64_t>(chunk_size, count - chunk.places.first));
      if (!hole || cut_at_hole(chunk)) {
        TRY(visit(chunk));
        continue;
      }
      if (unreadable == 0) lost_at = *hole;
      unreadable += chunk.count;
      if (how.holes == Walk::Holes::fail || unreadable == total)
        return tl::unexpected(unreadable_memory(program, lost_at));
    }
    TRY(progress.advance(count));
  } while (tiles.advance());
  return WalkReport{header_after(leader, readers[0].report()), route.repeats,
                    unreadable * element_count(route.repeats.shape)};
}

}  // namespace tensorpeek
