#pragma once

#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBFrame.h>
#include <lldb/API/SBProcess.h>
#include <lldb/API/SBTarget.h>

#include "plugin/target/debugger.h"

namespace tensorpeek {

class LldbDebugger : public Memory, public Symbols, public Frames, public Control, public Console {
 public:
  /// Either may be invalid: commands also run with no program.
  LldbDebugger(const lldb::SBTarget& target, const lldb::SBFrame& frame);

  const Debugger jobs{*this, *this, *this, *this, *this};

  ProcessInfo process() override;
  Result<Value> evaluate(const std::string& expression, bool may_call) override;
  Symbol symbol_at(Address address) override;
  TypePtr find_type(const std::string& name) override;
  bool may_confuse(const Type& type) override;
  std::vector<Address> find_symbol(const std::string& name, const std::string& library) override;
  bool has_library(const std::string& library) override;
  bool read(Address address, std::span<std::byte> into) override;
  std::optional<Region> region_at(Address address) override;
  int terminal_width() override;
  bool has_terminal() override;
  void announce(std::string_view text) override;
  bool is_interrupted() override;
  std::unique_ptr<Frame> frame() override;
  std::vector<Region> writable_regions() override;
  Result<Breakpoint> add_breakpoint(const std::string& location, const std::string& test) override;
  bool is_inside(const std::string& library) override;
  bool write(Address address, std::span<const std::byte> bytes) override;
  Result<uint64_t> call(Address function, std::span<const uint64_t> arguments,
                        std::chrono::seconds timeout) override;

 private:
  lldb::SBTarget target_;
  lldb::SBProcess process_;
  lldb::SBFrame frame_;
  lldb::SBDebugger debugger_ = target_.GetDebugger();
};

bool writes_to_terminal(lldb::SBDebugger& debugger);

}  // namespace tensorpeek
