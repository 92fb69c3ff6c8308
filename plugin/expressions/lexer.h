// Splits an operand into tokens. The language is C++, with what NumPy adds to it.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

namespace tensorpeek {

struct Token {
  enum class Kind : uint8_t { name, number, string, snapshot, file, symbol, end };

  Kind kind;
  /// A part of the source. A name includes its scopes and their template arguments.
  std::string_view text;

  bool is(std::string_view symbol) const { return kind == Kind::symbol && text == symbol; }
};

/// Says whether some text names a file. `a-b.npy` may be a file or a difference, and `point.pt` a
/// file or a member, so the syntax alone cannot tell.
using FileTest = std::function<bool(std::string_view)>;

/// The last token is `end`. Any text has tokens, as an unknown character is a symbol.
std::vector<Token> tokenize(std::string_view source, const FileTest& is_file);

}  // namespace tensorpeek
