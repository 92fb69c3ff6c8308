// Strings as keys, in whichever layout libc++ is told to use.
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

// The library's own copies of these functions are for its default layout.
template class std::basic_string<char>;

int main(int argc, char** argv) {
  std::map<std::string, std::vector<int>> ordered;
  std::unordered_map<std::string, std::vector<int>> hashed;
  for (int i = 1; i < argc; ++i) ordered[argv[i]] = hashed[argv[i]] = {i};

  const std::string first = argv[1];
  const bool is_alternate = static_cast<const void*>(first.data()) == &first;
  return is_alternate;  // break: main
}
