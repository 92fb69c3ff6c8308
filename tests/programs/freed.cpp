// Views of blocks in each state that the allocator has for them.

#include <Eigen/Core>
#include <cstdlib>
#include <thread>
#include <vector>

using View = Eigen::Map<Eigen::VectorXd>;

double* block(size_t count) {
  auto* data = static_cast<double*>(std::malloc(count * sizeof(double)));
  std::fill_n(data, count, 3);
  return data;
}

/// With a block after it, so that it does not join the end of the heap.
double* fenced(size_t count) {
  double* data = block(count);
  block(count);
  return data;
}

struct Holder {
  double before[8];
  Eigen::Vector2d inside{3, 3};
};

void look() {
  // A block that comes back from the cache still has the allocator's link in its first element.
  std::free(block(18));
  auto* recycled = static_cast<double*>(std::malloc(18 * sizeof(double)));
  recycled[1] = 0.1;

  std::vector<double*> small(40);
  for (double*& data : small) data = block(6);
  double* cached = fenced(100);
  double* binned = fenced(1000);
  double* merged[] = {block(2000), block(2000), fenced(2000)};
  auto* holder = new Holder;
  Eigen::VectorXd resized = Eigen::VectorXd::Constant(6, 3);
  const auto head = resized.head(3);
  resized = Eigen::VectorXd::Constant(600, 3);
  View live_small(fenced(4), 4), live_large(fenced(3000), 4), live_mapped(block(1 << 20), 4);
  View live_inside(fenced(3000) + 1000, 4), live_after_freed(merged[2] + 2002, 4);
  double* last = block(4000);

  delete holder;
  for (double* data : small) std::free(data);
  for (double* data : {cached, binned, merged[0], merged[2], merged[1], last}) std::free(data);
  View freed_cached(cached, 4), freed_inside_cached(cached + 90, 4), freed_overflow(small[39], 4);
  View freed_binned(binned, 4), freed_inside_binned(binned + 500, 4), freed_last(last, 4);
  View freed_merged(merged[1], 4), freed_merged_ahead(merged[2], 4);
  if (std::getenv("ABORT") != nullptr) std::abort();
  std::_Exit(0);  // break: main
}

int main(int argc, char**) {
  if (argc > 1) std::thread(look).join();
  look();
}
