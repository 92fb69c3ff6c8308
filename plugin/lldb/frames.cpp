// Describes LLDB's stack frames, and evaluates expressions in them.

#include <lldb/API/SBBlock.h>
#include <lldb/API/SBDeclaration.h>
#include <lldb/API/SBFunction.h>
#include <lldb/API/SBInstruction.h>
#include <lldb/API/SBInstructionList.h>
#include <lldb/API/SBLineEntry.h>
#include <lldb/API/SBModule.h>
#include <lldb/API/SBSection.h>
#include <lldb/API/SBSymbol.h>
#include <lldb/API/SBThread.h>
#include <lldb/API/SBValueList.h>

#include <algorithm>

#include "plugin/expressions/syntax.h"
#include "plugin/lldb/expressions.h"
#include "plugin/lldb/lldb_debugger.h"
#include "plugin/lldb/unwinding.h"
#include "plugin/lldb/values.h"
#include "plugin/lldb/variables.h"

namespace tensorpeek {
namespace {

/// Returns the inlined function that encloses the block, not counting the block itself.
lldb::SBBlock outer_inlined_block(lldb::SBBlock& block) {
  return block.GetParent().GetContainingInlinedBlock();
}

class LldbFrame : public Frame {
 public:
  LldbFrame(const lldb::SBTarget& target, const lldb::SBFrame& frame)
      : target_(target), frame_(frame), innermost_(frame) {
    // The frames that a function is inlined in have the pc of the call's start, not the real one.
    while (innermost_.GetFrameID() > 0 && newer().IsInlined()) innermost_ = newer();
    point_ = {innermost_.GetPC(), innermost_.GetFrameID() > 0 && !is_signal_frame(newer()), 0};
    for (lldb::SBBlock block = frame_.GetFrameBlock(); block.IsInlined();
         block = outer_inlined_block(block))
      ++point_.inline_depth;
  }

  Point point() override { return point_; }

  Build build() override {
    // LLDB reads variables only in languages of the C family.
    return {path_of(frame_.GetModule().GetFileSpec()), true, frame_.GetFunction().GetIsOptimized(),
            frame_.GetFunction().GetEndAddress().GetLoadAddress(target_)};
  }

  Address stack_pointer() override { return innermost_.GetSP(); }
  AddressRange stack() override {
    return {stack_pointer(), point_.is_caller ? innermost_.GetCFA() : true_frame_end(innermost_)};
  }

  std::unique_ptr<Frame> caller() override {
    const lldb::SBFrame older = frame_.GetThread().GetFrameAtIndex(frame_.GetFrameID() + 1);
    return older.IsValid() ? std::make_unique<LldbFrame>(target_, older) : nullptr;
  }

  std::vector<Declaration> declarations() override {
    std::vector<Declaration> all;
    for (lldb::SBValue& variable : variables()) all.push_back(declaration_of(variable));
    return all;
  }

  std::optional<Value> value_of(size_t declaration) override {
    if (declaration >= variables().size()) return std::nullopt;
    return to_value(variables()[declaration]);
  }

  Place place_of(size_t declaration) override {
    return declaration < variables().size() ? place_of_variable(variables()[declaration]) : Place{};
  }

  std::vector<InlineLevel> levels_at(Address address) override {
    lldb::SBAddress resolved = target_.ResolveLoadAddress(address);
    lldb::SBFunction function = resolved.GetFunction();
    if (!function.IsValid()) return {};
    std::string file(file_of(resolved.GetLineEntry()));
    int line = static_cast<int>(resolved.GetLineEntry().GetLine());
    std::vector<InlineLevel> levels;
    for (lldb::SBBlock block = resolved.GetBlock().GetContainingInlinedBlock(); block.IsValid();
         block = outer_inlined_block(block)) {
      levels.push_back({std::string(text_of(block.GetInlinedName())),
                        block.GetRangeStartAddress(0).GetLoadAddress(target_), file, line});
      file = text_of(block.GetInlinedCallSiteFile().GetFilename());
      line = static_cast<int>(block.GetInlinedCallSiteLine());
    }
    // LLDB may report a function's cold part as its start, whereas a symbol covers only one part.
    lldb::SBSymbol symbol = resolved.GetSymbol();
    const bool is_hot =
        symbol.IsValid() && text_of(symbol.GetName()).find(".cold") == std::string_view::npos;
    levels.push_back(
        {std::string(text_of(function.GetName())),
         (is_hot ? symbol.GetStartAddress() : function.GetStartAddress()).GetLoadAddress(target_),
         file, line});
    std::ranges::reverse(levels);
    return levels;
  }

  std::vector<AssemblyLine> disassemble_from(Address address) override {
    constexpr uint32_t count = 8;
    return lines_of(target_.ReadInstructions(target_.ResolveLoadAddress(address), count, "att"));
  }

  std::vector<AssemblyLine> disassemble_function() override {
    lldb::SBAddress here = target_.ResolveLoadAddress(point_.pc - (point_.is_caller ? 1 : 0));
    lldb::SBSymbol symbol = here.GetSymbol();
    return lines_of(symbol.IsValid() ? symbol.GetInstructions(target_, "att")
                                     : here.GetFunction().GetInstructions(target_, "att"));
  }

 private:
  lldb::SBFrame newer() const {
    return frame_.GetThread().GetFrameAtIndex(innermost_.GetFrameID() - 1);
  }

  static bool is_signal_frame(const lldb::SBFrame& frame) {
    const std::string_view name = text_of(frame.GetSymbol().GetName());
    return name == "__restore_rt" || name == "__kernel_rt_sigreturn" || name == "_sigtramp";
  }

  std::vector<lldb::SBValue>& variables() {
    if (variables_) return *variables_;
    variables_.emplace();
    for (lldb::SBBlock block = frame_.GetBlock(); block.IsValid(); block = block.GetParent()) {
      const lldb::SBValueList own =
          block.GetVariables(frame_, true, true, true, lldb::eNoDynamicValues);
      for (uint32_t i = 0; i < own.GetSize(); ++i)
        variables_->insert(variables_->begin() + i, own.GetValueAtIndex(i));
      if (block.IsInlined()) break;
    }
    return *variables_;
  }

  std::vector<AssemblyLine> lines_of(lldb::SBInstructionList instructions) {
    std::vector<AssemblyLine> lines;
    for (uint32_t i = 0; i < instructions.GetSize(); ++i) {
      lldb::SBInstruction one = instructions.GetInstructionAtIndex(i);
      lines.push_back({one.GetAddress().GetLoadAddress(target_),
                       static_cast<int>(one.GetByteSize()),
                       fmt::format("{} {}", text_of(one.GetMnemonic(target_)),
                                   text_of(one.GetOperands(target_)))});
    }
    return lines;
  }

  lldb::SBTarget target_;
  lldb::SBFrame frame_, innermost_;
  Point point_{};
  std::optional<std::vector<lldb::SBValue>> variables_;
};

}  // namespace

std::unique_ptr<Frame> LldbFrames::frame() {
  return frame_.IsValid() ? std::make_unique<LldbFrame>(target_, frame_) : nullptr;
}

Result<Value> LldbFrames::evaluate(const std::string& expression, bool may_call) {
  // Names and members need no compiler. Anything else does, because a variable path has rules of
  // its own: for example, it treats a map's key as a position.
  const bool is_path = is_member_path(expression);
  lldb::SBValue value =
      is_path ? frame_.GetValueForVariablePath(expression.c_str(), lldb::eNoDynamicValues)
              : lldb::SBValue();
  value.SetPreferSyntheticValue(false);  // LLDB 22's printer can crash on a g++ unique_ptr
  if (value.IsValid()) return to_value(value, expression);

  if (!target_.IsValid()) return fail("there is no program");
  if (const auto original = find_in_core(target_, frame_, expression))
    return to_value(*original, expression);

  value = evaluate_in(target_, frame_, expression, quiet_options(may_call));
  if (!value.IsValid() || value.GetError().Fail()) {
    const std::string reason = complaint(value);
    const bool refused = !may_call && reason.find("Interpreter") != std::string::npos;
    if (!refused)
      return call_failure(reason, reason.find("xecution was interrupted") != std::string::npos);
    // Only compiled code can reach a static member by its name.
    const lldb::SBValueList statics = target_.FindGlobalVariables(expression.c_str(), 2);
    if (statics.GetSize() != 1) return fail(Error::Kind::would_run_code, "");
    value = statics.GetValueAtIndex(0);
  }
  return to_value(value, expression);
}

std::vector<std::string> LldbFrames::files_on_stack() {
  lldb::SBThread thread = frame_.GetThread();
  std::vector<std::string> files;
  for (lldb::SBFrame frame; (frame = thread.GetFrameAtIndex(files.size())).IsValid();)
    files.emplace_back(file_of(frame.GetModule()));
  return files;
}

}  // namespace tensorpeek
