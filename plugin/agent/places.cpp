#include "plugin/agent/places.h"

#include <algorithm>
#include <cmath>

#include "formatter/array/tiling.h"
#include "formatter/array/views.h"
#include "formatter/trace/row_major.h"
#include "plugin/agent/floating_point.h"

namespace tensorpeek::agent {
namespace {

bool has_plain_elements(const Operand& operand) {
  return operand.data != nullptr && operand.dtype->block_size == 1 &&
         operand.dtype->kind != DType::Kind::complex;
}

/// Calls `use` with each value of the batch, and its index in it.
void for_each_value(const Batch& batch, const auto& use) {
  std::visit(
      [&](auto values) {
        for (size_t i = 0; i < values.size(); ++i) use(values[i], i);
      },
      batch);
}

/// Calls `use` with the index of each element in its storage, and whether it is a NaN.
void for_each_place(const Operand& operand, const auto& use) {
  if (element_count(operand.layout.shape) == 0) return;
  const DefaultFloatingPoint environment;
  const Layout layout = coalesced(operand.layout);
  int64_t done = 0;
  int64_t place = 0;
  int64_t left_in_row = 0;
  for (RowMajorReader reader(operand.data, *operand.dtype, layout); !reader.at_end();) {
    for_each_value(reader.next(), [&](auto value, size_t /*index*/) {
      if (left_in_row == 0) {
        left_in_row = layout.shape.back();
        place = operand.data_index + offset_at(layout, done);
        done += left_in_row;
      }
      use(static_cast<size_t>(place), std::isnan(value));
      place += layout.strides.back();
      --left_in_row;
    });
  }
}

}  // namespace

bool NanPlaces::can_place(const Operand& operand) const {
  return !is_vague_ && has_plain_elements(operand) && operand.scatter_hash == 0 &&
         (marks_.empty() || element_bytes_ == operand.dtype->block_bytes);
}

void NanPlaces::mark(const Operand& operand) {
  if (!operand.is_partial) *this = {};
  is_vague_ = !can_place(operand);
  if (is_vague_) return;
  element_bytes_ = operand.dtype->block_bytes;
  for_each_place(operand, [this](size_t place, bool is_nan) {
    if (is_nan && place >= marks_.size()) marks_.resize(std::max(place + 1, 2 * marks_.size()));
    if (place < marks_.size()) marks_[place] = is_nan;
  });
}

void NanPlaces::unmark(const Operand& operand) {
  if (!operand.is_partial) *this = {};
  if (marks_.empty() || !can_place(operand)) return;
  for_each_place(operand, [this](size_t place, bool /*is_nan*/) {
    if (place < marks_.size()) marks_[place] = false;
  });
}

bool NanPlaces::cover(const Operand& operand) const {
  if (!can_place(operand)) return true;
  bool are_marked = true;
  for_each_place(operand, [&](size_t place, bool is_nan) {
    if (is_nan && (place >= marks_.size() || !marks_[place])) are_marked = false;
  });
  return are_marked;
}

bool NanPlaces::has_any() const {
  return !is_vague_ && std::find(marks_.begin(), marks_.end(), true) != marks_.end();
}

std::optional<NewValues> count_new_values(const Operand& output, ValueTest is_sought,
                                          std::span<const Operand* const> inputs,
                                          ValueTest is_cause) {
  if (!has_plain_elements(output)) return std::nullopt;
  const Shape& shape = output.layout.shape;
  std::vector<RowMajorReader> readers;
  for (const Operand* input : inputs) {
    if (input->held_before || !has_plain_elements(*input) ||
        broadcast_shape(input->layout.shape, shape) != shape)
      return std::nullopt;
    readers.emplace_back(input->data, *input->dtype, broadcast_to(input->layout, shape));
  }
  const DefaultFloatingPoint environment;
  NewValues found;
  RowMajorReader results(output.data, *output.dtype, output.layout);
  for (int64_t done = 0; !results.at_end(); done += batch_size) {
    std::array<bool, batch_size> was_given{};
    for (RowMajorReader& reader : readers)
      for_each_value(reader.next(), [&](auto value, size_t i) { was_given[i] |= is_cause(value); });
    for_each_value(results.next(), [&](auto value, size_t i) {
      if (is_sought(value) && !was_given[i] && found.count++ == 0)
        found.first = done + static_cast<int64_t>(i);
    });
  }
  return found;
}

}  // namespace tensorpeek::agent
