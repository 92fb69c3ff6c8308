// Counts the NaNs and infinities of the tensors that `tensor list` shows.
#pragma once

#include "plugin/commands/command.h"

namespace tensorpeek {

/// Without `--nonfinite`, a listing should be quick and run nothing. It then counts only what is in
/// the host's memory, up to a budget, and nothing in a file.
class NonfiniteCounter {
 public:
  explicit NonfiniteCounter(const Invocation& call)
      : call_(call), is_filter_(call.arguments.has_flag("nonfinite")) {}

  bool is_filter() const { return is_filter_; }

  /// Returns the last cells of the tensor's row, or nullopt if `--nonfinite` leaves that out. It
  /// fails only at Ctrl-C.
  Result<std::optional<Record>> cells(const Result<Descriptor>& tensor);

  /// Returns the line to show in place of a table that `--nonfinite` has left empty.
  Record nothing_found() const;
  /// Returns the line that says how many tensors were not counted, if there were any.
  Record footer() const;

 private:
  struct Counts {
    int64_t nans = 0, infinities = 0;
  };

  Result<std::optional<Counts>> count(const Descriptor& tensor);

  const Invocation& call_;
  bool is_filter_;
  int64_t budget_bytes_ = int64_t{1} << 30;
  int64_t checked_ = 0, put_off_ = 0, unreadable_ = 0;
  bool unsynced_ = false;
};

}  // namespace tensorpeek
