#pragma once

#include <string>
#include <string_view>

namespace tensorpeek {

/// Appends the bytes in the base64 of RFC 4648, with padding.
void append_base64(std::string& out, std::string_view bytes);

}  // namespace tensorpeek
