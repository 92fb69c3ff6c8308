#pragma once

#include "formatter/array/kernels/numbers.h"
#include "plugin/tensor/source.h"

namespace tensorpeek {

/// Hands out chunks of the current tile. An index is a flat index within the tile.
class ChunkReader {
 public:
  virtual ~ChunkReader() = default;

  /// Both give at most a chunk of elements, which last until the next call. The bytes are of the
  /// tensor's `tile_dtype`.
  virtual std::span<const std::byte> bytes(int64_t index, int count) = 0;
  virtual Numbers numbers(int64_t index, int count) = 0;
};

/// Holds one tile of a tensor at a time, as an array in row-major order of the tensor's
/// `tile_dtype`.
class TileReader : public ChunkReader {
 public:
  TileReader(ReadContext context, const Descriptor& tensor);

  /// The most elements that a tile of about this many bytes should have.
  virtual int64_t capacity(int64_t budget) const = 0;
  /// Whether this tile fits the budget, with any gaps that would be read along with it.
  virtual bool can_hold(const Layout& /*tile*/, int64_t /*budget*/) const { return true; }

  /// `tile` is a part of the tensor's layout.
  Result<void> load(const Layout& tile);
  /// What the latest load has shown.
  const ReadReport& report() const { return report_; }
  /// This need be asked only if the report has holes.
  virtual bool is_readable(int64_t index) const = 0;

  std::span<const std::byte> bytes(int64_t index, int count) final {
    return std::span(elements_).subspan(index * dtype_.block_bytes,
                                        size_t(count) * dtype_.block_bytes);
  }
  Numbers numbers(int64_t index, int count) final { return widen_(bytes(index, count)); }

 protected:
  /// Puts the tile's elements at the start of `elements`, which it may enlarge.
  virtual Result<ReadReport> fill(const Layout& tile, Bytes& elements) = 0;

  ReadContext context_;
  const Descriptor& tensor_;
  const DType& dtype_;

 private:
  Widener widen_;
  Bytes elements_;
  ReadReport report_;
};

/// A reader for any source, which decodes each element with `ElementSource::read`.
std::unique_ptr<TileReader> decoding_tile_reader(const ReadContext& context,
                                                 const Descriptor& tensor);

/// Copies `count` elements of `size` bytes, which are `stride` elements apart, to lie side by side.
void gather(const std::byte* from, int64_t stride, int64_t count, size_t size, std::byte* to);

}  // namespace tensorpeek
