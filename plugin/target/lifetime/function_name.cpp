#include "plugin/target/lifetime/function_name.h"

#include <algorithm>
#include <array>
#include <string>

#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

constexpr auto never_returning = std::to_array<std::string_view>(
    {"abort", "exit", "_exit", "terminate", "__assert_fail", "__assert_rtn", "__stack_chk_fail",
     "__cxa_throw", "__cxa_rethrow", "__clang_call_terminate", "throw_std_bad_alloc",
     "torchCheckFail", "torchInternalAssertFail"});
constexpr auto global_initializers = std::to_array<std::string_view>(
    {"_GLOBAL__sub_I", "_sub_I_", "__static_initialization_and_destruction",
     "__cxx_global_var_init"});

/// Turns `ns::Matrix<int>::Matrix(long) [clone .cold]` into `ns::Matrix::Matrix`.
std::string without_brackets(std::string_view name) {
  std::string plain;
  int depth = 0;
  for (const char c : name.substr(0, name.find('@'))) {
    if (c == '<' || c == '(' || c == '[') ++depth;
    if (depth == 0) plain += c;
    if (depth > 0 && (c == '>' || c == ')' || c == ']')) --depth;
  }
  return std::string(trim(plain));
}

/// Removes the last component from a qualified name, and returns it.
std::string_view take_last(std::string_view& name) {
  const size_t colons = name.rfind("::");
  const std::string_view last = colons == std::string_view::npos ? name : name.substr(colons + 2);
  name = name.substr(0, colons == std::string_view::npos ? 0 : colons);
  return last;
}

}  // namespace

FunctionRole role_of(std::string_view name) {
  const std::string plain = without_brackets(name);
  std::string_view rest = plain;
  const std::string_view own = take_last(rest);
  // After link-time optimisation, GCC may keep only its internal names: `__ct_base`, `__dt_comp`.
  if (own.starts_with('~') || own.starts_with("__dt_")) return FunctionRole::destructor;
  if ((!own.empty() && own == take_last(rest)) || own.starts_with("__ct_"))
    return FunctionRole::constructor;
  if (own == "__cxa_begin_catch") return FunctionRole::catches;
  if (own == "_Unwind_Resume") return FunctionRole::resumes_unwinding;
  if (std::ranges::count(never_returning, own) > 0 || own.starts_with("__throw_") ||
      own.starts_with("__asan_report_")) {
    return FunctionRole::never_returns;
  }
  const auto is_prefix = [&](std::string_view prefix) { return name.starts_with(prefix); };
  return std::ranges::any_of(global_initializers, is_prefix) ? FunctionRole::initializes_globals
                                                             : FunctionRole::ordinary;
}

}  // namespace tensorpeek
