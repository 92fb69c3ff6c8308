// GDB as the core sees it. Each method calls its namesake in tensorpeek_host/debugger.py.
#pragma once

#include "plugin/gdb/python.h"
#include "plugin/target/debugger.h"

namespace tensorpeek {

/// From the tuples that tensorpeek_host/values.py makes.
TypePtr to_type(const Py& host, const Py& description);
Value to_value(const Py& host, const Py& description);

class GdbDebugger : public Memory,
                    public Symbols,
                    public Frames,
                    public Control,
                    public Console,
                    DeviceDebugger {
 public:
  explicit GdbDebugger(const Py& host) : host_(host) {}

  const Debugger jobs{*this, *this, *this, *this, *this};

  ProcessInfo process() override;
  Result<Value> evaluate(const std::string& expression, bool may_call) override;
  Symbol symbol_at(Address address) override;
  TypePtr find_type(const std::string& name) override;
  std::vector<Address> find_symbol(const std::string& name, const std::string& library) override;
  bool has_library(const std::string& library) override {
    return host_.call("has_library", library).truth();
  }
  bool read(Address address, std::span<std::byte> into) override {
    return host_.call("read", address, Py::writable(into)).truth();
  }
  std::optional<Region> region_at(Address address) override;
  int terminal_width() override { return static_cast<int>(host_.call("terminal_width").number()); }
  bool has_terminal() override;
  void announce(std::string_view text) override;
  bool is_interrupted() override;
  std::unique_ptr<Frame> frame() override;
  std::vector<Region> writable_regions() override;
  Result<Breakpoint> add_breakpoint(const std::string& location, const std::string& test) override;
  DeviceDebugger* device_debugger() override {
    return host_.call("is_cuda_gdb").truth() ? this : nullptr;
  }
  bool is_inside(const std::string& library) override {
    return host_.call("is_inside", library).truth();
  }
  bool write(Address address, std::span<const std::byte> bytes) override {
    return host_.call("write", address, bytes).truth();
  }
  Result<uint64_t> call(Address function, std::span<const uint64_t> arguments,
                        std::chrono::seconds timeout) override;

 private:
  bool has_devices() override { return host_.call("has_devices").truth(); }
  bool is_in_kernel() override { return host_.call("is_in_kernel").truth(); }
  bool has_unfinished_kernel() override { return host_.call("has_unfinished_kernel").truth(); }
  bool read_device(Address address, std::span<std::byte> into) override {
    return host_.call("read_device", address, Py::writable(into)).truth();
  }

  Py host_;
};

}  // namespace tensorpeek
