#include "plugin/tensor/math/elementwise.h"

#include <algorithm>

#include "formatter/array/views.h"
#include "plugin/tensor/sources/computed.h"
#include "plugin/tensor/tile_reader.h"

namespace tensorpeek {
namespace {

class Combiner : public ChunkReader {
 public:
  Combiner(const TypedOperation& operation, const DType& dtype, std::vector<ChunkReader*> inputs,
           Result<void>& outcome)
      : arithmetic_(operation), dtype_(dtype), inputs_(std::move(inputs)), outcome_(outcome) {}

  std::span<const std::byte> bytes(int64_t index, int count) override {
    bytes_.resize(size_t(count) * dtype_.block_bytes);
    store(numbers(index, count), dtype_, bytes_.data());
    return bytes_;
  }

  Numbers numbers(int64_t index, int count) override {
    std::array<Numbers, 3> operands;
    for (size_t i = 0; i < inputs_.size(); ++i) operands[i] = inputs_[i]->numbers(index, count);
    const Result<Numbers> result = arithmetic_.apply(std::span(operands).first(inputs_.size()));
    if (result) return *result;
    // The walk ends after this chunk, so nothing that is made of these zeros is ever shown.
    if (outcome_) outcome_ = failure(result.error());
    zeros_.resize(count);
    return numbers_of(zeros_, dtype_, words_);
  }

 private:
  Arithmetic arithmetic_;
  const DType& dtype_;
  std::vector<ChunkReader*> inputs_;
  Result<void>& outcome_;
  Bytes bytes_;
  std::vector<Element> zeros_;
  std::vector<uint64_t> words_;
};

class ElementwiseSource : public ComputedSource {
 public:
  /// The operands have one shape.
  ElementwiseSource(const TypedOperation& operation, std::vector<Descriptor> operands)
      : operation_(operation), operands_(std::move(operands)) {
    // With fewer axes, more views of the result are also views of the operands.
    std::vector<Layout> layouts;
    layouts.reserve(operands_.size());
    for (const Descriptor& operand : operands_) layouts.push_back(operand.layout);
    coalesce_together(layouts);
    for (size_t i = 0; i < layouts.size(); ++i) operands_[i].layout = layouts[i];
  }

  std::optional<std::vector<Descriptor>> elementwise_inputs(
      const Descriptor& tensor) const override {
    std::vector<Descriptor> inputs = operands_;
    for (Descriptor& input : inputs) {
      const auto layout = compose(tensor.layout, input.layout);
      if (!layout) return std::nullopt;
      input.layout = *layout;
    }
    return inputs;
  }

  std::unique_ptr<ChunkReader> combiner(const Descriptor& tensor,
                                        const std::vector<ChunkReader*>& inputs,
                                        Result<void>& outcome) const override {
    return std::make_unique<Combiner>(operation_, tile_dtype(tensor), inputs, outcome);
  }

 private:
  std::vector<const Descriptor*> parts() const override {
    std::vector<const Descriptor*> all;
    all.reserve(operands_.size());
    for (const Descriptor& operand : operands_) all.push_back(&operand);
    return all;
  }

  Result<void> compute(PartReader& read, std::span<const int64_t> indices,
                       Reading& out) const override {
    std::array<Sample, 3> samples;
    std::array<std::vector<uint64_t>, 3> words;
    std::vector<Numbers> operands;
    for (size_t k = 0; k < operands_.size(); ++k) {
      samples[k] = TRY(read.values(operands_[k], indices));
      operands.push_back(numbers_of(samples[k].elements, *samples[k].dtype, words[k]));
    }
    Arithmetic arithmetic(operation_);
    to_elements(TRY(arithmetic.apply(operands)), *operation_.result, out.sample.elements.data());
    for (const Sample& sample : samples) {
      for (size_t i = 0; i < sample.unreadable.size(); ++i) {
        if (sample.unreadable[i]) out.mark_unreadable(i);
      }
    }
    return {};
  }

  TypedOperation operation_;
  std::vector<Descriptor> operands_;
};

/// A column vector has one axis, so beside a matrix of one column NumPy would take it for a row.
void stand_columns_up(std::vector<Descriptor>& operands) {
  const bool has_column_matrix = std::ranges::any_of(operands, [](const Descriptor& operand) {
    return operand.layout.rank() == 2 && operand.layout.shape[1] == 1;
  });
  for (Descriptor& operand : operands) {
    if (!has_column_matrix || operand.orientation != Orientation::column) continue;
    operand.layout.shape.push_back(1);
    operand.layout.strides.push_back(0);
  }
}

Result<Descriptor> apply_lazily(const TypedOperation& operation, std::vector<Descriptor> operands) {
  stand_columns_up(operands);
  Descriptor result = computed_tensor(*operation.result, {}, nullptr);
  for (const Descriptor& operand : operands) {
    TRY(check_has_values(operand));
    const Shape& so_far = result.layout.shape;
    const auto shape = broadcast_shape(so_far, operand.layout.shape);
    if (!shape)
      return fail("the shapes {} and {} cannot be broadcast together", bracketed(so_far),
                  bracketed(operand.layout.shape));
    if (element_count(*shape) > int64_t{1} << 52)
      return fail("the result would have the shape {}, which is too large", bracketed(*shape));
    result.dialect = common_dialect(result, operand);
    result.layout = Layout::row_major(*shape);
    if (operand.device.kind != Device::Kind::cpu) result.device = operand.device;
    if (operand.orientation != Orientation::none) result.orientation = operand.orientation;
    result.is_bgr = result.is_bgr || operand.is_bgr;
  }
  if (result.layout.rank() != 1) result.orientation = Orientation::none;
  for (Descriptor& operand : operands)
    operand.layout = broadcast_to(operand.layout, result.layout.shape);
  result.source = std::make_shared<ElementwiseSource>(operation, std::move(operands));
  return result;
}

}  // namespace

Result<Descriptor> elementwise(Operation operation, std::vector<Descriptor> operands) {
  if (operation == Operation::where) operands[0] = TRY(cast(operands[0], dtype("bool")));
  std::vector<const DType*> dtypes;
  dtypes.reserve(operands.size());
  for (const Descriptor& operand : operands) dtypes.push_back(operand.dtype);
  return apply_lazily(TRY(TypedOperation::of(operation, dtypes)), std::move(operands));
}

Result<Descriptor> cast(const Descriptor& tensor, const DType& dtype) {
  if (tensor.dtype == &dtype) return tensor;
  if (dtype.kind == DType::Kind::boolean)
    return elementwise(Operation::unequal, {tensor, constant(0.)});
  return apply_lazily(TRY(TypedOperation::cast(*tensor.dtype, dtype)), {tensor});
}

const Dialect* common_dialect(const Descriptor& a, const Descriptor& b) {
  static const Dialect mixed{"a mix of libraries",
                             Dialect::Product::unknown,
                             {{"std", ""}, {"var", ""}, {"transpose", ""}}};
  const auto gives_way = [](const Descriptor& plain, const Descriptor& other) {
    return plain.dialect == nullptr &&
           (plain.layout.rank() == 0 || other.dialect->product == Dialect::Product::elementwise);
  };
  if (a.dialect == b.dialect || gives_way(b, a)) return a.dialect;
  if (gives_way(a, b)) return b.dialect;
  // A scalar, such as a norm, scales a tensor of any library.
  if (a.layout.rank() == 0 || b.layout.rank() == 0)
    return a.layout.rank() == 0 ? b.dialect : a.dialect;
  return &mixed;
}

}  // namespace tensorpeek
