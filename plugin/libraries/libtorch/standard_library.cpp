#include "plugin/libraries/libtorch/standard_library.h"

#include <array>

#include "plugin/runtime/strings.h"

namespace tensorpeek {
namespace {

/// This is c10::detail::torchCheckFail, where it takes a `std::__1::string`.
constexpr const char* check_with_libcxx =
    "_ZN3c106detail14torchCheckFailEPKcS2_jRKNSt3__112basic_stringIcNS3_11char_traitsIcEENS3_"
    "9allocatorIcEEEE";

bool torch_has_libcxx(const Program& program) {
  struct HasLibcxx : std::optional<bool> {};
  auto& known = program.until_library_change().get<HasLibcxx>();
  if (!known) known.emplace(!program.symbols().find_symbol(check_with_libcxx, "").empty());
  return *known;
}

}  // namespace

std::span<const StandardSizes> torch_standard_sizes(const Program& program) {
  static constexpr auto libcxx = std::to_array<StandardSizes>({{40, 24}});
  static constexpr auto libstdcxx = std::to_array<StandardSizes>({{56, 32}, {56, 8}});
  if (torch_has_libcxx(program)) return libcxx;
  return libstdcxx;
}

Result<std::string> torch_string_at(const Program& program, Address string, size_t limit) {
  static const TypePtr type = std::make_shared<Type>(Type::Kind::record, "std::string", 24);
  if (torch_has_libcxx(program)) return read_libcxx_string({program, {type, string}}, limit);
  // Both kinds of libstdc++'s string start with a pointer to their characters.
  return program.read_string(TRY(program.read<Address>(string)), limit);
}

}  // namespace tensorpeek
