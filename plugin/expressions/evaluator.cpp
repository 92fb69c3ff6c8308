#include "plugin/expressions/evaluator.h"

#include <algorithm>

#include <charconv>
#include "formatter/base/text.h"
#include "formatter/files/tensor_file.h"
#include "plugin/expressions/files.h"
#include "plugin/expressions/objects.h"
#include "plugin/expressions/operand.h"
#include "plugin/expressions/python_names.h"
#include "plugin/expressions/snapshots.h"
#include "plugin/libraries/describe.h"
#include "plugin/libraries/libtorch/arguments.h"
#include "plugin/runtime/containers.h"
#include "plugin/tensor/math/elementwise.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

/// Whether the node only names a tensor or a slice of one, so that an error needs no column.
bool is_plain_path(const Node& node) {
  using enum Node::Kind;
  if (node.kind == member || node.kind == subscript || node.kind == group ||
      (node.kind == unary && (node.symbol == "*" || node.symbol == "&")))
    return is_plain_path(node.children[0]);
  return node.kind != binary && node.kind != unary && node.kind != call && node.kind != list &&
         node.expected.empty();
}

/// Adds the source to the error, with a mark under the culprit.
Failure with_column(Error error, std::string_view source, const Node& tree) {
  const std::string_view culprit = std::exchange(error.culprit, {});
  const bool is_debuggers = error.kind == Error::Kind::not_evaluated &&
                            culprit.data() == tree.symbol.data() && tree.expected.empty();
  const bool is_inside =
      culprit.data() >= source.data() && culprit.data() <= source.data() + source.size();
  if (is_plain_path(tree) || (is_tensor_file_name(source) && source.find(' ') == npos) ||
      is_debuggers || !is_inside)
    return failure(error);
  const size_t column = printable(source.substr(0, culprit.data() - source.data())).size();
  return fail(error.kind, "{}\n  {}\n  {}{}", error.message, printable(source),
              std::string(column, ' '), std::string(std::max<size_t>(culprit.size(), 1), '^'));
}

template <class T>
Result<T> with_subject(const Node& node, Result<T> result) {
  if (result || result.error().kind != Error::Kind::about_value)
    return blaming(node, std::move(result));
  Error& error = result.error();
  error.message = fmt::format("{}: {}", node.text, error.message);
  error.kind = Error::Kind::in_operand;
  return blaming(node, std::move(result));
}

/// For a name that is out of scope, LLDB may give any class's constant, such as a trait's `value`.
bool is_stray_constant(const Node& node, const Term& term) {
  if (node.kind != Node::Kind::name || node.text.find_first_of("$:") != npos || !term.object ||
      term.python != 0)
    return false;
  const Value& value = term.object->value();
  if (!value.held || value.slot != 0 || dtype_of(*value.type) == nullptr) return false;
  const auto frame = term.object->program().frames().frame();
  return frame && std::ranges::count(frame->declarations(), node.text, &Declaration::name) == 0;
}

Result<Descriptor> scalar_as_tensor(const Object& object, const DType& dtype) {
  std::array<std::byte, 16> bytes{};
  TRY(TRY(object.alive()).read(0, std::span(bytes).first(dtype.block_bytes)));
  Element value;
  dtype.decode(bytes.data(), 1, &value);
  return constant(dtype, value);
}

Result<Descriptor> within(const AddressRange& array, const Descriptor& tensor) {
  const Storage* storage = tensor.no_values_reason.empty() ? tensor.source->storage() : nullptr;
  if (storage == nullptr || !storage->is_in_program() || element_count(tensor.layout.shape) == 0)
    return tensor;
  const AddressRange range = storage->range_of(tensor);
  if (range.begin >= array.begin && range.end <= array.end) return tensor;
  return fail("{} would reach outside the array, which has {} bytes", tensor.header().type(),
              array.size());
}

std::optional<Descriptor> number_as_tensor(std::string_view text) {
  const bool is_octal = text.starts_with('0') && text.find_first_of("01234567", 1) == 1 &&
                        text.find_first_of(".eE") == npos;
  if (const auto integer = parse_integer(text))
    return is_octal ? std::nullopt : std::optional(constant(*integer));
  uint64_t natural = 0;
  const bool is_hex = text.starts_with("0x");
  const auto [end, error] = std::from_chars(text.data() + (is_hex ? 2 : 0),
                                            text.data() + text.size(), natural, is_hex ? 16 : 10);
  if (error == std::errc() && end == text.data() + text.size())
    return constant(dtype("uint64"), {.natural = natural});
  if (const auto real = parse_real(text)) return constant(*real);
  const auto before_suffix = parse_real(text.substr(0, text.size() - 1));
  if (before_suffix && text.ends_with('j'))
    return constant(dtype("complex128"), {.real = 0, .imag = *before_suffix});
  if (before_suffix && text.ends_with('f'))
    return constant(dtype("float32"), {.real = static_cast<float>(*before_suffix)});
  return std::nullopt;
}

}  // namespace

Result<const Node*> Evaluator::parsed(std::string_view source) {
  return &trees_.emplace_back(TRY(parse(source, file_test(arguments_))));
}

Result<Term> Evaluator::evaluate(std::string_view source, bool is_alone, bool takes_collection) {
  source = trim(source);
  if (source.empty()) return fail("expected a tensor, found nothing");
  const Node& tree = *TRY(parsed(source));
  if (tree.kind == Node::Kind::list && !tree.children.empty() &&
      tree.children.front().text.data() == source.data())
    return fail("expected one tensor, found {} with commas between", tree.children.size());
  is_alone_ = is_alone && is_plain_path(tree);
  only_operand_ = is_alone_ ? &tree : nullptr;
  const auto evaluated = [&]() -> Result<Term> {
    Term result = TRY(with_subject(tree, takes_collection ? stated(tree) : term(tree)));
    if (takes_collection && is_python_container(result)) {
      Collection inside = TRY(with_subject(tree, about_value(python_tensors(result))));
      if (!inside.empty()) result.collection = std::move(inside);
    } else if (takes_collection && result.object && !is_tensor(result) &&
               !arguments_.has_flag("as")) {
      Collection inside = TRY(with_subject(tree, about_value(collection_in(*result.object))));
      if (!inside.empty()) result.collection = std::move(inside);
    }
    const bool has_names = result.collection && (result.collection->size() != 1 ||
                                                 !result.collection->front().name.empty());
    if (takes_collection && has_names) return Term{.collection = std::move(result.collection)};
    if (is_stray_constant(tree, result) && !arguments_.has_flag("shape") && !describes_addresses())
      return fail("{} is not a variable here: the debugger knows only a constant of that name",
                  tree.text);
    return Term{.tensor = TRY(tensor(tree, true)), .indices = result.indices};
  };
  Result<Term> result = evaluated();
  return result ? result : with_column(result.error(), source, tree);
}

Result<Descriptor> Evaluator::evaluate_value(std::string_view source) {
  const Node& tree = *TRY(parsed(source));
  is_alone_ = false;
  Result<Descriptor> result = tensor(tree);
  return result ? result : with_column(result.error(), source, tree);
}

Result<std::vector<int64_t>> Evaluator::evaluate_integers(std::string_view source) {
  auto result = integers(*TRY(parsed(source)));
  if (!result) return fail("{}", result.error().message);
  return result;
}

Result<void> Evaluator::check_flags_used() const {
  if (arguments_.flag("sync")) {
    if (!has_seen_cuda_)
      return fail("--sync is for tensors on a CUDA device, found one on {}", first_device_);
    if (program().memory().device_debugger() != nullptr)
      return fail(
          "--sync cannot wait in cuda-gdb, which suspends the GPU: step past a synchronisation");
  }
  for (const Flag& flag : tensor_flags()) {
    if (arguments_.has_flag(flag.name) && !arguments_.used_flags.contains(flag.name))
      return fail("--{} applies to no operand here, as each knows its own type, shape and place",
                  flag.name);
  }
  return {};
}

Result<Term> Evaluator::term(const Node& node) {
  if (const auto known = terms_.find(&node); known != terms_.end()) return known->second;
  Result<Term> result = new_term(node);
  // A file that does not exist has been parsed as members or operators, none of which is known.
  const bool is_unknown = !result && result.error().kind == Error::Kind::not_evaluated;
  if (is_unknown && is_tensor_file_name(node.text) && node.text.find_first_of(" ([") == npos) {
    const bool may_be_member = is_member_path(node.text) && !keyword(node.text).ends_with(".npy");
    const std::string unknown = result.error().message;
    result = file(node.text);
    if (!result)
      result = fail(Error::Kind::not_evaluated, "{}{}", result.error().message,
                    may_be_member ? ", and " + unknown : "");
  }
  return terms_.emplace(&node, blaming(node, std::move(result))).first->second;
}

Result<Term> Evaluator::new_term(const Node& node) {
  if (const std::optional<Term> picked = TRY(member_of_each(node))) return *picked;
  if (const std::optional<Term> python = TRY(python_step(node))) return *python;
  switch (node.kind) {
    case Node::Kind::name:
      return name(node);
    case Node::Kind::snapshot:
      return Term{.tensor = TRY(find_snapshot(program(), node.text.substr(1)))};
    case Node::Kind::file:
      return file(node.symbol);
    case Node::Kind::member:
      return member(node);
    case Node::Kind::subscript:
      return subscript(node);
    case Node::Kind::call:
      return call(node);
    case Node::Kind::unary:
      return node.symbol == "*" || node.symbol == "&" ? indirection(node) : operation(node);
    case Node::Kind::binary:
      return operation(node);
    case Node::Kind::group:
      return term(node.children[0]);
    case Node::Kind::list:
      return Term{.tensor = TRY(literal(node))};
    case Node::Kind::number:
    case Node::Kind::string:
      return Term{};
    case Node::Kind::empty:
      return fail("expected an operand, found nothing");
    default:
      return Term{TRY(native(node))};
  }
}

Result<Term> Evaluator::name(const Node& node) {
  if (const auto argument = TRY(tensor_argument_named(program(), node.text))) return Term{argument};
  const std::string word = keyword(node.text);
  const Result<Object> found = native(node);
  // The program's own variable wins, but `nan` is also a function of the C library.
  const bool is_value = found && found->type().kind() != Type::Kind::other;
  if (!is_value && (word == "nan" || word == "inf"))
    return Term{.tensor = constant(word == "nan" ? NAN : infinity)};
  if (!is_value && (word == "true" || word == "false"))
    return Term{.tensor = constant(dtype("bool"), {.natural = word == "true" ? 1U : 0U})};
  const std::string reason = found || node.text.starts_with('$') ? "" : why_not_python(program());
  if (!reason.empty()) return fail(found.error().kind, "{}; {}", found.error().message, reason);
  return Term{TRY(found)};
}

Result<Term> Evaluator::file(std::string_view name) {
  return Term{.collection = TRY(open_file(program(), std::string(name), arguments_))};
}

bool Evaluator::is_tensor(const Term& term) const {
  return term.tensor || term.collection ||
         (term.object && acts_as_tensor(*term.object, arguments_));
}

Result<Descriptor> Evaluator::tensor(const Node& node, bool may_be_address) {
  return with_subject(node, tensor_reading(node, may_be_address));
}

Result<Descriptor> Evaluator::tensor_reading(const Node& node, bool may_be_address) {
  const Term found = TRY(term(node));
  if (found.object) {
    const Descriptor whole =
        TRY(about_value(object_as_tensor(*found.object, node, may_be_address)));
    return found.bounds ? about_value(within(*found.bounds, whole)) : whole;
  }
  if (found.is_undecided())
    return blaming(node.bare(), undecided_as_tensor(node.bare(), may_be_address));
  const bool is_stored = node.kind == Node::Kind::snapshot || node.kind == Node::Kind::file;
  for (const Flag& flag : tensor_flags()) {
    if (is_alone_ && is_stored && arguments_.has_flag(flag.name) &&
        !arguments_.used_flags.contains(flag.name))
      return fail("--{} is for values of the program, found {}", flag.name, node.text);
  }
  return found.tensor ? *found.tensor : about_value(only_tensor(*found.collection));
}

Result<Descriptor> Evaluator::undecided_as_tensor(const Node& node, bool may_be_address) {
  if (node.kind == Node::Kind::subscript) return numpy_subscript(node);
  if (node.kind == Node::Kind::string)
    return only_tensor(*TRY(file(TRY(unquoted_string(node.text)))).collection);
  const bool is_number = node.kind == Node::Kind::number;
  // GDB's `*pointer@count` is an array.
  if ((may_be_address && (is_number || describes_addresses())) || node.symbol == "@") {
    const auto value = object(node);
    const bool is_array = value && value->type().kind() == Type::Kind::array;
    if (is_array || (value && value->type().is_integer()))
      return about_value(object_as_tensor(*value, node, may_be_address));
  }
  if (node.text == "-9223372036854775808") return constant(INT64_MIN);
  if (!is_number) return tensor_operation(node);
  if (const auto number = number_as_tensor(node.text)) return *number;
  return object_as_tensor(TRY(native(node)), node, false);
}

Result<Descriptor> Evaluator::object_as_tensor(const Object& object, const Node& node,
                                               bool may_be_address) {
  const bool is_register = node.text.starts_with('$') && !has_call(node.text);
  const bool looks_like_address = describes_addresses() || arguments_.has_flag("shape") ||
                                  node.text.starts_with("0x") || is_register;
  const DType* scalar = dtype_of(object.type());
  if (scalar != nullptr && !(may_be_address && looks_like_address && object.type().is_integer()))
    return scalar_as_tensor(object, *scalar);

  // After a call, the same text may mean another tensor.
  if (const auto known = described_.find(node.text); known != described_.end() && calls_ == 0)
    return known->second;
  TRY(check_pointer_width(program()));
  const auto returned = described_calls_.find(&node.bare());
  Descriptor described = returned != described_calls_.end()
                             ? returned->second
                             : TRY(describe_operand(TRY(unwrap_pointer(TRY(opened(object)))),
                                                    node.bare().text, arguments_, is_alone_));
  if (arguments_.flag("grad")) {
    auto grad = describe_grad(program(), described);
    if (!grad) return fail(Error::Kind::not_evaluated, "{}", grad.error().message);
    described = *std::move(grad);
  }
  if (described_.empty()) first_device_ = described.device.name();
  has_seen_cuda_ = has_seen_cuda_ || described.device.kind == Device::Kind::cuda;
  return described_[node.text] = described;
}

/// Evaluates `[1, 2]` or `[[1, 2], [3, 4]]`.
Result<Descriptor> Evaluator::literal(const Node& node) {
  Shape shape;
  std::vector<const Node*> level{&node};
  while (!level.empty() && level[0]->kind == Node::Kind::list) {
    shape.push_back(std::ssize(level[0]->children));
    std::vector<const Node*> inner;
    for (const Node* list : level) {
      if (list->kind != Node::Kind::list || std::ssize(list->children) != shape.back())
        return fail("expected a list of {} like the first, found {}", shape.back(), list->text);
      for (const Node& item : list->children) inner.push_back(&item);
    }
    level = std::move(inner);
  }
  TRY(check_rank(std::ssize(shape)));

  std::vector<Descriptor> items;
  Domain domain = level.empty() ? Domain::real : Domain::boolean;
  for (const Node* item : level) {
    items.push_back(TRY(tensor(*item)));
    if (items.back().layout.rank() > 0)
      return fail("expected numbers in a list, found {}", items.back().header().type());
    domain = std::max(domain, domain_of(*items.back().dtype));
  }
  const DType& common = dtype_of(domain);
  std::vector<Element> elements;
  elements.reserve(items.size());
  for (const Descriptor& item : items)
    elements.push_back(TRY(only_element(context, TRY(cast(item, common)))));
  std::vector<uint64_t> words;
  return tensor_of_numbers(numbers_of(elements, common, words), common, shape);
}

Result<int64_t> Evaluator::integer(const Node& node) {
  const auto evaluated = [&]() -> Result<int64_t> {
    const Object value = TRY(about_value(TRY(object(node)).alive()));
    const int64_t number = TRY(about_value(value.integer()));
    // An unsigned `i - 1` that has wrapped around must not count from the end.
    if (number < 0 && value.type().kind() != Type::Kind::signed_integer)
      return fail("'{}' is {}, which is out of range", node.text, static_cast<uint64_t>(number));
    return number;
  };
  Result<int64_t> result = blaming(node, evaluated());
  if (!result && result.error().kind == Error::Kind::about_value) {
    result.error().message = fmt::format("'{}': {}", node.text, result.error().message);
    result.error().kind = Error::Kind::other;
  }
  return result;
}

Result<std::vector<int64_t>> Evaluator::integers(const Node& node) {
  std::vector<int64_t> all;
  if (node.bare().kind == Node::Kind::list) {
    for (const Node& item : node.bare().children) {
      if (item.kind == Node::Kind::empty)
        return fail("'{}' has an empty place: expected integers with commas between", node.text);
      all.push_back(TRY(integer(item)));
    }
    return all;
  }
  const Term found = term(node).value_or(Term{});
  if (!found.tensor || found.tensor->layout.rank() != 1 || found.tensor->dtype->is_floating())
    return std::vector{TRY(integer(node))};
  TRY(check_rank(found.tensor->layout.shape[0]));
  for (Descriptor item = *found.tensor; std::ssize(all) < item.layout.shape[0];
       item.layout.offset += item.layout.strides[0])
    all.push_back(TRY(only_element(context, item)).integer);
  return all;
}

Result<std::vector<int64_t>> evaluate_integers(const Program& program, std::string_view list) {
  std::string text(trim(list));
  const size_t first_digit = text.find_first_not_of("([");
  const bool is_crossed = first_digit != npos && !text.substr(first_digit).starts_with("0x") &&
                          text[first_digit] != 'x' &&
                          text.find_first_not_of("0123456789xX ()[]") == npos;
  if (is_crossed) std::ranges::replace_if(text, [](char c) { return c == 'x' || c == 'X'; }, ',');
  const Flags none;
  return Evaluator(program, none, DeviceAccess::not_asked).evaluate_integers(text);
}

Result<std::string> unquoted_string(std::string_view literal) {
  std::string text;
  for (size_t at = 1; at + 1 < literal.size(); ++at) {
    const bool is_escaped = literal[at] == '\\';
    if (is_escaped) ++at;
    // This is how a listing writes a byte that is not printable.
    const bool has_digits = is_escaped && literal[at] == 'x' && at + 3 < literal.size();
    if (const auto byte = has_digits ? parse_integer(fmt::format("0x{}", literal.substr(at + 1, 2)))
                                     : std::nullopt) {
      text += static_cast<char>(*byte);
      at += 2;
      continue;
    }
    if (is_escaped && literal[at] != literal[0] && literal[at] != '\\')
      return fail(R"(expected \" or \\ as an escape in a key, found \{})", literal[at]);
    text += literal[at];
  }
  return text;
}

}  // namespace tensorpeek
