// The agent is the only tensorpeek code that runs in the debugged program. A call from a debugger
// costs milliseconds and a safe copy takes a dozen driver calls, so one function makes them all.
// Its machine code is copied into the program, and it reaches everything through its Request.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ctime>

namespace tensorpeek::cuda_agent {

using Status = int;    // CUresult
using Handle = void*;  // CUcontext, CUstream or CUevent

/// Mirrors c10::cuda::CUDAStream, which is returned in two registers.
struct LibraryStream {
  int64_t device, id;
};

struct Functions {
  int* (*errno_location)();
  int (*nanosleep)(const timespec*, timespec*);

  Status (*error_name)(Status, const char**);
  Status (*pointer_attributes)(unsigned, const int*, void**, uint64_t);
  Status (*exchange_capture_mode)(int*);
  Status (*get_device)(int*, int);
  Status (*primary_state)(int, unsigned*, int*);
  Status (*primary_retain)(Handle*, int);
  Status (*primary_release)(int);
  Status (*push_context)(Handle);
  Status (*pop_context)(Handle*);
  Status (*is_capturing)(Handle, int*);
  Status (*query_stream)(Handle);
  Status (*create_stream)(Handle*, unsigned);
  Status (*destroy_stream)(Handle);
  Status (*copy)(uint64_t, uint64_t, size_t, Handle);
  Status (*create_event)(Handle*, unsigned);
  Status (*query_event)(Handle);
  Status (*destroy_event)(Handle);
  Status (*record_context)(Handle, Handle);  // null before CUDA 12.5

  LibraryStream (*current_stream)(int8_t);  // null unless the tensor is libtorch's
  Handle (*stream_handle)(const LibraryStream*);
};

struct Copy {
  uint64_t from, to, size;
};

enum class Outcome : uint8_t {
  copied,
  driver_error,
  unknown_pointer,
  no_context,
  still_running,
  copy_unfinished
};

/// Holds what the driver reports about a pointer.
struct PointerAttributes {
  int ordinal;
  uint64_t range_start, range_size;
  bool capturing;
};

struct Request {
  Functions call;
  uint64_t pointer;  // any address in the allocation, used to find its device
  const Copy* copies;
  uint64_t copy_count;
  int wait_ms;
  bool whole_device;

  // The agent fills in the remaining members.
  Outcome outcome;
  PointerAttributes placement;
  const char* error_name;
  int* errno_address;
  int saved_errno;
};

inline constexpr int copy_wait_ms = 2000;

}  // namespace tensorpeek::cuda_agent

/// The agent is alone in its section, so the linker's symbol for the section's end gives its size.
extern "C" void tensorpeek_cuda_agent(tensorpeek::cuda_agent::Request* request);
extern "C" const std::byte cuda_agent_end[] __asm__("__stop_tensorpeek_agent");
