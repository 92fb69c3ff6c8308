// Reports the state of GDB's inferior, and calls functions in it.

#include <fmt/ranges.h>

#include "plugin/gdb/api.h"
#include "plugin/gdb/gdb_debugger.h"
#include "plugin/gdb/types.h"
#include "plugin/target/os/system.h"

namespace tensorpeek {
namespace {

int pointer_bytes_of(uint64_t inferior) {
  static std::pair<uint64_t, uint64_t> known_for;
  static int bytes = 0;
  if (const std::pair now(inferior, gdb_state().library_changes); known_for != now) {
    // With no program, GDB assumes a 32-bit processor.
    const Py pointer = gdb().call("Value", 0).attr("type").call("pointer");
    bytes = gdb().call("objfiles").truth() ? static_cast<int>(size_of_type(pointer)) : 8;
    known_for = now;
  }
  return bytes;
}

/// Returns the frame that `tfind` has selected, counted from 1, or 0. GDB sends no event for that.
uint64_t selected_trace_frame() {
  const Py number = gdb().call("convenience_variable", "trace_frame");
  return number.is_none() ? 0 : number.integer() + 1;
}

/// Replaying a full recording writes the past back into the process, but a branch trace does not.
bool replays_branch_trace() {
  const Py recording = gdb().call("current_recording");
  return !recording.is_none() && recording.attr("method").text() == "btrace" &&
         !recording.attr("replay_position").is_none();
}

Result<void> check_can_call() {
  if (gdb_version() >= 15) return {};
  const Py connection = gdb().call("selected_inferior").attr("connection");
  if (connection.is_none() || connection.attr("type").text() != "native")
    return fail(
        "GDB before 15 cannot limit the time of a call on a remote target: use a newer GDB");
  if (gdb_version() < 14 && has_amx())
    return fail(
        "GDB before 14 cannot restore the registers of a processor with AMX: use a newer GDB");
  return {};
}

uint64_t evaluate_call(const std::string& expression, int64_t seconds) {
  const ScopedSetting one_thread("scheduler-locking", "on");
  const ScopedSetting unwind(unwind_on_signal(), "on");
  const Py calls = Py::import("tensorpeek_host.calls");
  if (gdb_version() < 15) return calls.call("evaluate_with_timer", expression, seconds).number();
  const ScopedSetting unwind_on_timeout("unwind-on-timeout", "on");
  const ScopedSetting timeout("direct-call-timeout", std::to_string(seconds));
  return calls.call("evaluate_unnoticed", expression).number();
}

}  // namespace

ProcessInfo GdbControl::process() {
  const GdbState& state = gdb_state();
  const Py inferior = gdb().call("selected_inferior");
  const uint64_t number = inferior.attr("num").number();
  ProcessInfo info{.target = number,
                   .launch = state.launches,
                   .libraries = state.library_changes,
                   .stop = state.stops,
                   .resumes = state.resumes,
                   .pointer_bytes = pointer_bytes_of(number)};
  const Py connection = inferior.attr("connection");
  if (!connection.is_none()) info.pid = static_cast<int>(inferior.attr("pid").integer());
  if (info.pid == 0) return info;

  info.launch = info.launch << 32 | connection.attr("num").number();
  const std::string route = connection.attr("type").text();
  if (route.ends_with("core")) {
    info.kind = ProcessInfo::Kind::core;
    return info;
  }
  const uint64_t trace_frame = route == "native" ? 0 : selected_trace_frame();
  info.stop |= trace_frame << 32;
  info.kind = trace_frame != 0 || replays_branch_trace() ? ProcessInfo::Kind::recording
                                                         : ProcessInfo::Kind::live;
  return info;
}

std::optional<uint64_t> GdbControl::read_register(const std::string& name) {
  const auto value =
      attempt([&] { return gdb().call("newest_frame").call("read_register", name).number(); },
              PyExc_ValueError);
  return value ? std::optional(*value) : std::nullopt;
}

Result<void> GdbControl::write_register(const std::string& name, uint64_t value) {
  TRY(attempt([&] {
    gdb().call("newest_frame").call("select");
    return gdb().call("parse_and_eval", fmt::format("${} = {}", name, static_cast<int64_t>(value)));
  }));
  return {};
}

Result<void> GdbControl::set_hook(const std::string& symbol, bool is_enabled) {
  TRY(attempt(
      [&] { return Py::import("tensorpeek_host.hooks").call("set_hook", symbol, is_enabled); }));
  return {};
}

Result<uint64_t> GdbControl::call(Address function, std::span<const uint64_t> arguments,
                                  std::chrono::seconds timeout) {
  TRY(check_can_call());
  const std::vector<std::string_view> parameters(arguments.size(), "unsigned long");
  const std::string expression =
      fmt::format("((unsigned long (*)({})) {:#x})({:#x}{})", fmt::join(parameters, ", "), function,
                  fmt::join(arguments, "UL, "), arguments.empty() ? "" : "UL");
  const uint64_t resumes = gdb_state().resumes;
  auto result = attempt([&] { return evaluate_call(expression, timeout.count()); });
  if (result) return result;
  const std::string& message = result.error().message;
  return call_failure(message.substr(0, message.find('\n')), gdb_state().resumes != resumes);
}

}  // namespace tensorpeek
