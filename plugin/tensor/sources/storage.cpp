// Reading scattered elements of a storage, in as few reads as will do.

#include "plugin/tensor/sources/storage.h"

#include <algorithm>
#include <limits>

#include "plugin/tensor/sources/storage_tiles.h"

namespace tensorpeek {
namespace {

// No processor addresses more, and offsets under it can be multiplied by any element's size.
constexpr int64_t largest_offset = int64_t{1} << 52;

/// A storage, seen as elements of one dtype.
struct StoredView {
  const Storage& storage;
  const DType& dtype;

  Address address_of(int64_t offset) const { return storage.address_of(dtype, offset); }

  AddressRange range_of(const Run& run) const {
    const int64_t last = run.offset + ((run.count - 1) * run.stride);
    return {address_of(std::min(run.offset, last)),
            address_of(std::max(run.offset, last)) + dtype.block_bytes};
  }
};

/// The number of bytes that are cheaper to read and throw away than to skip with another read.
int64_t affordable_gap(bool is_direct, int64_t count) {
  constexpr int64_t most_waste = int64_t{32} << 20;
  return std::min<int64_t>(is_direct ? 1024 : 4096, std::max<int64_t>(most_waste / count, 16));
}

/// Returns sorted, disjoint ranges that cover every element of the runs.
std::vector<AddressRange> plan_reads(const StoredView& view, bool is_direct,
                                     std::span<const Run> runs, int64_t count) {
  const auto gap = static_cast<size_t>(affordable_gap(is_direct, count));
  AddressRange hull{std::numeric_limits<Address>::max(), 0};
  for (const Run& run : runs) {
    const AddressRange range = view.range_of(run);
    hull = {std::min(hull.begin, range.begin), std::max(hull.end, range.end)};
  }
  // This saves sorting every element of a large transposed tensor.
  if (hull.size() / 2 <= static_cast<size_t>(count) * view.dtype.block_bytes) return {hull};

  std::vector<AddressRange> ranges;
  for (const Run& run : runs) {
    const AddressRange range = view.range_of(run);
    if (run.count == 1 ||
        view.range_of({run.offset, 2, run.stride}).size() <= gap + view.dtype.block_bytes) {
      ranges.push_back(range);
      continue;
    }
    for (int64_t i = 0; i < run.count; ++i)
      ranges.push_back(view.range_of({run.offset + (i * run.stride), 1, 0}));
  }
  std::ranges::sort(ranges, {}, &AddressRange::begin);
  std::vector<AddressRange> merged;
  for (const AddressRange& range : ranges) {
    if (merged.empty() || range.begin > merged.back().end + gap) merged.push_back(range);
    merged.back().end = std::max(merged.back().end, range.end);
  }
  return merged;
}

/// Some ranges of a storage, copied into one buffer.
class StorageCopy {
 public:
  explicit StorageCopy(const std::vector<AddressRange>& ranges) {
    size_t total = 0;
    for (const AddressRange& range : ranges) total += range.size();
    buffer_.resize(total);
    std::span<std::byte> rest = buffer_;
    for (const AddressRange& range : ranges) {
      requests_.push_back({range.begin, rest.first(range.size())});
      rest = rest.subspan(range.size());
    }
  }

  std::span<const ReadRequest> requests() const { return requests_; }

  const std::byte* at(Address address) const {
    const ReadRequest& request =
        *std::prev(std::ranges::upper_bound(requests_, address, {}, &ReadRequest::address));
    return &request.into[address - request.address];
  }

 private:
  Bytes buffer_;
  std::vector<ReadRequest> requests_;
};

void decode_run(const StoredView& view, const StorageCopy& copy, const Run& run, Element* out) {
  const DType& dtype = view.dtype;
  if (run.stride == 1 && run.offset % dtype.block_size == 0 && run.count % dtype.block_size == 0) {
    dtype.decode(copy.at(view.address_of(run.offset)), run.count / dtype.block_size, out);
    return;
  }
  std::vector<Element> block(dtype.block_size);
  std::optional<Address> decoded;
  for (int64_t i = 0; i < run.count; ++i) {
    const int64_t offset = run.offset + (i * run.stride);
    const Address address = view.address_of(offset);
    if (std::exchange(decoded, address) != address) dtype.decode(copy.at(address), 1, block.data());
    out[i] = block[dtype.block_size == 1 ? 0 : static_cast<uint64_t>(offset) % dtype.block_size];
  }
}

void mark_holes(const StoredView& view, std::span<const Run> runs, Reading& reading) {
  const std::vector<Hole>& holes = reading.report.holes;
  size_t index = 0;
  for (const Run& run : runs) {
    for (int64_t i = 0; i < run.count; ++i, ++index) {
      const AddressRange range = view.range_of({run.offset + (i * run.stride), 1, 0});
      const auto hole = std::ranges::upper_bound(holes, range.begin, {}, &Hole::end);
      if (hole != holes.end() && hole->begin < range.end) reading.mark_unreadable(index);
    }
  }
}

/// The built-in dtype that has the same bytes, or null for one that needs decoding, as blocks do.
const DType* built_in_twin(const DType& dtype) {
  const auto found = std::ranges::find_if(all_dtypes(), [&](const DType& built_in) {
    return built_in.decode == dtype.decode && built_in.kind == dtype.kind;
  });
  return found == all_dtypes().end() ? nullptr : &*found;
}

}  // namespace

Address Storage::address_of(const DType& dtype, int64_t offset) const {
  const int64_t size = dtype.block_size;
  const int64_t block = size == 1 ? offset : (offset - (offset < 0 ? size - 1 : 0)) / size;
  return base_ + (static_cast<Address>(block) * dtype.block_bytes);
}

AddressRange Storage::range_of(const Descriptor& tensor) const {
  const auto [lowest, highest] = *reach(tensor.layout);
  return {address_of(*tensor.dtype, lowest),
          address_of(*tensor.dtype, highest) + tensor.dtype->block_bytes};
}

Result<void> Storage::check(const Program& program, const Descriptor& tensor) const {
  if (tensor.dtype->decode == nullptr)
    return fail("tensorpeek does not decode {}", tensor.dtype->name);
  if (element_count(tensor.layout.shape) == 0) return {};
  const auto offsets = reach(tensor.layout);
  if (!offsets || offsets->lowest < -largest_offset || offsets->highest > largest_offset) {
    return fail("strides {} from offset {} reach beyond any address",
                bracketed(tensor.layout.strides), tensor.layout.offset);
  }
  if (tensor.device.kind == Device::Kind::other)
    return fail("tensorpeek does not read {} memory", tensor.device.other_name);
  if (base_ == 0 && is_in_program())
    return fail("its data pointer is null: the storage was freed or never allocated");

  const AddressRange range = range_of(tensor);
  const auto first = static_cast<int64_t>(range.begin - base_);
  const auto end = static_cast<int64_t>(range.end - base_);
  if (size_ && (first < 0 || end > *size_))
    return fail("its elements take bytes {} to {} of a storage that has {}", first, end, *size_);
  if (range.begin > range.end) return fail("its elements wrap around the address space");
  return check_allocated(program, tensor);
}

Result<Reading> Storage::read(const ReadContext& context, const Descriptor& tensor,
                              std::span<const Run> runs, int64_t count) const {
  const StoredView view{*this, *tensor.dtype};
  const StorageCopy copy(plan_reads(view, is_direct(context, tensor), runs, count));
  Reading reading(view.dtype, count);
  reading.report = TRY(read_bytes(context, tensor, copy.requests()));
  Element* out = reading.sample.elements.data();
  for (const Run& run : runs) decode_run(view, copy, run, std::exchange(out, out + run.count));
  if (!reading.report.holes.empty()) mark_holes(view, runs, reading);
  return reading;
}

const DType& Storage::tile_dtype(const Descriptor& tensor) const {
  const DType* twin = built_in_twin(*tensor.dtype);
  return twin != nullptr ? *twin : ElementSource::tile_dtype(tensor);
}

std::unique_ptr<TileReader> Storage::tile_reader(const ReadContext& context,
                                                 const Descriptor& tensor) const {
  return built_in_twin(*tensor.dtype) != nullptr ? copying_tile_reader(context, tensor, *this)
                                                 : ElementSource::tile_reader(context, tensor);
}

std::optional<Address> program_address(const Descriptor& tensor, int64_t offset) {
  const Storage* storage = tensor.source->storage();
  if (storage != tensor.source.get() || !storage->is_in_program()) return std::nullopt;
  return storage->address_of(*tensor.dtype, offset);
}

}  // namespace tensorpeek
