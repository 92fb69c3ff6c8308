// Splits C or C++ source into just enough tokens to find where a declaration ends.
#pragma once

#include <string_view>
#include <vector>

namespace tensorpeek {

struct Token {
  /// This is a name, a literal or one punctuation character. A preprocessor line becomes `#`.
  std::string_view text;
  int line;
};

/// Returns the tokens without the comments. Their text points into `source`.
std::vector<Token> tokens_of(std::string_view source);

}  // namespace tensorpeek
