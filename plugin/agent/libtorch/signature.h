// What an operator does with its arguments, as its schema and its name tell.
#pragma once

#include <string>

#include "plugin/agent/libtorch/abi.h"
#include "plugin/agent/operation.h"

namespace tensorpeek::agent::torch {

struct Parameter {
  std::string name;
  bool is_list, is_read, is_written;
  bool may_be_alias;

  bool operator==(const Parameter&) const = default;
};

struct Signature {
  enum class Work : uint8_t {
    computes,
    moves,      // Its results hold values from its arguments, perhaps in another dtype.
    allocates,  // Its results hold no values yet, or only those from outside any operator.
    describes,  // It changes a shape or a flag, and no values.
  };

  std::string name;
  Work work;
  /// Other operators are the user's own, and the operators that they call are checked too.
  bool is_built_in;
  /// Whether it works on each element of its lists by itself, as `_foreach_add` does.
  bool is_foreach;
  OperatorTraits traits;
  std::vector<Parameter> parameters, results;
  bool computes_new_values = false;

  bool operator==(const Signature&) const = default;
};

/// Returns null if the schema is not understood. The result lasts for ever.
const Signature* signature_of(const RecordFunction* record, const void* schema);

}  // namespace tensorpeek::agent::torch
