// Where a tensor's elements come from. Everything above this layer reads through this interface,
// and so treats stored, sparse, quantised and computed tensors alike.
#pragma once

#include "formatter/array/selection.h"
#include "plugin/target/memory/host_memory.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

class ChunkReader;
class Storage;
class TileReader;

/// All that a read needs. It is made on the main thread, as making it may ask the debugger.
struct ReadContext {
  ReadContext(const Program& program, DeviceAccess access)
      : program(program), access(access), host(program) {}

  Program program;
  DeviceAccess access;
  HostMemory host;
};

/// Decoded elements, and what reading them has shown. If any is marked unreadable, the report has
/// a hole.
struct Reading {
  Reading(const DType& dtype, size_t count) : sample{&dtype, {}, std::vector<Element>(count)} {}

  void mark_unreadable(size_t index);
  /// Copies in the elements of another reading from `index` on, with their marks and its report.
  void put(size_t index, const Reading& other);

  Sample sample;
  ReadReport report;
};

/// The elements that a sparse tensor stores. All of its others are zeros.
struct StoredElements {
  struct Entry {
    int64_t offset;
    Element value;
  };

  std::vector<Entry> entries;       // by rising offset
  std::vector<int64_t> unreadable;  // the rising offsets of those whose value is not known
  ReadReport report;
};

/// A source never changes, so that views and threads can share it. The `tensor` that its methods
/// take is the view that is being read.
class ElementSource {
 public:
  virtual ~ElementSource() = default;

  /// Fails with the reason, if the tensor's layout cannot be read from this source.
  virtual Result<void> check(const Program& /*program*/, const Descriptor& /*tensor*/) const {
    return {};
  }

  /// Whether reading needs no debugger, so that it is cheap and any thread may do it.
  virtual bool is_direct(const ReadContext& context, const Descriptor& tensor) const = 0;

  /// Decodes the elements of the runs, in order. They have `count` elements, which is not 0.
  virtual Result<Reading> read(const ReadContext& context, const Descriptor& tensor,
                               std::span<const Run> runs, int64_t count) const = 0;

  /// The built-in dtype in which tiles hold the elements. By default it is one that has every value
  /// of the tensor's own.
  virtual const DType& tile_dtype(const Descriptor& tensor) const;

  /// The default reader decodes each tile with `read`. A source overrides it to be quicker.
  virtual std::unique_ptr<TileReader> tile_reader(const ReadContext& context,
                                                  const Descriptor& tensor) const;

  /// If each element depends only on the same element of some other tensors, this returns those as
  /// views of the tensor's shape. A walk then reads them instead, and calls `combiner`.
  virtual std::optional<std::vector<Descriptor>> elementwise_inputs(
      const Descriptor& /*tensor*/) const {
    return std::nullopt;
  }
  /// The reader puts its first error in `outcome`.
  virtual std::unique_ptr<ChunkReader> combiner(const Descriptor& tensor,
                                                const std::vector<ChunkReader*>& inputs,
                                                Result<void>& outcome) const;

  /// The bytes that the layout's offsets point into, or null if the elements are computed.
  virtual const Storage* storage() const { return nullptr; }

  /// Whether `stored_elements` may be called, as a quicker way to all of the elements.
  virtual bool is_sparse() const { return false; }
  virtual Result<StoredElements> stored_elements(const ReadContext& context) const;
};

inline const DType& tile_dtype(const Descriptor& tensor) {
  return tensor.source->tile_dtype(tensor);
}

/// The number of elements in all of the runs.
int64_t count_of(std::span<const Run> runs);

}  // namespace tensorpeek
