// The facts that a host supplies about a stack frame. A debugger shows every variable in scope as
// if it had a value, so lifetime/ uses these facts to decide which of them do.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plugin/target/value.h"

namespace tensorpeek {

/// A variable that is in scope, as the debug information describes it.
struct Declaration {
  enum class Kind : uint8_t { argument, local, static_local };

  std::string name;
  Kind kind;
  std::string file;  // the path of the source, or empty if the debugger does not know it
  int line;
};

/// Where the debug information says that a variable is, at a frame's pc.
struct Place {
  std::string operations;  // in the debugger's words, such as `DW_OP_fbreg -24`; empty if unknown
  bool may_be_from_clang = false;
};

/// One function of the chain that is inlined at an address.
struct InlineLevel {
  std::string function;
  /// For the outermost function this is its entry point. For an inlined one, it is any address
  /// that distinguishes this copy from the others.
  Address start;
  // These give the current source line. In all but the innermost function, it calls the next one.
  std::string file;
  int line;
};

/// An instruction as the debugger writes it, in AT&T syntax on x86.
struct AssemblyLine {
  Address address;
  int size;
  std::string text;
};

class Frame {
 public:
  /// A position in the code. Verdicts about variables are cached for each one.
  struct Point {
    Address pc;
    /// Whether a call is in progress, so that `pc` is the address that it returns to.
    bool is_caller;
    size_t inline_depth;  // 0 for a function that is not inlined

    auto operator<=>(const Point&) const = default;
  };
  struct Build {
    std::string binary;  // the path of the executable or library
    bool is_c_family;    // C, C++ or CUDA

    bool is_optimized;  // false if the debugger does not know
    Address end = 0;    // of the function's code, if that is not optimised
  };

  virtual ~Frame() = default;

  virtual Point point() = 0;
  virtual Build build() = 0;
  virtual Address stack_pointer() = 0;
  /// Returns the frame's addresses, from the stack pointer up to the canonical frame address.
  virtual AddressRange stack() = 0;
  /// Returns null for the outermost frame.
  virtual std::unique_ptr<Frame> caller() = 0;

  /// Returns the variables in scope, with those of outer scopes first.
  virtual std::vector<Declaration> declarations() = 0;
  virtual std::optional<Value> value_of(size_t declaration) = 0;
  virtual Place place_of(size_t declaration) = 0;

  /// Returns the outermost function first, and nothing where there is no debug information.
  virtual std::vector<InlineLevel> levels_at(Address address) = 0;
  /// Returns a few instructions, or none if the memory cannot be read.
  virtual std::vector<AssemblyLine> disassemble_from(Address address) = 0;
  /// Returns the whole enclosing non-inlined function, or at least the range that holds the pc.
  virtual std::vector<AssemblyLine> disassemble_function() = 0;
};

}  // namespace tensorpeek
