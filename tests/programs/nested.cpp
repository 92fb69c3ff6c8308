#include <array>
#include <span>
#include <vector>

#include "element_oracle.h"

#define GRID(g, dtype, rows, cols) \
  record(#g, dtype, {rows, cols}, [&](const Indices& i) { return g[i[0]][i[1]]; })

int main() {
  std::vector<std::vector<int>> grid{{1, 2, 3}, {4, 5, 6}};
  float c_array[2][3] = {{1, 2, 3}, {4, 5, 6}};
  std::vector<std::array<double, 2>> points{{1, 2}, {3, 4}, {5, 6}};
  std::vector<short> array_of_vectors[2] = {{1, 2}, {3, 4}};
  std::array<std::span<float, 3>, 2> spans{c_array[1], c_array[0]};
  std::vector<std::vector<float>> no_rows, no_columns(2);
  GRID(grid, "int32", 2, 3), GRID(c_array, "float32", 2, 3), GRID(points, "float64", 3, 2);
  GRID(array_of_vectors, "int16", 2, 2), GRID(spans, "float32", 2, 3);
  GRID(no_rows, "float32", 0, 0), GRID(no_columns, "float32", 2, 0);
  std::vector<std::vector<std::vector<int>>> cube{grid, {{7, 8, 9}, {10, 11, 12}}};
  record("cube", "int32", {2, 2, 3}, [&](const Indices& i) { return cube[i[0]][i[1]][i[2]]; });

  auto ragged = cube;
  ragged[1][0].pop_back();
  std::vector<std::vector<float>> large(2000, std::vector<float>(50, 1));
  large.back().back() = 2;
  std::vector<decltype(large)> batch(11, large);
  std::vector<std::vector<bool>> bits{{true}};
  return 0;  // break: main
}
