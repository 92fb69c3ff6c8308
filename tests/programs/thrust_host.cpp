// Thrust with the host as its "device", which needs no GPU and has the same layout.

#include <thrust/device_vector.h>

int main() {
  thrust::device_vector<int> vector(3, 7);
  const thrust::device_ptr<int> pointer = vector.data();
  return 0;  // break: main
}
