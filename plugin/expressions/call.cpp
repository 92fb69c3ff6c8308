// A function's arguments.

#include <algorithm>

#include "formatter/array/packed_dtypes.h"
#include "formatter/base/text.h"
#include "plugin/expressions/functions.h"
#include "plugin/tensor/math/elementwise.h"

namespace tensorpeek {
namespace {

Failure missing_argument(Call::Names names) {
  return fail("expected the argument {}, found none", *names.begin());
}

}  // namespace

Call::Call(Evaluator& evaluator, Descriptor operand, std::span<const Node> arguments)
    : x(std::move(operand)), context(evaluator.context), evaluator_(evaluator) {
  for (const Node& argument : arguments)
    (argument.kind == Node::Kind::keyword ? keywords_ : positional_).push_back(&argument);
}

Result<Term> Call::to(const Function& function, std::string_view name) {
  Result<Term> result = function.apply(*this);
  if (!result || (positional_.empty() && keywords_.empty())) return result;
  const Node& extra = *(positional_.empty() ? keywords_ : positional_).front();
  return blaming(extra, Result<Term>(fail("{} does not take the argument '{}'", name, extra.text)));
}

const Node* Call::take(Names names) {
  const Node* found = nullptr;
  const auto named = std::ranges::find_if(
      keywords_, [&](const Node* one) { return std::ranges::count(names, one->symbol) > 0; });
  if (named != keywords_.end()) {
    found = (*named)->children.data();
    keywords_.erase(named);
  } else if (!positional_.empty()) {
    found = positional_.front();
    positional_.erase(positional_.begin());
  }
  return found != nullptr && found->text == "None" ? nullptr : found;
}

Result<std::optional<Descriptor>> Call::optional_tensor(Names names) {
  const Node* node = take(names);
  if (node == nullptr) return std::nullopt;
  return TRY(evaluator_.tensor(*node));
}

Result<Descriptor> Call::tensor(Names names) {
  if (const auto given = TRY(optional_tensor(names))) return *given;
  return missing_argument(names);
}

Result<int64_t> Call::integer(Names names, std::optional<int64_t> otherwise) {
  if (const Node* node = take(names)) return evaluator_.integer(*node);
  if (otherwise) return *otherwise;
  return missing_argument(names);
}

Result<double> Call::real(Names names, double otherwise) {
  const auto given = TRY(optional_tensor(names));
  if (!given) return otherwise;
  if (given->layout.rank() > 0)
    return fail("expected one number as {}, found {}", *names.begin(), given->header().type());
  return TRY(only_element(context, TRY(cast(*given, tensorpeek::dtype("float64"))))).real;
}

Result<std::optional<std::vector<int64_t>>> Call::integers(Names names) {
  const Node* node = take(names);
  if (node == nullptr) return std::nullopt;
  return TRY(evaluator_.integers(*node));
}

Result<std::vector<int64_t>> Call::all_integers(Names names) {
  std::vector<int64_t> all;
  do {
    std::ranges::copy(TRY(integers(names)).value_or(Shape()), std::back_inserter(all));
  } while (!positional_.empty());
  return all;
}

Result<const DType*> Call::dtype(bool may_be_packed) {
  const Node* node = take({"dtype"});
  if (node == nullptr) return missing_argument({"dtype"});
  const std::string name =
      node->kind == Node::Kind::string ? TRY(unquoted_string(node->text)) : std::string(node->text);
  // libtorch's constants are written as in `torch::kFloat32`.
  const size_t k = name.find("::k");
  if (k != npos) return blaming(*node, parse_dtype(name.substr(k + 3)));
  return blaming(*node, may_be_packed ? parse_stored_dtype(name) : parse_dtype(name));
}

}  // namespace tensorpeek
