// ggml_backend_buffer      { functions; ggml_backend_buffer_type* type; void* context;
//                            size_t size; }
// ggml_backend_buffer_type { functions; ... }
//
// Both structs are private to ggml, and the number of function pointers differs between releases. A
// buffer's second function is `get_base`. In a buffer of host memory, `context` points to that
// memory.

#include "plugin/libraries/ggml/buffer.h"

#include <algorithm>
#include <array>

#include "formatter/base/text.h"
#include "plugin/target/cuda/cuda_memory.h"

namespace tensorpeek {
namespace {

constexpr size_t min_functions = 7, max_functions = 16;
constexpr Address max_padding = 64;  // added when the base address is aligned

using Words = std::array<Address, max_functions + 3>;

/// Recognises a ggml_backend_buffer_type by its first three words, which always point to functions.
/// The bytes of a function's code do not look like three valid pointers.
bool is_buffer_type(const Program& program, Address address) {
  const auto functions = program.read<std::array<Address, 3>>(address);
  return functions && std::ranges::all_of(*functions, [&](Address function) {
           return program.read<std::byte>(function).has_value();
         });
}

/// Returns the index of `type` among a buffer's words. It is the same for all buffers, so it is
/// cached.
std::optional<size_t> index_of_type(const Program& program, const Words& buffer) {
  struct Known : std::optional<size_t> {};
  std::optional<size_t>& known = program.until_library_change().get<Known>();
  for (size_t i = min_functions; i <= max_functions && !known; ++i) {
    if (is_buffer_type(program, buffer[i])) known = i;
  }
  return known;
}

std::string between(std::string_view text, std::string_view before, std::string_view after) {
  if (!text.starts_with(before)) return {};
  text.remove_prefix(before.size());
  return printable(text.substr(0, text.find_first_of(after)));
}

/// Takes the backend's name from its library, such as `libggml-vulkan.so`, or in a static build
/// from a function, such as `ggml_backend_vk_buffer_get_base`.
std::string backend_of(const Program& program, Address get_base) {
  const Symbol symbol = program.symbols().symbol_at(get_base);
  std::string name = between(symbol.file, "libggml-", ".-");
  if (name.empty() || name == "base") name = between(symbol.name, "ggml_backend_", "_");
  if (name == "vk") return "vulkan";
  return name.empty() ? "ggml_backend" : name;
}

}  // namespace

Device ggml_device(const Program& program, Address buffer, Address data) {
  // A tensor with no buffer is in the memory of its ggml_context.
  if (buffer == 0 || data == 0) return {};
  const Words words = program.read<Words>(buffer).value_or(Words{});
  if (const auto type = index_of_type(program, words);
      type && is_buffer_type(program, words[*type])) {
    const Address context = words[*type + 1];
    if (context != 0 && data >= context && data - context <= words[*type + 2] + max_padding)
      return {Device::Kind::cpu};
  }
  const std::string backend = backend_of(program, words[1]);
  if (backend == "cuda" || (backend == "ggml_backend" && is_cuda_address(program, data)))
    return {Device::Kind::cuda};
  return {Device::Kind::other, -1, backend};
}

}  // namespace tensorpeek
