// What a library reader makes of a value: all there is to know of a tensor, but its elements.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formatter/array/header.h"
#include "formatter/array/layout.h"
#include "formatter/array/selection.h"
#include "plugin/target/memory/read_request.h"
#include "plugin/target/program.h"

namespace tensorpeek {

struct Device {
  enum class Kind : uint8_t {
    unstated,  // the type does not say, so the memory map decides
    cpu,
    cuda,
    other
  };

  Kind kind = Kind::unstated;
  int index = -1;
  std::string other_name;

  std::string name() const;
};

struct ListedElement {
  int64_t offset;
  Element value;
};

/// The elements of a sparse tensor that it stores, by rising offset. The others are zeros.
struct Listing {
  std::vector<ListedElement> elements;
  ReadReport report;
};

struct Descriptor {
  std::string_view library;
  const DType* dtype = nullptr;
  Layout layout;
  Device device;
  Marks marks;

  Address data = 0;                      // of the element at offset 0; an offset into `held` if set
  std::shared_ptr<const Bytes> held;     // elements that are not in the program's memory
  std::optional<int64_t> storage_bytes;  // from `data`, where the library records it

  /// Set where elements are not simply stored, as in a sparse tensor. It writes those of the runs
  /// to `out`, and takes the place of `data`; the layout's offsets are its own to interpret.
  std::function<Result<ReadReport>(const Program&, std::span<const Run>, DeviceAccess,
                                   Element* out)>
      compute;
  /// May be set with `compute`, as a quicker way to all of the elements.
  std::function<Result<Listing>(const Program&, DeviceAccess)> list;

  // Changes that the library has promised and not yet made to the stored elements.
  bool conjugated = false, negated = false, zeroed = false;
  /// Work on it may be queued on libtorch's current CUDA stream.
  bool on_torch_stream = false;
  /// A reference count keeps its elements allocated, so there is no need to ask the allocator.
  bool owns_counted_storage = false;

  /// Why there are no values; empty if there are.
  std::string no_values_reason;
  /// More `name: value` lines for `tensor info`.
  std::vector<std::pair<std::string, std::string>> details;
  /// Set if the tensor has a gradient.
  std::function<Result<Descriptor>(const Program&)> grad;

  /// Set, with an empty `held`, where the elements are in a file. Addresses are offsets in it.
  std::function<Result<ReadReport>(std::span<const ReadRequest>)> read_file;

  Header header() const { return {dtype, layout.shape, device.name(), marks}; }
  /// Of the block that holds the element at `offset`.
  Address address_of(int64_t offset) const;
};

/// The readers know the layouts of 64-bit programs only.
Result<void> check_pointer_width(const Program& program);

/// For a reader, before it makes room for that many axes.
Result<void> check_rank(int64_t rank);

/// The one check between the readers and the rest. An impossible shape is an error; elements that
/// lie outside the storage become an `no_values_reason`. After this, no arithmetic on offsets
/// overflows.
Result<Descriptor> validate(const Program& program, Descriptor tensor);

}  // namespace tensorpeek
