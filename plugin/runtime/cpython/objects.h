// Decodes Python's numbers, strings and built-in containers. A subclass is read as its base stores
// it, whatever methods it overrides.
#pragma once

#include "plugin/runtime/cpython/classes.h"

namespace tensorpeek {

/// No container is read past this many items.
inline constexpr int64_t most_python_items = 1'000'000;

/// Returns a `str` as UTF-8, which is not yet safe to show. It fails for a very long one.
Result<std::string> python_string(const Python& python, Address object);

Result<int64_t> python_integer(const Python& python, Address object);

/// The items of a list or a tuple.
struct PythonSequence {
  Address items;
  int64_t size;

  /// Returns the first items, up to `limit` of them.
  Result<std::vector<Address>> read(const Python& python, int64_t limit = most_python_items) const;
};

Result<PythonSequence> python_sequence(const Python& python, Address object);

struct PythonEntry {
  Address key, value;
};
using PythonEntries = std::vector<PythonEntry>;

/// Returns the entries of a dict, or of an OrderedDict in its own order.
Result<PythonEntries> dict_entries(const Python& python, Address dict);

/// Returns the entries of a split table, whose keys belong to a class and values to an instance.
Result<PythonEntries> split_entries(const Python& python, Address keys, Address values);

/// Returns the value whose key is the string `key`, or 0.
Address value_named(const Python& python, const PythonEntries& entries, std::string_view key);

}  // namespace tensorpeek
