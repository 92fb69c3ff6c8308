#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <deque>
#include <memory>
#include <string>
#include <tuple>
#include <valarray>
#include <vector>

#include "element_oracle.h"

#define RECORD(expression, dtype, element, ...) \
  record(expression, dtype, {__VA_ARGS__}, [&](const Indices& i) { return element; })

struct Xyz {
  float x, y, z;
};
struct alignas(16) Padded {
  float x, y, z;
};
struct Uneven {
  float x, y;
  alignas(16) float weight;
};
struct Triangle {
  Xyz corners[3];
};
struct Vertex {
  float position[3];
  std::array<float, 2> uv;
};
struct Particle {
  int id;
  Xyz at;
  double mass, T;
  std::string name;
};
struct Pairing {
  Particle both[2];
};
struct __attribute__((packed)) Return {
  uint8_t ring;
  float range;
};
struct Flagged {
  float x, y;
  unsigned seen : 1;
};
struct Tag {};
struct Derived : Tag, Xyz {
  static constexpr int axes = 4;
  float w;
};
struct Hiding : Xyz {
  static inline float x = 9;
};
struct Fixed {
  int32_t raw;
};
struct Holder {
  float scale;
  float weights[4];
};
namespace joint {
int knee = 1;
}

#ifdef __aarch64__
using __float128 = long double;  // That has this format on Arm.
#endif

// These are static so that their padding is zeros.
long double wide[2][2] = {{1.5L, 0.1L}, {-1e300L, 1 + 0x1.8p-53L}};
long double beyond[] = {1, 1e4000L, 1e-4000L, -INFINITY, NAN};
long double littered[] = {3, 4};
struct TwoFormats {
  long double a;
  __float128 b;
} two_formats[] = {{1, 2}};
double far_rows[2][3] = {{1, 2, 3}, {4, 5, 6}};
double (*array_rows[])[3] = {&far_rows[1], &far_rows[0]};
__float128 quad[] = {1.5, __float128(1) / 3, -0x1p-1074};

int main() {
  std::vector<Xyz> points{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}}, none;
  const auto axis = [](const auto& p, long k) { return k == 0 ? p.x : k == 1 ? p.y : p.z; };
  RECORD("points", "float32", axis(points[i[0]], i[1]), 4, 3);
  RECORD("points.y", "float32", points[i[0]].y, 4);
  RECORD("points[2]", "float32", axis(points[2], i[0]), 3);
  RECORD("points[1:, ::-2]", "float32", axis(points[1 + i[0]], 2 - 2 * i[1]), 3, 2);
  RECORD("points --shape -1,2", "float32", axis(points[2 * i[0] + i[1]], i[2]), 2, 2, 3);
  RECORD("none", "float32", 0, 0, 3);
  Xyz* first = points.data();
  RECORD("first --shape 3", "float32", axis(first[i[0]], i[1]), 3, 3);
  RECORD("first.z --shape 3", "float32", first[i[0]].z, 3);
  auto shared = std::make_shared<std::vector<Xyz>>(points);
  RECORD("shared->x", "float32", (*shared)[i[0]].x, 4);

  std::vector<Padded> padded(100'000);
  std::vector<Uneven> uneven(100'000);
  for (int n = 0; n < 100'000; ++n) {
    padded[n] = {1.F * n, -2.F * n, 0.5F};
    uneven[n] = {1.F * n, -2.F * n, 0.5F};
  }
  RECORD("padded[-2:]", "float32", axis(padded[99'998 + i[0]], i[1]), 2, 3);
  const auto column = [](const Uneven& u, long k) {
    return k == 0 ? u.x : k == 1 ? u.y : u.weight;
  };
  RECORD("uneven[::-50000, 1:]", "float32", column(uneven[99'999 - 50'000 * i[0]], 1 + i[1]), 2, 2);

  Triangle triangles[2] = {{{points[0], points[1], points[2]}},
                           {{points[3], points[2], points[0]}}};
  RECORD("triangles", "float32", axis(triangles[i[0]].corners[i[1]], i[2]), 2, 3, 3);
  RECORD("triangles.corners.z", "float32", triangles[i[0]].corners[i[1]].z, 2, 3);
  std::array<Vertex, 2> vertices{{{{1, 2, 3}, {4, 5}}, {{6, 7, 8}, {9, 10}}}};
  RECORD("vertices", "float32",
         i[1] < 3 ? vertices[i[0]].position[i[1]] : vertices[i[0]].uv[i[1] - 3], 2, 5);
  RECORD("vertices.uv", "float32", vertices[i[0]].uv[i[1]], 2, 2);
  std::vector<Particle> particles{{7, points[1], 0.5, 300, "a"}, {8, points[2], 1.5, 310, "b"}};
  RECORD("particles.id", "int32", particles[i[0]].id, 2);
  RECORD("particles.at", "float32", axis(particles[i[0]].at, i[1]), 2, 3);
  RECORD("particles.at.y * particles.mass", "float64", particles[i[0]].at.y * particles[i[0]].mass,
         2);
  RECORD("particles[particles.mass > 1].at.x", "float32", particles[1].at.x, 1);
  RECORD("particles.at[::-1].z", "float32", particles[1 - i[0]].at.z, 2);
  Pairing pairings[1] = {{particles[1], particles[0]}};
  RECORD("pairings.both.id", "int32", pairings[0].both[i[1]].id, 1, 2);
  auto* to_points = &points;
  RECORD("to_points", "float32", axis((*to_points)[i[0]], i[1]), 4, 3);
  RECORD("particles.T", "float64", particles[i[0]].T, 2);
  std::vector<Return> returns{{1, 2.5}, {2, 3.5}, {3, 4.5}};
  RECORD("returns.range", "float32", float{returns[i[0]].range}, 3);
  std::vector<Derived> derived{{{}, points[1], 0.25}};
  RECORD("derived", "float32", i[1] < 3 ? axis(derived[0], i[1]) : derived[0].w, 1, 4);
  std::vector<std::pair<int, int>> pairs{{1, 2}, {3, 4}};
  RECORD("pairs", "int32", i[1] == 0 ? pairs[i[0]].first : pairs[i[0]].second, 2, 2);
  std::vector<Flagged> flagged{{1, 2, 1}};
  RECORD("flagged.y", "float32", flagged[i[0]].y, 1);
  std::vector<std::vector<Uneven>> tracks{{uneven[1], uneven[2]}, {uneven[3], uneven[4]}};
  RECORD("tracks", "float32", column(tracks[i[0]][i[1]], i[2]), 2, 2, 3);
  RECORD("tracks.y", "float32", tracks[i[0]][i[1]].y, 2, 2);
  std::vector<std::array<Xyz, 2>> segments{{points[0], points[3]}};
  std::deque<std::array<Xyz, 2>> queued(2, segments[0]);
  RECORD("segments.x", "float32", segments[i[0]][i[1]].x, 1, 2);
  RECORD("queued.x", "float32", queued[i[0]][i[1]].x, 2, 2);

  std::valarray<double> levels{1.5, 2.5, 3.5};
  RECORD("levels", "float64", levels[i[0]], 3);
  std::deque<int> window, drained{1};
  for (int n = 0; n < 3000; ++n) n % 3 == 0 ? window.push_front(-n) : window.push_back(n);
  for (int n = 0; n < 77; ++n) window.pop_front();
  drained.pop_front();
  RECORD("window", "int32", window[i[0]], 2923);
  RECORD("drained", "int32", 0, 0);
  std::deque<Xyz> trail(points.begin(), points.end());
  for (int n = 0; n < 400; ++n) trail.push_front({1.F * n, 0, 1});
  RECORD("trail", "float32", axis(trail[i[0]], i[1]), 404, 3);
  RECORD("trail[-2]", "float32", axis(trail[402], i[0]), 3);
  std::vector<bool> bits(131), no_bits;
  for (int n = 0; n < 131; ++n) bits[n] = n % 3 == 0 || n % 7 == 0;
  RECORD("bits", "bool", bool{bits[i[0]]}, 131);
  RECORD("no_bits", "bool", 0, 0);
  std::vector<std::vector<bool>> visited{bits, bits};
  visited[1].flip();
  RECORD("visited", "bool", bool{visited[i[0]][i[1]]}, 2, 131);
  RECORD("wide", "float64", wide[i[0]][i[1]], 2, 2);
  RECORD("quad --dtype float128", "float64", quad[i[0]], 3);

  double low[3] = {1, 2, 3}, *high = new double[3]{4, 5, 6};
  double *table[2] = {high, low}, **rows = table, *others[2] = {low, low};
  double** planes[2] = {table, others};
  std::vector<Xyz*> lines{&points[2], &points[0]};
  RECORD("rows --shape 2,3", "float64", rows[i[0]][i[1]], 2, 3);
  RECORD("table[:, 1] --shape -1,3", "float64", table[i[0]][1], 2);
  RECORD("planes --shape 2,2,3", "float64", planes[i[0]][i[1]][i[2]], 2, 2, 3);
  RECORD("lines --shape 2,2", "float32", axis(lines[i[0]][i[1]], i[2]), 2, 2, 3);
  std::vector<int> flat{1, 2, 0, 3, 4, 0, 5, 6, 0};
  int *matrix = flat.data(), lda = 3;
  RECORD("matrix --shape 2,3 --order F --ld lda", "int32", matrix[i[0] + lda * i[1]], 2, 3);
  RECORD("flat --shape 3,-1 --order F", "int32", flat[i[0] + 3 * i[1]], 3, 3);
  RECORD("flat --shape -1,2 --ld 3", "int32", flat[3 * i[0] + i[1]], 3, 2);

  std::memset(reinterpret_cast<char*>(littered) + 10, 0x40, 6);
  std::vector<Hiding> hiding(2);
  std::vector<Fixed> fixed{{1 << 16}};
  std::vector<std::tuple<float, float>> tuples{{1, 2}};
  Holder holder{2, {1, 2, 3, 4}}, *held = &holder;
  double *holed[2] = {low, nullptr}, *dangling[2] = {low, new double[3]{}};
  delete[] dangling[1];
  return Hiding::x < 0;  // break: main
}
