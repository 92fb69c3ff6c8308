#include "plugin/operators/questions.h"

#include <algorithm>

#include "formatter/array/ggml_dtypes.h"
#include "formatter/base/table.h"
#include "formatter/base/text.h"
#include "plugin/libraries/library.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

/// Much of libtorch and of the standard library is compiled into the user's own binary.
bool is_library_header(std::string_view path) {
  constexpr std::array directories = {"/ATen/",          "/c10/",           "/torch/csrc/",
                                      "/torch/include/", "/include/torch/", "/include/c++/",
                                      "/pybind11/"};
  return std::ranges::any_of(directories, [&](auto part) { return path.find(part) != npos; });
}

/// Leaves out the parameters, which some debuggers put after a function's name.
std::string_view without_parameters(std::string_view function) {
  const size_t after_operator = function.find("operator()") + std::size("operator()") - 1;
  const size_t open = function.find('(', function.find("operator()") == npos ? 1 : after_operator);
  return function.substr(0, open);
}

/// Goes by the function's own namespace. Its template arguments and return type may be in any.
bool is_library_function(std::string_view symbol) {
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < symbol.size() && (depth > 0 || symbol[i] != '('); ++i) {
    if (symbol.substr(i).starts_with("::operator") && depth == 0) break;
    depth += static_cast<int>(symbol[i] == '<') - static_cast<int>(symbol[i] == '>');
    if (symbol[i] == ' ' && depth == 0) start = i + 1;
  }
  return std::ranges::any_of(std::array{"at::", "c10::", "torch::", "std::"},
                             [&](auto name) { return symbol.substr(start).starts_with(name); });
}

void copy_text(std::string_view text, std::span<char> into) {
  text.copy(into.data(), into.size() - 1);
}

Result<const DType*> reported_dtype(std::string_view name) {
  const DType* quantised = find_ggml_dtype(name);
  return quantised != nullptr && quantised->block_size > 1 ? quantised : parse_dtype(name);
}

/// Describes a tensor that is only the agent's copy, or that has been overwritten.
Result<Descriptor> read_without_object(const Program& program, const ReportedTensor& reported) {
  Descriptor tensor{.dtype = TRY(reported_dtype(TRY(read_text(program, reported.dtype)))),
                    .layout = {TRY(read_items(program, reported.shape)),
                               TRY(read_items(program, reported.strides)), reported.offset}};
  TRY(check_rank(std::ssize(tensor.layout.shape)));
  if (tensor.layout.strides.size() != tensor.layout.rank())
    return fail("the agent's memory has been overwritten");
  if (reported.copy == 0)
    tensor.no_values_reason = reported.is_overwritten
                                  ? "it has been overwritten in place"
                                  : "its values were not kept when the program went on";
  tensor.source = in_program(reported.copy, {}, {.is_counted = true});
  return tensor;
}

}  // namespace

PendingQuestion pending_question(const Program& program) {
  const auto mailbox = find_mailbox(program);
  if (!mailbox) return {};
  static_assert(offsetof(Mailbox, subject) - offsetof(Mailbox, question) ==
                offsetof(PendingQuestion, subject));
  return program.read<PendingQuestion>(*mailbox + offsetof(Mailbox, question))
      .value_or(PendingQuestion{});
}

Result<void> answer_call_site(const Program& program, Address call_site) {
  CallSite site{TRY(program.read<Address>(call_site))};
  const Address call = site.return_address - 1;
  const std::vector<SourceLine> lines = program.symbols().source_lines_at(call);
  const auto users = std::ranges::find_if_not(lines, is_library_header, &SourceLine::path);
  if (users != lines.end()) {
    site.kind = CallSite::Kind::source_line;
    site.line = users->line;
    copy_text(users->path, site.file);
    copy_text(without_parameters(users->function), site.function);
    return write_value(program, call_site, site);
  }
  const std::string name = lines.empty() ? program.symbols().symbol_at(call).name : "";
  const bool is_library = name.empty() || name == "_start" || is_library_function(name);
  site.kind = is_library ? CallSite::Kind::library_header : CallSite::Kind::function_only;
  copy_text(without_parameters(name), site.function);
  return write_value(program, call_site, site);
}

Result<Descriptor> read_reported(const Program& program, const Report& report,
                                 const ReportedTensor& reported) {
  const std::string name = TRY(read_text(program, report.library));
  const auto library = std::ranges::find(observed_libraries(), name, &ObservedLibrary::name);
  if (library == observed_libraries().end()) return fail("the agent's memory has been overwritten");
  Descriptor tensor = TRY(reported.object != 0 ? library->read_tensor(program, reported.object)
                                               : read_without_object(program, reported));
  tensor.library = library->name;
  tensor.dialect = dialect_of(library->name);
  return validate(program, std::move(tensor));
}

std::optional<Result<Descriptor>> operator_tensor(const Program& program, std::string_view name) {
  const bool is_input = name.starts_with("in");
  if (!is_input && !name.starts_with("out")) return std::nullopt;
  const auto index = parse_integer(name.substr(is_input ? 2 : 3));
  if (!index) return std::nullopt;
  const auto [question, subject] = pending_question(program);
  if (question != Question::report) return std::nullopt;
  return [&, address = subject]() -> Result<Descriptor> {
    const auto report = TRY(program.read<Report>(address));
    const auto tensors = TRY(read_items(program, is_input ? report.inputs : report.outputs));
    if (*index >= std::ssize(tensors))
      return fail("there is no @{}: the operator has {}", name,
                  counted(std::ssize(tensors), is_input ? "input tensor" : "output tensor"));
    return read_reported(program, report, tensors[*index]);
  }();
}

}  // namespace tensorpeek
