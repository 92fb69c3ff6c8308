// Finding tensors that no variable names. A TensorImpl starts with the address of its vtable, so
// each place that holds that address is a candidate, which the usual reader then checks.
#pragma once

#include "formatter/array/header.h"
#include "plugin/target/program.h"

namespace tensorpeek {

struct HeapTensor {
  Address impl;
  Header header;
  Address data;           // of its storage
  int64_t storage_bytes;  // 0 if it has no memory of its own
  bool owns_host_memory;  // which so holds no other tensor
};

struct Heap {
  std::vector<HeapTensor> tensors;
  int64_t unreadable_bytes;  // in which there may be more
};

/// Shows progress, and fails at Ctrl-C.
Result<Heap> find_torch_tensors(const Program& program);

}  // namespace tensorpeek
