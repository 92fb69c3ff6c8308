// Tensors whose elements are worked out from other tensors, which are called their parts.
#pragma once

#include "plugin/tensor/source.h"

namespace tensorpeek {

/// Consecutive flat indices.
struct IndexRange {
  int64_t first, count = 1;
};

inline void append_index(std::vector<IndexRange>& ranges, int64_t index) {
  if (ranges.empty() || ranges.back().first + ranges.back().count != index)
    ranges.push_back({index, 0});
  ++ranges.back().count;
}

/// Reads from parts by flat index, and merges what the reads report. The parts must be validated.
class PartReader {
 public:
  explicit PartReader(const ReadContext& context) : context_(context) {}

  /// Marks the elements that cannot be read.
  Result<Sample> values(const Descriptor& part, std::span<const IndexRange> ranges);
  Result<Sample> values(const Descriptor& part, std::span<const int64_t> indices);
  /// Fails unless every element can be read. This is for the parts that say where the values are.
  Result<std::vector<Element>> indices(const Descriptor& part, std::span<const IndexRange> ranges);

  const ReadReport& report() const { return report_; }

 private:
  const ReadContext& context_;
  ReadReport report_;
  Address last_hole_ = 0;
};

/// The offsets of such a source are flat indices, so its tensor starts with a row-major layout.
class ComputedSource : public ElementSource {
 public:
  bool is_direct(const ReadContext& context, const Descriptor& tensor) const final;
  Result<Reading> read(const ReadContext& context, const Descriptor& tensor,
                       std::span<const Run> runs, int64_t count) const final;

 protected:
  virtual std::vector<const Descriptor*> parts() const = 0;
  /// Sets or marks an element of `out`, which starts as zeros, for each of a bounded number of
  /// indices.
  virtual Result<void> compute(PartReader& read, std::span<const int64_t> indices,
                               Reading& out) const = 0;
};

}  // namespace tensorpeek
