#include "plugin/libraries/eigen/dialects.h"

namespace tensorpeek {

// A matrix's `sqrt`, `exp` and `log` are functions of the whole matrix.
const Dialect eigen_matrix{"Eigen",
                           Dialect::Product::matrix,
                           {{"array", "counterpart"},
                            {"adjoint", "adjoint"},
                            {"conjugate", "conj"},
                            {"cwiseAbs", "abs"},
                            {"cwiseProduct", "multiply"},
                            {"minCoeff", "min"},
                            {"maxCoeff", "max"},
                            {"determinant", "det"},
                            {"inverse", "inv"},
                            {"sqrt", ""},
                            {"exp", ""},
                            {"log", ""}},
                           &eigen_array};

const Dialect eigen_array{"Eigen",
                          Dialect::Product::elementwise,
                          {{"matrix", "counterpart"},
                           {"conjugate", "conj"},
                           {"minCoeff", "min"},
                           {"maxCoeff", "max"},
                           {"min", "minimum"},
                           {"max", "maximum"},
                           {"round", "round_away"},
                           {"inverse", "reciprocal"}},
                          &eigen_matrix};

const Dialect eigen_tensor{"Eigen",
                           Dialect::Product::elementwise,
                           {{"rank", "dim"},
                            {"round", "round_away"},
                            {"reshape", ""},
                            {"argmin", ""},
                            {"argmax", ""},
                            {"trace", ""}}};

const Dialect eigen_quaternion{"Eigen's quaternions", Dialect::Product::unknown, {}};
const Dialect eigen_rotation{"Eigen's rotations", Dialect::Product::unknown, {}};

}  // namespace tensorpeek
