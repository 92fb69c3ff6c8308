// Tells one NaN or infinity from another by where it is. This reads each element, so it is only for
// tensors that are known to have such a value.
#pragma once

#include <span>

#include "plugin/agent/operation.h"

namespace tensorpeek::agent {

/// Marks the elements of one storage whose NaNs are accounted for.
class NanPlaces {
 public:
  /// Marks the operand's NaNs, and unmarks its other elements.
  void mark(const Operand& operand);
  void unmark(const Operand& operand);
  /// Returns false if the operand is known to have a NaN that is not marked.
  bool cover(const Operand& operand) const;
  /// Whether a NaN is known to be at some place.
  bool has_any() const;

 private:
  bool can_place(const Operand& operand) const;

  std::vector<bool> marks_;
  int element_bytes_ = 0;
  /// Whether there are NaNs whose places are not known, as on a GPU.
  bool is_vague_ = false;
};

using ValueTest = bool (*)(double);

/// Counts the values that pass `is_sought` in the result of an elementwise operator, at the places
/// where no input passes `is_cause`. It returns nothing if it cannot read them all.
std::optional<NewValues> count_new_values(const Operand& output, ValueTest is_sought,
                                          std::span<const Operand* const> inputs,
                                          ValueTest is_cause);

}  // namespace tensorpeek::agent
