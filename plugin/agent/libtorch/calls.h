// Each function that libtorch reports is one of these objects, from its start to its end.
#pragma once

#include <list>

#include "plugin/agent/libtorch/signature.h"
#include "plugin/agent/libtorch/tensors.h"

namespace tensorpeek::agent::torch {

class BackwardNode;

/// libtorch owns this as an at::ObserverContext, whose only member is a virtual destructor.
class Call {
 public:
  explicit Call(Call* caller) : caller(caller) {}
  virtual ~Call() = default;
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// If this is false, the operators that it starts are passed over at once.
  virtual bool observes_operators() const { return true; }
  /// Returns the object for an operator that this call has started, or null.
  virtual std::unique_ptr<Call> start_operator(const Signature& signature,
                                               std::span<const IValue> arguments);
  virtual void finish(std::span<const IValue> /*results*/) {}
  /// Returns true if it has reported the exception.
  virtual bool fail(std::string_view /*message*/) { return false; }
  /// Returns the innermost backward node that is running, or null.
  virtual BackwardNode* node() { return caller != nullptr ? caller->node() : nullptr; }

  Call* const caller;
  const int exceptions_at_start = std::uncaught_exceptions();
};

/// An operator that the program has called, which is checked and traced.
class OperatorCall : public Call {
 public:
  OperatorCall(Call* caller, const Signature& signature, std::span<const IValue> arguments);

  std::unique_ptr<Call> start_operator(const Signature& signature,
                                       std::span<const IValue> arguments) override;
  void finish(std::span<const IValue> results) override;
  bool fail(std::string_view message) override;
  bool observes_operators() const override;

 private:
  /// Whether the operators that it starts count as the program's own.
  bool is_transparent() const;
  void add_outputs(std::span<const IValue> results);
  /// Ends an operator whose results have no values of their own.
  void finish_views(std::span<const IValue> results);

  const Signature& signature_;
  Operation operation_;
  std::vector<size_t> written_;  // the inputs that are outputs too
  References inputs_;
};

/// libtorch's own derivatives often make a NaN and then mask it, as that of a norm does at zero. So
/// what such a node makes is reported at its end, and only if it is in a tensor that outlives it.
class BackwardNode : public Call {
 public:
  BackwardNode(Call* caller, std::string name) : Call(caller), name(std::move(name)) {}

  void finish(std::span<const IValue> results) override;
  BackwardNode* node() override { return this; }

  /// Returns true if the finding will be reported later, if at all.
  bool defer(Operation& operation, const std::optional<Finding>& finding, References& inputs);

  const std::string name;

 private:
  /// Marks the tensors of the deferred operations that a later one has overwritten.
  void note_writes(const Operation& later);
  bool outlives_node(const TensorImpl* tensor) const;

  std::list<std::pair<Operation, Finding>> deferred_;
  std::vector<const TensorImpl*> results_;  // of the operators since the first finding
  References references_;
};

}  // namespace tensorpeek::agent::torch
