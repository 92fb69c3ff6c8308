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
};

struct TracedOperator {
  std::string name;
  std::string node;  // This names the backward node or ggml's node, or is empty.
  std::string file;
  int line = 0;
  int thread = 0;
  std::vector<TracedTensor> inputs, outputs;
};

/// Returns the first line of a trace, with its newline.
std::string trace_header();

/// Returns one line, with its newline. A byte of a name that is not valid UTF-8 becomes U+FFFD.
std::string trace_line(const TracedOperator& traced);

}  // namespace tensorpeek
