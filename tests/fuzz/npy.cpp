// The input is a .npy file.

#include "formatter/files/npy.h"

#include "plugin/commands/command.h"
#include "tests/fuzz/target.h"
#include "tests/unit/fake_debugger.h"

namespace tensorpeek {
namespace {

void run(std::string_view contents) {
  write_file("in.npy", contents);
  FakeDebugger debugger;
  const auto command = [&](std::string_view name, std::string_view line) {
    return debugger.command(name, line);
  };
  const auto shown = command("print", "in.npy");
  require_printable(outcome(shown));
  if (!shown) return;
  require(command("save", "in.npy out.npy").has_value(), "what can be shown can be saved");
  require(outcome(command("print", "out.npy")) == *shown, "a saved copy reads back the same");
}

std::vector<std::string> seeds() {
  using namespace std::string_literals;
  const std::string elements(96, '?');
  const std::string dict = R"({"descr":">c8","fortran_order":True,"shape":(2L,3L)})";
  std::vector<std::string> files = {"\x93NUMPY\2\0"s + static_cast<char>(dict.size()) + "\0\0\0"s +
                                    dict + elements};
  for (const DType& dtype : all_dtypes()) {
    if (const auto header = npy_header(dtype, {2, 3})) files.push_back(*header + elements);
  }
  return files;
}

}  // namespace

extern const Target npy{"npy", run, seeds};

}  // namespace tensorpeek
