// This file must compile to one block of code with no outside references: no library functions,
// strings or tables. system.cmake sets the flags, and a test checks for relocations.

#include "plugin/target/os/linux/cuda_agent.h"

#define INLINE [[gnu::always_inline]] inline

// NOLINTBEGIN(*-avoid-c-arrays, *-no-int-to-ptr): std::array's members would be calls
namespace tensorpeek::cuda_agent {
namespace {

// These constants come from cuda.h.
constexpr Status success = 0, not_ready = 600, capture_implicit = 906;
constexpr int context_attribute = 1, memory_type_attribute = 2, ordinal_attribute = 9,
              range_start_attribute = 11, range_size_attribute = 12;
constexpr uintptr_t legacy_stream = 1;
constexpr unsigned non_blocking = 1, disable_timing = 2;
constexpr int relaxed_capture_mode = 2;

INLINE bool give_up(Request& request, Outcome outcome) {
  request.outcome = outcome;
  return false;
}

INLINE bool check(Request& request, Status status) {
  if (status == success) return true;
  request.call.error_name(status, &request.error_name);
  return give_up(request, Outcome::driver_error);
}

// This polls instead of blocking. The debugger could only abandon a blocked call, which would leave
// the driver's locks held.
INLINE bool wait(Request& request, Status (*query)(Handle), Handle handle, int milliseconds,
                 Outcome if_late) {
  const timespec millisecond{0, 1'000'000};
  Status status = success;
  while ((status = query(handle)) == not_ready) {
    if (milliseconds-- == 0) return give_up(request, if_late);
    request.call.nanosleep(&millisecond, nullptr);
  }
  return check(request, status);
}

INLINE bool wait_for_stream(Request& request, Handle stream) {
  int capture = 0;
  const Status status = request.call.is_capturing(stream, &capture);
  // Querying a stream that is being captured would end the capture.
  if (status == capture_implicit || capture != 0) {
    request.placement.capturing = true;
    return true;
  }
  return check(request, status) &&
         wait(request, request.call.query_stream, stream, request.wait_ms, Outcome::still_running);
}

INLINE bool wait_for_device(Request& request, Handle context) {
  Handle event = nullptr;
  if (!check(request, request.call.create_event(&event, disable_timing))) return false;
  const bool idle =
      check(request, request.call.record_context(context, event)) &&
      wait(request, request.call.query_event, event, request.wait_ms, Outcome::still_running);
  request.call.destroy_event(event);
  return idle;
}

INLINE bool wait_for_work(Request& request, Handle context) {
  if (request.whole_device) return wait_for_device(request, context);
  if (!wait_for_stream(request, reinterpret_cast<Handle>(legacy_stream))) return false;
  if (request.call.current_stream == nullptr) return true;
  const LibraryStream stream =
      request.call.current_stream(static_cast<int8_t>(request.placement.ordinal));
  Handle handle = request.call.stream_handle(&stream);
  return handle == nullptr || wait_for_stream(request, handle);
}

// The copies use a private stream, which neither waits for the program's work nor joins a capture.
INLINE void copy_all(Request& request) {
  Handle stream = nullptr;
  if (!check(request, request.call.create_stream(&stream, non_blocking))) return;
  for (uint64_t i = 0; i < request.copy_count; ++i) {
    const Copy& copy = request.copies[i];
    if (!check(request, request.call.copy(copy.to, copy.from, copy.size, stream))) break;
  }
  wait(request, request.call.query_stream, stream, copy_wait_ms, Outcome::copy_unfinished);
  request.call.destroy_stream(stream);
}

INLINE void copy_in_context(Request& request, Handle context) {
  if (!check(request, request.call.push_context(context))) return;
  if (wait_for_work(request, context)) copy_all(request);
  request.call.pop_context(&context);
}

/// Sets `context` only if the device is in use: retaining an inactive context would create it.
INLINE bool retain_primary(Request& request, int& device, Handle& context) {
  unsigned flags = 0;
  int active = 0;
  return check(request, request.call.get_device(&device, request.placement.ordinal)) &&
         check(request, request.call.primary_state(device, &flags, &active)) &&
         (active != 0 || give_up(request, Outcome::no_context)) &&
         check(request, request.call.primary_retain(&context, device));
}

INLINE bool locate(Request& request, Handle& context) {
  unsigned memory_type = 0;
  PointerAttributes& placement = request.placement;
  int attributes[5];
  void* answers[5];
  unsigned count = 0;
  const auto ask = [&](int attribute, void* answer) __attribute__((always_inline)) {
    attributes[count] = attribute;
    answers[count++] = answer;
  };
  ask(context_attribute, static_cast<void*>(&context));
  ask(memory_type_attribute, &memory_type);
  ask(ordinal_attribute, &placement.ordinal);
  ask(range_start_attribute, &placement.range_start);
  ask(range_size_attribute, &placement.range_size);
  return check(request,
               request.call.pointer_attributes(count, attributes, answers, request.pointer)) &&
         (memory_type != 0 || give_up(request, Outcome::unknown_pointer));
}

INLINE void serve(Request& request) {
  Handle context = nullptr;
  if (!locate(request, context)) return;
  int capture_mode = relaxed_capture_mode;
  if (!check(request, request.call.exchange_capture_mode(&capture_mode))) return;

  // Pool and virtual-memory allocations belong to no context.
  const bool borrows_primary = context == nullptr;
  int device = 0;
  if (!borrows_primary || retain_primary(request, device, context)) {
    copy_in_context(request, context);
    if (borrows_primary) request.call.primary_release(device);
  }
  request.call.exchange_capture_mode(&capture_mode);
}

}  // namespace
}  // namespace tensorpeek::cuda_agent
// NOLINTEND(*-avoid-c-arrays, *-no-int-to-ptr)

[[gnu::section("tensorpeek_agent")]] void tensorpeek_cuda_agent(
    tensorpeek::cuda_agent::Request* request) {
  request->errno_address = request->call.errno_location();
  request->saved_errno = *request->errno_address;
  tensorpeek::cuda_agent::serve(*request);
  *request->errno_address = request->saved_errno;
}
