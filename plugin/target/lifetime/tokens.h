#pragma once

#include <string_view>
#include <vector>

namespace tensorpeek {

struct Token {
  /// A name, a literal, or one character of punctuation. A preprocessor line is the token `#`.
  std::string_view text;
  int line;
};

/// Splits C or C++ source, and drops its comments.
std::vector<Token> tokens_of(std::string_view source);

}  // namespace tensorpeek
