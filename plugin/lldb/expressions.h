// Evaluates expressions with LLDB's compiler.
#pragma once

#include <lldb/API/SBExpressionOptions.h>
#include <lldb/API/SBFrame.h>
#include <lldb/API/SBProcess.h>
#include <lldb/API/SBTarget.h>
#include <lldb/API/SBValue.h>

#include <optional>
#include <string>
#include <string_view>

namespace tensorpeek {

/// These options leave no `$1` behind, apply no fix-its, and run no other thread.
lldb::SBExpressionOptions quiet_options(bool may_run_code);

/// Evaluates in the frame if it is valid, and otherwise in the target.
lldb::SBValue evaluate_in(lldb::SBTarget target, lldb::SBFrame frame, const std::string& expression,
                          const lldb::SBExpressionOptions& options);

/// Extracts the message from the compiler's diagnostics: `error: <expr 1>:1:1: use of ...`.
std::string complaint(lldb::SBValue& failed);

bool is_core(lldb::SBProcess process);

/// Finds the object that an expression names, if the target is a core file. There, the expression's
/// own result is a copy with no address, which has zeros for what the file has lost.
std::optional<lldb::SBValue> find_in_core(lldb::SBTarget target, const lldb::SBFrame& frame,
                                          std::string_view expression);

}  // namespace tensorpeek
