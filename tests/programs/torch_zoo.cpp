// Every kind of libtorch tensor, held in every kind of place. Before it stops, it writes what
// libtorch itself says of each one, as JSON, to the file that $ORACLE names.

#include <ATen/ATen.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <limits>
#include <map>
#include <memory>
#include <new>
#include <string>
#include <vector>

using at::Tensor;

struct Layer {
  Tensor weight;
  int id;
  Tensor bias;
};

struct Tagged : Tensor {
  int tag;
};

Tensor global_tensor;

namespace {

class Oracle {
 public:
  Oracle() : out_(std::getenv("ORACLE") != nullptr ? std::getenv("ORACLE") : "/dev/null") {}

  void operator()(const std::string& name, const Tensor& tensor) {
    out_ << R"({"name": ")" << name << R"(", "shape": )" << tensor.sizes() << R"(, "strides": )"
         << tensor.strides() << R"(, "address": )" << reinterpret_cast<uintptr_t>(tensor.data_ptr())
         << R"(, "values": [)";
    const Tensor flat = tensor.detach().clone().reshape(-1);
    for (int64_t i = 0; i < flat.numel(); ++i) {
      out_ << (i > 0 ? ", \"" : "\"") << std::setprecision(17);
      const at::Scalar item = flat[i].item();
      if (item.isComplex()) {
        out_ << item.toComplexDouble().real() << std::showpos << item.toComplexDouble().imag()
             << std::noshowpos << 'j';
      } else if (item.isFloatingPoint()) {
        out_ << item.toDouble();
      } else {
        out_ << item.toLong();
      }
      out_ << '"';
    }
    out_ << "]}\n" << std::flush;
  }

 private:
  std::ofstream out_;
};

Tensor iota(at::IntArrayRef shape) {
  return at::arange(c10::multiply_integers(shape), at::TensorOptions(at::kFloat)).reshape(shape);
}

}  // namespace

#define TELL(name) oracle(#name, name)

Tensor twice(const Tensor& argument, int depth) {
  return argument * depth;  // break: callee
}

int main(int argc, char** argv) {
  Oracle oracle;
  const float nan = std::numeric_limits<float>::quiet_NaN();
  Tensor x = at::tensor({0.5F, -1.25F, 3.F, 4.1F, nan, 6.F}).reshape({2, 3});
  Tensor cube = iota({2, 3, 4});
  Tensor big = iota({1000, 1000});
  Tensor line = iota({1000000});
  Tensor huge = at::ones({1}).expand({100000, 1000000});

  // Views.
  Tensor transposed = x.t();
  Tensor sliced = cube.slice(2, 1, 4, 2).select(0, 1);
  Tensor expanded = iota({3}).expand({2, 3});
  Tensor deep = iota({2, 1, 2, 1, 2, 1, 3}).transpose(0, 6);
  Tensor channels_last = iota({1, 2, 2, 3}).contiguous(at::MemoryFormat::ChannelsLast);
  Tensor scalar = at::scalar_tensor(0.1F);
  Tensor empty = at::zeros({0, 3});
  Tensor complex = at::complex(iota({3}), iota({3}) + 1);
  Tensor conjugated = complex.conj();
  Tensor negated = at::imag(conjugated);
  Tensor negated_int = at::_neg_view(at::tensor({-128, 5}).to(at::kChar));
  Tensor zero = at::_efficientzerotensor({2, 2});
  for (const auto& [name, tensor] : std::map<std::string, Tensor>{{"x", x},
                                                                  {"cube", cube},
                                                                  {"transposed", transposed},
                                                                  {"sliced", sliced},
                                                                  {"expanded", expanded},
                                                                  {"deep", deep},
                                                                  {"channels_last", channels_last},
                                                                  {"scalar", scalar},
                                                                  {"empty", empty},
                                                                  {"complex", complex},
                                                                  {"conjugated", conjugated},
                                                                  {"negated", negated},
                                                                  {"negated_int", negated_int},
                                                                  {"zero", zero}}) {
    oracle(name, tensor);
  }

  // Dtypes.
  std::vector<Tensor> dtypes;
  for (const auto type :
       {at::kBool, at::kByte, at::kChar, at::kShort, at::kInt, at::kLong, at::kHalf, at::kBFloat16,
        at::kDouble, at::kComplexHalf, at::kComplexDouble}) {
    dtypes.push_back(at::tensor({0., 1.3, 52.}).to(type));
    oracle("dtypes[" + std::to_string(dtypes.size() - 1) + "]", dtypes.back());
  }
#if __has_include(<c10/util/Float8_e4m3fn.h>)
  Tensor eight = at::tensor({52.F, -0.5F}).to(at::kFloat8_e4m3fn);
  TELL(eight);
#endif
  Tensor extremes =
      at::tensor({std::numeric_limits<int64_t>::min(), std::numeric_limits<int64_t>::max()});
  TELL(extremes);
  Tensor brain = x.to(at::kBFloat16).t();

  // Autograd.
  Tensor weight = at::tensor({1.F, 2.F}).requires_grad_();
  Tensor product = weight * weight;
  Tensor first = product.slice(0, 0, 1);
  product.sum().backward();
  Tensor overwritten = weight * 2;
  Tensor outdated = overwritten.slice(0, 0, 1);
  overwritten.mul_(2);
  Tensor base = at::ones({2});
  Tensor follower = base.slice(0, 0, 1);
  base.requires_grad_();
  Tensor inferred;
  {
    const c10::InferenceMode mode;
    inferred = at::complex(iota({2}), iota({2})).conj();
  }
  TELL(inferred);

  // No values.
  Tensor undefined;
  Tensor meta = at::empty({2, 3}, at::device(at::kMeta));
  Tensor sparse = at::eye(2).to_sparse();
  Tensor compressed = at::eye(2).to_sparse_csr();
  Tensor quantized = at::quantize_per_tensor(iota({3}), 0.5, 0, at::kQUInt8);
  Tensor released = iota({4});
  released.storage().set_data_ptr(c10::DataPtr(nullptr, at::kCPU));
  released.storage().set_nbytes(0);
  Tensor shrunk = iota({4});
  shrunk.storage().set_nbytes(8);

  // Places.
  const Tensor& reference = x;
  Tensor* pointer = &x;
  Tensor* null = nullptr;
  at::TensorBase plain = x;
  c10::TensorImpl* impl = x.unsafeGetTensorImpl();
  void* opaque = &x;
  Layer layer{x, 7, iota({2})};
  Layer* layer_pointer = &layer;
  Tagged tagged{x, 3};
  std::vector<Tensor> batch{x, cube};
  Tensor pair[2] = {x, scalar};
  auto owned = std::make_unique<Tensor>(x);
  auto shared = std::make_shared<Tensor>(x);
  global_tensor = x;

  // Buffers.
  int rows = 2;
  int cols = 3;
  float* floats = cube.data_ptr<float>();
  at::Half* halves = dtypes[6].data_ptr<at::Half>();
  std::vector<double> flat{1, 2, 3, 4, 5, 6};
  std::array<short, 4> shorts{1, -2, 3, -4};
  int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};

  // Last, so that nothing reuses its memory.
  alignas(Tensor) std::array<char, sizeof(Tensor)> grave{};
  Tensor& destroyed = *new (grave.data()) Tensor(at::ones({2}));
  const auto corpse = grave;
  destroyed.~Tensor();
  grave = corpse;

  if (argc > 1 && std::string(argv[1]) == "wait") {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    write(STDOUT_FILENO, "ready\n", 6);
    pause();
  }
  if (argc > 1) std::abort();
  Tensor result = twice(x, 2);  // break: main
  for (int turn = 0; turn < 2; ++turn) {
    x.add_(1);  // break: loop
    Tensor again = x;
    rows += static_cast<int>(again.dim());
  }
  return 0;
}
