// libtorch's holders of tensors. Each tensor is recorded under the path that should lead to it.

#include <torch/nn/modules/batchnorm.h>
#include <torch/nn/modules/container/modulelist.h>
#include <torch/nn/modules/container/sequential.h>
#include <torch/nn/modules/linear.h>

#include <torch/nn/modules/activation.h>
#include "element_oracle.h"

namespace nn = torch::nn;

void record_tensor(const std::string& path, const at::Tensor& tensor) {
  std::string escaped;
  for (const char c : path) escaped += c == '"' ? std::string("\\\"") : std::string(1, c);
  const at::Tensor flat = tensor.flatten();
  int64_t next = 0;
  record(escaped.c_str(), tensor.is_floating_point() ? "float32" : "int64", tensor.sizes().vec(),
         [&](const Indices&) { return flat[next++].item<double>(); });
}

struct Net : nn::Module {
  Net() {
    scale = register_parameter("gain", at::randn({1}));
    fc = register_module("fc", nn::Linear(4, 3));
    tied = register_module("tied", nn::Linear(nn::LinearOptions(4, 3).bias(false)));
    tied->weight = fc->weight;  // This leaves the registered parameter as it was.
    body = register_module("body", nn::Sequential(nn::Linear(3, 2), nn::BatchNorm1d(2)));
  }

  at::Tensor forward(const at::Tensor& x) {
    return body->forward(fc(x)) * scale;  // break: forward
  }

  at::Tensor scale, unregistered = at::randn({2});
  nn::Linear fc{nullptr}, tied{nullptr};
  nn::Sequential body{nullptr};
};

nn::ModuleList inserted(nullptr);

int main() {
  inserted = nn::ModuleList(nn::Linear(1, 1), nn::Linear(2, 2));
  inserted->insert(0, nn::Linear(3, 3));
  const auto fresh = [] { return at::randn({2}); };
  auto net = std::make_shared<Net>();
  nn::Linear layer(2, 2);
  nn::Linear unset{nullptr};
  nn::MultiheadAttention attention(4, 2), attention_as_made(4, 2);
  attention->out_proj = layer;
  net->forward(at::randn({2, 4})).pow(2).sum().backward();
  auto named = net->named_parameters();
  auto children = net->named_children();
  auto maximum = at::randn({2, 3}).max(0);
  c10::List<at::Tensor> list({fresh(), fresh()}), no_items;
  c10::List<c10::optional<at::Tensor>> optionals({c10::nullopt, fresh()});
  c10::Dict<std::string, at::Tensor> dict;
  const std::string key = "a key that is too long to be kept inside its string";
  for (const std::string& name : {std::string("z"), std::string("gone"), key})
    dict.insert(name, fresh());
  dict.erase("gone");
  c10::Dict<int64_t, at::Tensor> numbered;
  numbered.insert(-5, fresh());
  c10::IValue small = c10::ivalue::Tuple::create(fresh(), 3);
  c10::IValue large = c10::ivalue::Tuple::create({1, "two", list, dict, small});
  c10::IValue boxed_list = list, boxed_dict = dict, number = 7;
  auto tuple = small.toTuple();
  const auto& tuple_itself = small.toTupleRef();

  for (const auto& item : named) {
    record_tensor("net[\"" + item.key() + "\"]", item.value());
    record_tensor("named[\"" + item.key() + "\"]", item.value());
  }
  for (const auto& item : net->named_buffers())
    record_tensor("net[\"" + item.key() + "\"]", item.value());
  record_tensor("net->fc->weight", net->fc->weight);
  record_tensor("net->fc->weight --grad", net->fc->weight.grad());
  record_tensor("net[\"fc.bias\"].grad", net->fc->bias.grad());
  record_tensor("named[\"fc.bias\"] --grad", net->fc->bias.grad());
  record_tensor("net->body[0]->bias", net->body[0]->as<nn::Linear>()->bias);
  record_tensor("net->body[-1]->running_var", net->body[1]->as<nn::BatchNorm1d>()->running_var);
  record_tensor("children[\"fc\"]->bias", net->fc->bias);
  record_tensor("layer->weight[1]", layer->weight[1]);
  record_tensor("attention->in_proj_bias", attention->in_proj_bias);
  record_tensor("attention_as_made->out_proj->weight", attention_as_made->out_proj->weight);
  record_tensor("maximum[0]", std::get<0>(maximum));
  record_tensor("std::get<1>(maximum)", std::get<1>(maximum));
  for (const char* path : {"list[1]", "list[-1]", "boxed_list[1]", "large[2][1]"})
    record_tensor(path, list.get(1));
  record_tensor("optionals[1]", *optionals.get(1));
  for (const char* path : {"dict[key]", "boxed_dict[key]", "large[3][key]"})
    record_tensor(path, dict.at(key));
  record_tensor("dict[\"z\"][1]", dict.at("z")[1]);
  record_tensor("numbered[-5]", numbered.at(-5));
  for (const char* path : {"small[0]", "large[4][0]", "tuple[0]", "tuple_itself[0]"})
    record_tensor(path, tuple_itself.elements()[0].toTensor());
  return 0;  // break: main
}
