// Holds one tile of a tensor at a time, and hands out its elements side by side.
#pragma once

#include "formatter/numeric/numbers.h"
#include "plugin/core/descriptor.h"

namespace tensorpeek {

/// The built-in dtype in which the elements are handed out: the tensor's own if they are simply
/// stored, and otherwise one that holds them all.
const DType& plain_dtype(const Descriptor& tensor);

class TileReader {
 public:
  TileReader(const Program& program, const Descriptor& tensor, DeviceAccess access);

  /// The most elements that a tile should have.
  int64_t capacity() const;
  /// Whether this tile, with the gaps that would be read, is small enough.
  bool can_hold(const Layout& tile) const;

  Result<void> load(const Layout& tile);
  /// Of the latest load.
  const ReadReport& report() const { return report_; }

  /// Positions count in the tile's row-major order.
  bool is_readable(int64_t position) const;
  /// At most a chunk. These last until the next call.
  std::span<const std::byte> bytes(int64_t position, int count);
  Numbers numbers(int64_t position, int count) { return widen_(bytes(position, count)); }

 private:
  Result<void> load_stored();
  Result<void> load_decoded();

  const Program& program_;
  const Descriptor& tensor_;
  DeviceAccess access_;
  const DType& dtype_;
  bool stored_;
  int64_t budget_, gap_;  // in bytes
  Widener widen_;

  Layout tile_, packed_;  // in the storage, and in `buffer_`
  Bytes buffer_, gathered_;
  ReadReport report_;
  std::vector<bool> undecoded_;
};

}  // namespace tensorpeek
