#include "plugin/commands/find.h"

#include "formatter/styles/scalar_text.h"
#include "plugin/commands/command.h"
#include "plugin/expressions/operand.h"

namespace tensorpeek {
namespace {

constexpr size_t shown_matches = 10;

Result<std::string> find(const Invocation& call) {
  const std::string line = call.arguments.joined();
  std::string_view expression = line;
  const Condition condition = TRY(take_condition(expression));
  const Descriptor tensor = TRY(resolve_tensor(call, expression));
  return TRY(find_elements(call.program, tensor, condition, device_access(call.arguments))).text();
}

}  // namespace

std::string Findings::text() const {
  const Header& header = report.header;
  const bool by_magnitude = header.dtype->kind == DType::Kind::complex && condition.is_ordering();
  std::string text = fmt::format("{} of {} elements {} {}{}", search.count,
                                 element_count(header.shape), search.count == 1 ? "is" : "are",
                                 condition.text, by_magnitude ? " in magnitude" : "");
  if (report.unreadable > 0) text += fmt::format(", and {} cannot be read", report.unreadable);
  for (const auto& [flat_index, value] : search.first)
    text += fmt::format("\n{}: {}", index_text(header.shape, flat_index),
                        scalar_text(value, *header.dtype));
  if (search.count > std::ssize(search.first)) text += "\n...";
  return text.append(report.caveat());
}

Result<Findings> find_elements(const Program& program, const Descriptor& tensor,
                               const Condition& condition, DeviceAccess access) {
  Search search(condition, tile_dtype(tensor), shown_matches);
  WalkReport report =
      TRY(walk(program, {&tensor}, {access, Walk::Order::storage, Walk::Holes::skip},
               [&](const Chunk& chunk) -> Result<void> {
                 search.add(chunk.numbers(), chunk.places);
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
