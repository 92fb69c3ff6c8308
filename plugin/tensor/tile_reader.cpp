#include "plugin/tensor/tile_reader.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "formatter/array/tiling.h"
#include "plugin/tensor/read.h"

namespace tensorpeek {
namespace {

using Kind = DType::Kind;

// Smaller tiles would make two workers contend for one page table.
constexpr int64_t cached_tile_bytes = int64_t{1} << 20;
constexpr int64_t roomy_tile_bytes = int64_t{8} << 20;
// Each read from a device is a call into the program.
constexpr int64_t device_tile_bytes = int64_t{16} << 20;

/// Null unless the storage holds the values as they are.
const DType* stored_dtype(const Descriptor& tensor) {
  if (tensor.compute || tensor.conjugated || tensor.negated || tensor.zeroed) return nullptr;
  const auto found = std::ranges::find_if(all_dtypes(), [&](const DType& plain) {
    return plain.decode == tensor.dtype->decode && plain.kind == tensor.dtype->kind;
  });
  return found == all_dtypes().end() ? nullptr : &*found;
}

/// A tile as stretches of storage of one length, which are read into a buffer side by side.
struct Plan {
  Layout starts;  // of the stretches, in the storage
  int64_t length = 1;
  Layout packed;  // the tile, in the buffer
};

Plan plan_reads(const Layout& tile, int64_t gap) {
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

template <size_t Size>
void gather_sized(const std::byte* from, int64_t stride, int64_t count, std::byte* to) {
  if (stride == 1) {
    std::memcpy(to, from, count * Size);
    return;
  }
  for (int64_t i = 0; i < count; ++i)
    std::memcpy(to + (i * Size), from + (i * stride * int64_t{Size}), Size);
}

void gather(const std::byte* from, int64_t stride, int64_t count, size_t size, std::byte* to) {
  constexpr std::array by_size = {gather_sized<1>, gather_sized<2>, gather_sized<4>,
                                  gather_sized<8>, gather_sized<16>};
  by_size[std::countr_zero(size)](from, stride, count, to);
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
    for (int64_t first = 0, end = element_count(source.shape); first < end; first += row) {
      gather(from + (offset_at(source, first) * size), source.strides.back(), row, size,
             &to[offset_at(target, first) * size]);
    }
  }
}

void encode(std::span<Element> elements, const DType& dtype, Bytes& to) {
  if (dtype.is_floating() && dtype.fits_float32()) {
    for (Element& element : elements) {
      const std::array parts = {static_cast<float>(element.real), static_cast<float>(element.imag)};
      element.natural = std::bit_cast<uint64_t>(parts);
    }
  }
  // Each is now the first bytes of its Element, as this machine is little-endian.
  const size_t size = dtype.block_bytes;
  to.resize(elements.size() * size);
  gather(std::as_bytes(elements).data(), sizeof(Element) / size, std::ssize(elements), size,
         to.data());
}

}  // namespace

const DType& tile_dtype(const Descriptor& tensor) {
  if (const DType* stored = stored_dtype(tensor)) return *stored;
  const DType& own = *tensor.dtype;
  if (own.kind == Kind::real) return dtype(own.fits_float32() ? "float32" : "float64");
  if (own.kind == Kind::complex) return dtype(own.fits_float32() ? "complex64" : "complex128");
  const DType* same = dtype_of(own.kind, own.block_bytes);
  return same != nullptr ? *same : dtype("int64");
}

TileReader::TileReader(const Program& program, const Descriptor& tensor, DeviceAccess access)
    : program_(program),
      tensor_(tensor),
      access_(access),
      dtype_(tile_dtype(tensor)),
      stored_(stored_dtype(tensor) != nullptr),
      widen_(dtype_) {
  if (!tensor.held && tensor.device.kind != Device::Kind::cuda) host_.emplace(program);
  direct_ = stored_ && (tensor.held || (host_ && host_->is_direct()));
  gap_ = direct_ ? 512 : 4096;
}

int64_t TileReader::budget(bool roomy) const {
  if (!host_ && !tensor_.held) return device_tile_bytes;
  return roomy ? roomy_tile_bytes : cached_tile_bytes;
}

int64_t TileReader::capacity(bool roomy) const {
  constexpr int64_t decoded_bytes = sizeof(Element) + sizeof(Run);
  return budget(roomy) / (stored_ ? dtype_.block_bytes : decoded_bytes);
}

bool TileReader::can_hold(const Layout& tile, bool roomy) const {
  if (!stored_) return true;
  const Plan plan = plan_reads(tile, gap_ / dtype_.block_bytes);
  const int64_t stretch =
      std::max<int64_t>(plan.length * dtype_.block_bytes, 4 * sizeof(ReadRequest));
  return element_count(plan.starts.shape) <= budget(roomy) / stretch;
}

Result<void> TileReader::load(const Layout& tile) {
  tile_ = coalesced(tile);
  TRY(stored_ ? load_stored() : load_decoded());
  if (access_ == DeviceAccess::sync_and_read) access_ = DeviceAccess::read;
  return {};
}

Result<void> TileReader::load_stored() {
  const Plan plan = plan_reads(tile_, gap_ / dtype_.block_bytes);
  const size_t stretch = plan.length * dtype_.block_bytes;
  std::vector<ReadRequest> requests(element_count(plan.starts.shape));
  const Layout packed = coalesced(plan.packed);
  const bool is_dense = packed.strides == Shape{1};
  Bytes& buffer = is_dense ? elements_ : stretches_;
  buffer.resize(std::max(buffer.size(), requests.size() * stretch));
  for (size_t i = 0; i < requests.size(); ++i) {
    requests[i] = {tensor_.address_of(offset_at(plan.starts, static_cast<int64_t>(i))),
                   {&buffer[i * stretch], stretch}};
  }
  report_ = host_ ? ReadReport{host_->read(requests)}
                  : TRY(read_storage(program_, tensor_, requests, access_));
  if (!is_dense) repack(stretches_.data(), packed, dtype_.block_bytes, elements_);

  // Stretches may overlap or run backwards, and `is_readable` needs both ends in order.
  std::ranges::sort(report_.holes, {}, &Hole::begin);
  for (size_t i = 1; i < report_.holes.size(); ++i)
    report_.holes[i].end = std::max(report_.holes[i].end, report_.holes[i - 1].end);
  return {};
}

Result<void> TileReader::load_decoded() {
  const int64_t count = element_count(tile_.shape);
  const auto runs = selected_runs(tile_, select_first(tile_.shape, count));
  Reading reading = TRY(read_runs(program_, tensor_, runs, access_));
  encode(reading.sample.elements, dtype_, elements_);
  report_ = std::move(reading.report);
  undecoded_ = std::move(reading.sample.unreadable);
  // Only read_runs knows which elements a computed tensor's holes affect.
  if (tensor_.compute && undecoded_.empty() && !report_.holes.empty())
    undecoded_.assign(count, true);
  return {};
}

bool TileReader::is_readable(int64_t position) const {
  if (!stored_) return undecoded_.empty() || !undecoded_[position];
  const Address address = tensor_.address_of(offset_at(tile_, position));
  const auto hole = std::ranges::upper_bound(report_.holes, address, {}, &Hole::end);
  return hole == report_.holes.end() || hole->begin >= address + dtype_.block_bytes;
}

}  // namespace tensorpeek
