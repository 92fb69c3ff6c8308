// libstdc++  { char* data; size_t size; }, or in the old ABI { char* data; }, with the size 24
//            bytes before the data
// libc++     { size_t odd_capacity, size; char* data; } or { char twice_size, data[23]; }
// alternate  { char* data; size_t size, capacity_with_top_bit; } or { char data[23], size; }
//
// libc++ has the alternate layout on Apple silicon, and in its second ABI.

#include "plugin/runtime/strings.h"

#include <algorithm>
#include <array>
#include <bit>

#include "plugin/runtime/containers.h"

namespace tensorpeek {
namespace {

using StringBytes = std::array<char, 24>;

Result<std::string> read_characters(const Program& program, Address data, size_t size) {
  std::string text(size, '\0');
  if (size > 0) TRY(program.read(data, std::as_writable_bytes(std::span(text))));
  return text;
}

Failure corrupt_string() { return fail("corrupt string: it does not end where its size says"); }

Result<std::string> decode_libcxx_string(const Program& program, const StringBytes& bytes,
                                         bool is_alternate, size_t limit) {
  const auto tag = static_cast<uint8_t>(is_alternate ? bytes.back() : bytes.front());
  if ((tag & (is_alternate ? 0x80U : 1U)) == 0) {
    const std::string_view room(&bytes[is_alternate ? 0 : 1], bytes.size() - 1);
    const size_t size = is_alternate ? tag : tag / 2;
    if (size >= room.size() || room[size] != '\0') return corrupt_string();
    return std::string(room.substr(0, std::min(size, limit)));
  }
  const auto [first, size, last] = std::bit_cast<std::array<uint64_t, 3>>(bytes);
  const Address data = is_alternate ? first : last;
  const uint64_t capacity = is_alternate ? last & INT64_MAX : first;
  if (size >= capacity || TRY(program.read<char>(data + size)) != '\0') return corrupt_string();
  return read_characters(program, data, std::min<size_t>(size, limit));
}

/// Without debug information, the layout is the one in which the bytes are a string with no NUL.
Result<std::string> decode_in_either_layout(const Program& program, const StringBytes& bytes,
                                            size_t limit) {
  std::vector<std::string> texts;
  for (const bool is_alternate : {false, true}) {
    const auto text = decode_libcxx_string(program, bytes, is_alternate, limit);
    if (text && text->find('\0') == std::string::npos) texts.push_back(*text);
  }
  if (!texts.empty() && texts.front() == texts.back()) return texts.front();
  return fail("expected a string in one of libc++'s two layouts, found bytes that fit {}",
              texts.empty() ? "neither" : "both");
}

}  // namespace

Result<std::string> read_libstdcxx_string(const Object& string, size_t limit) {
  const Program& program = string.program();
  const auto data = TRY(string.read<Address>());
  const auto size =
      TRY(string.type().size() == 8 ? program.read<uint64_t>(data - 24) : string.read<uint64_t>(8));
  return read_characters(program, data, std::min<size_t>(size, limit));
}

Result<std::string> read_libcxx_string(const Object& string, size_t limit) {
  const Program& program = string.program();
  const auto bytes = TRY(string.read<StringBytes>());
  // For an imaginary string at address 0, the address of a member is its offset.
  const auto data = any_member({program, {string.value().type, 0}},
                               {"__rep_.__l.__data_", "__r_.__value_.__l.__data_"});
  return data ? decode_libcxx_string(program, bytes, data->value().address == 0, limit)
              : decode_in_either_layout(program, bytes, limit);
}

}  // namespace tensorpeek
