// A trace is a header and then one line of JSON for each operator. `docs/tracing.md` gives the
// format. The traced program writes these lines itself, so nothing here uses its locale.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formatter/trace/figures.h"

namespace tensorpeek {

inline constexpr std::string_view trace_format = "tensorpeek trace";
inline constexpr int trace_version = 1;

struct TracedTensor {
  std::string dtype;
  Shape shape;
  /// An input has no figures, and neither has an output that could not be read.
  std::optional<Figures> figures;
  /// Tensors that share memory have the same number. It is 0 if no traced operator has written
  /// there.
  int64_t storage = 0;
  /// This is a hash of the places of the elements, and 0 if they fill the storage in row-major
  /// order.
  uint32_t part = 0;
  /// Whether an output was written into a tensor that the operator was given.
  bool is_in_place = false;
};

struct TracedOperator {
  std::string name;
  std::string node;  // This names the backward node or ggml's node, or is empty.
  std::string file;
  int line = 0;
  int thread = 0;
  std::vector<TracedTensor> inputs, outputs;
  /// Whether the outputs only show the elements of an input, in part or in another order.
  bool is_view = false;
};

/// Returns the first line of a trace, with its newline.
std::string trace_header();

/// Returns one line, with its newline. A byte of a name that is not valid UTF-8 becomes U+FFFD.
std::string trace_line(const TracedOperator& traced);

}  // namespace tensorpeek
