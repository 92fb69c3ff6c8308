#include "formatter/files/safetensors.h"

#include <algorithm>
#include <array>

#include "formatter/array/packed_dtypes.h"
#include "formatter/base/record.h"
#include "formatter/base/text.h"
#include "formatter/files/cursor.h"
#include "formatter/files/json.h"

namespace tensorpeek {
namespace {

struct SafetensorsDType {
  std::string_view name, stored;
};

constexpr auto safetensors_dtypes = std::to_array<SafetensorsDType>({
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
    {"float4_e2m1fn", "F4"},
    {"complex64", "C64"},
});

/// What the header says of one tensor.
struct SafetensorsItem {
  std::string key, dtype;
  std::optional<Shape> shape;
  Shape offsets;

  /// Takes a value at or below this tensor's key.
  void take(JsonPath path, const JsonValue& value) {
    if (path.size() < 2) return;
    if (path.size() == 2) {
      if (path[1] == "dtype") dtype = value.text;
      if (path[1] == "shape" && value.kind == JsonValue::Kind::array) shape.emplace();
      return;
    }
    // One number too many is enough to have the tensor refused.
    Shape* numbers = path[1] == "shape" && shape ? &*shape : nullptr;
    if (path[1] == "data_offsets") numbers = &offsets;
    if (numbers != nullptr && numbers->size() <= max_rank) numbers->push_back(value.count);
  }
};

Result<FileTensor> read_safetensors_item(const InputFile& file, uint64_t data_start,
                                         const SafetensorsItem& item) {
  const Shape& offsets = item.offsets;
  if (!item.shape || offsets.size() != 2 || offsets[0] < 0 || offsets[1] < offsets[0])
    return damaged(file, "a shape and two data_offsets for each tensor", "one without them");
  const auto* known = std::ranges::find(safetensors_dtypes, item.dtype, &SafetensorsDType::stored);
  if (known == safetensors_dtypes.end()) return unread_dtype(item.dtype);
  const DType& type = *find_stored_dtype(known->name);
  const InputFile bytes = TRY(dense_bytes(file, data_start + offsets[0], type, *item.shape));
  if (bytes.size() != offsets[1] - offsets[0]) {
    return damaged(
        file, fmt::format("{} bytes for {}{}", bytes.size(), type.name, bracketed(*item.shape)),
        "data_offsets " + bracketed(offsets));
  }
  return stored_tensor(bytes, type, Layout::row_major(*item.shape));
}

}  // namespace

Result<FileEntries> list_safetensors(const InputFile& file) {
  const auto length = TRY(FileCursor(file).number<uint64_t>());
  if (length > longest_json || TRY(file.text(sizeof length, 1)) != "{") {
    return wrong_format(file, "a safetensors file", "a JSON header of at most 100 MB",
                        "write it with the safetensors library");
  }
  MemoryBudget budget(file.name());
  std::vector<SafetensorsItem> items;
  const auto visit = [&](JsonPath path, const JsonValue& value) -> Result<void> {
    if (path.empty() || path[0] == "__metadata__") return {};
    if (path.size() == 1) {
      TRY(budget.spend(sizeof(SafetensorsItem) + path[0].size()));
      items.push_back({path[0]});
    }
    items.back().take(path, value);
    return budget.spend(sizeof(int64_t) + value.text.size());
  };
  TRY(visit_json(TRY(file.part(sizeof length, length)), visit));

  EntryList entries(file);
  for (const SafetensorsItem& item : items) {
    TRY(entries.add({item.key}, [file, length, item] {
      return read_safetensors_item(file, sizeof length + length, item);
    }));
  }
  return entries.take();
}

std::optional<std::string> safetensors_header(const DType& dtype, const Shape& shape,
                                              const std::string& key) {
  const auto* name = std::ranges::find(safetensors_dtypes, dtype.name, &SafetensorsDType::name);
  if (name == safetensors_dtypes.end()) return std::nullopt;
  const Shape offsets{0, element_count({element_count(shape), dtype.block_bytes})};
  std::string header =
      Record()
          .add(key,
               Record().add("data_offsets", offsets).add("dtype", name->stored).add("shape", shape))
          .json();
  header.append(-header.size() % 8, ' ');
  const uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + header;
}

}  // namespace tensorpeek
