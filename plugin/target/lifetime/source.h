// Finds the extent of a variable's declaration in its source file. Debug information gives only the
// line of the name, and not the line on which the declaration ends.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plugin/target/frame.h"

namespace tensorpeek {

struct Statement {
  int last_line;
  /// This is true if no other statement shares its lines.
  bool is_alone;
  bool is_thread_local;  // GDB reports a thread-local variable as an ordinary local
  /// This lists the identifiers in each array bound, such as `n` and `m` for `a[n][2 * m]`.
  std::vector<std::vector<std::string>> bounds;
};

/// Returns nullopt if the file is missing or newer than `binary`, or if the name is not on its
/// line, as when a macro declares it.
std::optional<Statement> statement_of(const Declaration& variable, const std::string& binary);

}  // namespace tensorpeek
