#include "plugin/tensor/compaction.h"

#include <algorithm>
#include <ranges>

namespace tensorpeek {
namespace {

constexpr int first_zeros = 100;

/// The part that a contiguous view has, with its places as the offsets.
Result<Listing> list_view(const Program& program, const Descriptor& view, DeviceAccess access) {
  Listing listing = TRY(view.list(program, access));
  const int64_t count = element_count(view.layout.shape);
  for (ListedElement& element : listing.elements) element.offset -= view.layout.offset;
  std::erase_if(listing.elements, [&](const ListedElement& element) {
    return element.offset < 0 || element.offset >= count;
  });
  return listing;
}

void merge_into(std::vector<int64_t>& places, const auto& more) {
  std::vector<int64_t> merged;
  merged.reserve(places.size() + more.size());
  std::ranges::set_union(places, more, std::back_inserter(merged));
  places = std::move(merged);
}

std::vector<int64_t> first_missing(std::span<const int64_t> places, int64_t count) {
  std::vector<int64_t> missing;
  for (int64_t place = 0; place < count && missing.size() < first_zeros; ++place) {
    if (places.empty() || places.front() != place) {
      missing.push_back(place);
    } else {
      places = places.subspan(1);
    }
  }
  return missing;
}

/// `runs` ascend, as they do in a walk.
void read_places(const Listing& listing, std::span<const int64_t> places, std::span<const Run> runs,
                 Element* out) {
  const auto& elements = listing.elements;
  for (const Run& run : runs) {
    auto next = std::ranges::lower_bound(elements, places[run.offset], {}, &ListedElement::offset);
    for (const int64_t place : places.subspan(run.offset, run.count))
      *out++ = next != elements.end() && next->offset == place ? next++->value : Element{};
  }
}

}  // namespace

bool is_worth_packing(const Descriptor* tensor) {
  return tensor->list && tensor->no_values_reason.empty() && tensor->layout.is_row_major() &&
         element_count(tensor->layout.shape) > 1'000'000;
}

Result<Packing> pack(const Program& program, std::span<const Descriptor* const> tensors,
                     DeviceAccess access) {
  const auto places = std::make_shared<std::vector<int64_t>>();
  Packing packing{places};
  for (const Descriptor* tensor : tensors) {
    const auto listing = std::make_shared<Listing>(TRY(list_view(program, *tensor, access)));
    merge_into(*places, std::views::transform(listing->elements, &ListedElement::offset));
    const auto compute = [listing, places](const Program& /*program*/, std::span<const Run> runs,
                                           DeviceAccess /*access*/, Element* out) {
      read_places(*listing, *places, runs, out);
      return listing->report;
    };
    packing.tensors.push_back({.dtype = tensor->dtype, .compute = compute});
  }
  merge_into(*places, first_missing(*places, element_count(tensors[0]->layout.shape)));
  for (Descriptor& packed : packing.tensors)
    packed.layout = Layout::row_major({std::ssize(*places)});
  return packing;
}

}  // namespace tensorpeek
