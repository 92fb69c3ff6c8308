// Objects on their way into life and out of it. Each function runs twice, so that what an earlier
// call left is there to be mistaken for a value.

#include <Eigen/Core>
#include <coroutine>
#include <memory>

using Eigen::Vector2d;
using Eigen::VectorXd;

// clang-format off
double stop(double x) {
  return x;  // break: stop
}
double named(const char* /*name*/, double x) { return stop(x); }

#define DECLARE(name, x) \
  Vector2d name(stop(x), \
                stop(x))

Vector2d early_global(1, 2);
Vector2d late_global(stop(90), 4);

void spellings(double x) {
  [[maybe_unused]] Vector2d attribute(stop(x),
                                      stop(x));
  Vector2d comment(stop(x),  /* the row's x; */
                   stop(x));  // and a (
  Vector2d text(named("s3://bucket);", x),
                named(R"(");)", x));
  Vector2d separator(stop(1'000 * x / 1000),
                     stop(x));
  ::Eigen::Vector2d qualified(stop(x),
                              stop(x));
  Vector2d lambda = [&] { const double first = x; return Vector2d(first,
                                                                  stop(x)); }();
  Vector2d branch(
#if 1
      stop(x),
#else
      0); Vector2d other(0,
#endif
      stop(x));
  DECLARE(macro, x);
  Vector2d chosen = x > 1 ? Vector2d(stop(x), x) : Vector2d(x, stop(x)); stop(x);
  stop(0);
}

void statics() {
  stop(10);
  static const Vector2d once(stop(11), 6);
  static Vector2d zeros(0, 0);
  thread_local Vector2d per_thread(7, 8);
  static float table[2] = {3, 4};
  stop(12 + (0 * (once[0] + zeros[0] + per_thread[0] + table[0])));
}

struct Guard {
  ~Guard() { stop(mark); }
  double mark;
};

struct Layer {
  explicit Layer(double x) : Layer(stop(x), 0) {}
  Layer(double x, int /*unused*/)
      : first(x, x),
        bias(compute(x), x),
        guard{29},
        weight(VectorXd::Constant(2, x)) {
    stop(28);
  }
  double compute(double x) const { return stop(x + 2); }
  ~Layer() { stop(27); }

  Vector2d first, bias;
  Guard guard;
  VectorXd weight;
};

void scope_end() {
  VectorXd first = VectorXd::Constant(2, 1);
  const Guard guard{30};
  VectorXd last = VectorXd::Constant(2, 2);
}  // break: closing brace

void early_return(bool leaves) {
  const Guard guard{leaves ? 41.0 : 40.0};
  if (leaves) return;
  Vector2d skipped(5, 6);
}

void fail_if(bool fails) {
  if (fails) throw 0;
}

void unwinding(bool fails) {
  Vector2d outer(1, 2);
  try {
    VectorXd before = VectorXd::Constant(2, 3);
    const Guard guard{fails ? 51.0 : 50.0};
    fail_if(fails);
    Vector2d after(5, 6);
  } catch (int) {
    stop(52);
  }
}

void retrying() {
  int turn = 0;
  while (++turn < 4) {
    try {
      const Guard guard{54.0 + turn};
      fail_if(turn == 2);
      VectorXd stale = VectorXd::Constant(2, turn);
    } catch (int) {
    }
  }
}

VectorXd returned(double x) {
  VectorXd result = VectorXd::Constant(2,
                                       stop(x));
  stop(x + 2);
  return result;
}

double takes(const Vector2d& argument) { return argument[0]; }

struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

Task coroutine() {
  for (int turn = 0; turn < 2; ++turn) {
    Vector2d kept(stop(70 + turn),
                  1);
    co_await std::suspend_never{};
    stop(72 + turn);
  }
}

int main() {
  for (const int turn : {0, 1}) {
    spellings(turn + 1);
    statics();
    { const auto layer = std::make_unique<Layer>(20 + turn); }
    scope_end();
    early_return(turn == 1);
    unwinding(turn == 1);
    retrying();
    const VectorXd result = returned(60 + turn);
    takes(turn == 0 ? early_global : late_global);
  }
  coroutine();
}
// clang-format on
