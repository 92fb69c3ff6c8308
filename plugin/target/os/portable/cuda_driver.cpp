#include "plugin/target/cuda/cuda_driver.h"

namespace tensorpeek {

Result<Placement> copy_with_driver(const Program& /*program*/,
                                   std::span<const ReadRequest> /*requests*/, CudaWait /*wait*/) {
  return fail("only tensorpeek's build for Linux can copy from a GPU");
}

}  // namespace tensorpeek
