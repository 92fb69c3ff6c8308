// Holds one tile of a tensor at a time, and hands out its elements side by side.
#pragma once

#include "formatter/array/kernels/numbers.h"
#include "plugin/target/memory/host_memory.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// The built-in dtype in which the elements are handed out: the tensor's own if they are simply
/// stored, and otherwise one that holds them all.
const DType& tile_dtype(const Descriptor& tensor);

class TileReader {
 public:
  TileReader(const Program& program, const Descriptor& tensor, DeviceAccess access);

  /// Whether loading needs no debugger, so that it is cheap and any thread may do it.
  bool is_direct() const { return direct_; }
  /// The most elements that a tile should have. One that is `roomy` does not stay in the cache.
  int64_t capacity(bool roomy) const;
  /// Whether this tile, with the gaps that would be read, is small enough.
  bool can_hold(const Layout& tile, bool roomy) const;

  Result<void> load(const Layout& tile);
  /// Of the latest load.
  const ReadReport& report() const { return report_; }

  /// Positions count in the tile's row-major order.
  bool is_readable(int64_t position) const;
  std::span<const std::byte> bytes(int64_t position, int count) const {
    return std::span(elements_).subspan(position * dtype_.block_bytes,
                                        size_t(count) * dtype_.block_bytes);
  }
  /// At most a chunk. They last until the next call.
  Numbers numbers(int64_t position, int count) { return widen_(bytes(position, count)); }

 private:
  int64_t budget(bool roomy) const;
  Result<void> load_stored();
  Result<void> load_decoded();

  const Program& program_;
  const Descriptor& tensor_;
  DeviceAccess access_;
  const DType& dtype_;
  std::optional<HostMemory> host_;  // if the storage is there
  bool stored_, direct_ = false;
  int64_t gap_;  // in bytes
  Widener widen_;

  Layout tile_;
  Bytes stretches_, elements_;  // as in the storage, and in row-major order
  ReadReport report_;
  std::vector<bool> undecoded_;
};

}  // namespace tensorpeek
