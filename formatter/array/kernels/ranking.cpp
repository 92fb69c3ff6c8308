#include "formatter/array/kernels/ranking.h"

#include <algorithm>
#include <bit>

#include "formatter/array/kernels/vectorised.h"

namespace tensorpeek {
namespace {

constexpr uint64_t sign_bit = uint64_t{1} << 63;

/// The chunks of one dtype may differ in type, so the key depends only on the dtype.
template <class T>
SortKey sort_key(T value, const DType& dtype) {
  if (dtype.kind == DType::Kind::signed_integer)
    return static_cast<uint64_t>(static_cast<int64_t>(value)) ^ sign_bit;
  if (!dtype.is_floating()) return static_cast<uint64_t>(value);
  if (std::isnan(value)) return UINT64_MAX;
  const auto bits =
      std::bit_cast<uint64_t>(static_cast<double>(value) + 0.0);  // This makes -0 into 0.
  return (bits & sign_bit) != 0 ? ~bits : bits | sign_bit;
}

}  // namespace

TopK::TopK(const DType& dtype, int64_t rows, int64_t length, int64_t k, bool largest)
    : dtype_(dtype),
      length_(length),
      k_(k),
      largest_(largest),
      heaps_(rows * k, {0, INT64_MAX, NAN}) {}

template <class T>
void TopK::add_to_row(std::span<const T> values, int64_t row, int64_t start) {
  const auto heap = std::span(heaps_).subspan(row * k_, k_);
  const auto offer = [&](int i) {
    const SortKey key = sort_key(values[i], dtype_);
    const Entry entry{largest_ ? key : ~key, start + i, static_cast<double>(values[i])};
    if (!(entry < heap.front())) return;
    std::ranges::pop_heap(heap, std::less());
    heap.back() = entry;
    std::ranges::push_heap(heap, std::less());
  };
  constexpr int group = 256;
  for (int first = 0; first < std::ssize(values); first += group) {
    const int end = std::min<int>(first + group, values.size());
    if constexpr (std::is_floating_point_v<T>) {
      // Most groups have no element that could enter the heap, which vectors show quickly.
      const T sign = largest_ ? 1 : -1;
      const T bound = sign * static_cast<T>(heap.front().value);
      const bool wins_ties = start + first < heap.front().index;
      const auto could_enter = [=](int i) {
        return (!(sign * values[i] <= bound)) | (wins_ties & (sign * values[i] == bound));
      };
      if (count_passing(first, end, could_enter) == 0) continue;
    }
    for (int i = first; i < end; ++i) offer(i);
  }
}

void TopK::add(const Numbers& numbers, int64_t first) {
  std::visit(
      [&]<class T>(std::span<const T> values) {
        if constexpr (!std::is_same_v<T, Element>) {
          for (int64_t count = 0; !values.empty(); values = values.subspan(count), first += count) {
            count = std::min<int64_t>(length_ - (first % length_), std::ssize(values));
            add_to_row(values.first(count), first / length_, first % length_);
          }
        }
      },
      numbers);
}

std::vector<int64_t> TopK::indices() && {
  for (auto row = heaps_.begin(); row != heaps_.end(); row += k_) std::sort_heap(row, row + k_);
  std::vector<int64_t> all(heaps_.size());
  std::ranges::transform(heaps_, all.begin(), &Entry::index);
  return all;
}

void Distinct::add(const Numbers& numbers) {
  std::visit(
      [&]<class T>(std::span<const T> values) {
        if constexpr (!std::is_same_v<T, Element>) {
          for (size_t i = 0; i < values.size(); ++i) {
            if (i == 0 || values[i] != values[i - 1]) keys_.insert(sort_key(values[i], dtype_));
          }
        }
      },
      numbers);
}

std::vector<uint64_t> Distinct::sorted() const {
  std::vector<uint64_t> values(keys_.begin(), keys_.end());
  std::ranges::sort(values);
  for (uint64_t& key : values) {
    if (dtype_.kind == DType::Kind::signed_integer) key ^= sign_bit;
    if (dtype_.is_floating()) key = (key & sign_bit) != 0 ? key ^ sign_bit : ~key;
  }
  return values;
}

}  // namespace tensorpeek
