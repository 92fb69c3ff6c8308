// QTensorImpl               { TensorImpl; Quantizer* quantizer; }
// Quantizer                 { vptr; counts; ScalarType; }
// PerTensorAffineQuantizer  { Quantizer; double scale; int64_t zero_point; }
// PerChannelAffineQuantizer { Quantizer; Tensor scales, zero_points; int64_t axis; }

#include <algorithm>

#include "plugin/libraries/libtorch/tensor_impl.h"
#include "plugin/tensor/sources/computed.h"

namespace tensorpeek {
namespace {

struct StoredType {
  std::string_view quantized, integer;
};

constexpr auto stored_types =
    std::to_array<StoredType>({{"qint8", "int8"}, {"quint8", "uint8"}, {"qint32", "int32"}});

double to_float32(double value) { return static_cast<float>(value); }

double number(const Descriptor& part, const Element& element) {
  return part.dtype->is_floating() ? element.real : static_cast<double>(element.integer);
}

Result<std::vector<Element>> read_each(PartReader& read, const Descriptor& part,
                                       std::span<const int64_t> positions) {
  std::vector<Positions> stretches;
  for (const int64_t position : positions) append_position(stretches, position);
  return read(part, stretches);
}

// Each scheme rounds where `dequantize()` does.

Result<ElementSource> per_tensor(const Program& program, Address members, const Descriptor& stored,
                                 Descriptor& tensor) {
  const auto scale = TRY(program.read<double>(members));
  const auto zero_point = TRY(program.read<int64_t>(members + 8));
  tensor.details.emplace_back("scale", fmt::to_string(scale));
  tensor.details.emplace_back("zero_point", fmt::to_string(zero_point));
  return [=](PartReader& read, std::span<const int64_t> positions, Element* out) -> Result<void> {
    for (const Element& element : TRY(read_each(read, stored, positions))) {
      const double steps = to_float32(number(stored, element) - static_cast<double>(zero_point));
      *out++ = {.real = to_float32(steps * to_float32(scale))};
    }
    return {};
  };
}

Result<ElementSource> per_channel(const Program& program, Address members, const Descriptor& stored,
                                  Descriptor& tensor) {
  struct Members {
    Address scales, zero_points;
    uint64_t axis;
  };
  const auto own = TRY(program.read<Members>(members));
  Descriptor scales = TRY(read_torch_part(program, own.scales));
  Descriptor zero_points = TRY(read_torch_part(program, own.zero_points));
  TRY(validate_parts(program, {&scales, &zero_points}));
  const Shape& shape = stored.layout.shape;
  if (own.axis >= shape.size() || scales.layout.shape != Shape{shape[own.axis]} ||
      zero_points.layout.shape != scales.layout.shape) {
    return fail("expected a scale and a zero point for each channel of axis {}, found {} and {}",
                own.axis, bracketed(scales.layout.shape), bracketed(zero_points.layout.shape));
  }
  tensor.details.emplace_back("channel axis", fmt::to_string(own.axis));

  const int64_t pitch = Layout::row_major(shape).strides[own.axis];
  return [=](PartReader& read, std::span<const int64_t> positions, Element* out) -> Result<void> {
    // Neighbours mostly share a channel, which is then read once.
    std::vector<int64_t> channels;
    std::vector<size_t> channel_numbers;
    for (const int64_t position : positions) {
      const int64_t channel = position / pitch % scales.layout.shape[0];
      if (channels.empty() || channels.back() != channel) channels.push_back(channel);
      channel_numbers.push_back(channels.size() - 1);
    }
    const auto integers = TRY(read_each(read, stored, positions));
    const auto scale = TRY(read_each(read, scales, channels));
    const auto zero = TRY(read_each(read, zero_points, channels));
    for (size_t i = 0; i < integers.size(); ++i) {
      const size_t k = channel_numbers[i];
      const double steps =
          to_float32(to_float32(number(stored, integers[i])) - number(zero_points, zero[k]));
      out[i] = {.real = to_float32(steps * number(scales, scale[k]))};
    }
    return {};
  };
}

}  // namespace

Result<void> add_quantizer(const Program& program, Address members, Descriptor& tensor) {
  tensor.marks.others.emplace_back("quantized");
  const auto* type = std::ranges::find(stored_types, tensor.dtype->name, &StoredType::quantized);
  if (type == stored_types.end()) return fail("tensorpeek does not decode {}", tensor.dtype->name);
  Descriptor stored = tensor;
  stored.dtype = &dtype(type->integer);
  TRY(validate_parts(program, {&stored}));

  const auto quantizer = TRY(program.read<Address>(members));
  const DynamicClass scheme = TRY(class_of_object(program, quantizer));
  const bool by_channel = scheme.is_a("at::PerChannelAffineQuantizer");
  if (!by_channel && !scheme.is_a("at::PerTensorAffineQuantizer"))
    return fail("expected an affine quantizer, found {}", scheme.name());
  const Address parameters = quantizer + TRY(torch_layout(program)).first_member + 8;
  tensor.details.emplace_back("qscheme", by_channel ? "per channel" : "per tensor");
  compute_from(tensor,
               TRY((by_channel ? per_channel : per_tensor)(program, parameters, stored, tensor)));
  return {};
}

}  // namespace tensorpeek
