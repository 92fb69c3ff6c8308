// Variables that hold something other than their value: not yet, no longer, or only in part.

#include <Eigen/Core>
#include <optional>

using Pair = Eigen::Vector2f;

Pair shadowed(8, 9);

Pair make(float first) {
  return {first, 2};  // break: callee
}

[[gnu::noinline]] void use(float value) { asm volatile("" : : "r"(value)); }

[[gnu::noinline]] void pause_here() {
  asm volatile("nop");  // break: pieces
}

[[gnu::noinline]] void in_pieces(float seed) {
  const Eigen::Vector3f parts(seed * 7, seed * 18, seed * 33);
  use(parts[0]);
  pause_here();
  use(parts[1]);
  use(parts[2]);
}

[[gnu::noinline]] void with_constants(float seed) {
  const Eigen::Vector3d constant(1.5, 2, 3);
  unsigned partial[8] = {7, 7, 7, 7, 7, 7, 7, 7};
  float raw[4] = {seed, 0, 0, 1};
  const Eigen::Map<Eigen::Vector4f> mapped(raw);
  pause_here();
  use(constant.sum() + partial[7] + mapped.sum());
  pause_here();
}

[[gnu::noinline]] void keep(float* values) { asm volatile("" : : "r"(values) : "memory"); }

[[gnu::noinline]] void overwritten(float seed) {
  Eigen::Vector4f values = Eigen::Vector4f::Zero();
  pause_here();
  values.setConstant(seed);
  keep(values.data());
}

struct Counter {
  float count() const {
    static Pair total(5, 6);
    return total[0] + step;  // break: member
  }
  float step = 1;
};

int main(int argc, char**) {
  for (int turn = 0; turn < 2; ++turn) {
    // clang-format off
    Pair wrapped =
        make(turn);  // break: wrapped
    // clang-format on
    Pair shadowed = wrapped;
    Pair several[2] = {wrapped, wrapped};
    const Pair& reference = ::shadowed;
    use(reference[0] + several[0][0] + shadowed[0]);  // break: constructed
  }
  const std::optional<Pair> held = Pair(3, 4);
  Pair fixed(1, 2);
  Eigen::VectorXf dynamic = fixed;
  fixed[0] = 99;  // break: changes
  dynamic = Eigen::VectorXf::Ones(50);
  dynamic[0] = 7;        // break: changed
  in_pieces(10 * argc);  // break: changed in place
  with_constants(argc);
  overwritten(argc + 4);
  overwritten(argc + 5);
  return Counter().count() > 0 ? 0 : 1;
}
