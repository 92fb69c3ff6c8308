#pragma once

#include <vector>

#include "plugin/target/lifetime/function_name.h"
#include "plugin/target/lifetime/instruction.h"
#include "plugin/target/program.h"

namespace tensorpeek {

/// Where an instruction is in the source of a frame's own function.
struct Position {
  /// 0 if it is not known, or the instruction belongs to a caller that this function is inlined in.
  int line = 0;
  /// Tells apart the calls that are inlined on this line. It is 0 outside them.
  Address inlined_call = 0;
};

/// The machine code around a frame. Asking the debugger about an instruction is slow, so each
/// question is asked once, and only when it is needed.
class Code {
 public:
  /// Only the lines of `file` count. If it is empty, the code shows which file is the function's.
  Code(const Program& program, Frame& frame, std::string file);

  const Frame::Point& point() const { return point_; }
  /// The frame's own function.
  const InlineLevel& function() const { return function_; }
  const std::string& file() const { return file_; }
  /// Where the outermost function starts.
  Address entry() const { return entry_; }
  /// In the instruction that runs next, or in the call that is in progress.
  Address current_address() const { return point_.pc - (point_.is_caller ? 1 : 0); }
  /// The line that the frame is on, or 0.
  int current_line() const { return position_of(current_address()).line; }

  /// Null if the memory cannot be read.
  const Instruction* at(Address address) const;
  /// All of the outermost function, by rising address.
  const std::vector<Instruction>& instructions() const {
    return *(instructions_ != nullptr ? instructions_ : instructions_ = &find_instructions());
  }

  Position position_of(Address address) const;
  /// The role of what a call calls, or of the function that an instruction was inlined from.
  FunctionRole role_at(const Instruction& instruction) const;
  FunctionRole role_of_callee(const Instruction& call) const;

 private:
  const std::vector<Instruction>& find_instructions() const;
  std::string find_own_file() const;
  bool is_in_own_function(const std::vector<InlineLevel>& levels) const;
  const std::vector<InlineLevel>& levels_at(Address address) const;

  const Program& program_;
  Frame& frame_;
  Frame::Point point_;
  std::string file_;
  InlineLevel function_{};
  Address entry_ = 0;
  mutable const std::vector<Instruction>* instructions_ = nullptr;
};

}  // namespace tensorpeek
