// Small graphs that make NaNs and infinities, each named for the test that expects it.
//
//   ggml_faults CASE [BACKEND_LIBRARY INIT_FUNCTION]

#include <dlfcn.h>
#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <ggml-cpu.h>
#include <ggml.h>

#include <cmath>
#include <cstring>
#include <string_view>
#include <vector>

namespace {

ggml_context* context = nullptr;

ggml_tensor* named(const char* name, ggml_tensor* tensor) { return ggml_set_name(tensor, name); }

template <class T = float>
ggml_tensor* leaf(const char* name, std::vector<T> values, ggml_type type = GGML_TYPE_F32) {
  ggml_tensor* tensor = ggml_new_tensor_1d(context, type, values.size());
  std::memcpy(tensor->data, values.data(), ggml_nbytes(tensor));
  return named(name, tensor);
}

ggml_cgraph* graph_of(std::initializer_list<ggml_tensor*> results) {
  ggml_cgraph* graph = ggml_new_graph(context);
  for (ggml_tensor* result : results) ggml_build_forward_expand(graph, result);
  return graph;
}

#ifndef ONLY_BASE
void compute(std::initializer_list<ggml_tensor*> results) {
  ggml_graph_compute_with_ctx(context, graph_of(results), 2);  // break: compute
}

void makers() {
  ggml_tensor* x = leaf("x", {4, -1, 9, -4});
  ggml_tensor* root = named("root", ggml_sqrt(context, x));
  ggml_tensor* passed_on = ggml_silu(context, ggml_scale(context, root, 2));
  ggml_tensor* in_place = named("in_place", ggml_log_inplace(context, ggml_neg(context, x)));
  ggml_tensor* norm = ggml_rms_norm(context, leaf("zeros", {0, 0, 0, 0}), 0);
  ggml_tensor* fused = named("fused", ggml_mul(context, norm, x));
  ggml_tensor* arrived = named("arrived", ggml_add(context, x, leaf("bias", {1, NAN, 1, 1})));
  compute({passed_on, in_place, fused, ggml_sqr(context, norm), ggml_sqr(context, arrived)});
}

/// The cache starts as garbage, and the mask is deliberate. Only the last row overflows.
void cache() {
  ggml_tensor* rows = ggml_new_tensor_2d(context, GGML_TYPE_F16, 2, 8);
  std::memset(rows->data, 0xff, ggml_nbytes(rows));
  ggml_tensor* scores = ggml_diag_mask_inf(context, leaf("scores", {1, 2}), 0);
  ggml_tensor* masked = ggml_add(context, leaf("more", {1, 2}), leaf("mask", {0, -INFINITY}));
  compute(
      {ggml_soft_max(context, scores), ggml_soft_max(context, masked), ggml_dup(context, rows)});
  for (const int64_t row : {0, 1}) {
    ggml_tensor* index = leaf<int64_t>("index", {row}, GGML_TYPE_I64);
    ggml_tensor* values = leaf("values", {1, row == 0 ? 2 : 1e6F});
    compute({named("stored", ggml_set_rows(context, rows, values, index))});
    compute({ggml_get_rows(context, rows, leaf<int32_t>("row", {int32_t(row)}, GGML_TYPE_I32))});
  }
}

/// One graph runs five times. Its first input is marked as one, and its second is not.
void reused() {
  ggml_tensor* x = leaf("x", {1, 1});
  ggml_tensor* y = leaf("y", {1, 1});
  ggml_set_input(x);
  ggml_cgraph* graph =
      graph_of({named("of_x", ggml_neg(context, x)), named("of_y", ggml_neg(context, y))});
  const float steps[][4] = {
      {NAN, 1, 1, 1}, {NAN, 1, NAN, 1}, {1, 1, 1, NAN}, {1, 1, 1, 1}, {1, 1, 1, NAN}};
  for (const float* step : steps) {
    std::memcpy(x->data, step, ggml_nbytes(x));
    std::memcpy(y->data, step + 2, ggml_nbytes(y));
    ggml_graph_compute_with_ctx(context, graph, 1);
  }
}

void ending(bool is_transposed) {
  ggml_tensor* square = ggml_reshape_2d(context, ggml_sqr(context, leaf("x", {1, 2, 3, 4})), 2, 2);
  compute({is_transposed ? ggml_transpose(context, square) : square});
}

void planned() {
  ggml_cgraph* graph = graph_of({ggml_sqrt(context, leaf("x", {-1}))});
  ggml_cplan plan = ggml_graph_plan(graph, 1, nullptr);
  for (int i = 0; i < 2; ++i) ggml_graph_compute(graph, &plan);  // break: planned
}
#endif

void in_plugin(const char* library, const char* init) {
  const auto start =
      reinterpret_cast<ggml_backend_t (*)(size_t)>(dlsym(dlopen(library, RTLD_NOW), init));
  ggml_backend_t backend = start(0);
  context = ggml_init({1 << 20, nullptr, true});
  ggml_tensor* x = ggml_new_tensor_1d(context, GGML_TYPE_F32, 2);
  ggml_cgraph* graph = graph_of({named("root", ggml_sqrt(context, ggml_neg(context, x)))});
  ggml_backend_alloc_ctx_tensors(context, backend);
  const float values[] = {-1, 1};
  ggml_backend_tensor_set(x, values, 0, sizeof values);
  ggml_backend_graph_compute(backend, graph);
}

}  // namespace

int main(int count, char** arguments) {
  context = ggml_init({1 << 22, nullptr, false});
  const std::string_view name = arguments[1];
#ifndef ONLY_BASE
  if (name == "makers") makers();
  if (name == "cache") cache();
  if (name == "reused") reused();
  if (name == "plain" || name == "transposed") ending(name == "transposed");
  if (name == "planned") planned();
#endif
  for (int i = 2; i + 1 < count; i += 2) in_plugin(arguments[i], arguments[i + 1]);
  return 0;  // break: end
}
