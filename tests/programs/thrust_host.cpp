// Thrust with the host as its "device", which needs no GPU and has the same layout.

#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

struct Place {
  int x, y;
};

int main() {
  thrust::device_vector<int> vector(3, 7);
  const thrust::device_ptr<int> pointer = vector.data();
  thrust::host_vector<double> on_host = vector;
  on_host.push_back(0.5);
  thrust::device_vector<Place> places(2, Place{1, 2});
  return 0;  // break: main
}
