// A function that `tensor catch` takes for ggml's, with an argument in every integer register that
// can have one. It is built both as a library, with -DLIBRARY, and as the program that calls it.

struct Arguments {
  long values[9];
};

extern "C" Arguments ggml_graph_plan(long, long, long, long, long, long, long, long, long);

#ifdef LIBRARY

[[gnu::noinline]] static long same(long value) { return value; }

Arguments ggml_graph_plan(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
  return {{same(a), b, c, d, e, f, g, h, i}};
}

#else

#include <cstdio>

int main(int, char** arguments) {
  std::FILE* file = std::fopen(arguments[1], "w");  // break: main
  for (const long value : ggml_graph_plan(1, 2, 3, 4, 5, 6, 7, 8, 9).values)
    std::fprintf(file, "%ld", value);
  return std::fclose(file);
}

#endif
