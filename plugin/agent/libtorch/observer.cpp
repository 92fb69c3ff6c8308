// Registers the agent with at::RecordFunction, the hook that libtorch's profiler uses. It is called
// at the start and the end of each operator and backward node, in every thread.

#include <atomic>
#include <cerrno>
#include <exception>

#include <mutex>
#include "plugin/agent/held.h"
#include "plugin/agent/imports.h"
#include "plugin/agent/libtorch/calls.h"
#include "plugin/agent/system.h"

namespace tensorpeek::agent::torch {
namespace {

struct ThreadState {
  Call* innermost = nullptr;
  /// The operators that the agent itself calls are not observed.
  bool is_in_agent = false;
  /// An exception is reported once, though it ends each enclosing operator too.
  bool has_reported_exception = false;
  /// Whether nobody, not even a profiler, wants to hear of the operators that start now.
  bool is_unobserved = false;
};

constinit thread_local ThreadState state;
std::array<std::atomic<uint64_t>, 2> handles;
std::terminate_handler programs_terminate = nullptr;

/// Only libtorch reads or writes this. As it cannot be copied, it is made where the caller wants
/// it, so its true size does not matter.
using StepCallbacks = Returned<std::atomic<void*>>;

/// libtorch asks this function for the callbacks of each operator, and boxes its arguments and
/// results if there are any.
std::atomic<StepCallbacks (*)(uint8_t scope)> libtorchs_callbacks_for = nullptr;

/// Most operators run inside others, and this spares them that work.
StepCallbacks callbacks_for(uint8_t scope) {
  return libtorchs_callbacks_for.load()(scope == 0 && state.is_unobserved ? unobserved_scope
                                                                          : scope);
}

void divert_callbacks_for() {
  void* original = find_symbol(library_file, torch_callbacks_symbol);
  if (original == nullptr || libtorchs_callbacks_for != nullptr) return;
  libtorchs_callbacks_for = reinterpret_cast<decltype(&callbacks_for)>(original);
  divert_calls(torch_callbacks_symbol, original, reinterpret_cast<void*>(callbacks_for));
}

void set_innermost(Call* call, const RecordFunction* record) {
  state.innermost = call;
  state.is_unobserved =
      call != nullptr && !call->observes_operators() && Abi::has_one_callback(record);
}

/// Runs the agent's work so that the program notices nothing of it.
void unnoticed(const RecordFunction* record, const auto& work) {
  const int programs_errno = errno;
  state.is_in_agent = true;
  try {
    work();
  } catch (const std::exception&) {
    count_unchecked(abi().name(record), "memory ran out, or its values do not match its schema");
  }
  state.is_in_agent = false;
  errno = programs_errno;
}

/// With no handler for an exception the stack is not unwound, so no operator is seen to end.
void on_terminate() {
  if (is_wanted() && mailbox().settings.catches_error && std::current_exception()) {
    std::string message;
    try {
      throw;
    } catch (const std::exception& error) {
      message = error.what();
    } catch (...) {  // NOLINT(bugprone-empty-catch): it has no message
    }
    state.is_in_agent = true;
    for (Call* call = state.innermost; call != nullptr && !state.has_reported_exception;
         call = call->caller)
      state.has_reported_exception = call->fail(message);
  }
  programs_terminate();
}

void remove_callbacks() {
  drop_held();
  for (auto& handle : handles) {
    if (const uint64_t registered = handle.exchange(0)) abi().remove_callback(registered);
  }
  if (std::get_terminate() == on_terminate) std::set_terminate(programs_terminate);
}

/// Returns null for a function that only groups operators, such as the user's autograd function.
std::unique_ptr<Call> start_function(const RecordFunction* record, Call& caller) {
  const void* schema = abi().schema_of(record);
  if (const Signature* signature = schema != nullptr ? signature_of(record, schema) : nullptr)
    return caller.start_operator(*signature, abi().inputs_of(record));
  const std::string_view name = abi().name(record);
  if (schema != nullptr) count_unchecked(name, "tensorpeek does not understand its schema");
  if (name.starts_with("Torch-Compiled Region") || name == "prim::TensorExprGroup")
    count_unchecked(name, "the fused kernels of a compiled graph are not operators");
  return nullptr;
}

std::unique_ptr<Call> start_node(const RecordFunction* record, Call& caller) {
  const std::string_view name = abi().name(record);
  if (name == "CompiledFunctionBackward")
    count_unchecked(name, "the fused kernels of a compiled graph are not operators");
  return std::make_unique<BackwardNode>(&caller, std::string(name));
}

template <std::unique_ptr<Call> (*Start)(const RecordFunction*, Call&)>
Returned<void*> on_start(const RecordFunction* record) {
  if (state.is_in_agent) return {};
  if (Start == start_function && state.innermost != nullptr &&
      !state.innermost->observes_operators())
    return {};
  Call* context = nullptr;
  unnoticed(record, [&] {
    static Call& outside = *new Call(nullptr);
    Call& caller = state.innermost != nullptr ? *state.innermost : outside;
    if (&caller == &outside && !is_wanted()) return remove_callbacks();
    state.has_reported_exception = false;
    if (auto call = Start(record, caller)) {
      set_innermost(call.get(), record);
      context = call.release();
    }
  });
  return {context};
}

void on_end(const RecordFunction* record, void* context) {
  auto* call = static_cast<Call*>(context);
  if (call == nullptr) return;
  set_innermost(call->caller, record);
  unnoticed(record, [&] {
    if (!is_still_wanted()) return;
    if (std::uncaught_exceptions() == call->exceptions_at_start)
      return call->finish(abi().outputs_of(record));
    report_held_at(abi().name(record));
    if (mailbox().settings.catches_error && !state.has_reported_exception)
      state.has_reported_exception = call->fail({});
  });
}

}  // namespace

/// The debugger has a thread call this at the start of an operator. It returns null, or why it has
/// failed.
extern "C" [[gnu::visibility("default")]] const char* tensorpeek_observe_libtorch() {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  on_attach();
  if (handles[0] == 0) {
    if (const char* error = measure_abi()) return error;
    // The first two scopes are FUNCTION and BACKWARD_FUNCTION.
    handles[0] = abi().add_callback({on_start<start_function>, on_end, 1, {true}});
    handles[1] = abi().add_callback({on_start<start_node>, on_end, 1, {false, true}, false, false});
    divert_callbacks_for();
  }
  if (mailbox().settings.catches_error && std::get_terminate() != on_terminate)
    programs_terminate = std::set_terminate(on_terminate);
  return nullptr;
}

}  // namespace tensorpeek::agent::torch
