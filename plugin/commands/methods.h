// One step of the expression language, for a debugger that lets a plugin stand in for the methods
// and operators of a class.
#pragma once

#include <variant>

#include "plugin/commands/session.h"

namespace tensorpeek {

/// Names a tensor that a step has given. It is valid until the next stop, or a change to memory.
enum class StepId : uint64_t {};

/// A tensor of the program, the result of an earlier step, or a number as text.
using StepOperand = std::variant<Value, StepId, std::string>;

/// A number that the debugger can compute with.
struct StepNumber {
  const DType* dtype;
  Element value;
  /// This is set for an element of the program's, which the user may then assign to.
  std::optional<Address> address;
};
using StepResult = std::variant<StepId, StepNumber>;

/// Returns the parameter lists with which the method is answered, each with a letter for each
/// parameter: `i` is an integer, `r` a real and `t` a tensor. A null type is that of a result.
std::vector<std::string_view> method_signatures(const Registry& registry, const TypePtr& type,
                                                std::string_view method);

/// Whether the method picks an element or a row.
bool is_indexing(std::string_view method);

/// The first operand is the object.
Result<StepResult> apply_method(const Request& request, std::string_view method,
                                std::span<const StepOperand> operands);

/// Takes any expression, with flags.
Result<StepResult> evaluate_step(const Request& request, std::string_view line);

Result<Descriptor> step_result(const Request& request, StepId id);

std::string step_text(const Request& request, StepId id, Form form);

}  // namespace tensorpeek
