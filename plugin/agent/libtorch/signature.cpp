// FunctionSchema { string name, overload; vector<Argument> arguments, returns; ... }
// Argument       { string name; TypePtr type, real_type; optional<int> size;
//                  optional<IValue> default_value; AliasInfo* alias; bool keyword_only, is_out; }
// AliasInfo      { unordered_set before, after; vector contained; bool is_write; }

#include "plugin/agent/libtorch/signature.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <unordered_map>

namespace tensorpeek::agent::torch {
namespace {

// These names have no namespace, no `_foreach_` or `special_`, and no underscore at either end.
// clang-format off
constexpr auto allocating = std::to_array<std::string_view>({
    "empty", "empty_like", "empty_strided", "empty_permuted", "new_empty", "new_empty_strided",
    "resize", "resize_as", "resize_output", "set", "lift_fresh"});
constexpr auto describing = std::to_array<std::string_view>({
    "as_strided", "detach", "rename", "requires_grad", "record_stream", "set_data", "squeeze",
    "swapaxes", "swapdims", "t", "transpose", "unsqueeze", "backward", "retain_grad",
    "make_dual", "unpack_dual"});
constexpr auto moving = std::to_array<std::string_view>({
    "alias_copy", "cat", "clone", "concat", "concatenate", "constant_pad_nd", "contiguous", "copy",
    "diag", "diag_embed", "expand_copy", "fill", "fill_diagonal", "flatten", "flip", "full",
    "full_like", "gather", "hstack", "index", "index_copy", "index_fill", "index_put",
    "index_put_impl", "index_select", "lift_fresh_copy", "masked_fill", "masked_scatter",
    "masked_select", "narrow_copy", "new_full", "pad", "pad_sequence", "pin_memory", "put",
    "repeat", "repeat_interleave", "reshape", "roll", "scalar_tensor", "scatter", "select_scatter",
    "slice_scatter", "stack", "take", "tile", "to", "to_copy", "tril", "triu", "type_as", "vstack",
    "where"});
/// These do not read the tensor that they write.
constexpr auto overwriting = std::to_array<std::string_view>({
    "bernoulli", "cauchy", "copy", "exponential", "fill", "geometric", "log_normal", "normal",
    "random", "uniform", "zero"});
/// These do not turn -inf into +inf.
constexpr auto sign_keeping = std::to_array<std::string_view>({
    "add", "copy", "cumsum", "exp", "exp2", "expm1", "sum", "to", "to_copy"});
constexpr auto arithmetic = std::to_array<std::string_view>({
    "add", "div", "mul", "neg", "rsub", "sub"});
/// These are the other elementwise operators that can make a NaN or an infinity.
constexpr auto elementwise = std::to_array<std::string_view>({
    "acos", "acosh", "addcdiv", "addcmul", "arccos", "arccosh", "arcsin", "arctanh", "asin", "atanh",
    "cos", "cosh", "digamma", "divide", "erfinv", "exp", "exp2", "expm1", "float_power",
    "floor_divide", "fmod", "gammaln", "gelu", "lerp", "lgamma", "log", "log10", "log1p", "log2",
    "logit", "multiply", "ndtri", "pow", "psi", "reciprocal", "remainder", "rsqrt", "silu", "sin",
    "sinh", "sqrt", "square", "subtract", "tan", "true_divide", "xlog1py", "xlogy"});
constexpr auto filling_in = std::to_array<std::string_view>({
    "index_fill", "index_put", "masked_fill", "where"});
constexpr auto skipping_nans = std::to_array<std::string_view>({
    "fmax", "fmin", "nan_to_num", "nanmean", "nanmedian", "nanquantile", "nansum"});
constexpr auto telling = std::to_array<std::string_view>({
    "allclose", "equal", "is_nonzero", "item", "local_scalar_dense"});
// clang-format on

bool is_among(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

std::string_view stem_of(std::string_view name) {
  if (!name.starts_with("aten::")) return {};
  name.remove_prefix(name.starts_with("aten::_foreach_") ? 15 : 6);
  if (name.starts_with("special_")) name.remove_prefix(8);
  if (name.starts_with('_')) name.remove_prefix(1);
  if (name.ends_with('_')) name.remove_suffix(1);
  return name;
}

Signature::Work work_of(std::string_view stem) {
  if (is_among(allocating, stem)) return Signature::Work::allocates;
  if (is_among(describing, stem)) return Signature::Work::describes;
  return is_among(moving, stem) ? Signature::Work::moves : Signature::Work::computes;
}

OperatorTraits traits_of(std::string_view stem) {
  return {.only_moves = is_among(moving, stem),
          .keeps_signs = is_among(sign_keeping, stem),
          .is_elementwise = is_among(arithmetic, stem) || is_among(elementwise, stem),
          .is_arithmetic = is_among(arithmetic, stem),
          .skips_nans = is_among(skipping_nans, stem),
          .fills_in = is_among(filling_in, stem),
          .tells_program = is_among(telling, stem)};
}

/// Reads the vector of Arguments at `offset`. It returns false unless that has `count` of them.
bool read_parameters(const void* schema, int64_t offset, size_t count,
                     std::vector<Parameter>& parameters) {
  const int64_t size = abi().string_bytes + 80;
  const char* argument = member<const char*>(schema, offset);
  const char* end = member<const char*>(schema, offset + 8);
  if (end - argument != size * static_cast<int64_t>(count)) return false;
  for (; argument != end; argument += size) {
    const std::string_view name = member<const char*>(argument, 0);
    const void* type = member<const void*>(argument, abi().string_bytes);
    const void* alias = member<const void*>(argument, size - 16);
    // Batch normalisation updates its running statistics, though its schema does not say so.
    const bool is_written = (alias != nullptr && member<bool>(alias, 136)) ||
                            name == "running_mean" || name == "running_var";
    parameters.push_back({std::string(name), class_name(type) == "N3c108ListTypeE",
                          !member<bool>(argument, size - 7), is_written, alias != nullptr});
  }
  return true;
}

std::optional<Signature> read_signature(const RecordFunction* record, const void* schema) {
  const char* name = abi().name(record);
  const std::string_view stem = stem_of(name);
  Signature signature{name, work_of(stem), !stem.empty(),
                      std::string_view(name).starts_with("aten::_foreach_"), traits_of(stem)};
  const int64_t arguments = 2 * abi().string_bytes;
  if (member<const char*>(schema, 0) != name ||
      !read_parameters(schema, arguments, abi().input_count(record), signature.parameters) ||
      !read_parameters(schema, arguments + 24, abi().output_count(record), signature.results))
    return std::nullopt;
  for (Parameter& parameter : signature.parameters) {
    // These give only their shape or their dtype.
    const bool is_model =
        stem.ends_with("_like") || stem.starts_with("new_")
            ? parameter.name == "self"
            : (stem.ends_with("_as") || stem == "to") && parameter.name == "other";
    if (is_model || (parameter.is_written && is_among(overwriting, stem)))
      parameter.is_read = false;
  }
  const std::vector<Parameter>& results = signature.results;
  signature.computes_new_values = signature.work == Signature::Work::computes && !results.empty() &&
                                  (!results[0].may_be_alias || results[0].is_written) &&
                                  stem != "unsafe_view";
  return signature;
}

struct Signatures {
  std::mutex mutex;
  std::unordered_map<const void*, const Signature*> by_schema;
};

}  // namespace

const Signature* signature_of(const RecordFunction* record, const void* schema) {
  // Most calls are answered by this thread's own cache, which needs no lock.
  static constinit thread_local std::array<std::pair<const void*, const Signature*>, 127> recent{};
  auto& cached = recent[reinterpret_cast<uintptr_t>(schema) % recent.size()];
  if (cached.first == schema) return cached.second;

  auto& signatures = lasting<Signatures>();
  const std::scoped_lock lock(signatures.mutex);
  const Signature*& known = signatures.by_schema[schema];
  // The user's own operators can be removed, and another may then have the address.
  if (known != nullptr && known->is_built_in) return (cached = {schema, known}).second;
  auto now = read_signature(record, schema);
  if (!now) return nullptr;
  if (known == nullptr || *now != *known) known = new Signature(*std::move(now));
  return known;
}

}  // namespace tensorpeek::agent::torch
