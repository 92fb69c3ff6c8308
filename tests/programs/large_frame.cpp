// On Arm, g++ makes a frame of this size by subtracting a register from the stack pointer.

#include <Eigen/Core>

using Eigen::Vector2d;

Vector2d global(7, 7);

[[gnu::noipa]] void use(const void* object) { asm volatile("" : : "r"(object) : "memory"); }

struct Holder {
  [[gnu::noipa]] void work(Vector2d by_value, int index) {
    double filler[1000];
    for (double& one : filler) one = -1;
    Vector2d local(1, 1);
    const Vector2d& alias = local;
    const Vector2d* pointer = &local;
    Holder holder{{2, 2}};
    const Holder* self = &holder;
    Vector2d several[] = {{5, 5}, {6, 6}};
    use(filler), use(&alias), use(&pointer), use(&self), use(several), use(&by_value);
    use(&several[index]);  // break: large
    Vector2d later(9, 9);
    use(&later), use(this), use(&index), use(&by_value);
  }

  Vector2d inside;
};

int main() {
  Vector2d outer(8, 8);
  use(&outer);
  Holder{{3, 3}}.work({4, 4}, 1);
  use(&outer);
}
