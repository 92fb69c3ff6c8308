// Numbers that no strides can reach, or that are not stored as a dtype has them. They are unpacked
// as they are read, one record at a time, and then look like any other storage.
#pragma once

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Says where the numbers are in each record of `record_bytes`.
struct Packing {
  int64_t record_bytes;
  std::vector<int64_t> offsets;
  int number_bytes;
  /// Unless this is `none`, the numbers have this format, and are rounded to float64.
  WideFormat format = WideFormat::none;
};

/// In both, `bytes` must be a validated, contiguous vector of uint8.

/// The source in which the numbers of each record lie side by side, and the records end to end.
SourcePtr unpacked_records(Descriptor bytes, Packing packing);

/// The source that has a bool for each bit, from the lowest bit of each byte up.
SourcePtr unpacked_bits(Descriptor bytes);

}  // namespace tensorpeek
