// The tree of an operand. What the parser does not understand may still mean something to the
// debugger, so it becomes a `native` node and not an error.
#pragma once

#include <string>

#include "formatter/base/error.h"
#include "plugin/expressions/lexer.h"

namespace tensorpeek {

struct Node {
  enum class Kind : uint8_t {
    name,
    number,
    string,
    snapshot,
    file,
    member,     // `a.b` or `a->b`, whose symbol is `b`
    subscript,  // the operand, and then the entries
    call,       // the callee, and then the arguments
    keyword,    // the argument `axis=0`, whose symbol is `axis`
    unary,
    binary,
    group,  // one expression in parentheses
    list,   // `(a, b)`, `[a, b]`, `{a, b}` or `a, b`
    slice,  // two or more bounds
    ellipsis,
    empty,   // a bound or an entry that is left out
    native,  // a cast, a `?:`, or text that was not parsed
  };

  Kind kind;
  /// Both are parts of the source. The symbol is what an error points at, such as the operator.
  std::string_view text, symbol;
  std::vector<Node> children;
  /// What the parser expected at `symbol`, if it gave up on this node.
  std::string_view expected;

  bool is_arrow() const;
  /// The node without any parentheses around it.
  const Node& bare() const { return kind == Kind::group ? children[0].bare() : *this; }
  /// Whether the parser has understood all of it.
  bool is_well_formed() const;
};

/// The tree points into `source`. This fails only past the limits on length and depth.
Result<Node> parse(std::string_view source, const FileTest& is_file = nullptr);

/// Whether the user has written a call, `f(...)`. Without one, no code may run in the program.
bool has_call(std::string_view expression);

/// Whether the text is a name with any members, as in `ns::net.layer->weight`.
bool is_member_path(std::string_view expression);

/// The name that a path such as `(*net.layers[i]).weight` starts from, or nothing.
std::string_view root_name(std::string_view expression);

/// Splits two operands at a comma, or else at the only space where that makes sense.
Result<std::pair<std::string_view, std::string_view>> split_in_two(std::string_view line,
                                                                   const FileTest& is_file);

}  // namespace tensorpeek
