#pragma once

#include "formatter/array/kernels/numbers.h"
#include "plugin/tensor/source.h"

namespace tensorpeek {

/// Holds one tile of a tensor at a time, as an array in row-major order of the tensor's
/// `tile_dtype`. An index here is a flat index within the tile.
class TileReader {
 public:
  TileReader(ReadContext context, const Descriptor& tensor);
  virtual ~TileReader() = default;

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

  std::span<const std::byte> bytes(int64_t index, int count) const {
    return std::span(elements_).subspan(index * dtype_.block_bytes,
                                        size_t(count) * dtype_.block_bytes);
  }
  /// Gives at most a chunk of elements, which last until the next call.
  Numbers numbers(int64_t index, int count) { return widen_(bytes(index, count)); }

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
