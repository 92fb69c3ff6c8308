// Evaluates the tree of an operand. C++ paths lead to values of the program, and NumPy's operations
// take over where they reach a tensor. The debugger is asked only for names, and for what is
// neither.
#pragma once

#include <list>
#include <map>

#include "plugin/expressions/collection.h"
#include "plugin/expressions/flags.h"
#include "plugin/expressions/syntax.h"
#include "plugin/tensor/source.h"

namespace tensorpeek {

/// What an expression gives.
struct Term {
  /// A value of the program.
  std::optional<Object> object;
  std::optional<Descriptor> tensor;
  /// Where the tensor's values were found, for `topk` and the like.
  std::optional<Descriptor> indices;
  std::optional<Collection> collection;

  /// The array that a pointer such as `array + 1` must stay in.
  std::optional<AddressRange> bounds;

  // If none of those is set, the expression has two readings, and its use decides. So `n / 2` is an
  // integer as an index and a real number beside a tensor. And `data[1]` is an element after `&`,
  // and otherwise a row of what `--shape` describes.

  /// Whether such an expression has a subscript on a buffer.
  bool has_buffer = false;

  /// The address of the Python object that `object` stands for, if it was reached by Python's
  /// names.
  Address python = 0;

  bool is_undecided() const { return !object && !tensor && !collection; }
};

struct PickedMember;

class Evaluator {
 public:
  Evaluator(const Program& program, const Flags& arguments, DeviceAccess access)
      : context(program, access), arguments_(arguments) {}

  // These take the text that the user has typed, which must outlive the evaluator. Their errors
  // point at the column.

  /// The result has a tensor, or a collection if `takes_collection`. Unless `is_alone`, a flag may
  /// be meant for another operand.
  Result<Term> evaluate(std::string_view source, bool is_alone, bool takes_collection = false);
  /// An integer here is always a number, and never an address.
  Result<Descriptor> evaluate_value(std::string_view source);
  Result<std::vector<int64_t>> evaluate_integers(std::string_view source);
  /// Fails if a flag has had no operand to apply to.
  Result<void> check_flags_used() const;

  // The functions evaluate their arguments with these.

  /// `may_be_address` allows an integer to be the address of a buffer that the flags describe.
  Result<Descriptor> tensor(const Node& node, bool may_be_address = false);
  Result<int64_t> integer(const Node& node);
  /// Takes a list, or one integer, or a vector of them.
  Result<std::vector<int64_t>> integers(const Node& node);

  const ReadContext context;

 private:
  const Program& program() const { return context.program; }

  // evaluator.cpp
  Result<const Node*> parsed(std::string_view source);
  /// Evaluates each node once, so that no call is repeated.
  Result<Term> term(const Node& node);
  Result<Term> new_term(const Node& node);
  Result<Term> name(const Node& node);
  Result<Term> file(std::string_view name);
  Result<Descriptor> tensor_reading(const Node& node, bool may_be_address);
  Result<Descriptor> undecided_as_tensor(const Node& node, bool may_be_address);
  Result<Descriptor> object_as_tensor(const Object& object, const Node& node, bool may_be_address);
  Result<Descriptor> literal(const Node& node);
  bool is_tensor(const Term& term) const;
  bool describes_addresses() const {
    return arguments_.has_flag("dtype") || arguments_.has_flag("as");
  }

  /// Whether the term is an integer that the flags make the address of a tensor.
  bool is_address(const Term& term) const {
    return describes_addresses() &&
           (term.is_undecided() || (term.object && term.object->type().is_integer()));
  }

  // paths.cpp
  Result<Object> object(const Node& outer);
  Result<Object> native(const Node& node);
  Result<std::string> spelled(const Node& node);
  Result<void> check_cast(const Node& node);
  /// Evaluates the start of a path. An address there is of the type that `--as` gives.
  Result<Term> stated(const Node& node);
  Result<Term> member(const Node& node);
  Result<Term> indirection(const Node& node);
  Result<Object> element(const Object& whole, const Node& subscript);

  // picked_members.cpp
  /// Returns nullopt unless the node picks a member of each element of an array, as `points.x`
  /// does.
  Result<std::optional<Term>> member_of_each(const Node& node);
  Result<std::optional<PickedMember>> picked_member(const Node& outer, bool may_be_pointer);
  /// Evaluates what is before the member's name, if that is an array of structs or a slice of one.
  Result<std::optional<PickedMember>> structs_in(const Node& outer, std::string_view member,
                                                 bool is_arrow, bool may_be_pointer);

  // subscripts.cpp
  Result<Term> subscript(const Node& node);
  Result<size_t> rank_of_shape_for(const Type& array);
  Result<Descriptor> numpy_subscript(const Node& node);
  /// Applies the entries of the node to another tensor than the one before them.
  Result<Descriptor> numpy_subscript(const Node& node, const Descriptor& whole);
  Result<Term> keyed(const Collection& collection, const Node& node);

  // python_paths.cpp
  /// Returns nullopt unless the node is a variable, an attribute or an item of Python's.
  Result<std::optional<Term>> python_step(const Node& node);
  Result<Term> python_subscript(const Term& whole, const Node& node);
  /// Evaluates a Python path that is a child of a node that the debugger is to evaluate.
  Result<Object> python_number(const Node& parent, const Node& path);
  Result<Collection> python_tensors(const Term& whole) const;
  /// Whether the term is a Python object that is not a tensor.
  bool is_python_container(const Term& term) const;
  /// Whether the node is a Python variable, with any attributes and subscripts.
  bool is_python_path(const Node& node) const;

  // operators.cpp
  Result<Term> operation(const Node& node);
  Result<Descriptor> tensor_operation(const Node& node);
  /// Returns which operand is a pointer that the other moves, if there is one.
  const Term* moved_pointer(const Node& node, std::span<const Term> operands);
  /// Returns the value of `&&` or `||` if one number on its left decides that.
  std::optional<bool> short_circuit(const Node& node);
  /// Returns the dtype of the elements whose values the node has, as those of `x` are in `max(x)`.
  const DType& stored_dtype(const Node& node, const Descriptor& value);

  // calls.cpp
  Result<Term> call(const Node& node);
  Result<Term> method(const Node& node);
  Result<Term> program_call(const Node& node);
  /// Applies the function that a method or a property stands for in the tensor's own library.
  Result<Term> apply_method(const Descriptor& self, std::string_view name,
                            std::span<const Node> arguments);

  const Flags& arguments_;
  bool is_alone_ = false, has_seen_cuda_ = false;
  std::string first_device_ = "cpu";
  /// This is the whole tree, if `is_alone_`.
  const Node* only_operand_ = nullptr;
  int calls_ = 0;
  std::list<Node> trees_;
  std::map<const Node*, Result<Term>> terms_;
  /// An operand that is named twice is read once.
  std::map<std::string_view, Descriptor> described_;
  std::map<const Node*, Descriptor> described_calls_;
};

/// Evaluates a flag's list: `3,4`, `3x4`, `(rows, cols)` or `[3, 4]`.
Result<std::vector<int64_t>> evaluate_integers(const Program& program, std::string_view list);

/// Gives the error the kind `about_value`, unless it already names its subject.
template <class T>
Result<T> about_value(Result<T> result) {
  if (!result && result.error().kind == Error::Kind::other)
    result.error().kind = Error::Kind::about_value;
  return result;
}

/// Marks the node as the culprit of the error, unless a part of it already is.
template <class T>
Result<T> blaming(const Node& node, Result<T> result) {
  if (!result && result.error().culprit.data() == nullptr) result.error().culprit = node.symbol;
  return result;
}

/// The text of a string, without its quotes and escapes.
Result<std::string> unquoted_string(std::string_view literal);

}  // namespace tensorpeek
