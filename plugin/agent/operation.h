// One call of an operator, in terms that every library shares. A library's observer describes the
// call, and these functions check it and trace it.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include <functional>
#include <utility>
#include "formatter/array/kernels/specials.h"
#include "formatter/trace/figures.h"

namespace tensorpeek::agent {

struct Operand;

/// Looks at values that only the library's own kernels can read, such as those on a GPU. Either
/// function may return nothing.
struct LibraryKernels {
  std::optional<SpecialValues> (*special_values)(const Operand&);
  std::optional<Figures> (*figures)(const Operand&);
};

/// Keeps any other storage from having this one's address. The function that it returns does so for
/// as long as it exists, and tells whether the storage is still in use.
using Pin = std::function<bool()> (*)(const void* storage);

struct Operand {
  std::string_view role;          // the name of its argument
  const void* object = nullptr;   // the library's own
  const void* storage = nullptr;  // tells apart the buffers that are alive
  Pin pin = nullptr;
  const DType* dtype = nullptr;  // null if the agent cannot decode it
  std::string_view dtype_name;
  Layout layout;

  // The values are at `data` in host memory, or else for `kernels` to read. With neither, there are
  // none to check, unless `hidden_reason` says why they cannot be seen.
  const std::byte* data = nullptr;
  const LibraryKernels* kernels = nullptr;
  std::string_view hidden_reason;

  /// An input that only receives the result is not read.
  bool is_read = true;
  /// The -inf of an attention mask never reaches the result, so it explains no infinity there.
  bool is_mask = false;
  /// The stored values are still to be conjugated or negated, so they can only be searched.
  bool has_lazy_signs = false;
  /// An operator on lists works on each group by itself. An operand of group -1 is in them all.
  int group = -1;
  /// For an input, whether the operator overwrites it. For an output, whether it has changed only
  /// a part of its storage.
  bool is_written = false, is_partial = false;

  /// The agent's own copy of the values, into which `data` then points.
  std::shared_ptr<const std::byte[]> copy;
  /// What an input held before it was overwritten, where there is no copy.
  std::optional<SpecialValues> held_before;

  /// Returns nothing if the values cannot be seen.
  std::optional<SpecialValues> special_values() const;
  /// Copies host values if they take no more than `room` bytes, and takes those off `room`.
  bool keep_copy(int64_t& room);
};

struct Operation {
  std::string_view library;
  std::string name;
  std::string node;   // the backward node, or the library's own name for the result
  std::string inner;  // the first operator inside this one whose result had a wanted value
  /// An operator that only moves values, as a copy does, is not a use of them. That is why the
  /// garbage in an uninitialised buffer is harmless.
  bool only_moves = false;
  /// If this is false, a -inf among the inputs is a fault, as in the weights of a product.
  bool may_take_mask = true;
  /// Whether a -inf among the inputs cannot become +inf, as it can by a negation.
  bool keeps_signs = false;
  /// Whether the operators inside this one have been checked each by itself.
  bool has_checked_parts = false;
  SpecialValues numbers;  // among the arguments that are not tensors
  /// The outputs include the inputs that have been written.
  std::vector<Operand> inputs, outputs;
  /// A healthy run needs little of the inputs, so an observer may leave the rest to this function.
  std::function<void(Operation&)> describe_inputs;

  void complete() {
    if (describe_inputs) std::exchange(describe_inputs, nullptr)(*this);
  }
};

/// An operator that has made a wanted value, or has used one that no operator made.
struct Finding {
  uint64_t number;
  bool is_nan;  // If this is false, the value is an infinity.
  bool has_arrived;
  /// The input that it has arrived in. If it was made, this is any input that cannot be searched.
  int carrier = -1;
  int output = 0;  // the first that has the value
};

/// Whether the user wants to stop at any of these values.
bool is_wanted(const SpecialValues& values);

/// Call this before the operator runs. It remembers the inputs that will be overwritten.
void before_running(Operation& operation);

/// Call this when the outputs are ready. It writes the line of the trace, and checks them.
std::optional<Finding> after_running(Operation& operation);

// These stop the program in the debugger.
void report(const Operation& operation, const Finding& finding);
void report_exception(const Operation& operation, std::string_view message);

}  // namespace tensorpeek::agent
