#include <fmt/ranges.h>

#include "plugin/commands/command.h"
#include "plugin/libraries/defined/definition.h"
#include "plugin/libraries/library.h"

namespace tensorpeek {
namespace {

Result<std::string> define(const Invocation& call) {
  const std::string file = call.arguments.joined();
  if (file.empty()) return fail("expected a file, found nothing: tensor define FILE.toml");

  const std::vector<Definition> definitions = TRY(read_definitions(file));
  for (const Definition& definition : definitions) {
    // A template, or a type of a library that is not loaded yet, is checked when it is shown.
    if (const TypePtr type = call.program.debugger().find_type(definition.name))
      TRY(check_definition(call.program, definition, type));
  }
  std::vector<std::string_view> names;
  for (const Definition& definition : definitions) {
    define_type({definition.name,
                 [definition](const Object& object) { return read_defined(definition, object); }});
    names.push_back(definition.name);
  }
  return fmt::format("defined {}", fmt::join(names, ", "));
}

}  // namespace

extern const Command define_command{"define",
                                    "FILE.toml",
                                    "Teach tensorpeek your own tensor types, by member paths.",
                                    "tensor define my-types.toml",
                                    Command::Operands::file,
                                    define};

}  // namespace tensorpeek
