#include "formatter/files/tensor_file.h"

#include <algorithm>
#include <array>

#include "formatter/base/text.h"
#include "formatter/files/csv/table.h"
#include "formatter/files/gguf.h"
#include "formatter/files/npy.h"
#include "formatter/files/pytorch/archive.h"
#include "formatter/files/safetensors.h"
#include "formatter/files/shard_index.h"

namespace tensorpeek {
namespace {

struct FileFormat {
  std::string_view extension;
  Result<FileEntries> (*list)(const InputFile& file);
};

constexpr auto file_formats = std::to_array<FileFormat>({
    {".npy", list_npy},
    {".npz", list_npz},
    {".safetensors", list_safetensors},
    {".index.json", list_shard_index},
    {".pt", list_pytorch},
    {".pth", list_pytorch},
    {".bin", list_pytorch},
    {".ckpt", list_pytorch},
    {".gguf", list_gguf},
    {".csv", list_csv},
});

const FileFormat* format_of_name(std::string_view name) {
  const std::string lower = keyword(name);
  for (const FileFormat& format : file_formats) {
    if (lower.ends_with(format.extension)) return &format;
  }
  return nullptr;
}

}  // namespace

bool is_tensor_file_name(std::string_view name) { return format_of_name(name) != nullptr; }

Result<std::vector<FileEntry>> open_tensor_file(const std::string& name) {
  const FileFormat* format = format_of_name(name);
  if (format == nullptr) {
    std::vector<std::string_view> extensions;
    std::ranges::transform(file_formats, std::back_inserter(extensions), &FileFormat::extension);
    return fail("expected a file name that ends in {}, found '{}'", alternatives(extensions), name);
  }
  const InputFile file = TRY(InputFile::open(name));
  constexpr std::string_view lfs_pointer = "version https://git-lfs";
  if (TRY(file.start(lfs_pointer.size())) == lfs_pointer)
    return fail("{} is a Git LFS pointer, and not the file itself: run 'git lfs pull'", name);
  return format->list(file);
}

}  // namespace tensorpeek
