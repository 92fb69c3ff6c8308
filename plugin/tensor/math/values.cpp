#include "plugin/tensor/math/values.h"

#include <algorithm>
#include <bit>

#include "formatter/array/tiling.h"
#include "plugin/tensor/read.h"
#include "plugin/tensor/sources/storage.h"
#include "plugin/tensor/tile_reader.h"

namespace tensorpeek {
namespace {

class RepeatedValue : public ChunkReader {
 public:
  RepeatedValue(const Descriptor& tensor, Element value)
      : dtype_(tile_dtype(tensor)),
        elements_(std::min<int64_t>(element_count(tensor.layout.shape), chunk_size), value),
        numbers_(numbers_of(elements_, dtype_, words_)) {}

  std::span<const std::byte> bytes(int64_t index, int count) override {
    bytes_.resize(size_t(count) * dtype_.block_bytes);
    store(numbers(index, count), dtype_, bytes_.data());
    return bytes_;
  }
  Numbers numbers(int64_t /*index*/, int count) override {
    return std::visit([&](auto values) -> Numbers { return values.first(count); }, numbers_);
  }

 private:
  const DType& dtype_;
  std::vector<Element> elements_;
  std::vector<uint64_t> words_;
  Numbers numbers_;
  Bytes bytes_;
};

class Constant : public ElementSource {
 public:
  explicit Constant(Element value) : value(value) {}

  bool is_direct(const ReadContext& /*context*/, const Descriptor& /*tensor*/) const override {
    return true;
  }
  Result<Reading> read(const ReadContext& /*context*/, const Descriptor& tensor,
                       std::span<const Run> /*runs*/, int64_t count) const override {
    Reading reading(*tensor.dtype, count);
    std::ranges::fill(reading.sample.elements, value);
    return reading;
  }
  std::optional<std::vector<Descriptor>> elementwise_inputs(
      const Descriptor& /*tensor*/) const override {
    return std::vector<Descriptor>();
  }
  std::unique_ptr<ChunkReader> combiner(const Descriptor& tensor,
                                        const std::vector<ChunkReader*>& /*inputs*/,
                                        Result<void>& /*outcome*/) const override {
    return std::make_unique<RepeatedValue>(tensor, value);
  }

  Element value;
};

class OffsetTiles : public TileReader {
 public:
  using TileReader::TileReader;

  int64_t capacity(int64_t budget) const override { return budget / 8; }
  bool is_readable(int64_t /*index*/) const override { return true; }

 private:
  Result<ReadReport> fill(const Layout& tile, Bytes& elements) override {
    const int64_t count = element_count(tile.shape);
    const int64_t length = tile.shape.back();
    const int64_t stride = tile.strides.back();
    elements.resize(count * 8);
    auto* out = reinterpret_cast<int64_t*>(elements.data());
    for (int64_t row = 0; row < count; row += length) {
      const int64_t first = offset_at(tile, row);
      for (int64_t i = 0; i < length; ++i) out[row + i] = first + (i * stride);
    }
    return ReadReport{};
  }
};

class Offsets : public ElementSource {
 public:
  bool is_direct(const ReadContext& /*context*/, const Descriptor& /*tensor*/) const override {
    return true;
  }
  Result<Reading> read(const ReadContext& /*context*/, const Descriptor& tensor,
                       std::span<const Run> runs, int64_t count) const override {
    Reading reading(*tensor.dtype, count);
    Element* out = reading.sample.elements.data();
    for (const Run& run : runs) {
      for (int64_t i = 0; i < run.count; ++i) out++->integer = run.offset + (i * run.stride);
    }
    return reading;
  }
  std::unique_ptr<TileReader> tile_reader(const ReadContext& context,
                                          const Descriptor& tensor) const override {
    return std::make_unique<OffsetTiles>(context, tensor);
  }
};

}  // namespace

Descriptor computed_tensor(const DType& dtype, Shape shape, SourcePtr source) {
  return {.library = "expression",
          .dtype = &dtype,
          .layout = Layout::row_major(std::move(shape)),
          .device = {Device::Kind::cpu},
          .source = std::move(source)};
}

Descriptor tensor_of_numbers(const Numbers& numbers, const DType& dtype, Shape shape,
                             bool unsynced) {
  const auto bytes = std::make_shared<Bytes>(element_count(shape) * dtype.block_bytes);
  store(numbers, dtype, bytes->data());
  return computed_tensor(dtype, std::move(shape), computed_storage(bytes, unsynced));
}

Descriptor constant(const DType& dtype, Element value) {
  return computed_tensor(dtype, {}, std::make_shared<Constant>(value));
}

std::optional<Element> constant_value(const Descriptor& tensor) {
  const auto* source = dynamic_cast<const Constant*>(tensor.source.get());
  return source == nullptr ? std::nullopt : std::optional(source->value);
}

Descriptor offsets_of(const Layout& layout) {
  Descriptor tensor = computed_tensor(dtype("int64"), {}, std::make_shared<Offsets>());
  tensor.layout = layout;
  return tensor;
}

Result<Element> only_element(const ReadContext& context, const Descriptor& tensor) {
  const Run run{tensor.layout.offset, 1, 1};
  return TRY(read_runs(context.program, tensor, {&run, 1}, context.access)).sample.elements[0];
}

Numbers numbers_of(std::span<const Element> elements, const DType& dtype,
                   std::vector<uint64_t>& words) {
  if (dtype.kind == DType::Kind::complex) return elements;
  words.resize(elements.size());
  std::ranges::transform(elements, words.begin(), &Element::natural);
  if (dtype.is_floating())
    return std::span(reinterpret_cast<const double*>(words.data()), words.size());
  if (dtype.kind == DType::Kind::unsigned_integer) return std::span<const uint64_t>(words);
  return std::span(reinterpret_cast<const int64_t*>(words.data()), words.size());
}

void to_elements(const Numbers& numbers, const DType& dtype, Element* out) {
  std::visit(
      [&]<class T>(std::span<const T> values) {
        for (const T& value : values) {
          if constexpr (std::is_same_v<T, Element>) {
            *out++ = value;
          } else {
            *out++ = dtype.is_floating() ? Element{.real = static_cast<double>(value)}
                                         : Element{.integer = static_cast<int64_t>(value)};
          }
        }
      },
      numbers);
}

}  // namespace tensorpeek
