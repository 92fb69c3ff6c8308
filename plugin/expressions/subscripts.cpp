// The evaluator's subscripts, which are C++'s, NumPy's or a collection's.

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/expressions/evaluator.h"
#include "plugin/expressions/objects.h"
#include "plugin/expressions/operand.h"
#include "plugin/libraries/registry.h"
#include "plugin/libraries/type_erased.h"
#include "plugin/runtime/containers.h"
#include "plugin/runtime/maps.h"
#include "plugin/tensor/math/elementwise.h"
#include "plugin/tensor/math/selection.h"
#include "plugin/tensor/math/views.h"

namespace tensorpeek {
namespace {

bool is_none(const Node& node) { return node.kind == Node::Kind::name && node.text == "None"; }

bool is_single_index(const Node& subscript) {
  const Node& entry = subscript.children[1];
  return subscript.children.size() == 2 && entry.kind != Node::Kind::slice &&
         entry.kind != Node::Kind::ellipsis && !is_none(entry);
}

bool is_comparison(const Node& node) {
  return node.bare().kind == Node::Kind::binary &&
         node.bare().symbol.find_first_of("<>=") != npos && node.bare().symbol != "<<" &&
         node.bare().symbol != ">>";
}

Result<Slice> evaluate_slice(Evaluator& evaluator, const Node& node) {
  if (node.children.size() > 3)
    return fail("'{}' is not a slice: expected start:stop:step, found {} colons", node.text,
                node.children.size() - 1);
  std::array<std::optional<int64_t>, 3> bounds;
  for (size_t i = 0; i < node.children.size(); ++i) {
    const Node& bound = node.children[i];
    if (bound.kind != Node::Kind::empty && !is_none(bound))
      bounds[i] = TRY(evaluator.integer(bound));
  }
  if (bounds[2] == 0)
    return fail("the step of '{}' is 0: expected a positive or negative step", node.text);
  return Slice{bounds[0], bounds[1], bounds[2]};
}

/// A mask or a tensor of indices, which stands at `position` among the entries of a subscript.
struct AdvancedIndex {
  Descriptor index;
  size_t position;
};

/// libtorch takes a uint8 index for a mask.
Result<Descriptor> as_index(const Descriptor& tensor, const Descriptor& index) {
  const bool is_torchs = tensor.dialect != nullptr && tensor.dialect->name == "libtorch";
  return is_torchs && index.dtype->name == "uint8" ? cast(index, dtype("bool")) : index;
}

/// The other entries are applied first, with whole slices in the place of the advanced one.
Result<Descriptor> apply_advanced(const ReadContext& context, const Descriptor& tensor,
                                  Subscript entries, const AdvancedIndex& advanced) {
  const auto is_integer = [](const auto& entry) { return std::holds_alternative<int64_t>(entry); };
  const auto at = entries.begin() + static_cast<int64_t>(advanced.position);
  const auto after = std::find_if_not(at, entries.end(), is_integer);
  const auto before = std::find_if_not(std::make_reverse_iterator(at), entries.rend(), is_integer);
  if (std::any_of(after, entries.end(), is_integer) ||
      std::any_of(before, entries.rend(), is_integer))
    return fail(
        "NumPy would move the axes of an index that is apart from an integer: use two subscripts");

  const size_t covered =
      advanced.index.dtype->kind == DType::Kind::boolean ? advanced.index.layout.rank() : 1;
  entries.insert(at, covered, Slice{});
  const Descriptor view = TRY(subscripted(tensor, entries));
  const auto gives_axis = [](const auto& entry) {
    return std::holds_alternative<Slice>(entry) || std::holds_alternative<NewAxis>(entry);
  };
  const auto start = entries.begin() + static_cast<int64_t>(advanced.position);
  const bool follows_ellipsis = std::any_of(entries.begin(), start, [](const auto& entry) {
    return std::holds_alternative<Ellipsis>(entry);
  });
  const size_t axis = follows_ellipsis
                          ? view.layout.rank() - std::count_if(start, entries.end(), gives_axis)
                          : std::count_if(entries.begin(), start, gives_axis);
  return select(context, view, axis, advanced.index);
}

}  // namespace

/// The rank of `--shape` matters only for an array of arrays, and is otherwise given as 0.
Result<size_t> Evaluator::rank_of_shape_for(const Type& array) {
  const auto shape = arguments_.flags.find("shape");
  if (shape == arguments_.flags.end() || !array.target() ||
      array.target()->kind() != Type::Kind::array)
    return 0;
  return TRY(tensorpeek::evaluate_integers(program(), shape->second)).size();
}

namespace {

bool has_no_axes(const Term& term) { return term.tensor && term.tensor->layout.rank() == 0; }

}  // namespace

Result<Term> Evaluator::subscript(const Node& node) {
  const Term whole = TRY(stated(node.children[0]));
  if (whole.collection) return keyed(*whole.collection, node);
  if (whole.indices)
    return fail("it has values and indices: write .values or .indices before the subscript");
  const auto numpy = [&]() -> Result<Term> { return Term{.tensor = TRY(numpy_subscript(node))}; };
  if (whole.tensor) return numpy();

  const Node& entry = node.children[1];
  const Object owner =
      whole.object ? TRY(about_value(opened(*whole.object))) : integer_object(program(), 0);
  if (is_map(owner.type())) return Term{TRY(about_value(element(owner, node)))};
  if (entry.kind == Node::Kind::string && entry.text.starts_with('"')) {
    if (const Collection inside = TRY(about_value(collection_in(owner))); !inside.empty())
      return keyed(inside, node);
  }
  const Object bare = TRY(about_value(unwrap_pointer(owner)));
  const size_t rank = TRY(rank_of_shape_for(bare.type()));

  // A container of other things than numbers takes no slice, so `a::b` is a qualified name there.
  // It is one in an array of structs too, unless `a` is a value.
  const bool is_qualified =
      entry.kind == Node::Kind::slice && node.children.size() == 2 && is_member_path(entry.text) &&
      (!is_tensor(whole) ||
       (!takes_numpy_subscripts(bare, arguments_, rank) && !term(entry.children[0])));
  if (!is_qualified &&
      (!is_single_index(node) || is_comparison(entry) || is_tensor(term(entry).value_or(Term{})))) {
    const Term index = term(entry).value_or(Term{});
    const bool is_one_number = is_single_index(node) && (!is_tensor(index) || has_no_axes(index));
    if (is_tensor(whole)) return numpy();
    if (!is_one_number) return Term{.has_buffer = true};
  }
  if (!takes_numpy_subscripts(bare, arguments_, rank))
    return Term{TRY(about_value(element(owner, node)))};
  const bool is_buffer =
      whole.is_undecided() || is_sequence(bare.type()) ||
      (bare.type().kind() == Type::Kind::pointer && !is_type_erased(bare.type()) &&
       !registry_of(program()).knows(bare.type().target()));
  return is_buffer ? Term{.has_buffer = true} : numpy();
}

Result<Descriptor> Evaluator::numpy_subscript(const Node& node) {
  return numpy_subscript(node, TRY(tensor_reading(node.children[0], true)));
}

Result<Descriptor> Evaluator::numpy_subscript(const Node& node, const Descriptor& whole) {
  const std::string_view text = node.text.substr(node.symbol.data() - node.text.data());
  Subscript entries;
  std::optional<AdvancedIndex> advanced;
  for (const Node& entry : std::span(node.children).subspan(1)) {
    if (entry.kind == Node::Kind::empty)
      return fail("{} has an empty place: expected an index, a slice, '...' or None", text);
    if (entry.kind == Node::Kind::ellipsis) {
      entries.emplace_back(Ellipsis{});
    } else if (is_none(entry)) {
      entries.emplace_back(NewAxis{});
    } else if (entry.kind == Node::Kind::slice) {
      entries.emplace_back(TRY(evaluate_slice(*this, entry)));
    } else if (const Term found = term(entry).value_or(Term{});
               (is_tensor(found) || (found.has_buffer && is_comparison(entry))) &&
               TRY(tensor(entry)).layout.rank() > 0) {
      if (advanced) return fail("{} has two masks or lists of indices: expected one at most", text);
      advanced = {TRY(as_index(whole, TRY(tensor(entry)))), entries.size()};
    } else if (found.tensor ? found.tensor->dtype->kind == DType::Kind::boolean
                            : keyword(entry.text) == "true" || keyword(entry.text) == "false") {
      return fail("{} has one bool as an index, which C++ and NumPy read differently", text);
    } else {
      entries.emplace_back(TRY(integer(entry)));
    }
  }
  const auto ellipses = std::ranges::count_if(
      entries, [](const auto& entry) { return std::holds_alternative<Ellipsis>(entry); });
  if (ellipses > 1) return fail("{} has '...' {} times: expected it once at most", text, ellipses);
  return advanced ? apply_advanced(context, whole, entries, *advanced)
                  : subscripted(whole, entries);
}

Result<Term> Evaluator::keyed(const Collection& collection, const Node& node) {
  const Node& entry = node.children[1];
  if (node.children.size() == 2 && entry.kind == Node::Kind::string)
    return Term{.collection =
                    TRY(about_value(under_key(collection, TRY(unquoted_string(entry.text)))))};
  // An integer is a key if there is such a key, and otherwise an index into the only tensor.
  const auto index = is_single_index(node) ? integer(entry) : fail("not a key");
  const auto found =
      index.and_then([&](int64_t key) { return under_key(collection, std::to_string(key)); });
  if (found || (index && collection.size() != 1))
    return Term{.collection = TRY(about_value(found))};
  return Term{.tensor = TRY(numpy_subscript(node))};
}

}  // namespace tensorpeek
