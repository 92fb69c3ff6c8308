// Calls libtorch's own operators on tensors that the agent cannot read. On a GPU they run on the
// program's current stream, and only one bool comes back.

#include "plugin/agent/libtorch/tensors.h"
#include "plugin/agent/system.h"

namespace tensorpeek::agent::torch {
namespace {

using Tensor = const TensorImpl*;

struct Operators {
  using Unary = Returned<Tensor>(const Tensor&);

  Unary *is_nan, *is_inf, *is_plus_inf, *any;
  bool (*is_nonzero)(const Tensor&);
  std::vector<Tensor> (*to_cpu)(std::span<const Tensor>);
  bool are_bound =
      resolve(is_nan, library_file, "_ZN2at4_ops5isnan4callERKNS_6TensorE") &&
      resolve(is_inf, library_file, "_ZN2at4_ops5isinf4callERKNS_6TensorE") &&
      resolve(is_plus_inf, library_file, "_ZN2at4_ops8isposinf4callERKNS_6TensorE") &&
      resolve(any, library_file, "_ZN2at4_ops3any4callERKNS_6TensorE") &&
      resolve(is_nonzero, library_file, "_ZN2at4_ops10is_nonzero4callERKNS_6TensorE") &&
      resolve(to_cpu, library_file, "_ZN2at4_ops7_to_cpu4callEN3c108ArrayRefINS_6TensorEEE");
};

struct CudaFunctions {
  struct Stream {
    int64_t device, id;
  };

  Stream (*current_stream)(int8_t device);
  void* (*handle_of)(const Stream*);
  int (*is_capturing)(void* stream, int* status);
  bool are_bound = resolve(current_stream, torch_cuda_file, torch_current_stream_symbol) &&
                   resolve(handle_of, torch_cuda_file, torch_stream_handle_symbol) &&
                   resolve(is_capturing, "libcuda.so.1", "cuStreamIsCapturing");
};

/// Waiting for a stream would ruin a CUDA graph that is being captured from it.
bool can_call_on(const Operand& operand) {
  if (!lasting<Operators>().are_bound) return false;
  if (operand.storage == operand.object) return true;  // It is sparse, and on the CPU.
  const auto& cuda = lasting<CudaFunctions>();
  if (!cuda.are_bound) return false;
  const auto& storage = member<const TorchStorage>(operand.storage, mailbox().torch.first_member);
  const CudaFunctions::Stream stream = cuda.current_stream(storage.device_index);
  int status = 0;
  return cuda.is_capturing(cuda.handle_of(&stream), &status) == 0 && status == 0;
}

std::optional<SpecialValues> search_with_operators(const Operand& operand) try {
  if (!can_call_on(operand)) return std::nullopt;
  const auto& operators = lasting<Operators>();
  const auto any_passes = [&](Operators::Unary* test) {
    References results;
    const Tensor mask = results.adopt(test(static_cast<Tensor>(operand.object)).value);
    return operators.is_nonzero(results.adopt(operators.any(mask).value));
  };
  SpecialValues found{.nan = mailbox().settings.catches_nan && any_passes(operators.is_nan)};
  if (mailbox().settings.catches_inf && any_passes(operators.is_inf)) {
    found.plus_infinity =
        operand.dtype->kind == DType::Kind::complex || any_passes(operators.is_plus_inf);
    found.minus_infinity = !found.plus_infinity;
  }
  return found;
} catch (const std::exception&) {
  return std::nullopt;
}

std::optional<Figures> figures_of_host_copy(const Operand& operand) try {
  if (!can_call_on(operand)) return std::nullopt;
  const auto tensor = static_cast<Tensor>(operand.object);
  References results;
  const Operand copy = describe(results.adopt(lasting<Operators>().to_cpu({&tensor, 1}).front()));
  if (copy.data == nullptr) return std::nullopt;
  return figures_of(copy.data, *copy.dtype, copy.layout);
} catch (const std::exception&) {
  return std::nullopt;
}

}  // namespace

extern const LibraryKernels torch_kernels{search_with_operators, figures_of_host_copy};

}  // namespace tensorpeek::agent::torch
