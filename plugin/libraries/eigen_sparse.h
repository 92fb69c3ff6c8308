#pragma once

#include "plugin/core/descriptor.h"
#include "plugin/core/object.h"

namespace tensorpeek {

/// An Eigen::SparseMatrix, or a Map or Ref of one.
Result<Descriptor> read_eigen_sparse(const Object& matrix);

}  // namespace tensorpeek
