#pragma once

#include <string>
#include <vector>

#include "formatter/array/dtype.h"
#include "formatter/array/layout.h"

namespace tensorpeek {

/// What is known of a tensor besides its dtype, shape and values.
struct Marks {
  bool requires_grad = false;
  std::string grad_fn;
  std::vector<std::string> others;  // `sparse_coo`
};

struct Header {
  const DType* dtype;
  Shape shape;
  std::string device = "cpu";
  Marks marks;

  /// `float32[2, 3]`.
  std::string type() const;
  /// Each flag, after a space.
  std::string flags() const;
  /// `bfloat16[8, 512] cuda:0 requires_grad`.
  std::string line() const;
};

}  // namespace tensorpeek
