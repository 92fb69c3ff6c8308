// Waits for another thread, and then calls a library that it loads late. With -DLIBRARY it is that
// library.
#ifdef LIBRARY
float weights[2] = {1, 2};

int use(void) {
  return weights[0] > 1;  // break: library
}
#else
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

float values[2] = {1, 2};
float* get(void) { return values; }

void* rest(void* result) {
  usleep(200000);
  return result;
}

int main(int count, char** arguments) {
  pthread_t thread;
  dlopen("libm.so.6", RTLD_NOW);
  pthread_create(&thread, 0, rest, 0);
  usleep(1000);
  pthread_join(thread, 0);  // break: join
  return ((int (*)(void))dlsym(dlopen(arguments[count - 1], RTLD_NOW), "use"))();
}
#endif
