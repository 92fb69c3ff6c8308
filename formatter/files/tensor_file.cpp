#include "formatter/files/tensor_file.h"

#include "formatter/base/text.h"
#include "formatter/files/npy.h"

namespace tensorpeek {

bool is_tensor_file_name(std::string_view name) { return keyword(name).ends_with(".npy"); }

Result<std::vector<FileEntry>> open_tensor_file(const std::string& name) {
  const NpyFile npy = TRY(NpyFile::open(name));
  const FileTensor tensor{
      npy.dtype, npy.layout, npy.file.size() - npy.data_start,
      [npy](int64_t offset, std::span<std::byte> into) { return npy.read(offset, into); }};
  return std::vector<FileEntry>{{{}, [tensor] { return tensor; }}};
}

}  // namespace tensorpeek
