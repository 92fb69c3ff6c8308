// This kernel applies one elementwise operation to chunks, with NumPy's meaning.
#pragma once

#include "formatter/array/kernels/conversion.h"

namespace tensorpeek {

// clang-format off
enum class Operation : uint8_t {
  add, subtract, multiply, divide, power, minimum, maximum, bit_and, bit_or,
  equal, unequal, less, less_equal,
  negative, invert, abs, squared_abs, sqrt, exp, log, round_to_even, round_away,
  real, imag, conjugate, isnan, isinf, isfinite,
  where, cast,
};
// clang-format on

/// An operation, with the types that it has for some operands.
struct TypedOperation {
  Operation operation;
  Domain domain;  // The operands are converted to this.
  const DType* result;

  /// Fails if the operation is not defined for such operands. It must not be `cast`.
  static Result<TypedOperation> of(Operation operation, std::span<const DType* const> operands);
  /// `to` must not be bool, which a comparison with 0 gives.
  static Result<TypedOperation> cast(const DType& from, const DType& to);
};

class Arithmetic {
 public:
  explicit Arithmetic(const TypedOperation& typed) : typed_(typed) {}

  /// The chunks have one size, and the result lasts until the next call. An integer that overflows
  /// is an error.
  Result<Numbers> apply(std::span<const Numbers> operands);

 private:
  template <class T>
  using Operands = std::array<std::span<const T>, 3>;

  template <class T>
  Result<Operands<T>> convert(std::span<const Numbers> operands);
  template <class T>
  std::optional<Numbers> apply_to_any(const Operands<T>& x);
  Result<Numbers> apply_to(const Operands<double>& x);
  Result<Numbers> apply_to(const Operands<int64_t>& x);
  Result<Numbers> apply_to(const Operands<Complex>& x);
  Result<Numbers> truncate(std::span<const double> values);
  template <class T, class... In>
  Numbers map(const auto& function, std::span<const In>... operands);

  TypedOperation typed_;
  /// For each type, these hold three converted operands and the result.
  std::tuple<std::array<std::vector<double>, 4>, std::array<std::vector<int64_t>, 4>,
             std::array<std::vector<Complex>, 4>>
      buffers_;
};

}  // namespace tensorpeek
