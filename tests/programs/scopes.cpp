// Scopes that compilers describe in unusual ways. Each runs with 1 and then with 2, so that the
// first call's values are there to be mistaken for the second's.

#include <Eigen/Core>
#include <cstdio>
#include <vector>

using Eigen::Vector2d;
using Eigen::VectorXd;

// clang-format off
[[gnu::noinline]] Vector2d filled(double x) {
  asm volatile("" : "+m"(x));
  return {x, x};
}

[[gnu::noinline]] void use(const void* object) { asm volatile("" : : "r"(object) : "memory"); }

[[gnu::noinline]] void look(const void* object) {
  asm volatile("nop" : : "r"(object) : "memory");  // break: look
}

void nested(int turn) {
  [turn] {
    Vector2d value = filled(turn);  // break: lambda
    use(&value);  // break: lambda, later
  }();
  struct Local {
    static void run(int turn) {
      Vector2d value = filled(turn);  // break: local class
      use(&value);  // break: local class, later
    }
  };
  Local::run(turn);
#pragma omp parallel num_threads(1)
  {
    use(nullptr);
    Vector2d value = filled(turn);  // break: parallel
    use(&value);  // break: parallel, later
  }
}

struct Plain {
  explicit Plain(int turn)
      : value(filled(turn)),  // break: first member
        other(filled(turn)) {
    use(this);  // break: first member, later
  }
  Vector2d value, other;
};

void bound(int turn) {
  use(nullptr);  // break: binding
  auto [value, other] = std::pair(filled(turn), filled(turn));
  use(&value);  // break: binding, later
}

void braced(int turn) {
  use(nullptr);  // break: braced
  std::vector<VectorXd> list{VectorXd(2), VectorXd(3)};
  Vector2d value = filled(turn);
  use(&value);
}

Vector2d& kept() {
  static Vector2d value = filled(5);
  return value;
}

[[gnu::noinline]] Vector2d* dangling() {
  Vector2d value = filled(7);
  Vector2d* volatile address = &value;
  return address;
}

struct Rewritten {
  [[gnu::noinline]] Rewritten() : value(Eigen::Vector3d::Constant(1)) {
    look(&value);
    value[2] = filled(2)[0];
    use(&value);
  }
  Eigen::Vector3d value;
};

[[gnu::noinline]] VectorXd on_heap(double x) { return filled(x); }

[[gnu::noinline]] void renewed() {
  VectorXd value = on_heap(1);
  use(&value);
  value.~VectorXd();
  new (&value) VectorXd(on_heap(2));
  look(&value);
}

[[gnu::noinline]] void may_throw(int turn) {
  if (turn == 2) throw turn;
}

[[gnu::noinline]] void caught(int turn) {
  use(nullptr);  // break: caught
  try {
    VectorXd other(3);
    may_throw(turn + (other.data() == nullptr));
    Vector2d value = filled(turn);
    use(&value), use(other.data());
  } catch (int) {
    std::puts("caught");
  }
}

[[gnu::noinline]] void switched(int turn) {
  use(nullptr);  // break: switched
  VectorXd other(3);
  switch (turn) {
    case 1: use(other.data()); break;
    case 2: look(other.data()); return;
    case 3: std::puts("three"); break;
    case 4: std::putchar(4); break;
    case 5: std::printf("%d", turn); break;
  }
  Vector2d value = filled(turn);
  use(&value);
}

[[gnu::noinline]] int returning(int turn) {
  use(nullptr);  // break: returning
  if (turn == 0) return 0;
  Vector2d value = filled(turn);
  use(&value);
  return 1;
}

int main() {
  Vector2d* pointer = dangling();
  use(pointer);  // break: main
  use(&kept());
  const Rewritten rewritten;
  renewed();
  for (volatile int turn = 1; turn <= 2; turn = turn + 1) {
    nested(turn);
    const Plain plain(turn);
    bound(turn);
    braced(turn);
    caught(turn);
    switched(turn);
    if (returning(turn) == 0) return 1;
  }
}
// clang-format on
