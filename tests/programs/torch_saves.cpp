// Writes files with libtorch's own functions, into the directory that is its argument. For each
// tensor in them it prints a line of JSON: the file, the keys, the shape and the values.
#include <torch/nn/modules/batchnorm.h>
#include <torch/nn/modules/linear.h>
#include <torch/serialize.h>

#include <filesystem>
#include <fstream>
#include <iostream>

struct Net : torch::nn::Module {
  torch::nn::Linear fc = register_module("fc", torch::nn::Linear(3, 2));
  torch::nn::BatchNorm1d norm = register_module("norm", torch::nn::BatchNorm1d(2));
};

void expect(const std::string& file, const std::string& key, const torch::Tensor& tensor) {
  const torch::Tensor values = tensor.to(torch::kDouble).contiguous();
  std::cout.precision(17);
  std::cout << "[\"" << file << "\", [" << (key.empty() ? "" : '"' + key + '"') << "], "
            << values.sizes() << ", "
            << c10::ArrayRef<double>(values.data_ptr<double>(), values.numel()) << "]\n";
}

void pickle_save(const torch::IValue& value, const char* name) {
  const std::vector<char> bytes = torch::pickle_save(value);
  std::ofstream(name, std::ios::binary).write(bytes.data(), bytes.size());
}

int main(int, char** arguments) {
  std::filesystem::current_path(arguments[1]);
  const torch::Tensor x = torch::randn({4, 3});
  torch::save(x.t(), "tensor.pt");
  expect("tensor.pt", "0", x.t());
  pickle_save(x.t(), "pickled_tensor.pt");
  expect("pickled_tensor.pt", "", x.t());

  const std::vector tensors{x, x[1], x.to(torch::kBFloat16), x > 0, (x * 9).to(torch::kChar)};
  torch::save(tensors, "vector.pt");
  pickle_save(tensors, "pickled_vector.pt");
  for (size_t i = 0; i < tensors.size(); ++i) {
    for (const char* file : {"vector.pt", "pickled_vector.pt"})
      expect(file, std::to_string(i), tensors[i]);
  }

  const auto net = std::make_shared<Net>();
  torch::save(net, "module.pt");
  c10::Dict<std::string, torch::Tensor> dict;
  for (const auto& named : {net->named_parameters(), net->named_buffers()}) {
    for (const auto& item : named) {
      dict.insert(item.key(), item.value());
      for (const char* file : {"module.pt", "pickled_dict.pt"})
        expect(file, item.key(), item.value());
    }
  }
  pickle_save(dict, "pickled_dict.pt");
}
