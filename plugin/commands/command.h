// The table of `tensor` commands, which gives both debuggers their help and completion.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plugin/commands/arguments.h"
#include "plugin/commands/session.h"
#include "plugin/expressions/evaluator.h"
#include "plugin/views/data.h"

namespace tensorpeek {

/// One use of a command.
struct Invocation {
  Session& session;
  Program program;
  Arguments arguments;
};

/// Evaluates a command's operands, and checks that each flag has applied to one of them. An operand
/// is a tensor, or may also be a collection if `takes_collections`.
Result<std::vector<Term>> resolve(const Invocation& call,
                                  std::initializer_list<std::string_view> expressions,
                                  bool takes_collections = false);
Result<Descriptor> resolve_tensor(const Invocation& call, std::string_view expression);

/// What `--sync` and the `device_reads` option allow a command.
DeviceAccess device_access(const Arguments& arguments);

struct Command {
  /// What its words are. A command on tensors also takes the tensor flags.
  enum class Operands : uint8_t { tensors, options, file, none };

  std::string_view name;
  std::string_view syntax;  // after the name
  std::string_view summary;
  std::string_view example;
  Operands operands;
  Result<Record> (*run)(const Invocation&);
  std::vector<Flag> own_flags;
  /// The options that change what it does, besides `device_reads`. Only those are flags too.
  std::vector<std::string_view> own_options;

  std::vector<Flag> flags() const;
  std::vector<const Option*> options() const;
  Result<Arguments> parse(std::string_view line, const Options& in_force) const;
  /// What follows the summary in the help.
  std::string details() const;
};

inline constexpr const char* tensor_command_summary = "Look at tensors, and choose how they print.";

std::span<const Command* const> all_commands();
Result<const Command*> command_named(std::string_view name);

/// The words that could end `line`. Nothing where the debugger should complete an expression.
std::optional<std::vector<std::string>> complete_command(std::string_view name,
                                                         std::string_view line);

}  // namespace tensorpeek
