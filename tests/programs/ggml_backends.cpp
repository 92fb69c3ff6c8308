// Tensors in the buffers of ggml's backends. Vulkan runs on the processor, with lavapipe.

#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <ggml-cpu.h>
#include <ggml-vulkan.h>
#include <ggml.h>

#include <cstring>

ggml_tensor* tensor_in(ggml_backend_buffer_type_t type) {
  ggml_context* context = ggml_init({1 << 20, nullptr, true});
  // In a program that is not position-independent, the next one's `data` is where the program is.
  ggml_new_tensor_2d(context, GGML_TYPE_F32, 1024, 1023);
  ggml_tensor* tensor = ggml_new_tensor_1d(context, GGML_TYPE_F32, 2);
  ggml_backend_alloc_ctx_tensors_from_buft(context, type);
  const float values[] = {1, 2};
  ggml_backend_tensor_set(tensor, values, 0, sizeof values);
  return tensor;
}

/// As it was laid out while it had a member `grad`.
struct Older {
  explicit Older(const ggml_tensor* tensor) {
    constexpr size_t sources = offsetof(ggml_tensor, src);
    std::memcpy(bytes, tensor, sources);
    std::memcpy(bytes + sources + 8, tensor->src, sizeof bytes - sources - 8);
  }
  alignas(8) char bytes[sizeof(ggml_tensor)]{};
};

extern "C" [[gnu::noinline]] void look(const void* /*tensor*/) { asm volatile(""); }

int main() {
  ggml_context* context = ggml_init({1 << 20, nullptr, true});
  ggml_tensor* on_cpu = tensor_in(ggml_backend_cpu_buffer_type());
  ggml_tensor* on_gpu = tensor_in(ggml_backend_vk_buffer_type(0));
  ggml_tensor* view = ggml_view_1d(context, on_gpu, 1, 4);
  ggml_tensor* pinned = tensor_in(ggml_backend_vk_host_buffer_type());
  look(Older(on_cpu).bytes);  // break: main
  look(Older(ggml_view_1d(context, on_cpu, 1, 4)).bytes);
}
