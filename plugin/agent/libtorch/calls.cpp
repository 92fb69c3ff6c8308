#include "plugin/agent/libtorch/calls.h"

#include <algorithm>
#include <set>

#include "plugin/agent/origins.h"
#include "plugin/agent/trace_file.h"

namespace tensorpeek::agent::torch {
namespace {

/// Calls `use` with each tensor among the values, its parameter, and its index in a list or -1. A
/// boxed call gives its whole stack, on top of which are the operator's own values.
void for_each_tensor(std::span<const IValue> stack, const std::vector<Parameter>& parameters,
                     const auto& use) {
  if (stack.size() < parameters.size()) throw std::length_error("too few values");
  const IValue* value = stack.data() + (stack.size() - parameters.size());
  for (const Parameter& parameter : parameters) {
    const bool is_list = parameter.is_list && value->tag != IValue::none_tag;
    const auto items = is_list ? value->elements() : std::span(value, 1);
    for (int i = 0; i < std::ssize(items); ++i) {
      if (const TensorImpl* tensor = items[i].tensor()) use(tensor, parameter, is_list ? i : -1);
    }
    ++value;
  }
}

/// An operator inside one of libtorch's own. What it makes may be harmless, so it is never
/// reported. It only helps to name the step, as `addmm` is of `linear`.
class InnerCall : public Call {
 public:
  InnerCall(Call* caller, const Signature& searched, Operation& outer)
      : Call(caller), searched_(searched), outer_(outer) {}

  bool observes_operators() const override { return false; }

  void finish(std::span<const IValue> results) override {
    for_each_tensor(results, searched_.results,
                    [&](const TensorImpl* tensor, const Parameter&, int) {
                      const Operand result = describe(tensor);
                      const bool is_new =
                          std::ranges::count(outer_.inputs, result.storage, &Operand::storage) == 0;
                      if (result.data != nullptr && is_new && outer_.inner.empty() &&
                          is_wanted(special_values_in(result.data, *result.dtype, result.layout)))
                        outer_.inner = searched_.name;
                    });
  }

 private:
  const Signature& searched_;
  Operation& outer_;
};

}  // namespace

std::unique_ptr<Call> Call::start_operator(const Signature& signature,
                                           std::span<const IValue> arguments) {
  return std::make_unique<OperatorCall>(this, signature, arguments);
}

OperatorCall::OperatorCall(Call* caller, const Signature& signature,
                           std::span<const IValue> arguments)
    : Call(caller),
      signature_(signature),
      operation_{.library = "libtorch",
                 .name = signature.name,
                 .traits = signature.traits,
                 .has_checked_parts = !signature.is_built_in} {
  if (const BackwardNode* running = caller->node()) {
    operation_.node = running->name;
    operation_.is_in_backward = true;
  }
  const bool has_values = signature.work <= Signature::Work::moves;
  // A boxed kernel drops its arguments before it ends. Unboxed ones are on the stack, just above.
  const bool is_unboxed = reinterpret_cast<uintptr_t>(arguments.data()) -
                              reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) <
                          4096;
  const bool holds_inputs = !is_unboxed || !operation_.node.empty();
  operation_.inputs.reserve(3);
  for_each_tensor(arguments, signature.parameters,
                  [&](const TensorImpl* tensor, const Parameter& parameter, int index) {
                    Operand& input = operation_.inputs.emplace_back(
                        Operand{parameter.name, tensor, storage_of(tensor)});
                    input.is_read = parameter.is_read;
                    input.group = signature.is_foreach ? index : -1;
                    if (parameter.is_written && has_values)
                      written_.push_back(operation_.inputs.size() - 1);
                    if (holds_inputs) inputs_.add(tensor);
                  });
  // Another argument may be the same tensor as one that is written, or a view of it.
  const auto storage_at = [&](size_t i) { return operation_.inputs[i].storage; };
  std::ranges::sort(written_, {}, storage_at);
  // An operator such as `t_` changes its input's layout, so a trace needs that from before.
  const bool is_reshaped =
      signature.work == Signature::Work::describes && mailbox().settings.trace != 0;
  for (Operand& input : operation_.inputs) {
    input.is_written = std::ranges::binary_search(written_, input.storage, {}, storage_at);
    if (input.is_written || is_reshaped) describe(input);
  }
  std::ranges::sort(written_);
  operation_.describe_inputs = [](Operation& operation) {
    for (Operand& input : operation.inputs) {
      if (input.dtype_name.empty()) describe(input);
    }
  };
  for (const IValue& argument : arguments.last(signature.parameters.size())) {
    if (argument.tag == IValue::double_tag) operation_.numbers.add(argument.real());
  }
  before_running(operation_);
}

std::unique_ptr<Call> OperatorCall::start_operator(const Signature& signature,
                                                   std::span<const IValue> arguments) {
  if (is_transparent()) return Call::start_operator(signature, arguments);
  return signature.computes_new_values ? std::make_unique<InnerCall>(this, signature, operation_)
                                       : nullptr;
}

bool OperatorCall::is_transparent() const {
  // `Tensor::backward` is an operator too, and the whole backward pass runs inside it.
  return !signature_.is_built_in ||
         (signature_.work == Signature::Work::describes && signature_.name == "aten::_backward");
}

bool OperatorCall::observes_operators() const {
  // A view, a copy or an elementwise operator has no step that is worth naming.
  return is_transparent() || (signature_.computes_new_values && !signature_.traits.is_elementwise &&
                              mailbox().settings.catches_values());
}

void OperatorCall::add_outputs(std::span<const IValue> results) {
  const auto& inputs = operation_.inputs;
  for_each_tensor(results, signature_.results,
                  [&](const TensorImpl* tensor, const Parameter&, int index) {
                    // A view of an input has no values of its own, and a written input is added
                    // below.
                    const bool is_input = std::ranges::any_of(inputs, [&](const Operand& input) {
                      return input.object == tensor || input.storage == storage_of(tensor);
                    });
                    if (is_input) return;
                    Operand& output = operation_.outputs.emplace_back(describe(tensor));
                    output.is_partial = false;
                    output.group = signature_.is_foreach ? index : -1;
                  });
  for (const size_t i : written_) {
    Operand& output =
        operation_.outputs.emplace_back(describe(static_cast<const TensorImpl*>(inputs[i].object)));
    output.role = inputs[i].role;
    output.is_in_place = true;
    output.group = inputs[i].group;
  }
}

void OperatorCall::finish_views(std::span<const IValue> results) {
  if (mailbox().settings.trace == 0) return;
  for_each_tensor(results, signature_.results,
                  [&](const TensorImpl* tensor, const Parameter&, int) {
                    operation_.outputs.push_back(describe(tensor));
                  });
  trace_views(operation_);
}

void OperatorCall::finish(std::span<const IValue> results) {
  if (signature_.work == Signature::Work::describes) return finish_views(results);
  if (signature_.work == Signature::Work::allocates) {
    return for_each_tensor(results, signature_.results,
                           [&](const TensorImpl* tensor, const Parameter& result, int) {
                             if (!result.is_written) forget_origins(storage_of(tensor));
                           });
  }
  add_outputs(results);
  const std::optional<Finding> finding = after_running(operation_);
  if (operation_.outputs.empty()) return finish_views(results);
  BackwardNode* running = node();
  const bool is_deferred = running != nullptr && running->defer(operation_, finding, inputs_);
  if (finding && !is_deferred) report(operation_, *finding);
}

bool OperatorCall::fail(std::string_view message) {
  operation_.complete();
  report_exception(operation_, message);
  return true;
}

bool BackwardNode::defer(Operation& operation, const std::optional<Finding>& finding,
                         References& inputs) {
  // The names of generated nodes end in a number, as in `SqrtBackward0`.
  const bool is_generated = !name.empty() && name.back() >= '0' && name.back() <= '9';
  const bool is_deferred = is_generated && finding && !finding->has_arrived;
  if (!is_deferred && deferred_.empty()) return false;
  note_writes(operation);
  for (const Operand& output : operation.outputs)
    references_.add(results_.emplace_back(static_cast<const TensorImpl*>(output.object)));
  if (!is_deferred) return false;

  // The rest of the node may change these tensors in place.
  int64_t room = int64_t{256} << 20;
  for (Operand& output : operation.outputs) output.keep_copy(room);
  for (Operand& input : operation.inputs) {
    if (!input.is_written) input.keep_copy(room);
  }
  references_.take_all(inputs);
  deferred_.emplace_back(std::move(operation), *finding);
  return true;
}

void BackwardNode::note_writes(const Operation& later) {
  for (const Operand& written : later.inputs) {
    if (!written.is_written) continue;
    for (auto& [operation, finding] : deferred_) {
      for (auto* operands : {&operation.inputs, &operation.outputs}) {
        for (Operand& operand : *operands) operand.is_written |= operand.storage == written.storage;
      }
    }
  }
}

/// Whether anything but this node refers to the tensor, or to a view of it.
bool BackwardNode::outlives_node(const TensorImpl* tensor) const {
  const void* storage = storage_of(tensor);
  std::multiset<const TensorImpl*> held;
  for (const IValue& value : references_.values()) {
    if (storage_of(value.tensor()) == storage) held.insert(value.tensor());
  }
  const std::set distinct(held.begin(), held.end());
  return reference_count(tensor) > held.count(tensor) ||
         (storage != tensor && reference_count(storage) > distinct.size());
}

void BackwardNode::finish(std::span<const IValue> /*results*/) {
  for (const auto& entry : deferred_) {
    const Finding& finding = entry.second;
    const bool has_escaped = std::ranges::any_of(results_, [&](const TensorImpl* result) {
      return outlives_node(result) && comes_from(storage_of(result), finding) &&
             is_wanted(describe(result).special_values().value_or(SpecialValues{}));
    });
    if (has_escaped) report(entry.first, finding);
  }
}

}  // namespace tensorpeek::agent::torch
