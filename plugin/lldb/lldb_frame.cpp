// The facts that the core asks of a frame.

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

#include "plugin/lldb/lldb_debugger.h"
#include "plugin/lldb/values.h"
#include "plugin/lldb/variables.h"

namespace tensorpeek {
namespace {

/// The inlined function that the block is in, past any that the block itself is.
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
    // LLDB reads the variables of no other language than C's relatives.
    return {path_of(frame_.GetModule().GetFileSpec()), true,
            text_of(target_.GetTriple()).starts_with("x86_64"),
            frame_.GetFunction().GetIsOptimized(),
            frame_.GetFunction().GetEndAddress().GetLoadAddress(target_)};
  }

  Address stack_pointer() override { return innermost_.GetSP(); }
  AddressRange stack() override { return {stack_pointer(), innermost_.GetCFA()}; }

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

  std::vector<InlineLevel> levels_at(Address address) override {
    lldb::SBAddress place = target_.ResolveLoadAddress(address);
    lldb::SBFunction function = place.GetFunction();
    if (!function.IsValid()) return {};
    std::string file(file_of(place.GetLineEntry()));
    int line = static_cast<int>(place.GetLineEntry().GetLine());
    std::vector<InlineLevel> levels;
    for (lldb::SBBlock block = place.GetBlock().GetContainingInlinedBlock(); block.IsValid();
         block = outer_inlined_block(block)) {
      levels.push_back({std::string(text_of(block.GetInlinedName())),
                        block.GetRangeStartAddress(0).GetLoadAddress(target_), file, line});
      file = text_of(block.GetInlinedCallSiteFile().GetFilename());
      line = static_cast<int>(block.GetInlinedCallSiteLine());
    }
    // LLDB may take a function's cold part for its start. A symbol is of one part alone.
    lldb::SBSymbol symbol = place.GetSymbol();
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
    return text_of(frame.GetSymbol().GetName()) == "__restore_rt";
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

std::unique_ptr<Frame> LldbDebugger::frame() {
  return frame_.IsValid() ? std::make_unique<LldbFrame>(target_, frame_) : nullptr;
}

}  // namespace tensorpeek
