// TfLiteTensor is opaque to users of the C API, and is then read by offset. Where the debug
// information has its members they are used, as a build for microcontrollers has fewer of them, in
// another order. TfLiteEvalTensor has only `data`, `dims` and `type`.
// TfLiteIntArray { int size; int data[]; }

#include <array>

#include <cmath>
#include "formatter/base/text.h"
#include "plugin/libraries/library.h"
#include "plugin/libraries/runtimes/metadata.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

// clang-format off
constexpr auto litert_dtypes = std::to_array<std::string_view>({
    "no dtype", "float32", "int32", "uint8", "int64", "string", "bool", "int16", "complex64",
    "int8", "float16", "float64", "complex128", "uint64", "resource", "variant", "uint32", "uint16",
    "packed int4", "bfloat16", "packed int2", "packed uint4", "float8_e4m3fn", "float8_e5m2"});
// clang-format on

/// A member that this build does not have is 0.
template <class T>
Result<T> litert_member(const Object& tensor, std::string_view name, int64_t usual_offset) {
  if (tensor.type().fields().empty()) return tensor.read<T>(usual_offset);
  const auto field = tensor.type().field(name);
  return field ? tensor.read<T>(field->offset) : T{};
}

Result<void> add_litert_details(const Object& tensor, Record& details) {
  struct Quantization {
    float scale;
    int32_t zero_point;
  };
  constexpr size_t longest_name = 256;
  if (const auto name = TRY(litert_member<Address>(tensor, "name", 56)); name != 0)
    details.line("name", printable(tensor.program().read_string(name, longest_name).value_or("?")));
  const auto [scale, zero_point] = TRY(litert_member<Quantization>(tensor, "params", 24));
  if (scale != 0 && std::isfinite(scale))
    details.line("scale", Datum::number(fmt::to_string(scale))).line("zero_point", zero_point);
  return {};
}

Result<Descriptor> read_litert(const Object& object) {
  constexpr int32_t not_on_cpu = 8;
  const Program& program = object.program();
  const auto dims = TRY(litert_member<Address>(object, "dims", 16));
  if (dims == 0) return fail("its shape is not set yet");
  const auto bytes = TRY(litert_member<int64_t>(object, "bytes", 40));
  const bool has_size = object.type().fields().empty() || object.type().field("bytes");
  Descriptor tensor{
      .dtype = TRY(numbered_dtype(litert_dtypes, TRY(litert_member<int32_t>(object, "type", 0)))),
      .layout = Layout::row_major(
          TRY(integers_at<int32_t>(program, dims + 4, TRY(program.read<int32_t>(dims))))),
      .device = {Device::Kind::cpu},
      .source = in_program(TRY(litert_member<Address>(object, "data", 8)),
                           has_size ? std::optional(bytes) : std::nullopt)};
  TRY(add_litert_details(object, tensor.details));
  if (TRY(litert_member<Address>(object, "sparsity", 96)) != 0)
    tensor.no_values_reason = "it is sparse, in a format that tensorpeek does not read";
  if (TRY(litert_member<uint8_t>(object, "data_is_stale", 76)) != 0 ||
      TRY(litert_member<int32_t>(object, "allocation_type", 32)) == not_on_cpu)
    tensor.no_values_reason = "its values are in a buffer of a delegate or an accelerator";
  return tensor;
}

Result<Descriptor> read_litert_light(const Object& object) {
  TRY(object.member("dims"));  // The usual offsets are not those of this type.
  return read_litert(object);
}

}  // namespace

extern const Library litert{
    "litert", {{"TfLiteTensor", read_litert}, {"TfLiteEvalTensor", read_litert_light}}};

}  // namespace tensorpeek
