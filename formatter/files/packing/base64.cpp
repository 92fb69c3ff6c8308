#include "formatter/files/packing/base64.h"

#include <algorithm>
#include <cstdint>

namespace tensorpeek {

void append_base64(std::string& out, std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const size_t start = out.size();
  out.resize(start + ((bytes.size() + 2) / 3 * 4));
  char* next = out.data() + start;
  const auto byte = [&](size_t i) -> uint32_t { return i < bytes.size() ? uint8_t(bytes[i]) : 0; };
  for (size_t i = 0; i < bytes.size(); i += 3) {
    const uint32_t group = (byte(i) << 16) | (byte(i + 1) << 8) | byte(i + 2);
    for (const int shift : {18, 12, 6, 0}) *next++ = digits[(group >> shift) & 63];
  }
  const size_t padding = (3 - (bytes.size() % 3)) % 3;
  std::fill(next - padding, next, '=');
}

}  // namespace tensorpeek
