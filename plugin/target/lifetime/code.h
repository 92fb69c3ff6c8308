// Gives access to the machine code of a frame's function, and to its source lines.
#pragma once

#include <vector>

#include "plugin/target/lifetime/function_name.h"
#include "plugin/target/machine/convention.h"
#include "plugin/target/program.h"

namespace tensorpeek {

/// Locates an instruction in the source of the frame's own function.
struct SourceLocation {
  /// The line is 0 if it is unknown, or if the instruction belongs to a caller into which this
  /// function was inlined.
  int line = 0;
  /// This identifies the inlined call that the instruction belongs to, or is 0 if there is none.
  Address inlined_call = 0;
};

/// Provides the instructions of a frame's function. Asking the debugger about an instruction is
/// slow, so each answer is fetched on demand and cached.
class Code {
 public:
  /// Lines of files other than `file` are ignored. If it is empty, it is inferred from the code.
  Code(const Program& program, Frame& frame, std::string file);

  const Convention& convention() const { return convention_; }
  const Frame::Point& point() const { return point_; }
  /// Returns the frame's own function, which may be an inlined one.
  const InlineLevel& function() const { return function_; }
  const std::string& file() const { return file_; }
  /// Returns the entry address of the outermost function, which is not inlined.
  Address entry() const { return entry_; }
  /// Returns an address inside the instruction that runs next, or inside the call in progress.
  Address current_address() const { return point_.pc - (point_.is_caller ? 1 : 0); }
  /// Returns the line that the frame is on, or 0 if that is unknown.
  int current_line() const { return location_of(current_address()).line; }

  /// Returns the instruction at the address, or null if the memory cannot be read.
  const Instruction* at(Address address) const;
  /// Returns all the instructions of the outermost function, sorted by address.
  const std::vector<Instruction>& instructions() const {
    return *(instructions_ != nullptr ? instructions_ : instructions_ = &find_instructions());
  }

  SourceLocation location_of(Address address) const;
  /// Returns the role of the function that the instruction was inlined from, or else that it calls.
  FunctionRole role_at(const Instruction& instruction) const;
  FunctionRole role_of_callee(const Instruction& call) const;

 private:
  const std::vector<Instruction>& find_instructions() const;
  std::string find_own_file() const;
  bool is_in_own_function(const std::vector<InlineLevel>& levels) const;
  const std::vector<InlineLevel>& levels_at(Address address) const;

  const Program& program_;
  const Convention& convention_;
  Frame& frame_;
  Frame::Point point_;
  std::string file_;
  InlineLevel function_{};
  Address entry_ = 0;
  mutable const std::vector<Instruction>* instructions_ = nullptr;
};

}  // namespace tensorpeek
