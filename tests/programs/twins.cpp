// Compiled twice, with and without SECOND, to give two types one name and one size.

#include <dlfcn.h>

#include <Eigen/Core>
#include <vector>

namespace {

#ifdef SECOND
struct State : Eigen::Vector2d {};
struct Maybe : Eigen::Vector2d {};
#else
struct State : Eigen::Vector4f {};
struct Maybe {
  int numbers[4];
};
#endif

struct Layer {
#ifdef SECOND
  float bias[2] = {8, 9};
#endif
  float weight[2] = {1, 2};
};

}  // namespace

#ifdef SECOND
extern "C" void second() {
#else
extern "C" void first() {
#endif
  State state;
  state.setConstant(10);
  Maybe maybe{};
  std::vector<Layer> layers(2);
  layers[0].weight[0] += 0;  // break: twin
}

#ifdef MAIN
extern "C" void second();

/// Each argument is a library to load, call and unload, and then the function to call.
int main(int argc, char** argv) {
  for (int i = 1; i < argc; i += 2) {
    void* library = dlopen(argv[i], RTLD_NOW);
    reinterpret_cast<void (*)()>(dlsym(library, argv[i + 1]))();
    dlclose(library);
  }
  first();
  second();
}
#endif
