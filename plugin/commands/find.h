// What `find`, `break` and `watch` look for.
#pragma once

#include "formatter/array/kernels/search.h"
#include "plugin/commands/command.h"
#include "plugin/tensor/walk.h"

namespace tensorpeek {

struct Test {
  std::string expression;
  /// What an element of the expression must be. Without it, the expression is itself of bools.
  std::optional<Condition> condition;

  /// The words after "is", such as `nan`, `> 3` or `true`.
  std::string condition_text() const { return condition ? condition->text : "true"; }
};

/// Takes `x nan`, `x >3`, or any expression of bools.
Result<Test> parse_test(std::string_view line);

struct Findings {
  Test test;
  Search search;
  WalkReport report;

  /// The count, and then a line for each of the first matches.
  Record record() const;
};

Result<Findings> find_matches(const Invocation& call, const Test& test);
/// `tensor` is the value of the test's expression.
Result<Findings> find_matches(const Invocation& call, const Descriptor& tensor, const Test& test);

}  // namespace tensorpeek
