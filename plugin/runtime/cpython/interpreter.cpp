// Py_Version          { uint8_t release, micro, minor, major; }, from 3.11
// _PyRuntime, 3.13 on { char cookie[8]; uint64_t version, is_free_threaded; offsets...; }

#include "plugin/runtime/cpython/interpreter.h"

#include <algorithm>
#include <array>

#include "plugin/runtime/python.h"

namespace tensorpeek {
namespace {

struct Build {
  PythonLayout layout;
  Address runtime;
};
struct KnownBuild : std::optional<Result<std::optional<Build>>> {};

/// The capital is that of macOS's framework. The last two reveal an interpreter that is linked into
/// a program of another name.
constexpr auto python_files = std::to_array<std::string_view>(
    {"python", "Python", "libpython", "libtorch_python", "_multiarray_umath"});

Failure unknown_build(std::string_view build) {
  return fail("tensorpeek reads the variables of CPython 3.10 to 3.14 with the GIL, found {}",
              build);
}

Result<PythonLayout> layout_by_version(const Program& program) {
  const std::vector<Address> symbol = program.symbols().find_symbol("Py_Version", "");
  // Python 3.10 added Py_NewRef, and is the last that does not export its version.
  if (symbol.empty() && program.symbols().find_symbol("Py_NewRef", "").empty())
    return unknown_build("3.9 or older");
  if (symbol.empty()) return *python_layout(3, 10);

  constexpr int first_candidate = 0xc0;  // The layouts may change until the release candidate.
  const auto [release, micro, minor, major] = TRY(program.read<std::array<uint8_t, 4>>(symbol[0]));
  const auto layout = python_layout(major, minor);
  if (layout && release >= first_candidate) return *layout;
  return unknown_build(fmt::format("{}{}.{}", layout ? "a preview of " : "", major, minor));
}

/// Replaces the places in the table of offsets with what the table holds.
Result<void> read_published_offsets(const Program& program, Build& build) {
  if (TRY(program.read<uint64_t>(build.runtime + 16)) != 0)
    return unknown_build(fmt::format("a free-threaded 3.{}", build.layout.minor));
  PythonLayout::Runtime& runtime = build.layout.runtime;
  for (int* offset : {&runtime.first_interpreter, &runtime.next_interpreter, &runtime.first_thread})
    *offset = TRY(program.read<int32_t>(build.runtime + *offset));
  return {};
}

/// Some debug builds put more in each object's header, which moves all that follows.
Result<void> check_object_header(const Program& program, const PythonLayout& layout) {
  for (const Address none : program.symbols().find_symbol("_Py_NoneStruct", "")) {
    const auto found = python_class(program, none);
    if (found && found->name() == "NoneType") return {};
  }
  return unknown_build(fmt::format(
      "a build of 3.{} whose objects have another layout or cannot be read", layout.minor));
}

Result<std::optional<Build>> find_build(const Program& program) {
  if (std::ranges::none_of(python_files, [&](auto file) { return program.has_library(file); }))
    return std::nullopt;
  // An executable that has its own copy comes first, and hides that of any libpython.
  const std::vector<Address> runtimes = program.symbols().find_symbol("_PyRuntime", "");
  if (runtimes.empty()) return std::nullopt;
  Build build{TRY(layout_by_version(program)), runtimes[0]};
  if (build.layout.runtime.is_published) TRY(read_published_offsets(program, build));
  TRY(check_object_header(program, build.layout));
  return build;
}

}  // namespace

Result<std::optional<Python>> find_python(const Program& program) {
  if (program.info().kind == ProcessInfo::Kind::none || program.info().pointer_bytes != 8)
    return std::nullopt;
  auto& known = program.until_library_change().get<KnownBuild>();
  if (!known) known.emplace(find_build(program));
  const std::optional<Build> build = TRY(*known);
  if (!build) return std::nullopt;
  return Python{program, build->layout, build->runtime};
}

}  // namespace tensorpeek
