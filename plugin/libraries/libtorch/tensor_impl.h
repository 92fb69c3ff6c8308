// at::Tensor    { TensorImpl* impl; }
// TensorImpl    { vptr; counts; StorageImpl* storage; AutogradMeta* autograd; ExtraMeta* extra;
//                 VersionCounter* version; ...; TorchGeometry; }
// StorageImpl   { vptr; counts; void* data; unique_ptr owner; Device device; int64_t bytes; }
#pragma once

#include "plugin/libraries/libtorch/calibration.h"
#include "plugin/runtime/rtti.h"
#include "plugin/tensor/descriptor.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {

/// A StorageImpl, after its counts.
struct TorchStorage {
  Address data;
  std::array<Address, 2> owner;  // a unique_ptr, whose order depends on the standard library
  int8_t device_type, device_index;
  int64_t bytes;

  /// It is false for memory that the tensor has only borrowed, as with `from_blob`.
  bool owns_data() const { return owner[0] == data || owner[1] == data; }
};

inline constexpr LibraryStreams torch_streams{"libtorch", "libc10_cuda.so",
                                              "_ZN3c104cuda20getCurrentCUDAStreamEa",
                                              "_ZNK3c104cuda10CUDAStream6streamEv"};

/// A TensorImpl that has been checked to be alive.
struct TorchImpl {
  struct Members {
    Address storage, autograd, extra, version;
  };

  TorchLayout layout;
  DynamicClass dynamic_class;
  Members members;
  TorchGeometry geometry;
};

Result<TorchImpl> load_torch_impl(const Program& program, Address address);

Result<Descriptor> read_torch_impl(const Program& program, Address address);

/// A dense tensor that is a member of a sparse or quantised one.
Result<Descriptor> read_torch_part(const Program& program, Address address);

// Each gives a tensor the elements that a subclass's own `members` describe, or says why it cannot.
Result<void> add_coordinates(const Program& program, Address members, Descriptor& tensor);
Result<void> add_compressed(const Program& program, Address members, Descriptor& tensor);
Result<void> add_quantizer(const Program& program, Address members, Descriptor& tensor);

/// Adds `requires_grad`, `grad_fn` and the gradient, as far as they are certain.
void add_autograd(const Program& program, const TorchImpl& impl, Descriptor& tensor);

}  // namespace tensorpeek
