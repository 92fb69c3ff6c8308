// A pickle is a program for a stack machine, with one byte for each opcode. Here it only builds a
// graph of values: a name is never imported, and a call is recorded and never made.
#pragma once

#include <deque>
#include <vector>

#include "formatter/files/cursor.h"

namespace tensorpeek {

struct PickleValue {
  enum class Kind : uint8_t {
    /// None, and the values that are not kept: bytes, sets, long strings and huge integers.
    other,
    boolean,
    integer,
    real,
    string,
    /// A class or a function. Its text is `module.name`.
    global,
    /// A list or a tuple.
    sequence,
    dict,
    /// The result of calling `callable` with `arguments`, and then giving it a `state` and items.
    object,
    /// A reference to something outside the pickle, which `arguments` identifies.
    persistent,
  };

  Kind kind = Kind::other;
  /// Whether the items are keys and values in turn, as in a dict or an OrderedDict.
  bool has_keys = false;
  /// A real has its bits here.
  int64_t number = 0;
  std::string text;
  std::vector<const PickleValue*> items;
  const PickleValue *callable = nullptr, *arguments = nullptr, *state = nullptr;

  /// These return a value of kind `other` where there is no such item.
  const PickleValue& item(size_t index) const;
  const PickleValue& find(std::string_view key) const;
  const PickleValue& argument(size_t index) const;
  /// The name of an object's class, or of the function that makes it. It is otherwise empty.
  std::string_view maker() const;
};

/// The values may be shared, and may form cycles.
struct Pickle {
  std::deque<PickleValue> values;
  const PickleValue* root = nullptr;
};

/// Parses a pickle of protocol 2 to 5, and leaves the cursor after it.
Result<std::shared_ptr<const Pickle>> parse_pickle(FileCursor& cursor);

}  // namespace tensorpeek
