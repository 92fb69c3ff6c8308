#include "formatter/files/reader.h"

#include <algorithm>
#include <set>

#include "formatter/base/text.h"

namespace tensorpeek {

Result<void> EntryList::add(std::vector<std::string> path,
                            std::function<Result<FileTensor>()> open) {
  constexpr size_t entry_with_captures = 400;
  TRY(budget_.spend(entry_with_captures));
  for (const std::string& key : path) TRY(budget_.spend(sizeof(std::string) + key.size()));
  entries_.push_back({std::move(path), std::move(open)});
  return {};
}

FileEntries EntryList::take() {
  const auto refuse = []() -> Result<FileTensor> {
    return fail("the file has several values with this key: save them under different keys");
  };
  const auto by_path = [](const FileEntry* a, const FileEntry* b) { return a->path < b->path; };
  std::set<FileEntry*, decltype(by_path)> seen;
  for (FileEntry& entry : entries_) {
    const auto [first, is_new] = seen.insert(&entry);
    if (!is_new) (*first)->open = entry.open = refuse;
  }
  return std::move(entries_);
}

FileTensor stored_tensor(const InputFile& bytes, const DType& dtype, Layout layout,
                         std::endian order) {
  const size_t part = dtype.block_bytes / (dtype.kind == DType::Kind::complex ? 2 : 1);
  const auto read = [=](int64_t offset, std::span<std::byte> into) -> Result<void> {
    TRY(bytes.read(offset, into));
    for (size_t at = 0; order != std::endian::native && at + part <= into.size(); at += part)
      std::ranges::reverse(into.subspan(at, part));
    return {};
  };
  return {&dtype, std::move(layout), bytes.size(), read};
}

Result<InputFile> dense_bytes(const InputFile& file, uint64_t offset, const DType& dtype,
                              const Shape& shape) {
  if (std::ranges::any_of(shape, [](int64_t size) { return size < 0; }))
    return damaged(file, "sizes of 0 or more", "another shape");
  const int64_t needed =
      element_count({element_count(shape) / dtype.block_size, dtype.block_bytes});
  // A writer need not pad the file up to an empty tensor.
  offset = std::min<uint64_t>(offset, file.size());
  if (auto bytes = file.part(offset, needed)) return bytes;
  return fail("{} is truncated: {}{} takes {} bytes, found {}; copy or save it again", file.name(),
              dtype.name, bracketed(shape), needed, file.size() - offset);
}

std::string excerpt(std::string_view text) {
  constexpr size_t longest = 80;
  return fmt::format("'{}{}'", printable(text.substr(0, longest)),
                     text.size() > longest ? "..." : "");
}

Failure wrong_format(const InputFile& file, std::string_view format, std::string_view expected,
                     std::string_view advice) {
  const std::string start = TRY(file.start(16));
  std::string found = start.empty() ? "an empty file" : excerpt(start);
  if (start.starts_with("PK")) found = "a zip archive, as from numpy.savez or torch.save";
  if (start.starts_with('\x80')) found = "a pickle";
  if (start.starts_with("\x93NUMPY")) found = "a .npy file";
  if (start.starts_with("GGUF")) found = "a GGUF file";
  if (start.find("{\"") == sizeof(uint64_t)) found = "what looks like a safetensors file";
  return fail("{} is not {}: expected {}, found {}; {}", file.name(), format, expected, found,
              advice);
}

Failure damaged(const InputFile& file, std::string_view expected, std::string_view found) {
  return fail("{} is damaged: expected {}, found {}; copy or save it again", file.name(), expected,
              found);
}

Failure unread_dtype(std::string_view name) {
  return fail("its dtype is {}, which tensorpeek does not read: convert it before saving",
              excerpt(name));
}

}  // namespace tensorpeek
