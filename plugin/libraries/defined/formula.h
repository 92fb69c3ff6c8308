// Parses and computes the integers of a definition, such as `(width + 2) * <1>` or `rows.size()`.
#pragma once

#include <optional>

#include "plugin/libraries/defined/member_path.h"

namespace tensorpeek {

class Formula {
 public:
  explicit Formula(int64_t constant = 0) : steps_{{.number = constant}} {}
  static Result<Formula> parse(std::string_view text);

  /// Returns the value, if it depends on neither an object nor a type.
  std::optional<int64_t> constant() const;
  /// Fails if the debug information shows that `evaluate` would fail for any object of the type.
  Result<void> check(const Program& program, const TypePtr& type) const;
  /// The arithmetic is that of C++ on 64-bit signed integers, except that an overflow is an error.
  Result<int64_t> evaluate(const Object& object) const;

 private:
  class Parser;
  struct Step {
    enum class Kind : uint8_t { constant, template_argument, member, length, operation };

    Kind kind = Kind::constant;
    int64_t number = 0;  // the constant, the position of the argument, or the operator's character
    MemberPath path;
  };

  std::vector<Step> steps_;  // in postfix order
};

/// Parses `<N>`, which stands for the template argument at position N.
std::optional<int64_t> parse_argument_position(std::string_view text);

}  // namespace tensorpeek
