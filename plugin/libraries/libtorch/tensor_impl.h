// Declares what the parts of the libtorch reader share. These are the layouts that they decode:
//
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

/// Mirrors the members of a StorageImpl that follow its reference counts.
struct TorchStorage {
  Address data;
  std::array<Address, 2> owner;  // a unique_ptr: its pointer and deleter, in either order
  int8_t device_type, device_index;
  int64_t bytes;

  /// Returns false for borrowed memory, as in a tensor from `from_blob`.
  bool owns_data() const { return owner[0] == data || owner[1] == data; }
};

inline constexpr LibraryStreams torch_streams{"libtorch", "libc10_cuda.so",
                                              "_ZN3c104cuda20getCurrentCUDAStreamEa",
                                              "_ZNK3c104cuda10CUDAStream6streamEv"};

/// Holds a copy of a TensorImpl that has been verified to be alive.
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

/// Reads a dense tensor that is a member of a sparse or quantised one.
Result<Descriptor> read_torch_part(const Program& program, Address address);

// Each of these sets the tensor's elements from one subclass of TensorImpl. `members` is the
// address of the members that the subclass adds.
Result<void> add_coordinates(const Program& program, Address members, Descriptor& tensor);
Result<void> add_compressed(const Program& program, Address members, Descriptor& tensor);
Result<void> add_quantizer(const Program& program, Address members, Descriptor& tensor);

/// Adds `requires_grad`, `grad_fn` and the gradient, where they can be determined with certainty.
void add_autograd(const Program& program, const TorchImpl& impl, Descriptor& tensor);

}  // namespace tensorpeek
