// Elements that are simply stored: a strided layout over bytes, wherever those are.
#pragma once

#include "plugin/target/cuda/cuda_driver.h"
#include "plugin/tensor/source.h"

namespace tensorpeek {

class Storage : public ElementSource {
 public:
  Storage(Address base, std::optional<int64_t> size) : base_(base), size_(size) {}

  /// The address of the element at offset 0. Outside the program, an address counts from the start
  /// of the file or the copy.
  Address base() const { return base_; }
  /// The number of bytes from `base` on, where the library records it.
  std::optional<int64_t> size() const { return size_; }
  /// The address of the block that holds the element at `offset`.
  Address address_of(const DType& dtype, int64_t offset) const;
  /// The bytes from a checked tensor's lowest element to its highest. It must not be empty.
  AddressRange range_of(const Descriptor& tensor) const;

  /// Whether the addresses are the program's.
  virtual bool is_in_program() const { return false; }
  /// This is asked only of a tensor whose library does not state its device.
  virtual bool is_on_cuda(const Program& /*program*/) const { return false; }
  virtual Result<ReadReport> read_bytes(const ReadContext& context, const Descriptor& tensor,
                                        std::span<const ReadRequest> requests) const = 0;

  Result<void> check(const Program& program, const Descriptor& tensor) const final;
  Result<Reading> read(const ReadContext& context, const Descriptor& tensor,
                       std::span<const Run> runs, int64_t count) const final;
  const DType& tile_dtype(const Descriptor& tensor) const final;
  std::unique_ptr<TileReader> tile_reader(const ReadContext& context,
                                          const Descriptor& tensor) const final;
  const Storage* storage() const final { return this; }

 protected:
  /// Whether a tensor whose elements are all within the bounds still has no values, and why.
  virtual Result<void> check_allocated(const Program& /*program*/,
                                       const Descriptor& /*tensor*/) const {
    return {};
  }

 private:
  Address base_;
  std::optional<int64_t> size_;
};

/// What a library knows of a storage in the program, besides where it is.
struct Ownership {
  /// A reference count keeps it allocated, so there is no need to ask the allocator.
  bool is_counted = false;
  const LibraryStreams* streams = nullptr;
};

/// The storage at an address in the program. It is on the host or a GPU, as the tensor's device
/// says.
SourcePtr in_program(Address base, std::optional<int64_t> size = {}, Ownership ownership = {});

/// The storage in bytes that the debugger has: a snapshot, or a value that was in registers.
SourcePtr in_debugger(std::shared_ptr<const Bytes> bytes, Address base = 0,
                      std::optional<int64_t> size = {});

/// The same for bytes that were computed. Their reads report `unsynced` if their operands did.
SourcePtr computed_storage(std::shared_ptr<const Bytes> bytes, bool unsynced);

/// Any thread may call this function.
using FileRead = std::function<Result<void>(int64_t offset, std::span<std::byte> into)>;
SourcePtr in_file(FileRead read, int64_t size);

/// The program's address of the element at `offset`, if the program has it stored just as it is
/// shown.
std::optional<Address> program_address(const Descriptor& tensor, int64_t offset);

}  // namespace tensorpeek
