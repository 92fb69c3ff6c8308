#include "plugin/commands/find.h"

#include "formatter/styles/scalar_text.h"
#include "plugin/commands/command.h"

namespace tensorpeek {
namespace {

constexpr size_t shown_matches = 10;

Result<Record> find(const Invocation& call) {
  const std::string line = call.arguments.joined();
  std::string_view expression = line;
  const Condition condition = TRY(take_condition(expression));
  const Descriptor tensor = TRY(resolve_tensor(call, expression));
  return TRY(find_elements(call.program, tensor, condition, device_access(call.arguments)))
      .record();
}

}  // namespace

Record Findings::record() const {
  const Header& header = report.header;
  Record record;
  record.add("count", search.count).words(" of ").add("elements", element_count(header.shape));
  record.words(search.count == 1 ? " elements is " : " elements are ")
      .add("condition", condition.text);
  if (header.dtype->kind == DType::Kind::complex && condition.is_ordering())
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

Result<Findings> find_elements(const Program& program, const Descriptor& tensor,
                               const Condition& condition, DeviceAccess access) {
  Search search(condition, tile_dtype(tensor), shown_matches);
  WalkReport report =
      TRY(walk(program, {&tensor}, {access, Walk::Order::storage, Walk::Holes::skip},
               [&](const Chunk& chunk) -> Result<void> {
                 search.add(chunk.numbers(), chunk.indices);
                 return {};
               }));
  search.add_zeros(report.zeros);
  search.repeat(report.repeats);
  return Findings{condition, std::move(search), std::move(report)};
}

extern const Command find_command{
    "find",
    "T nan|inf|nonfinite|>X|>=X|<X|<=X|==X|!=X",
    "Count the elements that meet a condition, and show the first of them.",
    "tensor find logits >1e4",
    Command::Operands::tensors,
    find};

}  // namespace tensorpeek
