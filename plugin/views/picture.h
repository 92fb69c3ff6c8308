#pragma once

#include "formatter/pictures/picture.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Chooses how the tensor is drawn: as a line, a heat map or an image.
inline Result<Picture> picture_of(const Descriptor& tensor) {
  TRY(check_has_values(tensor));
  return as_picture(tensor.layout, *tensor.dtype, tensor.is_bgr);
}

}  // namespace tensorpeek
