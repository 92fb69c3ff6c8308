// Every element of a variable whose name ends in the number K is 100 * K + turn. Any other number
// that a debugger shows for it is from another variable, an earlier turn, or nowhere.

#include <Eigen/Core>
#include <array>

using Eigen::Matrix2d;
using Eigen::Vector2d;
using Eigen::Vector4d;
using Eigen::VectorXd;

volatile int turn = 0;
volatile int turns = 2;
volatile int four = 4;

#ifdef __clang__
#define OPAQUE [[gnu::noinline]]
#else
#define OPAQUE [[gnu::noipa]]
#endif

OPAQUE bool next_turn() {
  turn = turn + 1;
  return turn <= turns;
}

OPAQUE double value(int number) {
  return (100 * number) + turn;  // break: value
}

OPAQUE void use(const double* elements) {
  asm volatile("" : : "r"(elements) : "memory");  // break: use
}

OPAQUE Vector2d pair(int number) { return Vector2d::Constant(value(number)); }

inline double inlined() {
  VectorXd helper7 = VectorXd::Constant(4, value(7));
  use(helper7.data());
  return helper7[0];
}

struct Layer {
  // clang-format off
  OPAQUE Layer()
      : scale(value(0)),
        bias20(value(20), value(20)),
        weight21(VectorXd::Constant(four, value(21))) {
    use(bias20.data());
    use(weight21.data());
  }
  // clang-format on

  double scale;
  Vector2d bias20;
  VectorXd weight21;
};

// clang-format off
OPAQUE double work() {
  double total = 0;
  while (next_turn()) {  // break: work
    Vector4d fixed1 = Vector4d::Constant(value(1));
    use(fixed1.data());
    VectorXd heap2 = VectorXd::Constant(four, value(2));
    use(heap2.data());
    {
      Matrix2d inner3 = Matrix2d::Constant(value(3));
      use(inner3.data());
      total += inner3.sum();
    }
    Matrix2d later4 = Matrix2d::Constant(value(4));
    use(later4.data());
    Vector2d unaddressed5 = Vector2d::Constant(value(5));
    total += value(0) * unaddressed5.sum();
    auto view2 = heap2.segment(1, 2);
    total += value(0) * view2.sum();
    total += inlined();
    Vector2d wrapped8(value(8),  /* it's a comment; */
                      value(8));
    use(wrapped8.data());
    Vector2d returned9 =
        pair(9);
    use(returned9.data());
    Vector2d shared10(value(10), value(10)); use(shared10.data());
    if (Vector2d tested11(value(11),
                          value(11)); tested11[0] > 0) use(tested11.data());
    const Vector2d& bound12 = pair(12);
    use(bound12.data());
    std::array<Vector2d, 2> several13 = {pair(13),
                                         pair(13)};
    use(several13[1].data());
    double plain14[2] = {value(14),
                         value(14)};
    use(plain14);
    Layer layer;
    total += fixed1.sum() + later4.sum() + layer.scale;
  }
  return total;
}
// clang-format on

int main() { return work() > 0 ? 0 : 1; }
