// Globals that need no constructor to run, so that a debugger can read them from the file alone.
#include <array>
#include <complex>
#include <cstdint>

float matrix[2][3] = {{1, 2, 3}, {4, 5, 6}};
std::array<std::int64_t, 2> counts{-1, 7};
std::array<std::complex<float>, 2> turns{{{0, 1}, {-1, 0}}};
long double extended[2] = {0.5L, 2.5L};  // Each is a double here.

int main() {}
