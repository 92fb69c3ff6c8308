// vector_base        { contiguous_storage m_storage; size_t m_size; }
// contiguous_storage { normal_iterator { device_ptr { T* } } m_begin; size_t m_size; }

#include "plugin/libraries/library.h"
#include "plugin/target/cuda/cuda_memory.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

Result<Descriptor> read_device_vector(const Object& vector) {
  const int64_t size = TRY(vector.integer("m_size"));
  const int64_t capacity = TRY(vector.integer("m_storage.m_size"));
  if (size > capacity)
    return fail("corrupt vector: its size is {}, and its capacity {}", size, capacity);
  // Thrust's "device" can also be the host, with OpenMP or TBB.
  const bool on_cuda = has_cuda_driver(vector.program());
  return Descriptor{
      .dtype = TRY(element_dtype(vector.type().template_argument(0))),
      .layout = Layout::row_major({size}),
      .device = {on_cuda ? Device::Kind::cuda : Device::Kind::unstated},
      .source = in_program(TRY(TRY(vector.member("m_storage.m_begin")).read<Address>()))};
}

}  // namespace

extern const Library thrust{"thrust",
                            {{"thrust::device_vector", read_device_vector}},
                            {.complex_families = {"thrust::complex"}}};

}  // namespace tensorpeek
