// Reads the files that `tensor trace` writes, one line at a time.
#pragma once

#include "formatter/files/file.h"
#include "formatter/trace/line.h"

namespace tensorpeek {

struct TraceLine {
  int64_t offset = 0;
  int number = 1;  // The header is line 1.
};

class TraceFile {
 public:
  /// Checks the size and the header.
  static Result<TraceFile> open(const InputFile& file);

  const InputFile& file() const { return file_; }
  /// Returns where the next operator is.
  TraceLine position() const { return next_; }
  /// Returns nothing at the end.
  Result<std::optional<TracedOperator>> next();
  /// Reads an operator again, from a position that it had.
  Result<TracedOperator> at(TraceLine line) const;
  /// After the end, this says whether a part of a line followed it, as a crash may leave.
  bool is_cut() const { return is_cut_; }

 private:
  TraceFile(InputFile file, TraceLine line);

  Result<std::optional<InputFile>> next_line();

  InputFile file_;
  TraceLine next_;
  std::string buffer_;
  int64_t buffer_offset_;
  bool is_cut_ = false;
};

}  // namespace tensorpeek
