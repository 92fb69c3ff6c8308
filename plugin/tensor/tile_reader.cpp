#include "plugin/tensor/tile_reader.h"

#include <array>
#include <bit>
#include <cstring>

#include "formatter/array/tiling.h"

namespace tensorpeek {
namespace {

template <size_t Size>
void gather_sized(const std::byte* from, int64_t stride, int64_t count, std::byte* to) {
  if (stride == 0) {  // A constant stride lets the compiler vectorise the loop.
    std::array<std::byte, Size> element;
    std::memcpy(element.data(), from, Size);
    for (int64_t i = 0; i < count; ++i) std::memcpy(to + (i * Size), element.data(), Size);
    return;
  }
  if (stride == 1) {
    std::memcpy(to, from, count * Size);
    return;
  }
  for (int64_t i = 0; i < count; ++i)
    std::memcpy(to + (i * Size), from + (i * stride * int64_t{Size}), Size);
}

void encode(std::span<Element> elements, const DType& dtype, Bytes& to) {
  if (dtype.is_floating() && dtype.fits_float32()) {
    for (Element& element : elements) {
      const std::array parts = {static_cast<float>(element.real), static_cast<float>(element.imag)};
      element.natural = std::bit_cast<uint64_t>(parts);
    }
  }
  // Each value is now in the first bytes of its Element, as this machine is little-endian.
  const size_t size = dtype.block_bytes;
  to.resize(elements.size() * size);
  gather(std::as_bytes(elements).data(), sizeof(Element) / size, std::ssize(elements), size,
         to.data());
}

class DecodingTileReader : public TileReader {
 public:
  using TileReader::TileReader;

  int64_t capacity(int64_t budget) const override {
    return budget / int64_t{sizeof(Element) + sizeof(Run)};
  }
  bool is_readable(int64_t index) const override {
    return unreadable_.empty() || !unreadable_[index];
  }

 private:
  Result<ReadReport> fill(const Layout& tile, Bytes& elements) override {
    const int64_t count = element_count(tile.shape);
    const auto runs = selected_runs(tile, select_first(tile.shape, count));
    Reading reading = TRY(tensor_.source->read(context_, tensor_, runs, count));
    encode(reading.sample.elements, dtype_, elements);
    unreadable_ = std::move(reading.sample.unreadable);
    return std::move(reading.report);
  }

  std::vector<bool> unreadable_;
};

}  // namespace

TileReader::TileReader(ReadContext context, const Descriptor& tensor)
    : context_(std::move(context)), tensor_(tensor), dtype_(tile_dtype(tensor)), widen_(dtype_) {}

Result<void> TileReader::load(const Layout& tile) {
  report_ = TRY(fill(coalesced(tile), elements_));
  // The program stays stopped, so one wait for the GPU serves all the tiles.
  if (context_.access == DeviceAccess::sync_and_read) context_.access = DeviceAccess::read;
  return {};
}

std::unique_ptr<TileReader> decoding_tile_reader(const ReadContext& context,
                                                 const Descriptor& tensor) {
  return std::make_unique<DecodingTileReader>(context, tensor);
}

void gather(const std::byte* from, int64_t stride, int64_t count, size_t size, std::byte* to) {
  constexpr std::array by_size = {gather_sized<1>, gather_sized<2>, gather_sized<4>,
                                  gather_sized<8>, gather_sized<16>};
  by_size[std::countr_zero(size)](from, stride, count, to);
}

}  // namespace tensorpeek
