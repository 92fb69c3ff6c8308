// A run holds what the comparison needs of a trace. Names are kept as hashes, and the few lines
// that a report shows are read from the file again.
#pragma once

#include <functional>

#include "formatter/files/trace_file.h"

namespace tensorpeek {

/// A step is one output of an operator. The outputs are aligned one by one, since another run may
/// compute them with separate operators.
struct Step {
  enum class Role : uint8_t {
    other,
    copy,     // It is a cast, a copy or the gradient of a view.
    view,     // It shows the elements of another step, and is never aligned.
    linear,   // It is a matrix product with a bias.
    product,  // It is a matrix product without one.
    bias,     // It is an addition that follows a product, so the two may be another run's linear.
  };

  TraceLine line;
  int output = 0;
  int thread = 0;  // The threads are numbered in the order of their first steps.
  Role role = Role::other;
  bool is_floating = false;
  bool is_in_place = false;
  /// Whether it is a single boolean, with which a program chooses what to do.
  bool is_test = false;
  /// Whether it is made from no tensor's values, as `arange` and `zeros_like` are.
  bool is_constant = false;
  bool has_bias_next = false;
  /// The kind is the same for all spellings of an operator, such as `add` and `add_`. That of a
  /// view also tells which part of its storage it shows.
  size_t kind = 0;
  /// The place is the source line and the node, and is 0 if the trace gives no source line.
  size_t place = 0;
  /// The shape leaves out the axes of size 1.
  size_t shape = 0;
  /// For a step in place, this is the part of its storage that it has written. It is otherwise 0.
  uint32_t destination = 0;
  int64_t elements = 0;
  /// This many of the elements are read by no later operator.
  int64_t unread = 0;
  std::array<int64_t, 3> input_elements{};
  double tolerance = 0;
  std::optional<Figures> figures;
};

using Steps = std::vector<const Step*>;

struct TracedRun {
  TraceFile trace;
  std::vector<Step> steps;
  int threads = 0;
  int64_t operators = 0, without_figures = 0;
};

/// Without `rtol`, each step's tolerance follows the narrowest dtype that it was computed from.
/// `progress` is told how many bytes have been read, and may fail to interrupt the work.
Result<TracedRun> read_run(const InputFile& file, std::optional<double> rtol,
                           const std::function<Result<void>(int64_t)>& progress);

}  // namespace tensorpeek
