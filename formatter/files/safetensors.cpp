#include "formatter/files/safetensors.h"

#include <map>

#include "formatter/base/record.h"

namespace tensorpeek {

std::optional<std::string> safetensors_header(const DType& dtype, const Shape& shape,
                                              const std::string& key) {
  static const std::map<std::string_view, std::string_view> names = {
      {"bool", "BOOL"},
      {"int8", "I8"},
      {"int16", "I16"},
      {"int32", "I32"},
      {"int64", "I64"},
      {"uint8", "U8"},
      {"uint16", "U16"},
      {"uint32", "U32"},
      {"uint64", "U64"},
      {"float16", "F16"},
      {"bfloat16", "BF16"},
      {"float32", "F32"},
      {"float64", "F64"},
      {"float8_e5m2", "F8_E5M2"},
      {"float8_e4m3fn", "F8_E4M3"},
      {"float8_e5m2fnuz", "F8_E5M2FNUZ"},
      {"float8_e4m3fnuz", "F8_E4M3FNUZ"},
      {"float8_e8m0fnu", "F8_E8M0"},
      {"complex64", "C64"},
  };
  const auto name = names.find(dtype.name);
  if (name == names.end()) return std::nullopt;
  const Shape offsets{0, element_count({element_count(shape), dtype.block_bytes})};
  std::string header =
      Record()
          .add(key,
               Record().add("data_offsets", offsets).add("dtype", name->second).add("shape", shape))
          .json();
  header.append(-header.size() % 8, ' ');
  const uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + header;
}

}  // namespace tensorpeek
