#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "formatter/base/text.h"
#include "formatter/styles/scalar_text.h"
#include "plugin/commands/bound_names.h"
#include "plugin/commands/command.h"
#include "plugin/commands/find.h"
#include "plugin/commands/watched_memory.h"
#include "plugin/target/heap/freed.h"
#include "plugin/target/lifetime/activation.h"
#include "plugin/tensor/copy.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

constexpr int64_t most_watched_bytes = 1 << 20;
constexpr size_t shown_changes = 10;

/// The elements at one moment, and those that met the condition then.
struct WatchedState {
  Bytes elements;  // in row-major order
  int64_t match_count = 0;
  std::vector<int64_t> matches;  // rising flat indices, perhaps only the first

  bool has_match_not_in(const WatchedState& before) const {
    return match_count > before.match_count || !std::ranges::includes(before.matches, matches);
  }
};

struct Watch {
  Arguments arguments;
  std::string expression;
  /// There is at most one of these: a test of each element, or a boolean expression.
  std::optional<Condition> condition;
  std::string test;

  Descriptor tensor;
  std::optional<Activation> frame;
  Bindings names;
  WatchedState last;

  bool is_conditional() const { return condition || !test.empty(); }
};

/// The watches of one process, by key. No key is used again in a later run.
struct Watches : std::map<int, Watch> {};
struct WatchCount {
  int value = 0;
};

/// Takes `T`, `T nan` or `T, EXPRESSION`.
Result<Watch> parse_watch(const Arguments& arguments) {
  const std::string line = arguments.joined();
  const size_t comma = find_unnested(line, ",");
  Watch watch{arguments, std::string(trim(line.substr(0, comma)))};
  std::string_view rest = comma == npos ? line : trim(std::string_view(line).substr(comma + 1));
  if (comma != npos && rest.empty())
    return fail("expected a condition after the comma, found nothing");
  const std::string whole(rest);
  const auto condition = take_condition(rest);
  if (condition && comma == npos) watch.expression = trim(rest);
  if (condition && (trim(rest).empty() || trim(rest) == watch.expression)) {
    watch.condition = *condition;
  } else if (comma != npos) {
    watch.test = whole;
  }
  return watch;
}

/// The names of the test may have outlived their objects, which shows if T is no longer the same.
Result<Findings> findings_of_test(const Invocation& bound, const Watch& watch) {
  const Descriptor now = TRY(resolve_tensor(bound, watch.expression));
  TRY(check_has_values(now));
  const Layout& layout = watch.tensor.layout;
  if (now.layout.shape != layout.shape || now.layout.strides != layout.strides ||
      program_address(now, now.layout.offset) != program_address(watch.tensor, layout.offset))
    return fail("it no longer has the elements that are being watched");
  return find_matches(bound, TRY(parse_test(watch.test)));
}

Result<WatchedState> read_state(const Invocation& bound, const Watch& watch) {
  const Descriptor& tensor = watch.tensor;
  if (is_freed(bound.program, tensor.source->storage()->range_of(tensor).begin))
    return fail("its memory has been freed");
  if (watch.frame && has_returned(bound.program, *watch.frame))
    return fail("the function that held it has returned: delete this watchpoint");
  const DType& dtype = tile_dtype(tensor);
  WatchedState state{Bytes(copy_size(tensor))};
  std::optional<Search> search;
  if (watch.condition) search.emplace(*watch.condition, dtype, element_count(tensor.layout.shape));
  TRY(walk(bound.program, {&tensor}, {DeviceAccess::forbidden, Walk::Order::runs},
           [&](const Chunk& chunk) -> Result<void> {
             std::ranges::copy(chunk.bytes(),
                               &state.elements[chunk.indices[0] * dtype.block_bytes]);
             if (search) search->add(chunk.numbers(), chunk.indices);
             return {};
           }));
  if (!watch.test.empty()) search = TRY(findings_of_test(bound, watch)).search;
  if (!search) return state;
  state.match_count = search->count;
  for (const Search::Match& match : search->first) state.matches.push_back(match.flat_index);
  return state;
}

/// Reads the state in any frame, and returns the one that it replaces.
Result<WatchedState> advance(const Request& request, Watch& watch) {
  BoundNames names(request.program, watch.names, BoundNames::Unknown::refuse);
  const Invocation bound{request.session, names.program(request.session), watch.arguments};
  return std::exchange(watch.last, TRY(read_state(bound, watch)));
}

/// A line for each element that differs. Bytes are compared, so that a NaN equals itself.
std::vector<std::string> changes_since(const WatchedState& before, const Watch& watch) {
  const DType& dtype = tile_dtype(watch.tensor);
  const auto text = [&](const std::byte* bytes) {
    Element element;
    dtype.decode(bytes, 1, &element);
    return element_text(element, dtype);
  };
  const Shape& shape = watch.tensor.layout.shape;
  std::vector<std::string> lines;
  for (int64_t i = 0; i < element_count(shape); ++i) {
    const std::byte* old = &before.elements[i * dtype.block_bytes];
    const std::byte* now = &watch.last.elements[i * dtype.block_bytes];
    if (std::memcmp(old, now, dtype.block_bytes) == 0) continue;
    const std::string index = shape.empty() ? "" : bracketed(unravel(shape, i)) + ": ";
    lines.push_back(fmt::format("{}{} -> {}", index, text(old), text(now)));
  }
  return lines;
}

std::string report_of(const Watch& watch, std::vector<std::string> changes) {
  const Shape& shape = watch.tensor.layout.shape;
  if (shape.empty()) return fmt::format("{}: {}", watch.expression, changes.front());
  const size_t count = changes.size();
  if (count > shown_changes) {
    changes.resize(shown_changes);
    changes.emplace_back("...");
  }
  return fmt::format("{}: {} of {} elements changed\n{}", watch.expression, count,
                     element_count(shape), fmt::join(changes, "\n"));
}

Record reply_to(const Watch& watch, const Watchpoints& added) {
  const std::vector<int64_t>& numbers = added.numbers;
  Record record;
  record.words(numbers.size() == 1 ? "Watchpoint " : "Watchpoints ")
      .add("watchpoints", Datum(numbers).shown_as(fmt::to_string(fmt::join(numbers, ", "))))
      .words(numbers.size() == 1 ? " stops when " : " stop when ")
      .words(watch.condition ? "an element of " : "")
      .words(watch.test.empty() ? "" : "a write to ")
      .add("tensor", watch.expression);
  if (watch.condition) record.words(" becomes ").add("condition", watch.condition->text);
  if (!watch.test.empty()) record.words(" makes ").add("condition", watch.test).words(" true");
  if (!watch.is_conditional()) record.words(" changes");
  if (watch.last.match_count > 0)
    record.words("\nMatches so far, which do not stop it: ").add("matches", watch.last.match_count);
  if (added.is_software) {
    record.words(
        "\nThe hardware cannot watch it, so the debugger will step through the program. That is "
        "very slow, and may place another thread's write at the wrong line.");
  }
  return record.hidden("software", added.is_software);
}

Result<Record> set_watch(const Invocation& call, Watch watch) {
  if (call.program.info().kind != ProcessInfo::Kind::live)
    return fail("only a running program can be watched");
  BoundNames names(call.program, watch.names, BoundNames::Unknown::bind);
  const Invocation bound{call.session, names.program(call.session), call.arguments};
  watch.tensor = TRY(resolve_tensor(bound, watch.expression));
  const WatchedMemory memory = TRY(watched_memory(watch.tensor));
  const auto subscript = memory.fits_hardware ? std::nullopt : watchable_subscript(watch.tensor);
  const std::string advice =
      subscript ? fmt::format("The hardware can watch {}{}", watch.expression, *subscript) : "";
  const auto refusal = [&](std::string_view reason) {
    return fail("{}{}{}", reason, advice.empty() ? "" : ". ", advice);
  };
  if (copy_size(watch.tensor) > most_watched_bytes) return refusal("it has too many elements");

  watch.frame = activation_holding(call.program, memory.ranges.front().begin);
  watch.last = TRY(read_state(bound, watch));
  // These objects have been found alive in this frame, and another frame cannot judge them.
  for (auto& [text, value] : watch.names) {
    if (value.origin == Value::Origin::program) value.origin = Value::Origin::checked;
  }
  const int key = ++call.program.session_state().get<WatchCount>().value;
  const auto added = call.program.control().add_watchpoints(memory, key, call.arguments.joined());
  if (!added) return refusal(added.error().message);
  Record reply = reply_to(watch, *added);
  if (added->is_software && subscript) reply.words("\n" + advice);
  call.program.until_exit().get<Watches>().emplace(key, std::move(watch));
  return reply;
}

Result<Record> add_watch(const Invocation& call) {
  const Watch watch = TRY(parse_watch(call.arguments));
  if (watch.expression.empty()) return fail("expected a tensor, found nothing");
  auto reply = set_watch(call, watch);
  if (reply || reply.error().kind == Error::Kind::in_operand) return reply;
  return fail("cannot watch {}: {}", watch.expression, reply.error().message);
}

}  // namespace

// What cannot be checked stops the program too, or a missed write would look like a clean run.
std::optional<std::string> Request::reason_to_stop_at_write(int key) const {
  Watches& watches = program.until_exit().get<Watches>();
  const auto found = watches.find(key);
  if (found == watches.end())
    return "tensor watch was set in another process: delete this watchpoint, and set it again";
  Watch& watch = found->second;
  const auto before = advance(*this, watch);
  if (!before)
    return fmt::format("tensor watch cannot check {}: {}", watch.expression,
                       before.error().message);
  if (watch.is_conditional() && !watch.last.has_match_not_in(*before)) return std::nullopt;
  auto changes = changes_since(*before, watch);
  if (changes.empty()) return std::nullopt;
  return report_of(watch, std::move(changes));
}

void Request::refresh_watch(int key) const {
  Watches& watches = program.until_exit().get<Watches>();
  // A failure is reported at the next write.
  if (const auto found = watches.find(key); found != watches.end())
    std::ignore = advance(*this, found->second);
}

extern const Command watch_command{
    "watch",
    "T [CONDITION] | T, EXPRESSION",
    "Stop at the write that changes a tensor, or that makes a condition true.",
    "tensor watch x[3] nan",
    Command::Operands::tensors,
    add_watch};

}  // namespace tensorpeek
