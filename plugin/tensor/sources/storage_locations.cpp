// The places where a storage can be: the program, the debugger or a file.

#include <cstring>

#include "plugin/target/cuda/cuda_memory.h"
#include "plugin/target/heap/freed.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

class ProgramStorage : public Storage {
 public:
  ProgramStorage(Address base, std::optional<int64_t> size, Ownership ownership)
      : Storage(base, size), ownership_(ownership) {}

  bool is_in_program() const override { return true; }
  bool is_on_cuda(const Program& program) const override {
    return base() != 0 && is_cuda_address(program, base());
  }
  bool is_direct(const ReadContext& context, const Descriptor& tensor) const override {
    return tensor.device.kind != Device::Kind::cuda && context.host.is_direct();
  }

  Result<ReadReport> read_bytes(const ReadContext& context, const Descriptor& tensor,
                                std::span<const ReadRequest> requests) const override {
    if (tensor.device.kind != Device::Kind::cuda) return ReadReport{context.host.read(requests)};
    const DeviceBuffer buffer{base(), size() ? AddressRange{} : range_of(tensor),
                              ownership_.streams};
    return read_cuda_memory(context.program, buffer, requests, context.access);
  }

 private:
  Result<void> check_allocated(const Program& program, const Descriptor& tensor) const override {
    if (tensor.device.kind == Device::Kind::cpu && !ownership_.is_counted &&
        is_freed(program, range_of(tensor).begin))
      return fail("its elements are in memory that has been freed");
    return {};
  }

  Ownership ownership_;
};

class DebuggerStorage : public Storage {
 public:
  DebuggerStorage(std::shared_ptr<const Bytes> bytes, Address base, std::optional<int64_t> size,
                  bool unsynced)
      : Storage(base, size), bytes_(std::move(bytes)), unsynced_(unsynced) {}

  bool is_on_cuda(const Program& program) const override { return is_in_kernel(program); }
  bool is_direct(const ReadContext& /*context*/, const Descriptor& /*tensor*/) const override {
    return true;
  }

  Result<ReadReport> read_bytes(const ReadContext& /*context*/, const Descriptor& /*tensor*/,
                                std::span<const ReadRequest> requests) const override {
    for (const auto& [address, into] : requests) {
      if (address > bytes_->size() || into.size() > bytes_->size() - address)
        return fail("its elements reach beyond the {} bytes that the debugger has of it",
                    bytes_->size());
      std::memcpy(into.data(), bytes_->data() + address, into.size());
    }
    return ReadReport{.unsynced = unsynced_};
  }

 private:
  std::shared_ptr<const Bytes> bytes_;
  bool unsynced_;
};

class FileStorage : public Storage {
 public:
  FileStorage(FileRead read, int64_t size) : Storage(0, size), read_(std::move(read)) {}

  bool is_direct(const ReadContext& /*context*/, const Descriptor& /*tensor*/) const override {
    return true;
  }

  Result<ReadReport> read_bytes(const ReadContext& /*context*/, const Descriptor& /*tensor*/,
                                std::span<const ReadRequest> requests) const override {
    for (const auto& [address, into] : requests) TRY(read_(static_cast<int64_t>(address), into));
    return ReadReport{};
  }

 private:
  FileRead read_;
};

}  // namespace

SourcePtr in_program(Address base, std::optional<int64_t> size, Ownership ownership) {
  return std::make_shared<ProgramStorage>(base, size, ownership);
}

SourcePtr in_debugger(std::shared_ptr<const Bytes> bytes, Address base,
                      std::optional<int64_t> size) {
  return std::make_shared<DebuggerStorage>(std::move(bytes), base, size, false);
}

SourcePtr computed_storage(std::shared_ptr<const Bytes> bytes, bool unsynced) {
  return std::make_shared<DebuggerStorage>(std::move(bytes), 0, std::nullopt, unsynced);
}

SourcePtr in_file(FileRead read, int64_t size) {
  return std::make_shared<FileStorage>(std::move(read), size);
}

}  // namespace tensorpeek
