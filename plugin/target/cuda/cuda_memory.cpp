#include "plugin/target/cuda/cuda_memory.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "plugin/target/memory/host_memory.h"

namespace tensorpeek {
namespace {

struct DriverPresence {
  std::optional<bool> loaded;
};

/// Caches the bytes that have been copied from one allocation since the program was last resumed.
struct Copies {
  Placement placement{};
  std::map<Address, Bytes> bytes;

  bool serve(const ReadRequest& request) const {
    auto found = bytes.upper_bound(request.address);
    if (found == bytes.begin()) return false;
    --found;
    const size_t skip = request.address - found->first;
    if (skip + request.into.size() > found->second.size()) return false;
    std::memcpy(request.into.data(), found->second.data() + skip, request.into.size());
    return true;
  }
};

struct CopyCache {
  static constexpr size_t capacity = size_t{8} << 20;

  std::map<std::pair<Address, const LibraryStreams*>, Copies> by_storage;
  size_t size = 0;
  std::optional<int> synced_device;
};

Result<Placement> copy_cached(const Program& program, const DeviceBuffer& buffer,
                              std::span<const ReadRequest> requests, bool sync) {
  auto& cache = program.until_resume().get<CopyCache>();
  // The work that a sync waits for may change any memory, so all earlier copies become stale.
  if (sync) cache = {};
  Copies& copies = cache.by_storage[{buffer.base, buffer.streams}];

  std::vector<ReadRequest> missing;
  std::ranges::copy_if(requests, std::back_inserter(missing),
                       [&](const ReadRequest& request) { return !copies.serve(request); });
  if (missing.empty()) return copies.placement;
  copies.placement =
      TRY(copy_with_driver(program, missing, {sync ? nullptr : buffer.streams, sync}));
  if (sync) cache.synced_device = copies.placement.device_index;
  for (const ReadRequest& request : missing) {
    if (cache.size + request.into.size() > CopyCache::capacity) break;
    cache.size += request.into.size();
    copies.bytes[request.address].assign(request.into.begin(), request.into.end());
  }
  return copies.placement;
}

// A shape that the user typed may extend into the next allocation, and reading that would not fail.
Result<void> check_bounds(const AddressRange& wanted, const AddressRange& allocation) {
  if (wanted.size() == 0 || allocation.size() == 0) return {};
  if (wanted.begin >= allocation.begin && wanted.end <= allocation.end) return {};
  return fail("its {} bytes at {:#x} do not fit the allocation of {} bytes at {:#x}", wanted.size(),
              wanted.begin, allocation.size(), allocation.begin);
}

Result<ReadReport> read_in_cuda_gdb(DeviceDebugger& debugger,
                                    std::span<const ReadRequest> requests) {
  if (!debugger.has_devices()) return fail("cuda-gdb has no CUDA device to read from");
  if (!debugger.is_in_kernel() && debugger.has_unfinished_kernel()) {
    return fail(
        "a kernel is still running, so the values would be stale: step past it, or look from "
        "inside it with 'cuda kernel'");
  }
  for (const ReadRequest& request : requests) {
    if (!debugger.read_device(request.address, request.into)) {
      return fail("cuda-gdb cannot read the {} bytes of device memory at {:#x}",
                  request.into.size(), request.address);
    }
  }
  // cuda-gdb cannot see queued work that has not started, so values read from the host may be
  // stale.
  return ReadReport{.unsynced = !debugger.is_in_kernel()};
}

}  // namespace

bool has_cuda_driver(const Program& program) {
  auto& loaded = program.until_resume().get<DriverPresence>().loaded;
  if (!loaded) loaded = program.has_library(cuda_driver_library);
  return *loaded;
}

bool is_in_kernel(const Program& program) {
  auto* debugger = program.memory().device_debugger();
  return debugger != nullptr && debugger->is_in_kernel();
}

bool is_cuda_address(const Program& program, Address address) {
  if (!has_cuda_driver(program)) return false;
  if (is_in_kernel(program)) return true;
  // The driver reserves device addresses as inaccessible pages, and maps managed memory from
  // /dev/nvidia-uvm.
  const auto region = region_at(program, address);
  return region && (!region->has_contents || region->file.starts_with("/dev/nvidia-uvm"));
}

Result<ReadReport> read_cuda_memory(const Program& program, const DeviceBuffer& buffer,
                                    std::span<const ReadRequest> requests, DeviceAccess access) {
  if (access == DeviceAccess::forbidden) return fail("device_reads is never");
  if (access == DeviceAccess::not_asked) return fail("print or expand it to copy them");
  // PyTorch for ROCm calls its devices `cuda` too.
  if (!has_cuda_driver(program) && program.has_library("libamdhip64.so"))
    return fail("the program uses ROCm, whose memory tensorpeek does not read");
  if (auto* debugger = program.memory().device_debugger())
    return read_in_cuda_gdb(*debugger, requests);
  if (program.info().kind == ProcessInfo::Kind::core)
    return fail("a core file does not hold GPU memory");
  if (program.info().kind == ProcessInfo::Kind::recording)
    return fail("a recording does not hold GPU memory");
  if (program.info().kind == ProcessInfo::Kind::none) return fail("the program is not running");
  if (!has_cuda_driver(program)) return fail("the program has not loaded the CUDA driver");

  const Placement placement =
      TRY(copy_cached(program, buffer, requests, access == DeviceAccess::sync_and_read));
  TRY(check_bounds(buffer.unchecked, placement.allocation));

  const bool is_synced =
      buffer.streams != nullptr ||
      program.until_resume().get<CopyCache>().synced_device == placement.device_index;
  return ReadReport{{}, placement.device_index, placement.capturing, !is_synced};
}

}  // namespace tensorpeek
