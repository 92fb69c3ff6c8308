#include "plugin/views/changes.h"

#include <list>

#include "formatter/base/table.h"
#include "plugin/tensor/copy.h"
#include "plugin/tensor/math/elementwise.h"

namespace tensorpeek {
namespace {

constexpr int64_t largest_compared_bytes = int64_t{1} << 30;
constexpr size_t most_histories = 2;  // The viewer shows no more tensors at once.

struct History {
  std::string expression;
  std::string function;  // The same name is another variable in another call.
  uint64_t stop;
  std::optional<Descriptor> now, before;
};

/// The latest to be used is first.
struct Histories : std::list<History> {};

/// Names the function, and the place of its frame, which differs in a recursion and between
/// threads.
std::string current_function(const Program& program) {
  const auto frame = program.frames().frame();
  if (!frame) return {};
  const Frame::Point point = frame->point();
  const std::vector<InlineLevel> levels = frame->levels_at(point.pc - (point.is_caller ? 1 : 0));
  const std::string name =
      point.inline_depth < levels.size() ? levels[point.inline_depth].function : "";
  return fmt::format("{} {}", name, frame->stack().end);
}

Result<void> check_compared_size(int64_t bytes) {
  if (bytes <= largest_compared_bytes) return {};
  return fail("marking changes takes a copy of {}, and the limit is {}: add a subscript",
              byte_size(bytes), byte_size(largest_compared_bytes));
}

/// A NaN that stays a NaN has not changed.
Result<Descriptor> differing(const Descriptor& a, const Descriptor& b) {
  const Descriptor unequal = TRY(elementwise(Operation::unequal, {a, b}));
  if (!a.dtype->is_floating()) return unequal;
  const auto is_number = [](const Descriptor& x) { return elementwise(Operation::equal, {x, x}); };
  const Descriptor either =
      TRY(elementwise(Operation::bit_or, {TRY(is_number(a)), TRY(is_number(b))}));
  return elementwise(Operation::bit_and, {unequal, either});
}

}  // namespace

Result<std::optional<Descriptor>> changes_in(const Program& program, const std::string& expression,
                                             const Descriptor& tensor, DeviceAccess access) {
  TRY(check_has_values(tensor));
  auto& histories = program.until_exit().get<Histories>();
  const std::string function = current_function(program);
  const auto found = std::ranges::find_if(histories, [&](const History& history) {
    return history.expression == expression && history.function == function;
  });
  if (found == histories.end()) {
    histories.push_front({expression, function});
    if (histories.size() > most_histories) histories.pop_back();
  } else {
    histories.splice(histories.begin(), histories, found);
  }

  History& history = histories.front();
  if (!history.now || history.stop != program.info().stop) {
    history.before = std::exchange(history.now, std::nullopt);
    history.now = TRY(copy_to_keep(program, tensor, access, check_compared_size)).tensor;
    history.stop = program.info().stop;
  }
  if (!history.before || history.before->layout.shape != tensor.layout.shape) return std::nullopt;
  return TRY(differing(tensor, *history.before));
}

void forget_changes(const Program& program, const std::string& expression) {
  program.until_exit().get<Histories>().remove_if(
      [&](const History& history) { return history.expression == expression; });
}

}  // namespace tensorpeek
