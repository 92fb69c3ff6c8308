#include "plugin/target/heap/freed.h"

#include "plugin/target/heap/glibc_heap.h"
#include "plugin/target/machine/processor.h"

namespace tensorpeek {
namespace {

// AddressSanitizer keeps a shadow byte for each 8 bytes of memory. These values mark dead memory.
constexpr uint8_t freed_heap = 0xfd, stack_after_return = 0xf5, stack_after_scope = 0xf8;

struct Sanitizer {
  bool is_known = false;
  Address shadow = 0;  // the address of the shadow byte for address 0
};

/// Returns the base of the shadow memory, or 0 if the program does not use AddressSanitizer.
Address shadow_offset(const Program& program) {
  auto& [is_known, shadow] = program.until_library_change().get<Sanitizer>();
  if (is_known) return shadow;
  const auto variables = program.symbols().find_symbol("__asan_shadow_memory_dynamic_address", "");
  for (const Address variable : variables) shadow |= program.read<Address>(variable).value_or(0);
  // The variable is 0 until the sanitizer has started, so a 0 is not cached.
  is_known = variables.empty() || shadow != 0;
  return shadow;
}

}  // namespace

bool is_freed(const Program& program, Address address) {
  if (program.info().kind == ProcessInfo::Kind::none) return false;
  address = untagged(program, address);
  const Address shadow = shadow_offset(program);
  if (shadow == 0) return is_free_in_glibc(program, address);
  const uint8_t mark = program.read<uint8_t>(shadow + (address / 8)).value_or(0);
  return mark == freed_heap || mark == stack_after_return || mark == stack_after_scope;
}

}  // namespace tensorpeek
