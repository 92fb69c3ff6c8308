#include "formatter/trace_diff/run.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "formatter/array/ggml_dtypes.h"
#include "formatter/array/minifloat.h"
#include "formatter/base/text.h"
#include "formatter/files/budget.h"
#include "formatter/trace_diff/flow.h"

namespace tensorpeek {
namespace {

using Role = Step::Role;

/// Returns the relative error that rounding alone can reach in a model of this dtype.
double usual_tolerance(const DType& dtype) {
  constexpr double of_bfloat16 = 0.1;
  // A product with quantised weights rounds its other operand to 8 bits, which bfloat16 also has.
  if (dtype.block_size > 1) return of_bfloat16;
  if (!dtype.is_floating()) return 0;
  if (dtype.minifloat == nullptr) return dtype.fits_float32() ? 1e-4 : 1e-9;
  if (dtype.minifloat->mantissa_bits >= 10) return 0.02;
  return dtype.minifloat->mantissa_bits >= 7 ? of_bfloat16 : 0.5;
}

/// Gives 0 for a dtype that is not known, as for an integer.
double usual_tolerance(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, double> table;
    for (const DType& dtype : all_dtypes()) table.emplace(dtype.name, usual_tolerance(dtype));
    for (int number = 0; number <= UINT8_MAX; ++number) {
      if (const auto dtype = ggml_dtype(number))
        table.emplace((*dtype)->name, usual_tolerance(**dtype));
    }
    return table;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? 0 : found->second;
}

/// Gives `add` for `aten::add_.Tensor`, `aten::_foreach_add` and ggml's `ADD`.
std::string plain_name(std::string_view name) {
  name.remove_prefix(name.rfind(':') + 1);
  name = name.substr(0, name.find('.'));
  for (const std::string_view prefix : {"_", "_", "foreach_", "native_"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return keyword(name.substr(0, name.find_last_not_of('_') + 1));
}

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

Role role_of(std::string_view name, size_t inputs) {
  if (is_among(name, {"to", "to_copy", "type_as", "copy", "clone", "contiguous", "reshape",
                      "reshape_as", "flatten", "detach", "lift_fresh", "select_backward",
                      "slice_backward", "cpy", "cont", "dup"}))
    return Role::copy;
  if (is_among(name, {"linear", "addmm", "addmv", "baddbmm"}))
    return inputs == 2 ? Role::product : Role::linear;
  return is_among(name, {"matmul", "mm", "mv", "bmm", "mul_mat"}) ? Role::product : Role::other;
}

size_t mixed(size_t hash, size_t more) { return (hash ^ more) * 0x100000001b3; }

size_t text_hash(std::string_view text) { return std::hash<std::string_view>()(text); }

/// Returns what the steps of an operator have in common.
Step operator_step(const TracedOperator& traced, const std::string& name, TraceLine line) {
  Step step{.line = line,
            .role = traced.is_view ? Role::view : role_of(name, traced.inputs.size())};
  step.is_constant = traced.inputs.empty() || name.ends_with("_like") || name.starts_with("new_");
  step.kind = step.role == Role::other ? text_hash(name) : static_cast<size_t>(step.role);
  // Two runs may have the same sources in different directories.
  const std::string_view file = std::string_view(traced.file).substr(traced.file.rfind('/') + 1);
  if (traced.line > 0)
    step.place = mixed(mixed(text_hash(file), traced.line), text_hash(traced.node));
  for (size_t i = 0; i < std::min(traced.inputs.size(), step.input_elements.size()); ++i)
    step.input_elements[i] = element_count(traced.inputs[i].shape);
  return step;
}

bool has_floats(const TracedTensor& tensor) { return usual_tolerance(tensor.dtype) > 0; }

/// An operator that loses an input's values, as `isnan` and `argmax` do, cannot vouch for them.
Flow::Use use_of(const TracedOperator& traced, std::string_view name, size_t index) {
  using enum Flow::Use;
  const TracedTensor& input = traced.inputs[index];
  const auto any_output = [&](const auto& test) {
    return std::ranges::any_of(traced.outputs, test);
  };
  if (index > 0 && name.ends_with("_as")) return nothing;
  // A view reads only the elements that it shows.
  if (traced.is_view)
    return any_output([](const TracedTensor& view) { return !view.figures; }) ? nothing : place;
  const auto replaces_input = [&](const TracedTensor& output) {
    return output.storage == input.storage && output.part == input.part;
  };
  if (is_among(name, {"zero", "fill", "copy"}) && any_output(replaces_input)) return place;
  return has_floats(input) && !any_output(has_floats) ? nothing : values;
}

class RunBuilder {
 public:
  RunBuilder(TracedRun& run, std::optional<double> rtol)
      : run_(run), flow_(run.steps), rtol_(rtol) {}

  Result<void> add(const TracedOperator& traced, TraceLine line) {
    const std::string name = plain_name(traced.name);
    Step step = operator_step(traced, name, line);
    // A float32 result still has the error of the bfloat16 ones that it was computed from.
    double loosest = 0;
    for (size_t i = 0; i < traced.inputs.size() && !step.is_constant; ++i)
      loosest = std::max(loosest, flow_.read(traced.inputs[i], use_of(traced, name, i)));
    for (const auto* tensors : {&traced.inputs, &traced.outputs}) {
      for (const TracedTensor& tensor : *tensors)
        loosest = std::max(loosest, usual_tolerance(tensor.dtype));
    }
    if (!traced.is_view) {
      ++run_.operators;
      if (std::ranges::none_of(traced.outputs, [](auto& one) { return one.figures.has_value(); }))
        ++run_.without_figures;
    }
    for (const TracedTensor& output : traced.outputs) {
      if (traced.is_view) step.kind = mixed(text_hash(name), output.part);
      step.is_floating = has_floats(output);
      step.tolerance = rtol_.value_or(step.is_floating ? loosest : 0);
      step.elements = element_count(output.shape);
      step.is_test = step.elements == 1 && output.dtype == "bool";
      step.is_in_place = output.is_in_place;
      step.destination = output.is_in_place ? output.part : 0;
      step.shape = 1;
      for (const int64_t size : output.shape)
        step.shape = size == 1 ? step.shape : mixed(step.shape, size);
      step.figures = output.figures;
      TRY(append(step, traced.thread));
      flow_.write(output, loosest);
      ++step.output;
    }
    return {};
  }

 private:
  Result<void> append(Step step, int thread_id) {
    std::vector<Step>& steps = run_.steps;
    // The steps are about to double, and the flow and the alignment take some more for each.
    if (steps.size() == steps.capacity())
      TRY(check_room_to_read(run_.trace.file().name(),
                             4 * std::ssize(steps) * int64_t{sizeof step}));
    if (step.role != Role::view) follow_thread(step, thread_id);
    steps.push_back(std::move(step));
    return {};
  }

  /// Relates the next step to the one before it in its thread.
  void follow_thread(Step& step, int thread_id) {
    const auto [latest, is_new] = latest_of_thread_.try_emplace(thread_id);
    if (is_new) {
      step.thread = run_.threads++;
    } else {
      Step& before = run_.steps[latest->second];
      step.thread = before.thread;
      before.has_bias_next = before.role == Role::product && step.kind == addition_ &&
                             before.elements == step.elements;
      if (before.has_bias_next) step.role = Role::bias;
    }
    latest->second = run_.steps.size();
  }

  TracedRun& run_;
  Flow flow_;
  std::optional<double> rtol_;
  size_t addition_ = text_hash("add");
  std::unordered_map<int, size_t> latest_of_thread_;
};

}  // namespace

Result<TracedRun> read_run(const InputFile& file, std::optional<double> rtol,
                           const std::function<Result<void>(int64_t)>& progress) {
  TracedRun run{TRY(TraceFile::open(file))};
  RunBuilder builder(run, rtol);
  while (true) {
    const TraceLine line = run.trace.position();
    const auto traced = TRY(run.trace.next());
    if (!traced) return run;
    TRY(builder.add(*traced, line));
    TRY(progress(line.offset));
  }
}

}  // namespace tensorpeek
