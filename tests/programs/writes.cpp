// Writes to tensors from other frames and threads, for `tensor watch` and `tensor break`.
#include <Eigen/Dense>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <thread>

alignas(64) float x[6] = {1, 2, 3, 4, 5, 6};
alignas(64) float wide[40];
alignas(64) uint8_t bytes[32];
alignas(64) uint16_t halves[2] = {0x3f80, 0xc000};  // 1 and -2 in bfloat16
int turn;

void store(float* element, float value) {
  const float P = -1, limit = 1e9;  // The watch must not take these for main's.
  *element = value + (0 * P * limit);
}

void spoil(double* element) {
  const double P = -1, limit = 1e9;
  *element -= 1 + (0 * P * limit);
}

float held_for_a_while() {
  float local[4] = {1, 2, 3, 4};
  local[1] = 5;  // break: local
  return local[1];
}

int reuse_the_stack() {
  int other[16];
  for (int& element : other) element = 7;
  return other[0];
}

int main() {
  Eigen::Matrix2d P = 2.5 * Eigen::Matrix2d::Identity();
  const double limit = 0;
  float* heap = static_cast<float*>(calloc(64, sizeof(float)));
  wide[17] = 7;     // break: start
  store(&x[0], 1);  // This changes nothing.
  store(&x[1], 20);
  store(&x[2], 30);
  std::thread([] { store(&x[3], NAN); }).join();
  bytes[4] = 1;
  bytes[9] = 2;
  for (turn = 0; turn < 8; ++turn) {
    store(&x[5], turn % 2 == 0 ? 6 : 100 + turn);
    wide[39] = x[5];  // break: loop
  }
  for (int i = 0; i < 4; ++i) spoil(&P(1, 1));
  free(heap);
  held_for_a_while();
  reuse_the_stack();
  return limit > 0;  // break: end
}
