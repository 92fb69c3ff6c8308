// Python stores a string as code points. The agent uses this file too, so it includes nothing of
// ours.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace tensorpeek {

inline void append_utf8(std::string& text, uint32_t character) {
  const int trailing = int{character > 0x7f} + int{character > 0x7ff} + int{character > 0xffff};
  constexpr std::array<uint32_t, 4> leads{0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(leads[trailing] | character >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i)
    text += static_cast<char>(0x80 | (character >> (6 * i) & 0x3f));
}

}  // namespace tensorpeek
