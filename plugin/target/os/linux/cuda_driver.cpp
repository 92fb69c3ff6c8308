#include "plugin/target/cuda/cuda_driver.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>

#include "formatter/base/text.h"
#include "plugin/target/machine/processor.h"
#include "plugin/target/memory/host_memory.h"
#include "plugin/target/os/linux/cuda_agent.h"

namespace tensorpeek {
namespace {

using namespace cuda_agent;
using std::chrono::seconds;

constexpr int stream_wait_seconds = 2, device_wait_seconds = 10;
// A call that outlasts the agent's own timeouts by this much is assumed to be blocked, for example
// on a lock that a stopped thread holds.
constexpr seconds hang_allowance{3};

// Two regions are mapped in the program. One holds the agent's code. The other is scratch memory
// for the Request, the list of copies and the copied bytes, at these offsets.
constexpr size_t max_copies = 4096;
constexpr size_t copies_offset = 4096;
constexpr size_t buffer_offset = copies_offset + (max_copies * sizeof(Copy));
constexpr size_t buffer_size = size_t{16} << 20;
static_assert(sizeof(Request) <= copies_offset);

struct Installation {
  Functions functions{};
  Address entry = 0, scratch = 0;
  std::string disabled;  // if not empty, the reason why no more calls are made
};

/// Records that a wait has timed out since the last resume, so that a pane of tensors waits only
/// once.
struct WaitTimeout {
  bool expired = false;
};

template <class Pointer>
bool resolve(const Program& program, Pointer& function, const std::string& name,
             const std::string& library) {
  const auto found = program.symbols().find_symbol(name, library);
  function = std::bit_cast<Pointer>(found.empty() ? Address{0} : found.front());
  return !found.empty();
}

Result<Functions> resolve_functions(const Program& program) {
  Functions f{};
  std::string missing;
  const auto need = [&](auto& function, const char* name,
                        const char* library = cuda_driver_library) {
    if (!resolve(program, function, name, library))
      missing = fmt::format("{} in {}", name, library);
  };
  need(f.errno_location, "__errno_location", "libc.so");
  need(f.nanosleep, "nanosleep", "libc.so");
  // Where a function has a _v2, the name without that suffix is an old 32-bit interface.
  need(f.error_name, "cuGetErrorName");
  need(f.pointer_attributes, "cuPointerGetAttributes");
  need(f.exchange_capture_mode, "cuThreadExchangeStreamCaptureMode");
  need(f.get_device, "cuDeviceGet");
  need(f.primary_state, "cuDevicePrimaryCtxGetState");
  need(f.primary_retain, "cuDevicePrimaryCtxRetain");
  need(f.primary_release, "cuDevicePrimaryCtxRelease_v2");
  need(f.push_context, "cuCtxPushCurrent_v2");
  need(f.pop_context, "cuCtxPopCurrent_v2");
  need(f.is_capturing, "cuStreamIsCapturing");
  need(f.query_stream, "cuStreamQuery");
  need(f.create_stream, "cuStreamCreate");
  need(f.destroy_stream, "cuStreamDestroy_v2");
  need(f.copy, "cuMemcpyAsync");
  need(f.create_event, "cuEventCreate");
  need(f.query_event, "cuEventQuery");
  need(f.destroy_event, "cuEventDestroy_v2");
  if (!missing.empty())
    return fail("copying from the GPU needs {}, which the debugger cannot find", missing);
  resolve(program, f.record_context, "cuCtxRecordEvent", cuda_driver_library);
  return f;
}

Result<void> resolve_streams(const Program& program, const LibraryStreams& streams, Functions& f) {
  if (f.current_stream != nullptr || !program.has_library(streams.file)) return {};
  if (resolve(program, f.stream_handle, streams.handle_symbol, streams.file) &&
      resolve(program, f.current_stream, streams.current_stream_symbol, streams.file)) {
    return {};
  }
  return fail(
      "{}'s current stream cannot be found, so the values could be stale: use 'tensor print "
      "--sync'",
      streams.name);
}

Result<uint64_t> call(const Program& program, Address function, std::span<const uint64_t> arguments,
                      seconds timeout) {
  const auto result = program.call(function, arguments, timeout);
  if (result) return *result;
  if (result.error().kind != Error::Kind::abandoned_call)
    return fail("the debugger cannot call the CUDA driver: {}", result.error().message);
  auto& disabled = program.until_exit().get<Installation>().disabled;
  disabled =
      "a call into the CUDA driver did not return and was abandoned, which may have left the "
      "driver locked; no more are made in this run";
  return fail("{}", disabled);
}

Result<Address> map_memory(const Program& program, size_t size, int protection) {
  const auto mmap = program.symbols().find_symbol("mmap", "libc.so");
  if (mmap.empty())
    return fail("copying from the GPU needs mmap in libc.so, which the debugger cannot find");
  const std::array<uint64_t, 6> arguments = {0,
                                             size,
                                             static_cast<uint64_t>(protection),
                                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                                             ~uint64_t{0},
                                             0};
  const Address address = TRY(call(program, mmap.front(), arguments, hang_allowance));
  if (address == ~Address{0})
    return fail("the program may not map the scratch memory that a copy from the GPU needs");
  return address;
}

Result<void> write(const Program& program, Address address, std::span<const std::byte> bytes) {
  if (program.memory().write(address, bytes)) return {};
  return fail("the debugger cannot write the scratch memory that a copy from the GPU needs");
}

Result<void> install(const Program& program, Installation& installation) {
  if (processor_of(program) != plugin_processor) {
    return fail(
        "a copy from the GPU runs code for the debugger's processor, and the program is for "
        "another: run the debugger on the program's machine");
  }
  const auto begin = reinterpret_cast<Address>(&tensorpeek_cuda_agent);
  const std::span code(std::bit_cast<const std::byte*>(begin),
                       reinterpret_cast<Address>(cuda_agent_end) - begin);
  // An exec or a return to a checkpoint removes the mappings, so this checks that the code is
  // there.
  Bytes found(code.size());
  if (installation.entry != 0 && program.read(installation.entry, found) &&
      std::ranges::equal(found, code))
    return {};

  installation.functions = TRY(resolve_functions(program));
  // The page need not be writable, because a debugger can write to read-only memory.
  const Address page = TRY(map_memory(program, code.size(), PROT_READ | PROT_EXEC));
  TRY(write(program, page, code));
  installation.scratch =
      TRY(map_memory(program, buffer_offset + buffer_size, PROT_READ | PROT_WRITE));
  installation.entry = page;
  return {};
}

Result<void> check_outcome(const Program& program, const Request& done) {
  switch (done.outcome) {
    case Outcome::copied:
      return {};
    case Outcome::unknown_pointer:
      return fail("the CUDA driver knows no allocation at {:#x}: it may have been freed",
                  done.pointer);
    case Outcome::no_context:
      return fail("cuda:{} has no active context to copy with", done.placement.ordinal);
    case Outcome::still_running:
      program.until_resume().get<WaitTimeout>().expired = true;
      return fail(
          "work queued on cuda:{} is still running, so the values would be stale: try again, or "
          "step past it",
          done.placement.ordinal);
    case Outcome::copy_unfinished:
      // The copy may still write to the scratch buffer, so the buffer cannot be reused.
      return fail("{}", program.until_exit().get<Installation>().disabled =
                            "a copy from the GPU did not finish; no more are made in this run");
    default:
      const auto name = program.read_string(reinterpret_cast<Address>(done.error_name), 80);
      return fail("the CUDA driver reports {}",
                  printable(name.value_or("an error that it cannot name")));
  }
}

/// Makes one call into the program. The read requests must fit in the scratch buffer.
Result<Placement> copy_batch(const Program& program, const Installation& installation,
                             Request request, std::vector<ReadRequest> requests) {
  std::vector<Copy> copies;
  Address to = installation.scratch + buffer_offset;
  for (ReadRequest& request : requests) {
    copies.push_back({std::exchange(request.address, to), to, request.into.size()});
    to += request.into.size();
  }
  request.pointer = copies.front().from;
  request.copies = std::bit_cast<const Copy*>(installation.scratch + copies_offset);
  request.copy_count = copies.size();
  TRY(write(program, installation.scratch, std::as_bytes(std::span(&request, 1))));
  TRY(write(program, installation.scratch + copies_offset, std::as_bytes(std::span(copies))));

  const seconds timeout = seconds(request.wait_ms / 1000) + hang_allowance;
  const auto called = call(program, installation.entry, {&installation.scratch, 1}, timeout);
  const auto done = TRY(program.read<Request>(installation.scratch));
  if (!called) {
    if (done.errno_address != nullptr) {
      program.memory().write(reinterpret_cast<Address>(done.errno_address),
                             std::as_bytes(std::span(&done.saved_errno, 1)));
    }
    return tl::make_unexpected(called.error());
  }
  TRY(check_outcome(program, done));
  if (!HostMemory(program).read(requests).empty())
    return fail("the copy from the GPU cannot be read back");
  const auto [ordinal, start, size, capturing] = done.placement;
  return Placement{ordinal, {start, start + size}, capturing};
}

std::vector<std::vector<ReadRequest>> batches_of(std::span<const ReadRequest> requests) {
  std::vector<std::vector<ReadRequest>> batches;
  size_t room = 0;
  for (ReadRequest rest : requests) {
    while (!rest.into.empty()) {
      if (room == 0 || batches.back().size() == max_copies) {
        batches.emplace_back();
        room = buffer_size;
      }
      const size_t size = std::min(room, rest.into.size());
      batches.back().push_back({rest.address, rest.into.first(size)});
      rest = {rest.address + size, rest.into.subspan(size)};
      room -= size;
    }
  }
  return batches;
}

Result<Request> make_request(const Program& program, Functions& functions, CudaWait wait) {
  if (wait.streams != nullptr) TRY(resolve_streams(program, *wait.streams, functions));
  Request request{.call = functions, .whole_device = wait.whole_device};
  if (wait.streams == nullptr) request.call.current_stream = nullptr;
  if (request.whole_device && functions.record_context == nullptr) {
    return fail(
        "--sync needs a driver for CUDA 12.5 or later, where the wait can be bounded: print "
        "without it");
  }
  if (request.whole_device) {
    request.wait_ms = 1000 * device_wait_seconds;
  } else if (!program.until_resume().get<WaitTimeout>().expired) {
    request.wait_ms = 1000 * stream_wait_seconds;
  }
  return request;
}

}  // namespace

Result<Placement> copy_with_driver(const Program& program, std::span<const ReadRequest> requests,
                                   CudaWait wait) {
  auto& installation = program.until_exit().get<Installation>();
  if (!installation.disabled.empty()) return fail("{}", installation.disabled);

  if (program.is_inside(cuda_driver_library)) {
    return fail(
        "this thread is stopped inside the CUDA driver, where a call could deadlock: step out of "
        "it first");
  }
  TRY(install(program, installation));
  const Request request = TRY(make_request(program, installation.functions, wait));
  Placement placement{};
  for (auto& batch : batches_of(requests))
    placement = TRY(copy_batch(program, installation, request, std::move(batch)));
  return placement;
}

}  // namespace tensorpeek
