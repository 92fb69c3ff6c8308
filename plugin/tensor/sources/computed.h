// Tensors whose elements are worked out from other tensors, their parts. A position is the number
// of an element in row-major order, whatever the strides.
#pragma once

#include <functional>
#include <initializer_list>
#include <span>
#include <vector>

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

struct Positions {
  int64_t first, count = 1;
};

inline void append_position(std::vector<Positions>& stretches, int64_t position) {
  if (stretches.empty() || stretches.back().first + stretches.back().count != position)
    stretches.push_back({position, 0});
  ++stretches.back().count;
}

/// Reads from the parts, and gathers what the reads report.
class PartReader {
 public:
  PartReader(const Program& program, DeviceAccess access) : program_(program), access_(access) {}

  /// All of the elements or none. `part` is validated, and has these positions.
  Result<std::vector<Element>> operator()(const Descriptor& part,
                                          std::span<const Positions> positions);
  const ReadReport& report() const { return report_; }

 private:
  Program program_;
  DeviceAccess access_;
  ReadReport report_;
};

/// Writes the element at each position to `out`, which starts as zeros. It gets a bounded number.
using ElementSource =
    std::function<Result<void>(PartReader&, std::span<const int64_t> positions, Element* out)>;

/// Validates each part in place. Fails with the reason, if one has no values.
Result<void> validate_parts(const Program& program, std::initializer_list<Descriptor*> parts);

/// Gives the tensor a row-major layout, and its elements from `source` instead of from storage.
void compute_from(Descriptor& tensor, ElementSource source);

}  // namespace tensorpeek
