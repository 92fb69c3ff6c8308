typedef struct {
  float* data;
  int n;
} Vector;

typedef struct {
  float* data;
  int n;
} Other;

struct grid {
  int cells[2][2];
};

int main(void) {
  float numbers[] = {1, 2, 3};
  Vector vector = {numbers, 3};
  Other other = {numbers, 3};
  struct grid grid = {{{1, 2}, {3, 4}}};
  return 0;  // break: main
}
