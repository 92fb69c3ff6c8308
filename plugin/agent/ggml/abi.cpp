#include "plugin/agent/ggml/abi.h"

#include "plugin/agent/imports.h"
#include "plugin/agent/system.h"

namespace tensorpeek::agent::ggml {

const char* measure_abi() {
  const std::string path = loaded_library("libggml-base");
  if (path.empty())
    return "it is linked statically, or is from before November 2024: build a newer one with "
           "-DBUILD_SHARED_LIBS=ON";
  const char* library = path.c_str();
  Abi& abi = lasting<Abi>();
  const char* (*name_of)(const Tensor*) = nullptr;
  const char* (*name_of_number)(int32_t) = nullptr;
  size_t (*overhead)() = nullptr;
  const bool is_bound = resolve(abi.node_count, library, "ggml_graph_n_nodes") &&
                        resolve(abi.node, library, "ggml_graph_node") &&
                        resolve(abi.view, library, "ggml_graph_view") &&
                        resolve(abi.operator_name, library, "ggml_op_desc") &&
                        resolve(abi.type_name, library, "ggml_type_name") &&
                        resolve(abi.byte_count, library, "ggml_nbytes") &&
                        resolve(abi.row_bytes, library, "ggml_row_size") &&
                        resolve(abi.backend_name, library, "ggml_backend_name") &&
                        resolve(name_of, library, "ggml_get_name") &&
                        resolve(name_of_number, library, "ggml_op_name") &&
                        resolve(overhead, library, "ggml_tensor_overhead");
  if (!is_bound) return "it does not export the functions that walk a graph";
  abi.selects_nodes = find_symbol(library, "ggml_build_forward_select") != nullptr;

  // A context has a header before each tensor. A longer name would move `extra`.
  constexpr size_t header_bytes = 32;
  const Tensor sample{.ne = {2, 3, 1, 1}, .nb = {4, 8, 24, 24}, .op = 1};
  const bool is_known = overhead() == sizeof sample + header_bytes &&
                        name_of(&sample) == sample.name.data() && abi.byte_count(&sample) == 24 &&
                        abi.operator_name(&sample) == name_of_number(sample.op);
  return is_known ? nullptr : "its ggml_tensor has another layout";
}

}  // namespace tensorpeek::agent::ggml
