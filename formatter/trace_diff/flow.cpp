#include "formatter/trace_diff/flow.h"

#include <algorithm>

namespace tensorpeek {

/// Different parts are taken not to overlap, as those of `split` do not.
void Flow::count_as_read(Storage& storage, const TracedTensor& tensor) {
  if (!storage.whole || !storage.parts_read.insert(tensor.part).second) return;
  int64_t& unread = steps_[*storage.whole].unread;
  unread -= std::min(unread, element_count(tensor.shape));
}

void Flow::mark_read(Parts& parts, std::pair<Parts::iterator, Parts::iterator> range) {
  for (auto part = range.first; part != range.second; ++part) steps_[part->second].unread = 0;
  parts.erase(range.first, range.second);
}

double Flow::read(const TracedTensor& input, Use use) {
  const auto found = storages_.find(input.storage);
  if (found == storages_.end()) return 0;
  Storage& storage = found->second;
  if (use != Use::nothing) mark_read(storage.views, storage.views.equal_range(input.part));
  if (use == Use::values) {
    count_as_read(storage, input);
    Parts& writes = storage.writes;
    mark_read(writes, input.part == 0 ? std::pair(writes.begin(), writes.end())
                                      : writes.equal_range(input.part));
  }
  return storage.tolerance;
}

void Flow::write(const TracedTensor& output, double tolerance) {
  if (output.storage == 0) return;
  Storage& storage = storages_[output.storage];
  const size_t index = steps_.size() - 1;
  Step& step = steps_.back();
  step.unread = step.elements;
  if (step.role == Step::Role::view) {
    if (output.figures) count_as_read(storage, output);
    storage.views.emplace(output.part, index);
  } else if (step.destination != 0) {
    storage.tolerance = std::max(storage.tolerance, tolerance);
    storage.writes.emplace(output.part, index);
  } else {
    storage = {tolerance, index};
  }
}

}  // namespace tensorpeek
