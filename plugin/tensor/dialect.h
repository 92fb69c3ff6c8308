// Where a tensor library's spelling means something else than NumPy's.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tensorpeek {

struct Dialect {
  enum class Product : uint8_t { elementwise, matrix, unknown };

  /// A method of the library, and the name of our function that does the same. That is empty if we
  /// have none, so that the method is refused. The method `()` is the call operator.
  struct Spelling {
    std::string_view method, function;
  };

  /// Names the library in errors.
  std::string_view name;
  /// What `*` between two tensors is.
  Product product = Product::elementwise;
  std::vector<Spelling> spellings;
  /// The dialect that the function `counterpart` changes to.
  const Dialect* counterpart = nullptr;
};

/// A vector has one axis, but a library of matrices also knows it as a row or a column.
enum class Orientation : uint8_t { none, column, row };

}  // namespace tensorpeek
