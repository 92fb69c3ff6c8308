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
#include "plugin/agent/location.h"
#include "plugin/operators/mailbox.h"

namespace tensorpeek::agent {

struct Operand;

inline uint64_t mixed(uint64_t hash, uint64_t more) {
  hash = (hash + more + 1) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 29);
}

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
  /// This is the index in the storage of the element at `data`, or of the one that it is a copy of.
  int64_t data_index = 0;
  /// If `data` holds elements from places that no layout describes, this is a hash of those.
  uint64_t scatter_hash = 0;

  /// An input that only receives the result is not read.
  bool is_read = true;
  /// The -inf of an attention mask never reaches the result, so it explains no infinity there.
  bool is_mask = false;
  /// The stored values are still to be conjugated or negated, so they can only be searched.
  bool has_lazy_signs = false;
  /// An operator on lists works on each group by itself. An operand of group -1 is in them all.
  int group = -1;
  /// Whether the operator overwrites this input.
  bool is_written = false;
  /// Whether this output is in a tensor that the operator was given.
  bool is_in_place = false;
  /// Whether its storage has other elements too.
  bool is_partial = false;

  /// The agent's own copy of the values, into which `data` then points.
  std::shared_ptr<const std::byte[]> copy;
  /// What an input held before it was overwritten, where there is no copy.
  std::optional<SpecialValues> held_before;

  /// Returns nothing if the values cannot be seen.
  std::optional<SpecialValues> special_values() const;
  /// Copies host values if they take no more than `room` bytes, and takes those off `room`.
  bool keep_copy(int64_t& room);
};

/// What is known of an operator from its name.
struct OperatorTraits {
  /// An operator that only moves values, as a copy does, is not a use of them. That is why the
  /// garbage in an uninitialised buffer is harmless.
  bool only_moves = false;
  /// If this is false, a -inf among the inputs is a fault, as in the weights of a product.
  bool may_take_mask = true;
  /// Whether a -inf among the inputs cannot become +inf, as it can by a negation.
  bool keeps_signs = false;
  /// Whether each element of the result comes from those at its own index, after broadcasting.
  bool is_elementwise = false;
  bool is_arithmetic = false;  // It is one of + - * /.
  bool skips_nans = false;
  /// Whether it puts a value at the places that a mask or an index chooses, as `where` does.
  bool fills_in = false;
  /// Whether it hands a value to the program as a plain number, as `item` does.
  bool tells_program = false;

  bool operator==(const OperatorTraits&) const = default;
};

struct Operation {
  std::string_view library;
  std::string name;
  std::string node;   // the backward node, or the library's own name for the result
  std::string inner;  // the first operator inside this one whose result had a wanted value
  OperatorTraits traits;
  bool is_in_backward = false;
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
  /// These are counted only if the operator has also passed on others.
  NewValues new_values;
  /// Whether it is of NaNs that arithmetic has made, each from a -inf in a tensor.
  bool is_from_minus_infinity = false;
};

/// Whether the user wants to stop at any of these values.
bool is_wanted(const SpecialValues& values);

/// Call this before the operator runs. It remembers the inputs that will be overwritten.
void before_running(Operation& operation);

/// Call this when the outputs are ready. It writes the line of the trace, and checks them.
std::optional<Finding> after_running(Operation& operation);

// These stop the program in the debugger.
/// If the program has gone on since the operator, `reached` says to where.
void report(const Operation& operation, const Finding& finding,
            const Location& location = users_location(), std::string_view reached = {});
void report_exception(const Operation& operation, std::string_view message);

}  // namespace tensorpeek::agent
