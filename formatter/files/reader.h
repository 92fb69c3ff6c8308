// What the readers of all formats share.
#pragma once

#include <bit>

#include "formatter/files/budget.h"
#include "formatter/files/file.h"
#include "formatter/files/tensor_file.h"

namespace tensorpeek {

using FileEntries = std::vector<FileEntry>;

/// Collects a file's entries, within a budget.
class EntryList {
 public:
  explicit EntryList(const InputFile& file) : budget_(file.name()) {}

  Result<void> add(std::vector<std::string> path, std::function<Result<FileTensor>()> open);
  /// Entries that share a path give an error, as the path does not say which one is meant.
  FileEntries take();

 private:
  MemoryBudget budget_;
  FileEntries entries_;
};

/// Returns the tensor whose storage is all of `bytes`.
FileTensor stored_tensor(const InputFile& bytes, const DType& dtype, Layout layout,
                         std::endian order = std::endian::little);

/// Checks the shape, and returns the part of the file that its elements fill from `offset` on.
Result<InputFile> dense_bytes(const InputFile& file, uint64_t offset, const DType& dtype,
                              const Shape& shape);

/// Returns a file's own text as an error may show it: quoted, escaped and cut short.
std::string excerpt(std::string_view text);

/// Says that the file is not of this format, and what it seems to be.
Failure wrong_format(const InputFile& file, std::string_view format, std::string_view expected,
                     std::string_view advice);
Failure damaged(const InputFile& file, std::string_view expected, std::string_view found);
Failure unread_dtype(std::string_view name);

}  // namespace tensorpeek
