#include "plugin/commands/methods.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "formatter/array/tiling.h"
#include "formatter/base/text.h"
#include "plugin/commands/bound_names.h"
#include "plugin/commands/command.h"
#include "plugin/expressions/snapshots.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

/// A breakpoint's condition makes results at every hit, so only the latest are kept.
constexpr size_t most_step_results = 64;
struct StepResults : std::map<StepId, Descriptor> {
  size_t memory_revision = 0;
};
struct StepCount {
  uint64_t value = 0;
};

/// A result is computed when it is read, so it is dropped once its operands may have changed.
StepResults& step_results(const Session& session, const Program& program) {
  StepResults& results = program.until_next_stop().get<StepResults>();
  if (std::exchange(results.memory_revision, session.memory_revision) != session.memory_revision)
    results.clear();
  return results;
}

Result<StepResult> to_step_result(const Invocation& call, const Descriptor& tensor) {
  if (tensor.layout.rank() == 0 && tensor.dtype->kind != DType::Kind::complex) {
    TRY(check_has_values(tensor));
    const Run only{tensor.layout.offset, 1, 0};
    const Sample sample =
        TRY(read_runs(call.program, tensor, {&only, 1}, device_access(call.arguments))).sample;
    const bool is_on_host = tensor.device.kind == Device::Kind::cpu;
    return StepNumber{tensor.dtype, sample.elements.front(),
                      is_on_host ? program_address(tensor, only.offset) : std::nullopt};
  }
  StepResults& results = step_results(call.session, call.program);
  if (results.size() == most_step_results) results.erase(results.begin());
  const StepId id{++call.program.session_state().get<StepCount>().value};
  results.emplace(id, tensor);
  return id;
}

/// libtorch's `/` on tensors is true division, so the debugger must not get an integer to divide.
StepNumber as_real(const StepNumber& number) {
  const bool is_signed = number.dtype->kind == DType::Kind::signed_integer;
  const double real = is_signed ? static_cast<double>(number.value.integer)
                                : static_cast<double>(number.value.natural);
  const bool is_integer = is_signed || number.dtype->kind == DType::Kind::unsigned_integer;
  if (!is_integer || std::abs(real) >= 0x1p53) return number;
  return {&dtype("float64"), {.real = real}};
}

/// Gives each operand of a step a name in the expression language, while it exists.
class StepNames {
 public:
  explicit StepNames(const Request& request) : request_(request) {}
  ~StepNames() {
    for (const std::string& name : snapshots_) snapshots_of(request_.program).erase(name);
  }
  StepNames(const StepNames&) = delete;
  StepNames& operator=(const StepNames&) = delete;

  Result<std::string> name(const StepOperand& operand, bool is_first) {
    if (const auto* number = std::get_if<std::string>(&operand)) return *number;
    if (const auto* value = std::get_if<Value>(&operand))
      return bindings.emplace(is_first ? "$this" : "$other", *value).first->first;
    std::string name = is_first ? "this" : "other";
    const Descriptor result = TRY(step_result(request_, std::get<StepId>(operand)));
    while (!snapshots_of(request_.program).emplace(name, result).second) name += '_';
    return '@' + snapshots_.emplace_back(name);
  }

  Bindings bindings;

 private:
  const Request& request_;
  std::vector<std::string> snapshots_;
};

/// Eigen and Armadillo take one index to count all elements, in the order in which they are stored.
Result<Layout> linear_layout(const Descriptor& matrix) {
  const Layout& layout = matrix.layout;
  const bool is_vector =
      layout.rank() < 2 || std::ranges::count(layout.shape, element_count(layout.shape)) > 0;
  if (is_vector || (matrix.dialect->name == "Eigen" && layout.is_row_major())) return layout;
  Layout by_column = layout;
  std::swap(by_column.shape.back(), by_column.shape[layout.rank() - 2]);
  std::swap(by_column.strides.back(), by_column.strides[layout.rank() - 2]);
  if (matrix.dialect->name == "Armadillo" || by_column.is_row_major()) return by_column;
  return fail("expected {} indices into {}, found 1", layout.rank(), bracketed(layout.shape));
}

Result<Descriptor> linear_element(Descriptor matrix, const std::string& text) {
  const auto index = parse_integer(text);
  if (!index) return fail("expected an integer as an index, found {}", text);
  if (*index >= element_count(matrix.layout.shape))
    return fail("index {} is out of range for {}", text, matrix.header().type());
  matrix.layout = {{}, {}, offset_at(TRY(linear_layout(matrix)), *index)};
  return matrix;
}

Result<Descriptor> resolve_indices(const Invocation& call, const std::string& object,
                                   std::span<const std::string> indices) {
  const Descriptor whole = TRY(resolve_tensor(call, object));
  const std::string_view library = whole.dialect != nullptr ? whole.dialect->name : "";
  if (library != "Eigen" && library != "Armadillo")
    return resolve_tensor(call, fmt::format("{}[{}]", object, fmt::join(indices, ", ")));
  // The user may be assigning to the element, and these libraries do not count from the end.
  for (const std::string& index : indices) {
    if (index.starts_with('-'))
      return fail("index {} is out of range for {}", index, whole.header().type());
  }
  if (indices.size() == 1) return linear_element(whole, indices.front());
  return resolve_tensor(call, fmt::format("{}({})", object, fmt::join(indices, ", ")));
}

Result<Descriptor> resolve_method(const Invocation& call, std::string_view method,
                                  const std::string& object,
                                  std::span<const std::string> arguments) {
  if (is_indexing(method)) return resolve_indices(call, object, arguments);
  constexpr std::string_view prefix = "operator";
  if (!method.starts_with(prefix))
    return resolve_tensor(call,
                          fmt::format("{}.{}({})", object, method, fmt::join(arguments, ", ")));
  const std::string_view symbol = method.substr(prefix.size());
  if (arguments.empty()) return resolve_tensor(call, fmt::format("{}{}", symbol, object));
  return resolve_tensor(call, fmt::format("{} {} {}", object, symbol, arguments.front()));
}

}  // namespace

Result<StepResult> apply_method(const Request& request, std::string_view method,
                                std::span<const StepOperand> operands) {
  StepNames names(request);
  std::vector<std::string> texts;
  for (const StepOperand& operand : operands)
    texts.push_back(TRY(names.name(operand, texts.empty())));
  BoundNames bound(request.program, names.bindings, BoundNames::Unknown::bind);
  Invocation call{request.session, bound.program(request.session), {}};
  call.arguments.options = request.session.options;
  const Descriptor tensor =
      TRY(resolve_method(call, method, texts.front(), std::span(texts).subspan(1)));
  const StepResult result = TRY(to_step_result(call, tensor));
  const auto* number = std::get_if<StepNumber>(&result);
  const bool is_torchs = tensor.dialect != nullptr && tensor.dialect->name == "libtorch";
  return number != nullptr && is_torchs ? as_real(*number) : result;
}

Result<StepResult> evaluate_step(const Request& request, std::string_view line) {
  const Command operand_only{.operands = Command::Operands::tensors};
  const Invocation call{request.session, request.program,
                        TRY(operand_only.parse(line, request.session.options))};
  return to_step_result(call, TRY(resolve_tensor(call, call.arguments.joined())));
}

Result<Descriptor> step_result(const Request& request, StepId id) {
  const StepResults& results = step_results(request.session, request.program);
  if (const auto found = results.find(id); found != results.end()) return found->second;
  return fail("this result is no longer kept: evaluate it again, or use 'tensor snapshot'");
}

std::string step_text(const Request& request, StepId id, Form form) {
  const auto tensor = step_result(request, id);
  if (!tensor) return fmt::format("<{}>", tensor.error().message);
  const Options& options = request.session.options;
  const DeviceAccess access = device_access(options, form == Form::full);
  return form == Form::full ? full_form(request.program, *tensor, options, access).text()
                            : one_line_form(request.program, *tensor, options, access);
}

}  // namespace tensorpeek
