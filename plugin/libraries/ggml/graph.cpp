// ggml_cgraph  { int size, n_nodes, n_leafs; ggml_tensor **nodes, **grads, **grad_accs, **leafs; }
// ggml_context { size_t mem_size; void* mem_buffer; bool mem_buffer_owned, no_alloc; int n_objects;
//                ggml_object *objects_begin, *objects_end; }
// ggml_object  { size_t offs, size; ggml_object* next; enum { tensor, graph, work_buffer } type; }
//
// All three are private to ggml, so a program seldom has debug information for them. An object is
// the header of what follows it, at `offs` in its context's `mem_buffer`.

#include "plugin/libraries/ggml/graph.h"

namespace tensorpeek {
namespace {

constexpr int32_t most_ggml_tensors = 100'000;

struct RawGraph {
  int32_t size, n_nodes, n_leafs;
  Address nodes, grads, grad_accs, leafs;
};

struct RawContext {
  uint64_t mem_size;
  Address mem_buffer;
  uint32_t booleans;
  int32_t n_objects;
  Address objects_begin, objects_end;
};

struct RawObject {
  enum Kind : uint8_t { tensor, graph };

  uint64_t offs, size;
  Address next;
  int32_t type;
};

Result<std::vector<Address>> read_pointers(const Program& program, Address array, int32_t count) {
  std::vector<Address> pointers(count);
  if (count > 0) TRY(program.read(array, std::as_writable_bytes(std::span(pointers))));
  return pointers;
}

}  // namespace

Result<GgmlGraph> read_ggml_graph(const Program& program, Address graph) {
  const auto raw = TRY(program.read<RawGraph>(graph));
  // A view of another graph has a size of 0, and no leafs.
  const bool is_view = raw.size == 0 && raw.n_nodes > 0 && raw.n_leafs == 0 && raw.leafs == 0;
  const bool is_whole = raw.size > 0 && raw.n_nodes <= raw.size && raw.n_leafs <= raw.size;
  if (raw.n_nodes < 0 || raw.n_leafs < 0 || !(is_view || is_whole) ||
      !program.read<Address>(raw.nodes)) {
    return fail(
        "expected a ggml_cgraph from November 2024 or later, found {} nodes and {} leafs in room "
        "for {}",
        raw.n_nodes, raw.n_leafs, raw.size);
  }
  if (std::max(raw.n_nodes, raw.n_leafs) > most_ggml_tensors)
    return fail("it has {} nodes and {} leafs, and the limit is {}", raw.n_nodes, raw.n_leafs,
                most_ggml_tensors);
  return GgmlGraph{TRY(read_pointers(program, raw.nodes, raw.n_nodes)),
                   TRY(read_pointers(program, raw.leafs, raw.n_leafs))};
}

Result<GgmlContext> read_ggml_context(const Program& program, Address context) {
  const auto raw = TRY(program.read<RawContext>(context));
  const auto is_no_context = [&] {
    return fail(
        "expected a ggml_context at {:#x}, found no list of objects: it may have been freed",
        context);
  };
  if (raw.objects_begin == 0 ? !program.read<std::byte>(raw.mem_buffer)
                             : raw.objects_begin != raw.mem_buffer)
    return is_no_context();
  GgmlContext found;
  Address last = 0;
  int32_t count = 0;
  for (Address at = raw.objects_begin; at != 0;) {
    if (++count > most_ggml_tensors) return fail("it has over {} objects", most_ggml_tensors);
    const auto object = program.read<RawObject>(at);
    if (!object || at <= last || object->offs > raw.mem_size ||
        raw.mem_buffer + object->offs != at + sizeof(RawObject))
      return is_no_context();
    if (object->type == RawObject::tensor) found.tensors.push_back(at + sizeof(RawObject));
    if (object->type == RawObject::graph) found.graphs.push_back(at + sizeof(RawObject));
    last = std::exchange(at, object->next);
  }
  // In spite of its name, `n_objects` counts only the tensors.
  if (last != raw.objects_end || std::ssize(found.tensors) != raw.n_objects) return is_no_context();
  return found;
}

}  // namespace tensorpeek
