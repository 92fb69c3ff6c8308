#include "plugin/commands/find.h"

#include "formatter/base/text.h"
#include "formatter/styles/scalar_text.h"

namespace tensorpeek {
namespace {

constexpr size_t shown_matches = 10;

/// Whether a comparison that followed this expression would apply to only a part of it.
bool binds_loosely(std::string_view expression) {
  const auto tree = parse(expression);
  if (!tree) return false;
  const bool is_unfinished = !tree->expected.empty() && tree->symbol.empty();
  const bool is_shift = tree->symbol == "<<" || tree->symbol == ">>";
  return is_unfinished || (tree->kind == Node::Kind::binary && !is_shift &&
                           tree->symbol.find_first_of("<>=&|") != npos);
}

Result<Record> find(const Invocation& call) {
  return TRY(find_matches(call, TRY(parse_test(call.arguments.joined())))).record();
}

}  // namespace

Record Findings::record() const {
  const Header& header = report.header;
  Record record;
  record.add("count", search.count).words(" of ").add("elements", element_count(header.shape));
  record.words(search.count == 1 ? " elements is " : " elements are ")
      .add("condition", test.condition_text());
  if (header.dtype->kind == DType::Kind::complex && test.condition->is_ordering())
    record.words(" in magnitude");
  if (report.unreadable > 0)
    record.words(", and ").add("unreadable", report.unreadable).words(" cannot be read");

  std::vector<Datum> matches;
  matches.reserve(search.first.size());
  for (const auto& [flat_index, value] : search.first) {
    matches.push_back(Record()
                          .add("at", unravel(header.shape, flat_index))
                          .words(": ")
                          .add("value", Datum::number(scalar_text(value, *header.dtype))));
  }
  record.add("first", Datum::list(std::move(matches), "\n"));
  if (search.count > std::ssize(search.first)) record.words("\n...");
  return record.append(unsynced_record(report.unsynced));
}

Result<Test> parse_test(std::string_view line) {
  std::string_view expression = line;
  const Result<Condition> condition = take_condition(expression);
  if (expression.ends_with(',')) expression.remove_suffix(1);
  if (condition && !binds_loosely(expression)) return Test{std::string(expression), *condition};
  const auto tree = parse(line);
  const bool compares_with_nan =
      tree && tree->kind == Node::Kind::binary && keyword(tree->children[1].text) == "nan";
  if (!condition && (trim(line).empty() || compares_with_nan ||
                     (tree && !tree->expected.empty() && line.find('.') == npos)))
    return failure(condition.error());
  return Test{std::string(trim(line))};
}

Result<Findings> find_matches(const Invocation& call, const Test& test) {
  return find_matches(call, TRY(resolve_tensor(call, test.expression)), test);
}

Result<Findings> find_matches(const Invocation& call, const Descriptor& tensor, const Test& test) {
  if (!test.condition && tensor.dtype->kind != DType::Kind::boolean) {
    return fail(
        "expected a condition such as nan, inf, nonfinite or >3, or an expression of bools, found "
        "{} alone",
        tensor.header().type());
  }
  Search search(test.condition.value_or(Condition{Condition::Test::unequal}), tile_dtype(tensor),
                shown_matches);
  WalkReport report =
      TRY(walk(call.program, {&tensor},
               {device_access(call.arguments), Walk::Order::storage, Walk::Holes::skip},
               [&](const Chunk& chunk) -> Result<void> {
                 search.add(chunk.numbers(), chunk.indices);
                 return {};
               }));
  search.add_zeros(report.zeros);
  search.repeat(report.repeats);
  return Findings{test, std::move(search), std::move(report)};
}

extern const Command find_command{
    "find",
    "T nan|inf|nonfinite, or an expression of bools",
    "Count the elements that meet a condition, and show the first of them.",
    "tensor find abs(logits) > 1e4",
    Command::Operands::tensors,
    find};

}  // namespace tensorpeek
