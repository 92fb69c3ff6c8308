// LLDB as the core sees it. Each class does one job, and is defined in the file of that name.
#pragma once

#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBFrame.h>
#include <lldb/API/SBProcess.h>
#include <lldb/API/SBTarget.h>

#include <lldb/API/SBThread.h>
#include "plugin/target/debugger.h"

namespace tensorpeek {

class LldbMemory : public Memory {
 public:
  LldbMemory(const lldb::SBTarget& target, const lldb::SBProcess& process)
      : target_(target), process_(process) {}

  Processor processor() override;
  bool read(Address address, std::span<std::byte> into) override;
  bool write(Address address, std::span<const std::byte> bytes) override;
  std::optional<Region> region_at(Address address) override;
  std::vector<Region> regions() override;

 private:
  lldb::SBTarget target_;
  lldb::SBProcess process_;
};

class LldbSymbols : public Symbols {
 public:
  LldbSymbols(const lldb::SBTarget& target, const lldb::SBFrame& frame)
      : target_(target), frame_(frame) {}

  TypePtr find_type(const std::string& name) override;
  bool may_confuse(const Type& type) override;
  bool has_unlisted_static(const Type& type, std::string_view name) override;
  std::vector<Address> find_symbol(const std::string& name, const std::string& library) override;
  Symbol symbol_at(Address address) override;
  std::vector<SourceLine> source_lines_at(Address address) override;
  std::vector<std::string> loaded_files() override;

 private:
  lldb::SBTarget target_;
  lldb::SBFrame frame_;
};

class LldbFrames : public Frames {
 public:
  LldbFrames(const lldb::SBTarget& target, const lldb::SBFrame& frame)
      : target_(target), frame_(frame) {}

  std::unique_ptr<Frame> frame() override;
  Result<Value> evaluate(const std::string& expression, bool may_call) override;
  std::vector<std::string> files_on_stack() override;

 private:
  lldb::SBTarget target_;
  lldb::SBFrame frame_;
};

class LldbControl : public Control {
 public:
  LldbControl(const lldb::SBTarget& target, const lldb::SBProcess& process,
              const lldb::SBFrame& frame)
      : target_(target), process_(process), frame_(frame) {}

  ProcessInfo process() override;
  Result<uint64_t> call(Address function, std::span<const uint64_t> arguments,
                        std::chrono::seconds timeout) override;
  /// This is defined in breakpoints.cpp.
  Result<Breakpoint> add_breakpoint(const std::string& location, const std::string& test) override;
  /// This is defined in watchpoints.cpp.
  Result<Watchpoints> add_watchpoints(const WatchedMemory& memory, int key,
                                      const std::string& text) override;
  // These are defined in hooks.cpp.
  std::optional<uint64_t> read_register(const std::string& name) override;
  Result<void> write_register(const std::string& name, uint64_t value) override;
  Result<void> set_hook(const std::string& symbol, bool is_enabled) override;

 private:
  lldb::SBTarget target_;
  lldb::SBProcess process_;
  lldb::SBFrame frame_;
  /// The frame ends when its stack pointer is written, so this is found first.
  std::optional<lldb::SBThread> thread_;
};

class LldbConsole : public Console {
 public:
  explicit LldbConsole(const lldb::SBDebugger& debugger) : debugger_(debugger) {}

  int terminal_width() override;
  bool has_terminal() override;
  void announce(std::string_view text) override;
  bool is_interrupted() override;

 private:
  lldb::SBDebugger debugger_;
};

/// All five jobs, bound to one frame.
class LldbDebugger {
 public:
  /// Either argument may be invalid, because commands also run with no program.
  LldbDebugger(lldb::SBTarget target, const lldb::SBFrame& frame)
      : LldbDebugger(target, target.GetProcess(), frame) {}

 private:
  LldbDebugger(const lldb::SBTarget& target, const lldb::SBProcess& process,
               const lldb::SBFrame& frame)
      : memory_(target, process),
        symbols_(target, frame),
        frames_(target, frame),
        control_(target, process, frame),
        console_(target.GetDebugger()) {}

  LldbMemory memory_;
  LldbSymbols symbols_;
  LldbFrames frames_;
  LldbControl control_;
  LldbConsole console_;

 public:
  const Debugger jobs{memory_, symbols_, frames_, control_, console_};
};

bool writes_to_terminal(lldb::SBDebugger& debugger);

}  // namespace tensorpeek
