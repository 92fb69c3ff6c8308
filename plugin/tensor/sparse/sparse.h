// Presents the sparse tensors of any library as their dense equivalents. Only the entries that
// could match the requested elements are read, in batches. Duplicate entries are summed.
#pragma once

#include <optional>

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Describes a matrix that is stored by lines, which are rows (CSR) or columns (CSC). The tensor's
/// shape is [batch..., rows, columns, dense...]. For a plain matrix, each part has one axis.
struct CompressedSparse {
  bool by_columns = false;
  /// This gives the first entry of each line, and the end of the last: [batch..., lines + 1].
  Descriptor outer;
  /// This gives each entry's index within its line, which need not be sorted: [batch..., entries].
  Descriptor inner;
  /// The shape is [batch..., entries, block rows, block columns, dense...]. The block axes may be
  /// omitted for 1 by 1 blocks.
  Descriptor values;
  /// If there are gaps between lines, this gives the number of entries in each: [batch..., lines].
  std::optional<Descriptor> counts;
  int64_t block_rows = 1, block_columns = 1;
};

/// Describes a list of entries (COO). The tensor's shape is [sparse..., dense...].
struct CoordinateSparse {
  Descriptor indices;   // [sparse axes, entries]
  Descriptor values;    // [entries, dense...]
  bool sorted = false;  // in row-major order, with no duplicates
};

/// Makes `parts` the source of the tensor's elements, and copies the dtype and device from the
/// values. Only the tensor's shape must be set. The parts are validated here, and any error goes
/// into `no_values_reason`. Indices may be signed integers of any width.
void set_sparse_elements(const Program& program, Descriptor& tensor, const CompressedSparse& parts);
void set_sparse_elements(const Program& program, Descriptor& tensor, const CoordinateSparse& parts);

}  // namespace tensorpeek
