// An editor's debug adapters disagree on where a command's output goes, and on how much of it. So
// the extension puts its question in a file, and reads the answer from another.

#include "formatter/base/text.h"
#include "formatter/files/file.h"
#include "plugin/commands/command.h"

namespace tensorpeek {
namespace {

constexpr int64_t longest_question = 1 << 16;

Result<Record> answer_to(const Invocation& call, std::string_view question) {
  const size_t space = std::min(question.find(' '), question.size());
  const Command& command = *TRY(command_named(question.substr(0, space)));
  if (command.name == "answer") return fail("a question cannot be another 'answer'");
  const std::string line = fmt::format("{} --json", question.substr(space));
  return command.run({call.session, call.program, TRY(command.parse(line, call.session.options))});
}

Result<Record> answer(const Invocation& call) {
  const std::string name = unquoted(call.arguments.joined());
  if (name.empty()) return fail("expected the name of a file that holds a command");
  const InputFile question = TRY(InputFile::open(name));
  if (question.size() > longest_question)
    return fail("expected a command of up to {} bytes, found {}", longest_question,
                question.size());
  OutputFile file = TRY(OutputFile::create(name + ".json", false));
  const auto record = answer_to(call, trim(TRY(question.start(longest_question))));
  TRY(file.write(record ? record->json() : Record().add("error", record.error().message).json()));
  TRY(file.commit());
  return Record();
}

}  // namespace

extern const Command answer_command{
    "answer",
    "FILE",
    "Run the tensor command in a file, for an editor, and write its JSON to FILE.json.",
    "tensor answer /tmp/question",
    Command::Operands::file,
    answer};

}  // namespace tensorpeek
