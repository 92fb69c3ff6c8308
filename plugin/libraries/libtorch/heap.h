// Finds libtorch tensors by scanning memory, including those that no variable refers to. A
// TensorImpl starts with a pointer to its vtable, so each word with that value is a candidate,
// which the usual reader then verifies.
#pragma once

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

struct HeapTensor {
  Address impl;
  Header header;
  Address data;           // the start of its storage
  int64_t storage_bytes;  // 0 if it has no memory of its own
  bool owns_host_memory;  // if so, the scan can skip the storage, which holds only elements
};

struct Heap {
  std::vector<HeapTensor> tensors;
  int64_t unreadable_bytes;  // the size of the memory that could not be scanned
};

/// Scans the process while showing progress. Fails if the user presses Ctrl-C.
Result<Heap> find_torch_tensors(const Program& program);

Result<Descriptor> describe_heap_tensor(const Program& program, Address impl);

}  // namespace tensorpeek
