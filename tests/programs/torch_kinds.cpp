// libtorch's sparse and quantised tensors, and the other types that hold or view a tensor.

#include <ATen/ATen.h>
#include <ATen/core/ivalue.h>

#include <optional>
#include <string>
#include <vector>

#include "element_oracle.h"

using at::Tensor;

namespace {

void tell(const std::string& name, const char* dtype, const Tensor& tensor) {
  const Tensor dense = tensor.is_quantized()             ? tensor.dequantize()
                       : tensor.layout() == at::kStrided ? tensor
                                                         : tensor.to_dense();
  const Tensor flat = dense.detach().to(at::kComplexDouble).contiguous();
  const auto* next = flat.data_ptr<c10::complex<double>>();
  record(name.c_str(), dtype, tensor.sizes().vec(),
         [&](const Indices&) { return std::complex<double>(*next++); });
}

/// Random numbers, of which about half are zero.
Tensor patchy(at::IntArrayRef shape) { return at::randn(shape).relu(); }

Tensor longs(at::IntArrayRef numbers) { return at::tensor(numbers); }

Tensor entries(const Tensor& indices, const Tensor& values, at::IntArrayRef shape) {
  return at::_sparse_coo_tensor_unsafe(indices, values, shape,
                                       values.options().layout(at::kSparse));
}

Tensor compress(at::Layout layout, const Tensor& outer, const Tensor& inner, const Tensor& values,
                at::IntArrayRef shape) {
  return at::_sparse_compressed_tensor_unsafe(outer, inner, values, shape,
                                              values.options().layout(layout));
}

}  // namespace

#define TELL(name, dtype) tell(#name, dtype, name)

int main() {
  at::manual_seed(0);
  Tensor coo = patchy({4, 5, 3}).to_sparse();
  Tensor hybrid = patchy({4, 3, 2}).to_sparse(1);
  Tensor crowded = patchy({120, 130}).to_sparse();
  Tensor transposed = crowded.t();
  Tensor repeated = entries(at::randint(3, {2, 9000}, at::kLong), at::randn({9000}), {3, 4});
  Tensor twice = at::zeros({1, 2}, at::kLong);
  Tensor wrapping = entries(twice, at::tensor({100, 100}).to(at::kChar), {2});
  Tensor brain = entries(twice, at::tensor({256., 3.}).to(at::kBFloat16), {2});
  Tensor complex = at::complex(patchy({2, 3}), patchy({2, 3})).to_sparse();
  Tensor blank = at::zeros({2, 2}).to_sparse();
  for (const auto& [name, tensor] : {std::pair{"coo", coo},
                                     {"hybrid", hybrid},
                                     {"crowded", crowded},
                                     {"transposed", transposed},
                                     {"repeated", repeated},
                                     {"blank", blank}}) {
    tell(name, "float32", tensor);
  }
  TELL(wrapping, "int8");
  TELL(brain, "bfloat16");
  TELL(complex, "complex64");
  tell("coo[1:, ::2, -1]", "float32", coo.to_dense().slice(0, 1).slice(1, 0, 5, 2).select(2, -1));

  Tensor csr = patchy({4, 6}).to_sparse_csr();
  Tensor csc = patchy({4, 6}).to_sparse_csc();
  Tensor wide = patchy({2, 9000}).to_sparse_csr();
  Tensor narrow = compress(at::kSparseCsr, at::tensor({0, 2, 3}), at::tensor({2, 0, 1}),
                           at::randn({3}), {2, 3});
  for (const auto& [name, tensor] :
       {std::pair{"csr", csr}, {"csc", csc}, {"wide", wide}, {"narrow", narrow}})
    tell(name, "float32", tensor);
  // Old releases cannot make these dense, so each is checked against what it was made from.
  const Tensor blocky =
      patchy({4, 6}) * at::eye(2).repeat_interleave(2, 0).repeat_interleave(3, 1).flip(0);
  Tensor bsr = blocky.to_sparse_bsr({2, 3});
  Tensor bsc = blocky.to_sparse_bsc({2, 3});
  tell("bsr", "float32", blocky);
  tell("bsc", "float32", blocky);
  const Tensor stack = at::stack({at::eye(2, 3) * 2, at::eye(2, 3).flip(1)});
  Tensor batched = stack.to_sparse_csr();
  tell("batched", "float32", stack);
  Tensor pairs = compress(at::kSparseCsr, longs({0, 1, 1}), longs({1}),
                          at::tensor({5.F, 6.F}).view({1, 2}), {2, 2, 2});

  const int64_t size = 3'000'000;
  const Tensor diagonal = at::arange(size).expand({2, size});
  const Tensor counting = at::arange(size, at::kFloat);
  Tensor huge_coo = entries(diagonal, counting, {size, size})._coalesced_(true);
  Tensor huge_csr =
      compress(at::kSparseCsr, at::arange(size + 1), diagonal[0], counting, {size, size});
  Tensor unsorted = entries(at::zeros({1, 1}, at::kLong).expand({1, 2 * size}),
                            at::ones({1}).expand({2 * size}), {2});
  Tensor stray = entries(longs({7}).view({1, 1}), at::ones({1}), {3});
  Tensor backwards =
      compress(at::kSparseCsr, longs({0, 2, 1}), longs({0, 1}), at::ones({2}), {2, 2});

  const Tensor real = at::randn({2, 3, 4});
  Tensor unsigned8 = at::quantize_per_tensor(real, 0.03, 120, at::kQUInt8);
  Tensor signed8 = at::quantize_per_tensor(real, 0.1, -3, at::kQInt8).transpose(0, 2).select(1, 1);
  Tensor signed32 = at::quantize_per_tensor(real, 1e-5, 7, at::kQInt32);
  const Tensor scales = at::tensor({0.1, 0.02, 0.7});
  Tensor channels = at::quantize_per_channel(real, scales, longs({0, 5, -9}), 1, at::kQInt8);
  Tensor fractional = at::quantize_per_channel(real, scales.to(at::kFloat),
                                               at::tensor({10.5F, 99.1F, 3.F}), 1, at::kQUInt8);
  Tensor nibbles = at::quantize_per_tensor(at::randn({3, 5}), 0.25, 7, at::kQUInt4x2);
  Tensor crumbs = at::quantize_per_tensor(at::randn({3, 5}), 0.5, 2, at::kQUInt2x4);
  Tensor embedding = at::quantize_per_channel(at::randn({3, 4}), scales.to(at::kFloat),
                                              at::tensor({7.5F, 9.F, 3.F}), 0, at::kQUInt4x2);
  Tensor half_bytes = nibbles[0].narrow(0, 1, 2);
  TELL(nibbles, "quint4x2");
  TELL(crumbs, "quint2x4");
  TELL(embedding, "quint4x2");
  TELL(unsigned8, "quint8");
  TELL(signed8, "qint8");
  TELL(signed32, "qint32");
  TELL(channels, "qint8");
  TELL(fractional, "quint8");
  tell("channels[1, ::2]", "qint8", channels.dequantize()[1].slice(0, 0, 3, 2));

  Tensor x = at::arange(6, at::kFloat).view({3, 2}).t();
  auto accessor = x.accessor<float, 2>();
  auto row = accessor[1];
  auto packed32 = x.packed_accessor32<float, 2>();
  auto packed64 = x.packed_accessor64<float, 2>();
  const Tensor halves = real.to(at::kHalf);
  auto half_accessor = halves.accessor<at::Half, 3>();
  c10::optional<Tensor> optional = x;
  std::optional<Tensor> standard = x;
  c10::IValue value = x;
  std::vector<c10::IValue> values{3, x};
  for (const char* name :
       {"accessor", "packed32", "packed64", "optional", "standard", "(value)", "values[1]"})
    tell(name, "float32", x);
  tell("row", "float32", x[1]);
  tell("values[1][1]", "float32", x[1]);
  tell("half_accessor", "float16", halves);

  c10::optional<Tensor> absent;
  std::optional<int> number = 7;
  c10::IValue none;
  at::IntArrayRef sizes = real.sizes();
  const std::vector<Tensor> list{x, x};
  at::TensorList tensors = list;
  tell("tensors[1]", "float32", x);
  return 0;  // break: main
}
