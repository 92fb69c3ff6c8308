#include "formatter/trace/row_major.h"

#include <algorithm>
#include <cstring>

#include "formatter/array/tiling.h"

namespace tensorpeek {
namespace {

void gather(const std::byte* from, int64_t stride, int64_t count, int64_t size, std::byte* out) {
  if (stride == 1) {
    std::memcpy(out, from, count * size);
    return;
  }
  const auto copy = [=](int64_t bytes) {
    for (int64_t i = 0; i < count; ++i)
      std::memcpy(out + (i * bytes), from + (i * stride * bytes), bytes);
  };
  // A copy of a constant size is one instruction, and any other is a call.
  if (size == 2) return copy(2);
  if (size == 4) return copy(4);
  if (size == 8) return copy(8);
  copy(size);
}

}  // namespace

RowMajorReader::RowMajorReader(const std::byte* data, const DType& dtype, const Layout& layout)
    : data_(data), dtype_(&dtype), count_(element_count(layout.shape)), widen_(dtype) {
  if (count_ > 0) layout_ = coalesced(layout);
}

/// Calls `use` with the offset and the length of each run of the next `count` elements.
void RowMajorReader::for_each_run(int64_t count, const auto& use) const {
  const int64_t row = layout_.shape.back();
  for (int64_t at = done_; at < done_ + count;) {
    const int64_t length = std::min(row - (at % row), done_ + count - at);
    use(offset_at(layout_, at), length);
    at += length;
  }
}

std::span<const std::byte> RowMajorReader::stored(int64_t count) {
  const int64_t size = dtype_->block_bytes;
  const int64_t stride = layout_.strides.back();
  if (layout_.rank() == 1 && stride == 1 && reinterpret_cast<uintptr_t>(data_) % size == 0)
    return {data_ + ((layout_.offset + done_) * size), static_cast<size_t>(count * size)};
  gathered_.resize(count * size);
  std::byte* out = gathered_.data();
  for_each_run(count, [&](int64_t offset, int64_t length) {
    gather(data_ + (offset * size), stride, length, size, out);
    out += length * size;
  });
  return gathered_;
}

Batch RowMajorReader::dequantised(int64_t count) {
  std::vector<Element> block(dtype_->block_size);
  int64_t decoded = -1;
  doubles_.clear();
  for_each_run(count, [&](int64_t offset, int64_t length) {
    for (; length-- > 0; offset += layout_.strides.back()) {
      const int64_t number = offset / dtype_->block_size;
      if (std::exchange(decoded, number) != number)
        dtype_->decode(data_ + (number * dtype_->block_bytes), 1, block.data());
      doubles_.push_back(block[offset % dtype_->block_size].real);
    }
  });
  return std::span<const double>(doubles_);
}

Batch RowMajorReader::next() {
  const int parts = dtype_->kind == DType::Kind::complex ? 2 : 1;
  const int64_t count = std::min<int64_t>(batch_size / parts, count_ - done_);
  const auto as_batch = [&]<class T>(std::span<const T> values) -> Batch {
    if constexpr (std::is_floating_point_v<T>) {
      return values;
    } else if constexpr (std::is_same_v<T, Element>) {
      return std::span(reinterpret_cast<const double*>(values.data()), 2 * values.size());
    } else {
      doubles_.assign(values.begin(), values.end());
      return std::span<const double>(doubles_);
    }
  };
  const Batch batch =
      dtype_->block_size > 1 ? dequantised(count) : std::visit(as_batch, widen_(stored(count)));
  done_ += count;
  return batch;
}

}  // namespace tensorpeek
