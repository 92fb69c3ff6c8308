#include "plugin/tensor/source.h"

#include <algorithm>
#include <stdexcept>

#include "plugin/tensor/tile_reader.h"

namespace tensorpeek {

void Reading::mark_unreadable(size_t index) {
  sample.unreadable.resize(sample.elements.size());
  sample.unreadable[index] = true;
  sample.elements[index] = {};
}

void Reading::put(size_t index, const Reading& other) {
  std::ranges::copy(other.sample.elements, &sample.elements[index]);
  for (size_t i = 0; i < other.sample.unreadable.size(); ++i) {
    if (other.sample.unreadable[i]) mark_unreadable(index + i);
  }
  report.merge(other.report);
}

const DType& ElementSource::tile_dtype(const Descriptor& tensor) const {
  using Kind = DType::Kind;
  const DType& own = *tensor.dtype;
  if (own.kind == Kind::real) return dtype(own.fits_float32() ? "float32" : "float64");
  if (own.kind == Kind::complex) return dtype(own.fits_float32() ? "complex64" : "complex128");
  const DType* same = dtype_of(own.kind, own.block_bytes);
  return same != nullptr ? *same : dtype("int64");
}

std::unique_ptr<TileReader> ElementSource::tile_reader(const ReadContext& context,
                                                       const Descriptor& tensor) const {
  return decoding_tile_reader(context, tensor);
}

std::unique_ptr<ChunkReader> ElementSource::combiner(const Descriptor& /*tensor*/,
                                                     const std::vector<ChunkReader*>& /*inputs*/,
                                                     Result<void>& /*outcome*/) const {
  throw std::logic_error("only an elementwise source combines chunks");
}

Result<StoredElements> ElementSource::stored_elements(const ReadContext& /*context*/) const {
  throw std::logic_error("only a sparse source lists its elements");
}

int64_t count_of(std::span<const Run> runs) {
  int64_t count = 0;
  for (const Run& run : runs) count += run.count;
  return count;
}

}  // namespace tensorpeek
