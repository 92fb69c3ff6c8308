// This reads a tensor in the memory of the running process, as floats in row-major order.
#pragma once

#include "formatter/array/kernels/numbers.h"
#include "formatter/array/layout.h"

namespace tensorpeek {

/// A batch is small, because its user copies it to the stack of a thread of the traced program.
inline constexpr int batch_size = 1024;

using Batch = std::variant<std::span<const float>, std::span<const double>>;

class RowMajorReader {
 public:
  RowMajorReader(const std::byte* data, const DType& dtype, const Layout& layout);

  bool at_end() const { return done_ == count_; }
  /// Returns a full batch unless it is the last. A complex number gives two values, and an integer
  /// of more than 53 bits is rounded. The result is valid until the next call.
  Batch next();

 private:
  void for_each_run(int64_t count, const auto& use) const;
  std::span<const std::byte> stored(int64_t count);
  Batch dequantised(int64_t count);

  const std::byte* data_;
  const DType* dtype_;
  Layout layout_;
  int64_t count_, done_ = 0;
  Widener widen_;
  std::vector<std::byte> gathered_;
  std::vector<double> doubles_;
};

}  // namespace tensorpeek
