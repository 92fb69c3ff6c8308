// Uses the real libtorch for macOS, with -fno-access-control. It needs little of the system,
// because harness/macho.py runs it.
#include <ATen/EmptyTensor.h>
#include <c10/core/CPUAllocator.h>
#include <torch/csrc/api/include/torch/nn/module.h>
#include <torch/csrc/autograd/functions/tensor.h>

#include <numeric>

using torch::autograd::AutogradMeta, torch::nn::Module;

// The system's libc++ is not here to supply these functions.
template class std::basic_string<char>;

// Any library may have a copy of this class, which Apple's ABI marks in the address of its name.
namespace torch::autograd {
struct InlineBackward : Node {
  variable_list apply(variable_list&&) override { return {}; }
};
}  // namespace torch::autograd

struct Tensors {
  at::Tensor undefined, matrix, transposed, counts, halves, leaf, result, custom;
  std::optional<at::Tensor> maybe;
  std::vector<at::Tensor> list;
  c10::IntArrayRef sizes;
  Module net;
}* made;

template <class T>
at::Tensor counting(c10::IntArrayRef shape, int first) {
  at::Tensor tensor = at::detail::empty_generic(shape, c10::GetDefaultCPUAllocator(),
                                                c10::DispatchKeySet(c10::DispatchKey::CPU),
                                                c10::CppTypeToScalarType<T>(), std::nullopt);
  std::iota(static_cast<T*>(tensor.data_ptr()), static_cast<T*>(tensor.data_ptr()) + tensor.numel(),
            first);
  return tensor;
}

AutogradMeta& add_autograd(const at::Tensor& tensor) {
  tensor.impl_->set_autograd_meta(std::make_unique<AutogradMeta>());
  return static_cast<AutogradMeta&>(*tensor.impl_->autograd_meta());
}

int main() {
  new (&c10::UndefinedTensorImpl::_singleton) c10::UndefinedTensorImpl;
  made = new Tensors{.matrix = counting<float>({2, 3}, 0),
                     .transposed = counting<float>({2, 3}, 0),
                     .counts = counting<int64_t>({3}, -1),
                     .halves = counting<c10::Half>({2}, 4),
                     .leaf = counting<float>({2}, 1),
                     .result = counting<float>({2}, 3),
                     .custom = counting<float>({2}, 5)};
  made->transposed.impl_->set_sizes_and_strides(c10::IntArrayRef{2, 2}, c10::IntArrayRef{1, 3}, 1);
  add_autograd(made->leaf).grad_ = counting<float>({2}, 7);
  made->leaf.set_requires_grad(true);
  add_autograd(made->result).grad_fn_ = c10::make_intrusive<torch::autograd::CopyBackwards>();
  add_autograd(made->custom).grad_fn_ = c10::make_intrusive<torch::autograd::InlineBackward>();
  made->maybe = made->counts;
  made->list = {made->matrix, made->counts};
  made->sizes = made->matrix.sizes();

  const auto child = made->net.register_module("child", std::make_shared<Module>());
  child->register_parameter("weight", made->leaf);
  made->net.register_buffer("a_name_too_long_to_be_stored_inline", made->counts);
}
