// The one pass over a tensor that plots, image files and the viewer are all drawn from.
#pragma once

#include "formatter/pictures/raster.h"
#include "formatter/pictures/scale.h"
#include "plugin/views/statistics.h"

namespace tensorpeek {

struct Shrunk {
  Raster raster;
  Statistics statistics;
  WalkReport report;
};

/// Returns whether the picture is of a sparse matrix, which is drawn as the pattern of its
/// nonzeros.
bool is_pattern(const Descriptor& tensor, const Picture& picture);

/// `picture` is a view of the tensor's source. The report has the tensor's own header.
Result<Shrunk> shrink(const Program& program, const Descriptor& tensor, const Picture& picture,
                      const Bins& rows, const Bins& columns, DeviceAccess access);

/// Shrinks a picture with `row_step` by `column_step` elements to a cell.
inline Result<Shrunk> shrink(const Program& program, const Descriptor& tensor,
                             const Picture& picture, int64_t row_step, int64_t column_step,
                             DeviceAccess access) {
  return shrink(program, tensor, picture, Bins::by_step(picture.rows(), row_step),
                Bins::by_step(picture.columns(), column_step), access);
}

}  // namespace tensorpeek
