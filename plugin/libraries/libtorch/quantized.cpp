// QTensorImpl               { TensorImpl; Quantizer* quantizer; }
// Quantizer                 { vptr; counts; ScalarType; }
// PerTensorAffineQuantizer  { Quantizer; double scale; int64_t zero_point; }
// PerChannelAffineQuantizer { Quantizer; Tensor scales, zero_points; int64_t axis; }

#include <algorithm>

#include "formatter/array/packed_dtypes.h"
#include "plugin/libraries/libtorch/tensor_impl.h"
#include "plugin/tensor/sources/affine.h"

namespace tensorpeek {
namespace {

struct StoredType {
  std::string_view quantized, integer;
};

constexpr auto stored_types = std::to_array<StoredType>({{"qint8", "int8"},
                                                         {"quint8", "uint8"},
                                                         {"qint32", "int32"},
                                                         {"quint4x2", "uint4"},
                                                         {"quint2x4", "uint2"}});

Result<SourcePtr> per_tensor(const Program& program, Address members, const Descriptor& stored,
                             Record& details) {
  const auto scale = TRY(program.read<double>(members));
  const auto zero_point = TRY(program.read<int64_t>(members + 8));
  details.line("scale", Datum::number(fmt::to_string(scale))).line("zero_point", zero_point);
  return dequantized(stored, scale, zero_point);
}

Result<SourcePtr> per_channel(const Program& program, Address members, const Descriptor& stored,
                              Record& details) {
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
  details.line("channel axis", own.axis);
  return dequantized(stored, own.axis, scales, zero_points);
}

}  // namespace

Result<void> add_quantizer(const Program& program, Address members, Descriptor& tensor) {
  tensor.marks.others.emplace_back("quantized");
  const auto* type = std::ranges::find(stored_types, tensor.dtype->name, &StoredType::quantized);
  if (type == stored_types.end()) return fail("tensorpeek does not decode {}", tensor.dtype->name);
  Descriptor stored = tensor;
  stored.dtype = find_stored_dtype(type->integer);
  // libtorch packs the whole tensor, but its views count in bytes.
  if (stored.dtype->block_size > 1 && (stored.layout.offset != 0 || !stored.layout.is_row_major()))
    return fail("libtorch gives a view of {} no meaning: look at the whole tensor",
                type->quantized);
  TRY(validate_parts(program, {&stored}));

  const auto quantizer = TRY(program.read<Address>(members));
  const DynamicClass scheme = TRY(class_of_object(program, quantizer));
  const bool by_channel = scheme.is_a("at::PerChannelAffineQuantizer");
  if (!by_channel && !scheme.is_a("at::PerTensorAffineQuantizer"))
    return fail("expected an affine quantizer, found {}", scheme.name());
  const Address parameters = quantizer + TRY(torch_layout(program)).first_member + 8;
  tensor.details.line("qscheme", by_channel ? "per channel" : "per tensor");
  tensor.source =
      TRY((by_channel ? per_channel : per_tensor)(program, parameters, stored, tensor.details));
  tensor.layout = Layout::row_major(tensor.layout.shape);
  return {};
}

}  // namespace tensorpeek
