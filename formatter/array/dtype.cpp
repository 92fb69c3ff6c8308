#include "formatter/array/dtype.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "formatter/array/minifloat.h"
#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

using Kind = DType::Kind;

template <class Stored, Kind K>
void decode(const std::byte* bytes, size_t count, Element* out) {
  for (size_t i = 0; i < count; ++i) {
    Stored stored;
    std::memcpy(&stored, bytes + (i * sizeof stored), sizeof stored);
    if constexpr (K == Kind::boolean) {
      out[i] = {.natural = stored != 0 ? 1U : 0U};
    } else if constexpr (K == Kind::signed_integer) {
      out[i] = {.integer = stored};
    } else if constexpr (K == Kind::unsigned_integer) {
      out[i] = {.natural = stored};
    } else if constexpr (K == Kind::real) {
      out[i] = {.real = static_cast<double>(stored)};
    } else {
      out[i] = {.real = static_cast<double>(stored[0]), .imag = static_cast<double>(stored[1])};
    }
  }
}

template <class Stored, Kind K>
constexpr DType stored_as(std::string_view name) {
  return {name, K, sizeof(Stored), decode<Stored, K>};
}

template <class Part>
constexpr FloatFormat format_of = Part::format();

template <class Part, Kind K = Kind::real>
constexpr DType minifloat(std::string_view name) {
  DType type = stored_as<std::conditional_t<K == Kind::real, Part, std::array<Part, 2>>, K>(name);
  type.minifloat = &format_of<Part>;
  return type;
}

// `dtype_of` takes the first match, so the usual dtype of each kind and size comes first.
constexpr std::array dtypes = {
    stored_as<uint8_t, Kind::boolean>("bool"),
    stored_as<int8_t, Kind::signed_integer>("int8"),
    stored_as<int16_t, Kind::signed_integer>("int16"),
    stored_as<int32_t, Kind::signed_integer>("int32"),
    stored_as<int64_t, Kind::signed_integer>("int64"),
    stored_as<uint8_t, Kind::unsigned_integer>("uint8"),
    stored_as<uint16_t, Kind::unsigned_integer>("uint16"),
    stored_as<uint32_t, Kind::unsigned_integer>("uint32"),
    stored_as<uint64_t, Kind::unsigned_integer>("uint64"),
    minifloat<Float16>("float16"),
    minifloat<BFloat16>("bfloat16"),
    stored_as<float, Kind::real>("float32"),
    stored_as<double, Kind::real>("float64"),
    minifloat<Float8E5M2>("float8_e5m2"),
    minifloat<Float8E4M3FN>("float8_e4m3fn"),
    minifloat<Float8E5M2FNUZ>("float8_e5m2fnuz"),
    minifloat<Float8E4M3FNUZ>("float8_e4m3fnuz"),
    minifloat<Float8E8M0FNU>("float8_e8m0fnu"),
    minifloat<Float8E5M3FNU>("float8_e5m3fnu"),
    minifloat<Float16, Kind::complex>("complex32"),
    minifloat<BFloat16, Kind::complex>("bcomplex32"),
    stored_as<std::array<float, 2>, Kind::complex>("complex64"),
    stored_as<std::array<double, 2>, Kind::complex>("complex128"),
};

struct Alias {
  std::string_view typed, name;
};

constexpr auto aliases = std::to_array<Alias>({
    {"half", "float16"},     {"f16", "float16"},        {"fp16", "float16"},
    {"bf16", "bfloat16"},    {"float", "float32"},      {"f32", "float32"},
    {"fp32", "float32"},     {"double", "float64"},     {"f64", "float64"},
    {"fp64", "float64"},     {"char", "int8"},          {"i8", "int8"},
    {"short", "int16"},      {"i16", "int16"},          {"int", "int32"},
    {"i32", "int32"},        {"long", "int64"},         {"i64", "int64"},
    {"byte", "uint8"},       {"u8", "uint8"},           {"u16", "uint16"},
    {"unsigned", "uint32"},  {"u32", "uint32"},         {"u64", "uint64"},
    {"e5m2", "float8_e5m2"}, {"e4m3", "float8_e4m3fn"}, {"e8m0", "float8_e8m0fnu"},
    {"chalf", "complex32"},  {"cfloat", "complex64"},   {"cdouble", "complex128"},
});

const DType* find_dtype(std::string_view name) {
  const auto* found = std::ranges::find(dtypes, name, &DType::name);
  return found == dtypes.end() ? nullptr : found;
}

}  // namespace

std::span<const DType> all_dtypes() { return dtypes; }

const DType& dtype(std::string_view name) {
  const DType* found = find_dtype(name);
  if (found == nullptr) throw std::logic_error("no dtype is named " + std::string(name));
  return *found;
}

const DType* dtype_of(Kind kind, int64_t bytes) {
  const auto* found = std::ranges::find_if(
      dtypes, [&](const DType& type) { return type.kind == kind && type.block_bytes == bytes; });
  return found == dtypes.end() ? nullptr : found;
}

const DType& part_dtype(const DType& whole) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): no dtype is a temporary
  if (whole.kind != DType::Kind::complex) return whole;
  return whole.name == "bcomplex32" ? dtype("bfloat16")
                                    : *dtype_of(DType::Kind::real, whole.block_bytes / 2);
}

Result<const DType*> parse_dtype(std::string_view text) {
  const std::string typed = keyword(text);
  std::string_view name = typed;
  // A name may be qualified, as in torch.float32 or std::int8_t.
  name.remove_prefix(name.find_last_of(".:") + 1);
  if (name.ends_with("_t")) name.remove_suffix(2);
  const auto* alias = std::ranges::find(aliases, name, &Alias::typed);
  if (const DType* found = find_dtype(alias == aliases.end() ? name : alias->name)) return found;

  std::vector<std::string_view> names;
  std::ranges::transform(dtypes, std::back_inserter(names), &DType::name);
  return fail("'{}' is not a dtype: expected {}", text, alternatives(names));
}

}  // namespace tensorpeek
