// The program of docs/checking-a-port.md: a port of port_reference.py, with a deliberate bug.
#include <cmath>
#include <vector>

int main() {
  const int rows = 3, cols = 8;
  std::vector<float> x(rows * cols), centred(rows * cols), out(rows * cols);
  for (int i = 0; i < rows * cols; ++i) x[i] = static_cast<float>(i * i % 11);
  for (int r = 0; r < rows; ++r) {
    float mean = 0, variance = 0;
    for (int c = 0; c < cols; ++c) mean += x[r * cols + c] / cols;
    for (int c = 0; c < cols; ++c) centred[r * cols + c] = x[r * cols + c] - mean;
    for (int c = 0; c < cols; ++c) variance += std::pow(centred[r * cols + c], 2) / (cols - 1);
    for (int c = 0; c < cols; ++c)
      out[r * cols + c] = centred[r * cols + c] / std::sqrt(variance + 1e-5F);
  }
  return 0;  // break: end
}
