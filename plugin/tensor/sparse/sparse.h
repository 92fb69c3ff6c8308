// Sparse tensors of any library, shown as the dense ones that they stand for. Only the entries that
// could be among the wanted elements are read, a piece at a time. Repeated entries add up.
#pragma once

#include <optional>

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// A matrix stored a line at a time: by rows (CSR), or by columns (CSC). The tensor's shape is
/// [batch..., rows, columns, dense...], and for a plain matrix each part has one axis.
struct CompressedSparse {
  bool by_columns = false;
  /// [batch..., lines + 1]: the first entry of each line, and the end of the last.
  Descriptor outer;
  /// [batch..., entries]: each entry's place in its line, in any order.
  Descriptor inner;
  /// [batch..., entries, block rows, block columns, dense...], where a block of 1 by 1 needs no
  /// axes.
  Descriptor values;
  /// [batch..., lines]: how many entries each line has, where there is spare room between lines.
  std::optional<Descriptor> counts;
  int64_t block_rows = 1, block_columns = 1;
};

/// A list of entries (COO). The tensor's shape is [sparse..., dense...].
struct CoordinateSparse {
  Descriptor indices;   // [sparse axes, entries]
  Descriptor values;    // [entries, dense...]
  bool sorted = false;  // in row-major order, with none repeated
};

/// Makes these the elements of `tensor`, of which only the shape need be set, and gives it the
/// values' dtype and device. The parts need not be validated; if they are at fault, the tensor's
/// `no_values_reason` says how. Indices are signed integers of any width.
void set_sparse_elements(const Program& program, Descriptor& tensor, const CompressedSparse& parts);
void set_sparse_elements(const Program& program, Descriptor& tensor, const CoordinateSparse& parts);

}  // namespace tensorpeek
