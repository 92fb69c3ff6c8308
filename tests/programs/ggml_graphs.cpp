// One graph, computed twice: by ggml's allocator, which reuses memory, and with every node kept.

#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <ggml-cpu.h>
#include <ggml.h>

#include <cmath>
#include <cstdlib>

ggml_cgraph* build(ggml_context* context, ggml_context* weights, bool keeps_all) {
  const auto named = [&](const char* name, ggml_tensor* node) {
    if (keeps_all) ggml_set_output(node);
    return ggml_set_name(node, name);
  };
  ggml_tensor* w = ggml_get_tensor(weights, "blk.0.w");
  ggml_tensor* x = ggml_get_tensor(weights, "x");
  ggml_tensor* first = named("first", ggml_mul_mat(context, w, x));
  ggml_tensor* gate = named("gate", ggml_silu(context, first));
  ggml_tensor* flat = named("flat", ggml_reshape_1d(context, gate, 12));
  ggml_tensor* second =
      named("twin", ggml_mul_mat(context, w, ggml_reshape_2d(context, flat, 4, 3)));
  ggml_tensor* third = named("twin", ggml_mul_mat(context, w, second));
  ggml_tensor* norm = named("norm", ggml_rms_norm(context, third, 1e-5F));
  ggml_tensor* scaled = named("scaled", ggml_mul(context, norm, x));
  ggml_cgraph* graph = ggml_new_graph(context);
  ggml_build_forward_expand(graph, named("out", ggml_swiglu(context, scaled)));
  return graph;
}

extern "C" [[gnu::noinline]] void look(ggml_cgraph* /*graph*/, ggml_tensor* /*node*/,
                                       ggml_context* /*context*/) {
  asm volatile("");
}

int main() {
  ggml_context* weights = ggml_init({1 << 20, nullptr, true});
  ggml_tensor* w = ggml_set_name(ggml_new_tensor_2d(weights, GGML_TYPE_F32, 4, 4), "blk.0.w");
  ggml_tensor* x = ggml_set_name(ggml_new_tensor_2d(weights, GGML_TYPE_F32, 4, 3), "x");
  ggml_backend_alloc_ctx_tensors_from_buft(weights, ggml_backend_cpu_buffer_type());
  for (int i = 0; i < 16; ++i) ggml_set_f32_1d(w, i, std::sin(i * i));
  for (int i = 0; i < 12; ++i) ggml_set_f32_1d(x, i, i);

  ggml_context* roomy = ggml_init({1 << 20, nullptr, false});
  ggml_cgraph* kept = build(roomy, weights, true);
  ggml_graph_compute_with_ctx(roomy, kept, 1);
  ggml_cgraph* fused = build(roomy, weights, false);
  ggml_graph_compute_with_ctx(roomy, fused, 1);

  ggml_context* context = ggml_init({1 << 20, nullptr, true});
  ggml_cgraph* graph = build(context, weights, false);
  ggml_gallocr_alloc_graph(ggml_gallocr_new(ggml_backend_cpu_buffer_type()), graph);
  ggml_graph_compute_with_ctx(roomy, graph, 1);  // break: last

  ggml_tensor* gate = ggml_graph_get_tensor(kept, "gate");
  look(graph, gate, context);  // break: main
  std::abort();
}
