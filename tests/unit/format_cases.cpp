// Prints tensors for the tests that compare with a library's own text. Each line of input is a JSON
// object: `dtype`, `shape`, `strides`, `offset`, `storage` (hex) and `options`. Each line of output
// is the text under the header, as a JSON string.

#include <iostream>
#include <nlohmann/json.hpp>

#include "tests/unit/fake_debugger.h"

using namespace tensorpeek;

int main() try {
  for (std::string line; std::getline(std::cin, line);) {
    const auto test = nlohmann::json::parse(line);
    const std::string hex = test.at("storage");
    std::vector<uint8_t> storage;
    for (size_t i = 0; i < hex.size(); i += 2)
      storage.push_back(std::stoi(hex.substr(i, 2), nullptr, 16));
    Descriptor tensor = tensor_of(test.at("dtype").get<std::string>(), {}, storage);
    tensor.layout = {test.at("shape"), test.at("strides"), test.at("offset")};
    tensor.marks.requires_grad = test.value("requires_grad", false);

    Options options;
    for (const auto& [name, value] : test.at("options").items()) {
      const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
      const auto set = find_option(name).and_then(
          [&](const Option* option) { return option->set(options, text); });
      if (!set) throw std::runtime_error(set.error().message);
    }
    std::cout << nlohmann::json(body(tensor, options)) << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
