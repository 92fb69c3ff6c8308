// Changes that a library has promised, and has not yet made to the stored elements.
#pragma once

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Makes the tensor's elements the negatives or the conjugates of those that it stores.
void change_signs(Descriptor& tensor, bool is_negated, bool is_conjugated);

/// Makes every element of the tensor zero, with no storage behind it.
void fill_with_zeros(Descriptor& tensor);

}  // namespace tensorpeek
