// The dtype and the bytes in which a tensor leaves tensorpeek, for a file or for a script.
#pragma once

#include "plugin/tensor/walk.h"

namespace tensorpeek {

class ExportedElements {
 public:
  /// A dtype that the destination lacks is widened to one that has float32 parts. If that would
  /// lose values too, this returns nothing.
  static std::optional<ExportedElements> of(const Descriptor& tensor,
                                            const std::function<bool(const DType&)>& is_accepted);

  const DType& dtype() const { return *dtype_; }
  /// The result is valid until the next call.
  std::span<const std::byte> bytes(const Chunk& chunk);

 private:
  ExportedElements(const DType& dtype, bool is_widened) : dtype_(&dtype), is_widened_(is_widened) {}

  const DType* dtype_;
  bool is_widened_;
  std::vector<float> parts_;
};

}  // namespace tensorpeek
