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
  std::vector<std::string> others;  // such as `sparse_coo`
  /// The program's own index ranges, such as `(-1:1,1:2)`, where they do not start at 0.
  std::string bounds;
  bool is_view = false;  // in which case the bounds are those of the whole array

  /// The marks that are still true of a slice or another view of the tensor.
  Marks of_view() const;
  /// The marks as they are shown.
  std::vector<std::string> words() const;
};

struct Header {
  const DType* dtype;
  Shape shape;
  std::string device = "cpu";
  Marks marks;

  /// The dtype and the shape, as in `float32[2, 3]`.
  std::string type() const;
  /// The marks, with a space before each.
  std::string flags() const;
  /// All of the header, as in `bfloat16[8, 512] cuda:0 requires_grad`.
  std::string line() const;
};

}  // namespace tensorpeek
