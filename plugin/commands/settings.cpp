// `tensor set`, `tensor show` and `tensor reset`.

#include <fmt/ranges.h>

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/commands/command.h"

namespace tensorpeek {
namespace {

/// The options that the words name, or all of them.
Result<std::vector<const Option*>> named_options(const Arguments& arguments) {
  std::vector<const Option*> options;
  options.reserve(all_options().size());
  for (const std::string& name : arguments.words)
    options.push_back(TRY(find_option(unquoted(name))));
  if (options.empty()) {
    for (const Option& option : all_options()) options.push_back(&option);
  }
  return options;
}

Result<Record> set(const Invocation& call) {
  const std::string line = call.arguments.joined();
  auto words = split_unnested(line, " =,");
  std::erase(words, "");
  if (words.empty())
    return fail(
        "expected an option and its value, as in 'tensor set linewidth 120', found nothing");
  Options options = call.session.options;
  for (size_t i = 0; i < words.size(); i += 2) {
    TRY(TRY(find_option(words[i]))
            ->set(options, i + 1 < words.size() ? unquoted(std::string(words[i + 1])) : ""));
  }
  call.session.options = options;
  return Record();
}

Result<Record> show(const Invocation& call) {
  Record record;
  for (const Option* option : TRY(named_options(call.arguments)))
    record.line(std::string(option->name), Datum::number(option->show(call.session.options)));
  return record;
}

Result<Record> reset(const Invocation& call) {
  for (const Option* option : TRY(named_options(call.arguments)))
    (call.session.options.*option->field).reset();
  return Record();
}

}  // namespace

extern const Command set_command{"set",
                                 "OPTION VALUE",
                                 "Set an option for how tensors print.",
                                 "tensor set linewidth 120",
                                 Command::Operands::options,
                                 set};
extern const Command show_command{"show",
                                  "[OPTION]",
                                  "Show the options in force.",
                                  "tensor show precision",
                                  Command::Operands::options,
                                  show};
extern const Command reset_command{"reset",
                                   "[OPTION]",
                                   "Give one option, or all, the default value.",
                                   "tensor reset",
                                   Command::Operands::options,
                                   reset};

}  // namespace tensorpeek
