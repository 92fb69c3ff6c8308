#include "plugin/libraries/runtimes/metadata.h"

#include <algorithm>

namespace tensorpeek {

Result<const DType*> numbered_dtype(std::span<const std::string_view> names, int64_t number) {
  if (number < 0 || number >= std::ssize(names))
    return fail("its dtype is number {}, which tensorpeek does not know", number);
  const auto found = std::ranges::find(all_dtypes(), names[number], &DType::name);
  if (found != all_dtypes().end()) return &*found;
  return fail("a tensor of {}, which tensorpeek does not decode", names[number]);
}

Result<void> check_element_count(const Shape& shape, int64_t count) {
  if (element_count(shape) == count) return {};
  return fail("corrupt tensor: its shape is {}, but it counts {} elements", bracketed(shape),
              count);
}

}  // namespace tensorpeek
