#include "plugin/tensor/fusion.h"

#include <algorithm>

namespace tensorpeek {

Fusion::Fusion(std::span<const Descriptor* const> tensors) {
  for (const Descriptor* tensor : tensors) results_.push_back(add(*tensor));
  // A walk follows the layout of a leaf, so a constant expression is read as one.
  if (leaves.empty()) {
    leaves.push_back(*tensors[0]);
    steps_[results_[0]].leaf = 0;
  }
}

size_t Fusion::add(const Descriptor& tensor) {
  const auto same = std::ranges::find_if(steps_, [&](const Step& step) {
    const Layout& layout = step.tensor.layout;
    return step.leaf && step.tensor.source == tensor.source && step.tensor.dtype == tensor.dtype &&
           layout.offset == tensor.layout.offset && layout.strides == tensor.layout.strides;
  });
  if (same != steps_.end()) return same - steps_.begin();

  Step step{tensor};
  if (const auto inputs = tensor.source->elementwise_inputs(tensor)) {
    for (const Descriptor& input : *inputs) step.inputs.push_back(add(input));
  } else {
    step.leaf = leaves.size();
    leaves.push_back(tensor);
  }
  steps_.push_back(std::move(step));
  return steps_.size() - 1;
}

void Fusion::make_readers(const ReadContext& context, Readers& readers) const {
  for (const Descriptor& leaf : leaves)
    readers.leaves.push_back(leaf.source->tile_reader(context, leaf));
  std::vector<ChunkReader*> of_step;
  for (const Step& step : steps_) {
    if (step.leaf) {
      of_step.push_back(readers.leaves[*step.leaf].get());
      continue;
    }
    std::vector<ChunkReader*> inputs;
    inputs.reserve(step.inputs.size());
    for (const size_t input : step.inputs) inputs.push_back(of_step[input]);
    readers.combiners.push_back(step.tensor.source->combiner(step.tensor, inputs, readers.outcome));
    of_step.push_back(readers.combiners.back().get());
  }
  for (const size_t result : results_) readers.results.push_back(of_step[result]);
}

}  // namespace tensorpeek
