#include "plugin/gdb/xmethods.h"

#include "plugin/commands/c_types.h"
#include "plugin/commands/methods.h"
#include "plugin/gdb/gdb_debugger.h"
#include "plugin/gdb/types.h"
#include "plugin/gdb/values.h"

namespace tensorpeek {
namespace {

/// GDB sends no event when it resumes from a hit whose condition is false, and this may be one.
Request request_in_condition() {
  ++gdb_state().resumes;
  return gdb_request();
}

Py number_of(const StepNumber& number) {
  using Kind = DType::Kind;
  const auto& [dtype, value, address] = number;
  const std::string_view c_type = c_type_of(*dtype);
  if (address && !c_type.empty()) {
    const Py pointer = gdb().call("lookup_type", c_type).call("pointer");
    return gdb().call("Value", *address).call("cast", pointer).call("dereference");
  }
  if (dtype->kind == Kind::boolean) return gdb().call("Value", value.natural != 0);
  if (dtype->kind == Kind::signed_integer) return gdb().call("Value", value.integer);
  if (dtype->kind == Kind::unsigned_integer) return gdb().call("Value", value.natural);
  const Py real = gdb().call("Value", Py(PyFloat_FromDouble(value.real)));
  return dtype->fits_float32() ? real.call("cast", gdb().call("lookup_type", "float")) : real;
}

Py from_step_result(const StepResult& result) {
  if (const auto* id = std::get_if<StepId>(&result)) return Py::of(static_cast<uint64_t>(*id));
  return number_of(std::get<StepNumber>(result));
}

StepOperand to_step_operand(const Py& operand) {
  if (operand.is_a(gdb().attr("Value"))) return to_value(operand, false);
  if (PyLong_Check(operand.get())) return StepId{operand.number()};
  return operand.text();
}

}  // namespace

Result<Py> xmethod_signatures(const Py& arguments) {
  // What the core leaves to GDB is meant for the program.
  if (gdb_state().is_evaluating) return Py::tuple();
  const TypePtr type = arguments[0].is_none() ? nullptr : to_type(arguments[0]);
  return Py::list(method_signatures(gdb_state().session.registry(), type, arguments[1].text()),
                  std::identity());
}

Result<Py> xmethod_apply(const Py& arguments) {
  const Request request = request_in_condition();
  std::vector<StepOperand> operands;
  for (const Py& operand : arguments[1].items()) operands.push_back(to_step_operand(operand));
  return from_step_result(TRY(apply_method(request, arguments[0].text(), operands)));
}

Result<Py> xmethod_evaluate(const Py& arguments) {
  return from_step_result(TRY(evaluate_step(request_in_condition(), arguments[0].text())));
}

Result<Py> xmethod_result_text(const Py& arguments) {
  return Py::of(step_text(gdb_request(), StepId{arguments[0].number()},
                          arguments[1].truth() ? Form::full : Form::one_line));
}

}  // namespace tensorpeek
