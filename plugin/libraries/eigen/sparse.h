#pragma once

#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// An Eigen::SparseMatrix, or a Map or Ref of one.
Result<Descriptor> read_eigen_sparse(const Object& matrix);

}  // namespace tensorpeek
