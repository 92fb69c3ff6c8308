// Writes what a library's own element access gives to the file $ORACLE, one JSON line a tensor.
#pragma once

#include <complex>
#include <cstdio>
#include <cstdlib>
#include <vector>

using Indices = std::vector<long>;

template <class T>
std::complex<double> widened(const T& number) {
  return static_cast<double>(number);
}

template <class T>
std::complex<double> widened(const std::complex<T>& number) {
  return {number.real(), number.imag()};
}

inline FILE* oracle_file() {
  static FILE* const file = std::getenv("ORACLE") ? std::fopen(std::getenv("ORACLE"), "w") : stdout;
  return file;
}

/// `at` takes the indices of an element.
template <class At>
void record(const char* expression, const char* dtype, const Indices& shape, const At& at) {
  FILE* const file = oracle_file();
  std::fprintf(file, R"({"expression": "%s", "dtype": "%s", "shape": [)", expression, dtype);
  long count = 1;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    std::fprintf(file, "%s%ld", axis ? ", " : "", shape[axis]);
    count *= shape[axis];
  }
  std::fprintf(file, R"(], "values": [)");
  Indices index(shape.size());
  for (long i = 0; i < count; ++i) {
    const std::complex<double> value = widened(at(index));
    std::fprintf(file, value.imag() != 0 ? R"(%s"%.17g%+.17gj")" : R"(%s"%.17g")", i ? ", " : "",
                 value.real(), value.imag());
    for (size_t axis = shape.size(); axis-- > 0 && ++index[axis] == shape[axis];) index[axis] = 0;
  }
  std::fprintf(file, "]}\n");
  std::fflush(file);
}
