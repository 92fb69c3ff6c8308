// A walk over an elementwise expression reads the tiles of its operands side by side, and computes
// the result a chunk at a time. No intermediate result is ever larger than a chunk.
#pragma once

#include "plugin/tensor/tile_reader.h"

namespace tensorpeek {

/// The readers of one worker.
struct Readers {
  std::vector<std::unique_ptr<TileReader>> leaves;
  std::vector<std::unique_ptr<ChunkReader>> combiners;
  std::vector<ChunkReader*> results;  // one for each tensor of the walk
  Result<void> outcome;
};

class Fusion {
 public:
  explicit Fusion(std::span<const Descriptor* const> tensors);

  /// The tensors to read. A caller may replace them all with others of one shape.
  std::vector<Descriptor> leaves;

  /// Neither this object nor `readers` may move afterwards.
  void make_readers(const ReadContext& context, Readers& readers) const;

 private:
  struct Step {
    Descriptor tensor;
    std::optional<size_t> leaf;
    std::vector<size_t> inputs;  // These are earlier steps.
  };

  size_t add(const Descriptor& tensor);

  std::vector<Step> steps_;
  std::vector<size_t> results_;
};

}  // namespace tensorpeek
