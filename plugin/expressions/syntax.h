// As much of C++'s syntax as tensorpeek reads by itself.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tensorpeek {

struct Step {
  enum class Kind : uint8_t { dot, arrow, subscript, star, address, value_call };

  Kind kind;
  std::string_view operand;  // a member's name, or the text between the brackets
  std::string_view text;     // the expression that ends with this step
};

/// `(*net.layers[i]).weight` is the head `net` and four steps.
struct Path {
  std::string_view head;  // a name, a call with all that precedes it, or any other expression
  std::vector<Step> steps;
};

Path parse_path(std::string_view expression);

/// The length of the name that `text` starts with and of the members, subscripts and calls on it.
size_t postfix_length(std::string_view text);

/// The length of the quoted or bracketed text that `text` starts with, or 0.
size_t quoted_length(std::string_view text);
size_t group_length(std::string_view text);

/// Whether the user has written a call, `f(...)`. Without one, no code may run in the program.
bool has_call(std::string_view expression);

}  // namespace tensorpeek
