// Debug information gives the line of a variable's name, and not where its declaration ends. The
// source file does, if it is at hand and is the one that was compiled.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plugin/target/frame.h"

namespace tensorpeek {

struct Statement {
  int last_line;
  /// Whether no other statement has code on its lines.
  bool is_alone;
  bool is_thread_local;  // which GDB does not tell from a local variable
  /// For each pair of brackets in the declarator, the names in it: `n` and `m` in `a[n][2 * m]`.
  std::vector<std::vector<std::string>> bounds;
};

/// Nothing if the file is missing or newer than `binary`, or if the name is not on its line, as
/// where a macro declares it.
std::optional<Statement> statement_of(const Declaration& variable, const std::string& binary);

}  // namespace tensorpeek
