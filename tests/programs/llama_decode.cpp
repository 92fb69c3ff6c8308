// Runs a model in llama.cpp, and writes what it finds to a file, as lines of JSON.
//
//   llama_decode MODEL OUTPUT [NAME=VALUE]...
//
// With `callback=1`, llama.cpp's own eval callback searches each result.

#include <llama.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace {

std::map<std::string, std::string> options{
    {"prompt", "8"}, {"steps", "3"}, {"threads", "2"}, {"flash", "1"}, {"callback", "0"}};
FILE* output = nullptr;
long computed_nodes = 0;

int number(const char* name) { return std::stoi(options.at(name)); }

struct Counts {
  long nan = 0, inf = 0;

  void add(const float* values, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      nan += std::isnan(values[i]);
      inf += std::isinf(values[i]);
    }
  }
};

Counts count_in(const ggml_tensor* tensor) {
  Counts counts;
  if (tensor->type == GGML_TYPE_F32 && ggml_is_contiguous(tensor)) {
    counts.add(static_cast<const float*>(tensor->data), ggml_nelements(tensor));
  } else if (tensor->type == GGML_TYPE_F16 && ggml_is_contiguous(tensor)) {
    const auto* halves = static_cast<const ggml_fp16_t*>(tensor->data);
    for (int64_t i = 0, count = ggml_nelements(tensor); i < count; ++i) {
      counts.nan += (halves[i] & 0x7fff) > 0x7c00;
      counts.inf += (halves[i] & 0x7fff) == 0x7c00;
    }
  }
  return counts;
}

bool on_node(ggml_tensor* node, bool is_asking, void* /*data*/) {
  const bool is_view = node->op == GGML_OP_VIEW || node->op == GGML_OP_RESHAPE ||
                       node->op == GGML_OP_PERMUTE || node->op == GGML_OP_TRANSPOSE;
  if (is_asking) return !is_view && !ggml_is_empty(node);
  ++computed_nodes;
  const Counts counts = count_in(node);
  const bool is_mask = std::string_view(node->name).find("mask") != std::string_view::npos;
  if (counts.nan + counts.inf > 0 && !is_mask) {
    std::fprintf(output,
                 R"({"op": "%s", "name": "%s", "nan": %ld, "inf": %ld})"
                 "\n",
                 ggml_op_desc(node), node->name, counts.nan, counts.inf);
  }
  return true;
}

void decode(llama_context* context, std::vector<llama_token> tokens, int vocabulary) {
  const auto start = std::chrono::steady_clock::now();
  if (llama_decode(context, llama_batch_get_one(tokens.data(), tokens.size())) != 0) std::abort();
  const std::string_view logits(reinterpret_cast<const char*>(llama_get_logits_ith(context, -1)),
                                vocabulary * sizeof(float));
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  std::fprintf(output,
               R"({"logits": %zu, "seconds": %g, "nodes": %ld})"
               "\n",
               std::hash<std::string_view>()(logits), time.count(), computed_nodes);
}

}  // namespace

int main(int count, char** arguments) {
  for (int i = 3; i < count; ++i) {
    const std::string word = arguments[i];
    options.at(word.substr(0, word.find('='))) = word.substr(word.find('=') + 1);
  }
  output = std::fopen(arguments[2], "w");
  llama_log_set([](ggml_log_level, const char*, void*) {}, nullptr);
  llama_backend_init();
  llama_model_params on_cpu = llama_model_default_params();
  on_cpu.n_gpu_layers = 0;
  llama_model* model = llama_model_load_from_file(arguments[1], on_cpu);
  const int vocabulary = llama_vocab_n_tokens(llama_model_get_vocab(model));

  llama_context_params parameters = llama_context_default_params();
  parameters.n_ctx = 256;
  parameters.n_threads = parameters.n_threads_batch = number("threads");
  parameters.flash_attn_type = static_cast<llama_flash_attn_type>(number("flash"));
  if (number("callback") != 0) parameters.cb_eval = on_node;
  llama_context* context = llama_init_from_model(model, parameters);

  std::vector<llama_token> prompt(number("prompt"));
  for (size_t i = 0; i < prompt.size(); ++i) prompt[i] = i;
  decode(context, prompt, vocabulary);
  const int steps = number("steps");  // break: step
  for (int step = 0; step < steps; ++step) decode(context, {step}, vocabulary);
  std::fclose(output);
  llama_free(context);
  llama_model_free(model);
}
