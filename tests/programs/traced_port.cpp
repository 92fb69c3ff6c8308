// A port of traced_model.py, with other operators. Each argument asks for one pass, and names the
// mistake to make in it. The program stops before and after each pass.

#include <ATen/ATen.h>

#include <csignal>
#include <string>
#include <thread>

at::Tensor numbers(int seed, at::IntArrayRef shape) {
  const at::Tensor values = at::arange(c10::multiply_integers(shape), at::kDouble).add(seed);
  return (values.square().sin() / 2).to(at::kFloat).view(shape).requires_grad_();
}

std::vector<at::Tensor> weights, biases;

at::Tensor block(const at::Tensor& input, const std::string& mistake) {
  const at::Tensor x = input[0];
  const at::Tensor centred = x - x.mean(-1, true);
  const at::Tensor variance = centred.square().sum(-1, true) / (mistake == "variance" ? 15 : 16);
  const at::Tensor h = centred * (variance + 1e-5).rsqrt();  // break: variance
  const at::Tensor v = h.matmul(weights[2].t()).add_(biases[2]);
  at::Tensor q = h.matmul(mistake == "transpose" ? weights[0] : weights[0].t());
  q += biases[0];  // break: transpose
  const at::Tensor k = h.matmul(weights[1].t().contiguous());
  const at::Tensor scores = q.matmul(k.t()) / (mistake == "scale" ? 16 : 4);
  const at::Tensor mixed = scores.softmax(-1).matmul(v);  // break: scale
  const at::Tensor y = x + mixed;
  const at::Tensor& bias = biases[mistake == "bias" ? 2 : 3];
  const at::Tensor up = y.matmul(weights[3].t()) + bias;  // break: bias
  return y + (up * (1 + (up * M_SQRT1_2).erf()) / 2);
}

int main(int count, char** arguments) {
  for (int i = 0; i < 4; ++i) {
    weights.push_back(numbers(1000 * i, {16, 16}));
    biases.push_back(numbers(100 * i, {16}));
  }
  const at::Tensor x = numbers(7, {1, 6, 16});
  for (const std::string pass : std::vector(arguments + 1, arguments + count)) {
    std::raise(SIGTRAP);
    if (pass == "backward") {
      block(x, "none").square().mean().backward();
    } else if (pass.find("threads-") == 0) {
      const at::Tensor other = x.cos();
      std::thread helper([&] { block(other, pass.substr(8)); });
      block(x, "none");
      helper.join();
    } else {
      block(x, pass);
    }
    std::raise(SIGTRAP);
  }
}
