// What operators and methods mean on each kind of Eigen's types.
#pragma once

#include "plugin/tensor/dialect.h"

namespace tensorpeek {

extern const Dialect eigen_matrix, eigen_array, eigen_tensor, eigen_quaternion, eigen_rotation;

}  // namespace tensorpeek
