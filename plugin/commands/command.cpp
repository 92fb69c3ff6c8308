#include "plugin/commands/command.h"

#include <algorithm>
#include <array>

#include "formatter/base/text.h"
#include "plugin/expressions/functions.h"
#include "plugin/expressions/operand.h"

namespace tensorpeek {

extern const Command answer_command, tile_command;
extern const Command catch_command, define_command, trace_command, watch_command, write_command;
extern const Command info_command, print_command, reset_command, set_command, show_command;
extern const Command break_command, diff_command, find_command, list_command, plot_command,
    save_command, snapshot_command, stats_command;

std::span<const Command* const> all_commands() {
  static constexpr std::array commands = {
      &print_command, &info_command,  &set_command,      &show_command,  &reset_command,
      &stats_command, &find_command,  &snapshot_command, &diff_command,  &save_command,
      &plot_command,  &break_command, &watch_command,    &catch_command, &trace_command,
      &list_command,  &write_command, &define_command,   &tile_command,  &answer_command,
  };
  return commands;
}

Result<const Command*> command_named(std::string_view name) {
  const auto found = std::ranges::find(all_commands(), name, &Command::name);
  if (found != all_commands().end()) return *found;
  std::vector<std::string_view> names;
  for (const Command* command : all_commands()) names.push_back(command->name);
  return fail("'{}' is not a tensor command: expected {}", name, alternatives(names));
}

namespace {

std::optional<std::vector<std::string>> candidates(const Command& command,
                                                   std::string_view previous,
                                                   std::string_view word) {
  if (command.operands == Command::Operands::file) return std::nullopt;
  const bool on_tensors = command.operands == Command::Operands::tensors;
  const bool after_flag = previous.starts_with("--");
  std::vector<std::string> words;
  if (word.starts_with('-') || command.operands == Command::Operands::none) {
    for (const Option* option : command.options())
      words.push_back(fmt::format("--{}", option->name));
    for (const Flag& flag : command.flags()) words.push_back(fmt::format("--{}", flag.name));
  } else if (const auto option = find_option(previous.substr(after_flag ? 2 : 0));
             option && after_flag == on_tensors) {
    for (const Option::Word& value : (*option)->words) words.emplace_back(value.text);
  } else if (previous == "--dtype") {
    for (const DType& dtype : all_dtypes()) words.emplace_back(dtype.name);
  } else if (on_tensors) {
    return std::nullopt;
  } else {
    for (const Option& known : all_options()) words.emplace_back(known.name);
  }
  return words;
}

}  // namespace

std::vector<Flag> Command::flags() const {
  std::vector<Flag> all = own_flags;
  if (operands == Operands::tensors)
    all.insert(all.end(), tensor_flags().begin(), tensor_flags().end());
  all.push_back({"json", "", "Gives the result as one JSON object on one line"});
  return all;
}

std::vector<const Option*> Command::options() const {
  std::vector<const Option*> used;
  for (const Option& option : all_options()) {
    const bool is_common = option.name == "device_reads" && operands == Operands::tensors;
    if (is_common || std::ranges::count(own_options, option.name) > 0) used.push_back(&option);
  }
  return used;
}

Result<Arguments> Command::parse(std::string_view line, const Options& in_force) const {
  return parse_arguments(line, flags(), options(), in_force);
}

std::string Command::details() const {
  std::string text = fmt::format("Usage: tensor {} {}\n\n", name, syntax);
  if (operands == Operands::tensors) {
    text +=
        "T is an expression on the program's tensors, @snapshots and files, as in\n"
        "max(abs(out[0] - ref.pt[\"logits\"])). It takes NumPy's operators and subscripts,\n"
        "and these functions, which are also methods:";
    size_t column = 80;
    for (const std::string_view function : function_names()) {
      column += function.size() + 1;
      if (column > 76) {
        text += "\n ";
        column = function.size() + 2;
      }
      text.append(" ").append(function);
    }
    text += "\n\n";
  }
  for (const Flag& flag : flags())
    text += fmt::format("  --{} {}\n      {}.\n", flag.name, flag.value, flag.purpose);
  for (const Option* option : options())
    text +=
        fmt::format("  --{} VALUE\n      As in 'tensor set', for this call alone.\n", option->name);
  if (operands == Operands::options) {
    for (const Option& option : all_options()) {
      text += fmt::format("  {}: {}\n      {}.\n", option.name, option.accepted(), option.purpose);
    }
  }
  return text + fmt::format("\nExample: {}", example);
}

Result<Reply> Request::run(std::string_view command, std::string_view line) const {
  const Command& named = *TRY(command_named(command));
  const Invocation call{session, program, TRY(named.parse(line, session.options))};
  const Options options_before = session.options;
  const size_t types_before = session.registry().revision();
  const size_t memory_before = session.memory_revision;
  const Record record = TRY(named.run(call));
  return Reply{call.arguments.has_flag("json") ? record.json() : record.text(),
               session.options != options_before || session.memory_revision != memory_before,
               session.registry().revision() != types_before};
}

Result<std::vector<Term>> resolve(const Invocation& call,
                                  std::initializer_list<std::string_view> expressions,
                                  bool takes_collections) {
  Evaluator evaluator(call.program, call.arguments, device_access(call.arguments));
  std::vector<Term> operands;
  for (const std::string_view expression : expressions)
    operands.push_back(
        TRY(evaluator.evaluate(expression, expressions.size() == 1, takes_collections)));
  TRY(evaluator.check_flags_used());
  return operands;
}

Result<Descriptor> resolve_tensor(const Invocation& call, std::string_view expression) {
  return *std::move(TRY(resolve(call, {expression})).front().tensor);
}

DeviceAccess device_access(const Arguments& arguments) {
  const DeviceAccess access = device_access(arguments.options, true);
  return access == DeviceAccess::read && arguments.flag("sync") ? DeviceAccess::sync_and_read
                                                                : access;
}

std::optional<std::vector<std::string>> complete_command(std::string_view name,
                                                         std::string_view line) {
  const auto command = command_named(name);
  if (!command) return std::nullopt;
  const size_t start = line.rfind(' ') + 1;
  const std::string_view word = line.substr(start);
  const std::string_view before = trim(line.substr(0, start));
  auto words = candidates(**command, before.substr(before.rfind(' ') + 1), word);
  if (words)
    std::erase_if(*words,
                  [&](const std::string& candidate) { return !candidate.starts_with(word); });
  return words;
}

}  // namespace tensorpeek
