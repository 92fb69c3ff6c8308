#include "plugin/libraries/arrays/strided_array.h"

#include <fmt/ranges.h>

#include "plugin/libraries/element_buffer.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {

Result<Descriptor> describe_strided_array(const Object& array) {
  Descriptor tensor = TRY(array_of(array.type().target()));
  tensor.library = "fortran";
  tensor.source = in_program(TRY(array.address()));
  std::vector<int64_t> lower_bounds;
  for (const ArrayAxis& axis : array.type().axes()) {
    lower_bounds.push_back(axis.lower_bound);
    tensor.layout.shape.push_back(axis.size);
    tensor.layout.strides.push_back(axis.byte_stride);
  }
  strides_from_bytes(tensor);
  mark_bounds(tensor, lower_bounds);
  return tensor;
}

void mark_bounds(Descriptor& tensor, const std::vector<int64_t>& lower_bounds) {
  std::vector<std::string> ranges;
  for (size_t axis = 0; axis < lower_bounds.size(); ++axis) {
    const auto last = static_cast<uint64_t>(lower_bounds[axis]) + tensor.layout.shape.at(axis) - 1;
    ranges.push_back(fmt::format("{}:{}", lower_bounds[axis], static_cast<int64_t>(last)));
  }
  tensor.marks.bounds = fmt::format("({})", fmt::join(ranges, ","));
}

}  // namespace tensorpeek
