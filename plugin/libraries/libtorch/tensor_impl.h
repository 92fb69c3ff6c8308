// Declares what the parts of the libtorch reader share.
#pragma once

#include "plugin/libraries/libtorch/calibration.h"
#include "plugin/runtime/rtti.h"
#include "plugin/tensor/descriptor.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {

inline constexpr LibraryStreams torch_streams{
    "libtorch", torch_cuda_file, torch_current_stream_symbol, torch_stream_handle_symbol};

/// Holds a copy of a TensorImpl that has been verified to be alive.
struct TorchImpl {
  TorchLayout layout;
  DynamicClass dynamic_class;
  TorchMembers members;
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

/// Returns the TensorImpl of a tensor's gradient, or 0 if it has none that can be found.
Address torch_grad_impl(const Program& program, Address address);

}  // namespace tensorpeek
