// Reads the types of Eigen that give another form to the elements of a plain matrix.
#pragma once

#include "plugin/libraries/library.h"

namespace tensorpeek {

std::vector<TensorType> eigen_forms();

}  // namespace tensorpeek
