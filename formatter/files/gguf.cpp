#include "formatter/files/gguf.h"

#include <array>

#include "formatter/array/ggml_dtypes.h"
#include "formatter/files/cursor.h"

namespace tensorpeek {
namespace {

struct GgufTensor {
  std::string name;
  Shape shape;
  int32_t type;
  uint64_t offset;
};

class GgufHeader {
 public:
  explicit GgufHeader(const InputFile& file) : cursor_(file), budget_(file.name()) {}

  Result<void> read() {
    TRY(check_version());
    const auto tensor_count = TRY(cursor_.number<uint64_t>());
    for (auto items = TRY(cursor_.number<uint64_t>()); items > 0; --items) TRY(read_item());
    while (tensors_.size() < tensor_count) tensors_.push_back(TRY(read_tensor()));
    return {};
  }

  const std::vector<GgufTensor>& tensors() const { return tensors_; }
  uint64_t data_start() const { return (cursor_.offset() + alignment_ - 1) & -alignment_; }

 private:
  enum ValueType : uint8_t { uint32 = 4, string = 8, array = 9 };

  Result<void> check_version() {
    const InputFile& file = cursor_.file();
    if (TRY(file.start(4)) != "GGUF")
      return wrong_format(file, "a GGUF file", "'GGUF'", "convert the model with llama.cpp");
    TRY(cursor_.skip(4));
    const auto version = TRY(cursor_.number<uint32_t>());
    if (version == 2 || version == 3) return {};
    if (version == 2U << 24 || version == 3U << 24) {
      return fail("{} is big-endian: expected little-endian; convert it with gguf-convert-endian",
                  file.name());
    }
    return fail("{} has version {} of the GGUF format: expected 2 or 3; convert the model again",
                file.name(), version);
  }

  Result<std::string> read_name() {
    const auto length = TRY(cursor_.number<uint64_t>());
    if (length == 0 || length > UINT16_MAX)
      return damaged(cursor_.file(), "a name", fmt::format("a string of {} bytes", length));
    TRY(budget_.spend(sizeof(GgufTensor) + length));
    return std::string(TRY(cursor_.bytes(static_cast<int64_t>(length))));
  }

  Result<void> read_item() {
    const std::string key = TRY(read_name());
    const auto type = TRY(cursor_.number<uint32_t>());
    if (key != "general.alignment") return skip_values(type, 1, 0);
    alignment_ = TRY(cursor_.number<uint32_t>());
    if (type == uint32 && std::has_single_bit(alignment_)) return {};
    return damaged(cursor_.file(), "an alignment that is a power of 2", std::to_string(alignment_));
  }

  Result<void> skip_values(uint32_t type, uint64_t count, int depth) {
    constexpr std::array<uint8_t, 13> sizes = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};
    constexpr int deepest = 16;
    if (type >= sizes.size())
      return damaged(cursor_.file(), "a type of metadata", fmt::format("number {}", type));
    if (depth > deepest) return damaged(cursor_.file(), "arrays of at most 16 levels", "more");
    TRY(cursor_.file().check_has(cursor_.offset(), count));
    if (sizes[type] != 0) return cursor_.skip(count * sizes[type]);
    // Nothing is kept of these, but each takes time.
    TRY(budget_.spend(count * sizeof(std::string)));
    for (; count > 0; --count) {
      const uint32_t inner = type == array ? TRY(cursor_.number<uint32_t>()) : 0;
      const auto length = TRY(cursor_.number<uint64_t>());
      TRY(type == string ? cursor_.skip(length) : skip_values(inner, length, depth + 1));
    }
    return {};
  }

  Result<GgufTensor> read_tensor() {
    GgufTensor tensor{TRY(read_name())};
    const auto rank = TRY(cursor_.number<uint32_t>());
    if (rank > max_rank) return damaged(cursor_.file(), "a rank", std::to_string(rank));
    TRY(budget_.spend(rank * sizeof(int64_t)));
    tensor.shape.resize(rank);
    for (size_t axis = rank; axis-- > 0;) tensor.shape[axis] = TRY(cursor_.number<int64_t>());
    tensor.type = TRY(cursor_.number<int32_t>());
    tensor.offset = TRY(cursor_.number<uint64_t>());
    if (tensor.offset % alignment_ != 0 || tensor.offset > INT64_MAX)
      return damaged(cursor_.file(), "an aligned offset", std::to_string(tensor.offset));
    return tensor;
  }

  FileCursor cursor_;
  MemoryBudget budget_;
  uint64_t alignment_ = 32;
  std::vector<GgufTensor> tensors_;
};

Result<FileTensor> read_gguf_tensor(const InputFile& file, uint64_t data_start,
                                    const GgufTensor& tensor) {
  const DType& type = *TRY(ggml_dtype(tensor.type));
  if ((tensor.shape.empty() ? 1 : tensor.shape.back()) % type.block_size != 0) {
    return damaged(file, fmt::format("rows of whole blocks of {}", type.name),
                   "shape " + bracketed(tensor.shape));
  }
  const InputFile bytes = TRY(dense_bytes(file, data_start + tensor.offset, type, tensor.shape));
  return stored_tensor(bytes, type, Layout::row_major(tensor.shape));
}

}  // namespace

Result<FileEntries> list_gguf(const InputFile& file) {
  GgufHeader header(file);
  TRY(header.read());
  EntryList entries(file);
  for (const GgufTensor& tensor : header.tensors()) {
    TRY(entries.add({tensor.name}, [file, start = header.data_start(), tensor] {
      return read_gguf_tensor(file, start, tensor);
    }));
  }
  return entries.take();
}

}  // namespace tensorpeek
