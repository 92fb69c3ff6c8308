// Reads Eigen's sparse matrices.
#pragma once

#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Reads an Eigen::SparseMatrix, or a Map or Ref of one.
Result<Descriptor> read_eigen_sparse(const Object& matrix);

Result<Descriptor> read_eigen_sparse_vector(const Object& vector);

}  // namespace tensorpeek
