// What a host provides to the core, as one interface for each job. A host reports facts and carries
// out requests. What follows from the facts is decided in the core.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formatter/base/error.h"
#include "plugin/target/frame.h"

namespace tensorpeek {

/// The state of the debugged process. Each counter tells the core when a cache has expired.
struct ProcessInfo {
  /// A `recording` is a past state that the debugger has kept, such as a trace frame. The process
  /// may still exist, and holds other values by now.
  enum class Kind : uint8_t { none, live, core, recording };

  Kind kind = Kind::none;
  int pid = 0;
  uint64_t target = 0;     // tells apart the programs in one debugger
  uint64_t launch = 0;     // changes when the program starts anew
  uint64_t libraries = 0;  // changes when a library is loaded or unloaded
  uint64_t stop = 0;       // changes at each stop that the user sees
  uint64_t resumes = 0;    // changes whenever any of the program executes, in a function call too
  int pointer_bytes = 8;

  bool operator==(const ProcessInfo&) const = default;
};

enum class Processor : uint8_t { other, x86_64, arm64 };

/// A mapping in the program's address space.
struct Region : AddressRange {
  /// This is false where the debugger answers reads with zeros that the program never stored: in
  /// addresses reserved with no access, as a GPU's are, and in mappings that a core file left out.
  bool has_contents = true;
  std::string file;
  bool is_writable = false;
};

/// The layout of a core file, and of the files that the debugger reads where it has gaps.
struct CoreFile {
  struct Segment : AddressRange {
    uint64_t file_offset;
  };
  struct Section : AddressRange {
    std::string name;
  };

  std::string path;
  std::vector<Segment> dumped;  // the segments that the headers say are in the file
  std::vector<AddressRange> mapped_files;
  std::vector<Section> sections;  // of the executable and its libraries
};

/// What cuda-gdb offers, and other debuggers do not.
class DeviceDebugger {
 public:
  virtual ~DeviceDebugger() = default;

  /// Returns false before CUDA has started, when reads would give zeros.
  virtual bool has_devices() = 0;
  /// Whether the user is looking at a thread of a kernel, where every pointer is the device's.
  virtual bool is_in_kernel() = 0;
  /// Whether any kernel is suspended part-way.
  virtual bool has_unfinished_kernel() = 0;
  virtual bool read_device(Address address, std::span<std::byte> into) = 0;
};

class Memory {
 public:
  virtual ~Memory() = default;

  /// The processor that the program is for, which need not be the debugger's.
  virtual Processor processor() { return Processor::x86_64; }
  /// Returns false unless all of the bytes were read.
  virtual bool read(Address address, std::span<std::byte> into) = 0;
  virtual bool write(Address address, std::span<const std::byte> bytes) = 0;
  /// Returns nothing if the address is not mapped, or the debugger cannot tell.
  virtual std::optional<Region> region_at(Address address) = 0;
  /// Returns the whole memory map, or nothing if the debugger cannot list it.
  virtual std::vector<Region> regions() = 0;
  /// A host returns this if its debugger fills the gaps of a core file from other files, silently.
  virtual std::optional<CoreFile> core_file() { return std::nullopt; }
  virtual DeviceDebugger* device_debugger() { return nullptr; }
};

struct Symbol {
  std::string name;  // demangled
  std::string file;  // the name of its library, without the directory
};

struct SourceLine {
  std::string path;
  int line;
  std::string function;
};

/// Whether the name of the file at `path` starts with `library`, such as `libc.so`.
inline bool is_library(std::string_view path, std::string_view library) {
  return path.substr(path.rfind('/') + 1).starts_with(library);
}

class Symbols {
 public:
  virtual ~Symbols() = default;

  /// Returns null if the program has no debug information for the type.
  virtual TypePtr find_type(const std::string& name) = 0;
  /// Whether the debugger may have given this template the arguments of another of the same name.
  virtual bool may_confuse(const Type& /*type*/) { return false; }
  /// Whether the class has this static member, though `Type::declares` does not know of it.
  virtual bool has_unlisted_static(const Type& /*type*/, std::string_view /*name*/) {
    return false;
  }
  /// Returns the addresses of a linker symbol in the files that `is_library` accepts.
  virtual std::vector<Address> find_symbol(const std::string& name, const std::string& library) = 0;
  /// The function or static variable that holds the address. What is not known is left empty.
  virtual Symbol symbol_at(Address address) = 0;
  /// Returns the line of the address, and then those that its function is inlined at.
  virtual std::vector<SourceLine> source_lines_at(Address /*address*/) { return {}; }
  /// Returns the names or paths of the executable and the libraries that are loaded.
  virtual std::vector<std::string> loaded_files() = 0;
};

/// The stack of the selected thread.
class Frames {
 public:
  virtual ~Frames() = default;

  /// The frame that the request is about, or null if there is none.
  virtual std::unique_ptr<Frame> frame() = 0;
  /// Evaluates in that frame. The kind of an error may be `would_run_code` or `abandoned_call`.
  virtual Result<Value> evaluate(const std::string& expression, bool may_call) = 0;
  /// Returns the name or path of the library that each frame of the thread is in.
  virtual std::vector<std::string> files_on_stack() = 0;
};

struct Breakpoint {
  int number;
  std::vector<std::string> lines;  // `FILE:LINE` of each location, as far as they are known
};

/// The memory to watch, as cells of one of C's types. The ranges rise, and do not touch.
struct WatchedMemory {
  std::vector<AddressRange> ranges;
  std::string_view c_type;
  int cell_bytes;
  /// If this is false, there is one range, and it is too large for the debug registers.
  bool fits_hardware;
};

struct Watchpoints {
  std::vector<int64_t> numbers;
  bool is_software = false;
};

/// The error for an evaluation or a call that failed. An abandoned call began and did not return.
inline Failure call_failure(std::string_view reason, bool is_abandoned) {
  return fail(is_abandoned ? Error::Kind::abandoned_call : Error::Kind::other, "{}", reason);
}

/// Running and stopping the program.
class Control {
 public:
  virtual ~Control() = default;

  virtual ProcessInfo process() = 0;
  /// Calls a function on the selected thread alone, with breakpoints ignored. The kind of an error
  /// may be `abandoned_call`.
  virtual Result<uint64_t> call(Address function, std::span<const uint64_t> arguments,
                                std::chrono::seconds timeout) = 0;
  /// `location` is written as for the debugger's own `b`. At each hit, the host passes `test` to
  /// `reason_to_stop`. It keeps that text where the debugger lists it and saves it.
  virtual Result<Breakpoint> add_breakpoint(const std::string& location,
                                            const std::string& test) = 0;
  /// At each write, in any thread, the host passes `key` to `reason_to_stop_at_write`. It keeps
  /// `text` where the debugger lists it.
  virtual Result<Watchpoints> add_watchpoints(const WatchedMemory& memory, int key,
                                              const std::string& text) = 0;
  /// These are for the thread that is at a hook.
  virtual std::optional<uint64_t> read_register(const std::string& /*name*/) {
    return std::nullopt;
  }
  virtual Result<void> write_register(const std::string& name, uint64_t /*value*/) {
    return fail("the register {} cannot be set", name);
  }
  /// A hook is a breakpoint that the user does not see, on a function that need not be loaded yet.
  /// At each hit, the host passes `symbol` to `on_hook`. This makes it, or turns it on or off.
  virtual Result<void> set_hook(const std::string& /*symbol*/, bool /*is_enabled*/) {
    return fail("there is no program");
  }
};

/// The user's terminal, or an IDE's console.
class Console {
 public:
  virtual ~Console() = default;

  /// Returns 0 if there is no terminal.
  virtual int terminal_width() = 0;
  /// Whether output goes to a terminal on which the user allows escape sequences.
  virtual bool has_terminal() = 0;
  /// Shows text at once, while the command is still working.
  virtual void announce(std::string_view text) = 0;
  /// Whether the user has pressed Ctrl-C during this command.
  virtual bool is_interrupted() = 0;
};

/// A host makes one for each request, and binds it to one frame.
struct Debugger {
  Memory& memory;
  Symbols& symbols;
  Frames& frames;
  Control& control;
  Console& console;
};

}  // namespace tensorpeek
