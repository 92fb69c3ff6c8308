// GDB as the core sees it. Each class does one job, and is defined in the file of that name. None
// has any state, because GDB's API always refers to the selected inferior, thread and frame.
#pragma once

#include "plugin/commands/session.h"

namespace tensorpeek {

class GdbMemory : public Memory {
 public:
  Processor processor() override;
  bool read(Address address, std::span<std::byte> into) override;
  bool write(Address address, std::span<const std::byte> bytes) override;
  std::optional<Region> region_at(Address address) override;
  std::vector<Region> regions() override;
  std::optional<CoreFile> core_file() override;
  DeviceDebugger* device_debugger() override;
};

class GdbSymbols : public Symbols {
 public:
  TypePtr find_type(const std::string& name) override;
  std::vector<Address> find_symbol(const std::string& name, const std::string& library) override;
  Symbol symbol_at(Address address) override;
  /// This is defined in frames.cpp.
  std::vector<SourceLine> source_lines_at(Address address) override;
  std::vector<std::string> loaded_files() override;
};

class GdbFrames : public Frames {
 public:
  std::unique_ptr<Frame> frame() override;
  /// This is defined in expressions.cpp.
  Result<Value> evaluate(const std::string& expression, bool may_call) override;
  std::vector<std::string> files_on_stack() override;
};

class GdbControl : public Control {
 public:
  ProcessInfo process() override;
  Result<uint64_t> call(Address function, std::span<const uint64_t> arguments,
                        std::chrono::seconds timeout) override;
  /// This is defined in breakpoints.cpp.
  Result<Breakpoint> add_breakpoint(const std::string& location, const std::string& test) override;
  /// This is defined in watchpoints.cpp.
  Result<Watchpoints> add_watchpoints(const WatchedMemory& memory, int key,
                                      const std::string& text) override;
  std::optional<uint64_t> read_register(const std::string& name) override;
  Result<void> write_register(const std::string& name, uint64_t value) override;
  Result<void> set_hook(const std::string& symbol, bool is_enabled) override;
};

class GdbConsole : public Console {
 public:
  int terminal_width() override;
  bool has_terminal() override;
  void announce(std::string_view text) override;
  bool is_interrupted() override;
};

/// Returns null unless this GDB is cuda-gdb.
DeviceDebugger* cuda_gdb();

/// All that the plugin keeps in GDB.
struct GdbState {
  Session session;

  // GDB's events advance these counters, which tell when a cache has expired.
  uint64_t launches = 0, library_changes = 0, stops = 0, resumes = 0;
  /// This is the length of the value history when the program last resumed.
  int64_t history_at_resume = 0;
  /// This is set while GDB evaluates an expression for the core.
  bool is_evaluating = false;

  GdbMemory memory;
  GdbSymbols symbols;
  GdbFrames frames;
  GdbControl control;
  GdbConsole console;
  Debugger jobs{memory, symbols, frames, control, console};
};

inline GdbState& gdb_state() {
  // The state is leaked, because it holds Python objects and Python shuts down before static
  // destructors run.
  static auto& state = *new GdbState;
  return state;
}

inline Request gdb_request() { return {gdb_state().session, gdb_state().jobs}; }

}  // namespace tensorpeek
