// vector_base        { contiguous_storage m_storage; size_t m_size; }
// contiguous_storage { normal_iterator { T* or device_ptr { T* } } m_begin; size_t m_size; }

#include "plugin/libraries/arrays/contents.h"
#include "plugin/libraries/element_buffer.h"
#include "plugin/libraries/library.h"
#include "plugin/target/cuda/cuda_memory.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

Result<void> check_host_vector(const Type& vector) {
  return check_elements(vector.template_argument(0));
}

Result<Descriptor> read_host_vector(const Object& vector) {
  const int64_t size = TRY(vector.integer("m_size"));
  const int64_t capacity = TRY(vector.integer("m_storage.m_size"));
  if (size > capacity)
    return fail("corrupt vector: its size is {}, and its capacity {}", size, capacity);
  Descriptor tensor = TRY(array_of(vector.type().template_argument(0)));
  tensor.layout = Layout::row_major({size});
  tensor.device = {Device::Kind::cpu};
  tensor.source = in_program(TRY(TRY(vector.member("m_storage.m_begin")).read<Address>()));
  return tensor;
}

Result<Descriptor> read_device_vector(const Object& vector) {
  Descriptor tensor = TRY(read_host_vector(vector));
  // Thrust's "device" can also be the host, with OpenMP or TBB.
  tensor.device = {has_cuda_driver(vector.program()) ? Device::Kind::cuda : Device::Kind::unstated};
  return tensor;
}

}  // namespace

extern const Library thrust{"thrust",
                            {{"thrust::device_vector", read_device_vector},
                             {"thrust::host_vector", read_host_vector, check_host_vector}},
                            {.complex_families = {"thrust::complex"}}};

}  // namespace tensorpeek
