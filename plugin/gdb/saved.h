// Recognises GDB's copies of the program's objects: history values and convenience variables. What
// such a copy points to may have changed since it was taken.
#pragma once

#include "plugin/gdb/api.h"

namespace tensorpeek {

int64_t history_length();

/// Whether the expression names an object that GDB may have copied before the program last resumed.
/// `$` and `$$N` count back from `history`.
bool names_a_copy(std::string_view expression, int64_t history);

/// Whether the value is part of a convenience variable. A printer is not told how it was named.
bool is_a_copy(const Py& value);

/// Whether `is_a_copy` is making GDB list its variables, during which our printers must not run.
bool is_listing_variables();

/// Whether `text`, which describes the memory as it is now, is about to be shown for a history
/// value.
bool would_misquote_history(Address address, std::string_view text);

}  // namespace tensorpeek
