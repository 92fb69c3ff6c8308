#include "plugin/libraries/library.h"

#include <array>

#include "formatter/base/text.h"

namespace tensorpeek {

extern const Library armadillo, eigen, kokkos, mdspan, opencv, xtensor;
extern const Library dlpack, ggml, libtorch, numpy, onnxruntime, paddle, thrust;
extern const Library boost, cute, cutlass, executorch, gsl, litert, mlx, tensorflow;

std::span<const Library* const> built_in_libraries() {
  static constexpr std::array libraries = {
      &eigen,  &opencv,     &xtensor,     &armadillo, &mdspan,  &kokkos, &libtorch,
      &paddle, &ggml,       &onnxruntime, &numpy,     &dlpack,  &thrust, &tensorflow,
      &litert, &executorch, &mlx,         &cute,      &cutlass, &gsl,    &boost};
  return libraries;
}

TensorType expression_base(std::string_view family, size_t derived_argument) {
  return {.family = std::string(family), .derived_argument = derived_argument};
}

tl::unexpected<Error> lazy_expression(std::string_view family) {
  return fail(
      "{} is a lazy expression, or another form that stores no array of its elements: evaluate it "
      "into a variable in the program, or print its operands",
      printable(family));
}

const Dialect* dialect_of(std::string_view library) {
  for (const Library* known : built_in_libraries()) {
    if (known->name == library && !known->dialects.empty()) return known->dialects.front();
  }
  return nullptr;
}

}  // namespace tensorpeek
