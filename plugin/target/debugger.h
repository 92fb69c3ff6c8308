// All that a host must provide. An instance lives for one request, and is bound to one frame.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formatter/base/error.h"
#include "plugin/target/frame.h"

namespace tensorpeek {

struct ProcessInfo {
  /// A `recording` is a past state that the debugger has kept, such as a trace frame. The process
  /// may still exist, and holds other values by now.
  enum class Kind : uint8_t { none, live, core, recording };

  Kind kind = Kind::none;
  int pid = 0;
  uint64_t target = 0;  // tells apart the programs in one debugger
  uint64_t launch = 0;
  uint64_t libraries = 0;  // changes when one is loaded or unloaded
  uint64_t stop = 0;       // changes at each stop that the user sees
  uint64_t resumes = 0;    // changes whenever any of the program has run, in a function call too
  int pointer_bytes = 8;
};

/// A mapping of the program's address space.
struct Region {
  Address begin = 0, end = 0;
  /// False where the debugger answers reads with zeros that the program never stored: addresses
  /// reserved with no access, as a device's are, and mappings that a core file left out.
  bool has_contents = true;
  std::string file;
};

struct Symbol {
  std::string name;  // demangled
  std::string file;  // of its library, without the directory
};

struct Breakpoint {
  int number;
  std::vector<std::string> lines;  // `FILE:LINE` of each place, as far as they are known
};

struct CallError {
  std::string message;
  bool abandoned;  // the function began and did not return
};

/// What cuda-gdb offers, and other debuggers do not.
class DeviceDebugger {
 public:
  virtual ~DeviceDebugger() = default;
  /// False before CUDA has started, when reads would give zeros.
  virtual bool has_devices() = 0;
  /// Whether the user is looking at a thread of a kernel, where every pointer is the device's.
  virtual bool is_in_kernel() = 0;
  /// Whether any kernel is suspended part-way.
  virtual bool has_unfinished_kernel() = 0;
  virtual bool read_device(Address address, std::span<std::byte> into) = 0;
};

class Debugger {
 public:
  virtual ~Debugger() = default;

  virtual ProcessInfo process() = 0;
  virtual tl::expected<Value, CallError> evaluate(const std::string& expression) = 0;
  /// Null if the program has no debug information for it.
  virtual TypePtr find_type(const std::string& name) = 0;
  /// Whether the debugger may have given this template the arguments of another of the same name.
  virtual bool may_confuse(const Type& /*type*/) { return false; }
  /// The definitions of a linker symbol in the files whose names start with `library`.
  virtual std::vector<Address> find_symbol(const std::string& name, const std::string& library) = 0;
  /// The function or static variable that holds the address. What is not known is empty.
  virtual Symbol symbol_at(Address address) = 0;
  /// Whether a file whose name starts with `library` is loaded.
  virtual bool has_library(const std::string& library) = 0;

  /// All of it or nothing.
  virtual bool read(Address address, std::span<std::byte> into) = 0;
  /// Nothing if the address is not mapped, or the debugger cannot tell.
  virtual std::optional<Region> region_at(Address address) = 0;

  /// 0 if there is no terminal.
  virtual int terminal_width() = 0;
  /// Whether output goes to a terminal on which the user allows escape sequences.
  virtual bool has_terminal() = 0;
  /// Shows text at once, while the command still runs.
  virtual void announce(std::string_view text) = 0;
  /// Whether the user has pressed Ctrl-C during this command.
  virtual bool is_interrupted() = 0;

  /// Null if there is none.
  virtual std::unique_ptr<Frame> frame() = 0;
  /// Where the program's heaps and stacks are.
  virtual std::vector<Region> writable_regions() = 0;
  /// `location` is as the debugger's own `b` takes it. At each hit, the host gives `test` to
  /// `reason_to_stop`. It keeps that text where the debugger lists it and saves it.
  virtual Result<Breakpoint> add_breakpoint(const std::string& location,
                                            const std::string& test) = 0;

  // The rest is used only to copy device memory.

  virtual DeviceDebugger* device_debugger() { return nullptr; }
  /// Whether the selected thread has a frame in a file whose name starts with `library`.
  virtual bool is_inside(const std::string& library) = 0;
  virtual bool write(Address address, std::span<const std::byte> bytes) = 0;
  /// Runs a function on the selected thread alone, with breakpoints ignored.
  virtual tl::expected<uint64_t, CallError> call(Address function,
                                                 std::span<const uint64_t> arguments,
                                                 std::chrono::seconds timeout) = 0;
};

}  // namespace tensorpeek
