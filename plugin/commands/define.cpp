#include <fmt/ranges.h>

#include "plugin/commands/command.h"
#include "plugin/libraries/defined/definition.h"

namespace tensorpeek {
namespace {

Result<Record> define(const Invocation& call) {
  const std::string file = unquoted(call.arguments.joined());
  if (file.empty()) return fail("expected a file, found nothing: tensor define FILE.toml");

  const std::vector<Definition> definitions = TRY(read_definitions(file));
  TRY(check_definitions(call.program, definitions));
  std::vector<Datum> names;
  for (const Definition& definition : definitions) {
    call.session.registry().define({definition.name, [definition](const Object& object) {
                                      return read_defined(definition, object);
                                    }});
    names.emplace_back(definition.name);
  }
  return Record().words("defined ").add("defined", Datum::list(std::move(names), "", ", "));
}

}  // namespace

extern const Command define_command{"define",
                                    "FILE.toml",
                                    "Teach tensorpeek your own tensor types, by member paths.",
                                    "tensor define my-types.toml",
                                    Command::Operands::file,
                                    define};

}  // namespace tensorpeek
