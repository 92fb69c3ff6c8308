// A file of tensors, in any format that is read. Its extension says which.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formatter/array/dtype.h"
#include "formatter/array/layout.h"

namespace tensorpeek {

struct FileTensor {
  const DType* dtype;
  /// Its offsets count elements from byte 0 of `read`.
  Layout layout;
  /// The caller must check that the layout stays inside these bytes.
  int64_t storage_bytes;
  /// Reads whole elements (or blocks) in the host's byte order. Any thread may call it, two at
  /// once.
  std::function<Result<void>(int64_t offset, std::span<std::byte> into)> read;
  /// These are PyTorch's lazy bits, which `read` does not apply.
  bool is_negated = false, is_conjugated = false;
};

struct FileEntry {
  /// The keys that lead to it, such as {"model", "fc.weight"}. The index of a list or a tuple is
  /// its decimal digits. The path is empty for a file that is one tensor.
  std::vector<std::string> path;
  /// An error is about this entry alone: a dtype or kind of tensor that is not read, or a missing
  /// shard.
  std::function<Result<FileTensor>()> open;
};

/// Whether the name ends, in any letter case, in an extension that `open_tensor_file` takes.
bool is_tensor_file_name(std::string_view name);

/// Lists the tensors in the file's own order, and reads none of their elements.
Result<std::vector<FileEntry>> open_tensor_file(const std::string& name);

}  // namespace tensorpeek
