// Types that look like something that they are not.

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <array>
#include <complex>
#include <cstdlib>
#include <vector>

struct Base {
  float w[2] = {1, 2};
};
struct Other {
  float w[2] = {5, 6};
};
struct Hiding : Base {
  static float w[2];
};
float Hiding::w[2] = {70, 80};
namespace inner {
template <class T>
struct Hiding : Base {
  static inline T w[2] = {50, 60};
};
}  // namespace inner
struct Anonymous : Base {
  union {
    std::array<float, 2> w = {7, 8};
  };
};
struct Both : Base, Other {};
struct Inheriting : Base {};

struct OneBased : Eigen::Vector2f {
  float operator()(int i) const { return coeff(i - 1); }
};
struct Labelled : Other, Eigen::Vector2f {
  struct Callback {
    void operator()() {}
  } callback;
};
struct Two : Eigen::Vector2f, Eigen::Vector3f {};

struct Flexible {
  int n;
  float x[];
};

struct Half {
  unsigned short bits;
};

union Either {
  Either() : number(3) {}
  ~Either() {}
  long number;
  Eigen::VectorXf vector;
};

void variable_length(int n, int m, float (*fixed)[3]) {
  float grid[n][m];
  float line[n];
  using Row = float[m];
  Row aliased[2];
  auto rows = grid;
  constexpr int two = 2;
  float constant[two] = {4, 5};
  for (int i = 0; i < n * m; ++i) aliased[i / m][i % m] = grid[i / m][i % m] = line[i / m] = i;
  line[0] += 0;  // break: variable length
}

float* first_of(float** rows) { return *rows; }

int main() {
  int starts[2] = {0, 1}, columns[1] = {1};
  Eigen::MappedSparseMatrix<float, Eigen::RowMajor> mapped(1, 2, 1, starts, columns, Hiding::w);
  Anonymous anonymous;
  Two two{{1, 2}, {3, 4, 5}};
  Hiding hiding;
  inner::Hiding<float> templated;
  inner::Hiding<float>::w[1] += 1;
  Both both;
  Inheriting inheriting;
  OneBased one_based{{1, 2}};
  Labelled labelled{{}, {3, 4}, {}};
  Either either;
  float grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
  float* table[2] = {grid[0], grid[1]};
  float** pointers = table;
  auto* flexible = static_cast<Flexible*>(std::malloc(sizeof(Flexible) + sizeof grid));
  std::copy_n(grid[1], 3, flexible->x);
  Half halves[2] = {{0x3c00}, {0x4000}};
  Half* half = halves;
  long double wide[2] = {1.5, 2.5};
  __extension__ _Complex int whole[2] = {1, 2};
  _Float16 narrow[2] = {1.5, 100};
  std::vector<float> threshold{0, 1, 0};
  Eigen::Matrix2d square = Eigen::Matrix2d::Identity();
  size_t zero = 0;
  variable_length(2, 3, grid);  // break: main
  return one_based(1) > 0 ? 0 : 1;
}
