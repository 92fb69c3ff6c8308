// The functions of tensors. Each means what NumPy's does, and is also a method.
#pragma once

#include "plugin/expressions/evaluator.h"

namespace tensorpeek {

class Call;

struct Function {
  std::string_view name;
  Result<Term> (*apply)(Call&);
  bool is_elementwise = false;
};

/// A function's operand, and the arguments after it. Each getter takes the next positional
/// argument, or else the keyword argument that has one of its names.
class Call {
 public:
  using Names = std::initializer_list<std::string_view>;

  Call(Evaluator& evaluator, Descriptor operand, std::span<const Node> arguments);

  /// Fails if the function leaves an argument unused. `name` is what the user has written.
  Result<Term> to(const Function& function, std::string_view name);

  const Descriptor x;
  const ReadContext& context;

  /// Returns null if there is no such argument, or it is `None`.
  const Node* take(Names names);
  const Node* peek() const { return positional_.empty() ? nullptr : positional_.front(); }
  Result<Descriptor> tensor(Names names);
  Result<std::optional<Descriptor>> optional_tensor(Names names);
  Result<int64_t> integer(Names names, std::optional<int64_t> otherwise = std::nullopt);
  Result<double> real(Names names, double otherwise);
  Result<std::optional<std::vector<int64_t>>> integers(Names names);
  /// Takes all of the positional arguments, so that `f(2, 3)` is the same as `f((2, 3))`.
  Result<std::vector<int64_t>> all_integers(Names names);
  Result<const DType*> dtype(bool may_be_packed = false);

 private:
  Evaluator& evaluator_;
  std::vector<const Node*> positional_, keywords_;
};

/// The functions that users can call by name, or null.
const Function* public_function(std::string_view name);
inline bool is_function_name(std::string_view name) { return public_function(name) != nullptr; }
std::vector<std::string_view> function_names();

/// Whether the name is written without parentheses, as `T` and `shape` are.
bool is_property_name(std::string_view name);

/// What a method means in the tensor's own library. The method `()` is the call operator.
Result<const Function*> method_of(const Descriptor& tensor, std::string_view name);
bool has_method(const Descriptor& tensor, std::string_view name);

/// Gives a row or a column its second axis. Any other tensor is unchanged.
Descriptor as_matrix(const Descriptor& tensor);
/// The inverse: drops a matrix's only row or only column, or both.
Result<Descriptor> without_unit_axes(const Descriptor& matrix, bool is_row, bool is_column);

}  // namespace tensorpeek
