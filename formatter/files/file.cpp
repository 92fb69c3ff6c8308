#include "formatter/files/file.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "formatter/files/budget.h"

namespace tensorpeek {
namespace {

namespace fs = std::filesystem;

fs::path path_of(const std::string& name) {
  const char* home = std::getenv("HOME");
  return name.starts_with("~/") && home != nullptr ? home + name.substr(1) : name;
}

/// Follows symbolic links, even dangling ones, because they still say where the file belongs.
fs::path end_of_links(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int count = 0; count < most_links && fs::is_symlink(path, error); ++count)
    path = path.parent_path() / fs::read_symlink(path, error);
  return path;
}

auto cannot(std::string_view verb, const std::string& name, int error = errno) {
  return fail("cannot {} {}: {}", verb, name, std::strerror(error));
}

auto not_regular(const std::string& name) {
  return fail("expected {} to be an ordinary file, found a directory, pipe or device", name);
}

auto exists(const std::string& name) { return fail("{} exists: add --force to replace it", name); }

}  // namespace

Result<InputFile> InputFile::open(const std::string& name) {
  std::error_code error;
  const fs::path path = path_of(name);
  const fs::file_status status = fs::status(path, error);
  if (error) return cannot("read", name, error.value());
  if (!fs::is_regular_file(status)) return not_regular(name);
  InputFile input;
  input.name_ = name;
  input.size_ = static_cast<int64_t>(fs::file_size(path, error));
  input.file_ = FileHandle(std::fopen(path.c_str(), "rbe"));
  if (!input.file_) return cannot("read", name);
  return input;
}

InputFile InputFile::in_memory(std::string name, std::string bytes) {
  InputFile input;
  input.name_ = std::move(name);
  input.size_ = std::ssize(bytes);
  input.memory_ = std::make_shared<const std::string>(std::move(bytes));
  return input;
}

Result<void> InputFile::check_has(uint64_t offset, uint64_t size) const {
  const auto end = static_cast<uint64_t>(size_);
  if (offset <= end && size <= end - offset) return {};
  return fail("{} is truncated: it ends after {} bytes; copy or save it again", name_, size_);
}

Result<void> InputFile::read(int64_t offset, std::span<std::byte> into) const {
  TRY(check_has(offset, into.size()));
  if (memory_) {
    memory_->copy(reinterpret_cast<char*>(into.data()), into.size(), base_ + offset);
    return {};
  }
  while (!into.empty()) {
    const ssize_t count = pread(fileno(file_.get()), into.data(), into.size(), base_ + offset);
    if (count < 0) return cannot("read", name_);
    if (count == 0) return fail("{} became shorter while it was read: try again", name_);
    into = into.subspan(count);
    offset += count;
  }
  return {};
}

Result<std::string> InputFile::text(int64_t offset, int64_t size) const {
  TRY(check_has(offset, size));
  TRY(check_room_to_read(name_, size));
  std::string text(size, 0);
  TRY(read(offset, std::as_writable_bytes(std::span(text))));
  return text;
}

Result<std::string> InputFile::start(int64_t size) const { return text(0, std::min(size, size_)); }

Result<InputFile> InputFile::part(uint64_t offset, uint64_t size) const {
  TRY(check_has(offset, size));
  InputFile part = *this;
  part.base_ += static_cast<int64_t>(offset);
  part.size_ = static_cast<int64_t>(size);
  return part;
}

InputFile InputFile::named(std::string name) const {
  InputFile renamed = *this;
  renamed.name_ = std::move(name);
  return renamed;
}

Result<OutputFile> OutputFile::create(const std::string& name, bool may_replace) {
  constexpr size_t buffer_size = size_t{256} << 10;
  std::error_code error;
  OutputFile output;
  output.name_ = name;
  output.may_replace_ = may_replace;
  if (fs::is_symlink(path_of(name), error) && !may_replace) return exists(name);
  output.path_ = fs::weakly_canonical(end_of_links(path_of(name)), error);
  if (error) return cannot("write", name, error.value());
  const fs::file_status old = fs::status(output.path_, error);
  if (fs::exists(old) && !fs::is_regular_file(old)) return not_regular(name);
  if (fs::exists(old) && !may_replace) return exists(name);

  output.draft_ = output.path_.parent_path() / fmt::format(".tensorpeek-{}.part", getpid());
  output.file_.reset(std::fopen(output.draft_.c_str(), "wbxe"));
  if (!output.file_) return cannot("write", name);
  if (fs::exists(old)) fs::permissions(output.draft_, old.permissions(), error);
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0) output.largest_size_ = limit.rlim_cur;
  output.buffer_ = std::make_unique<char[]>(buffer_size);
  std::setvbuf(output.file_.get(), output.buffer_.get(), _IOFBF, buffer_size);
  return output;
}

OutputFile::~OutputFile() {
  if (file_) std::remove(draft_.c_str());
}

Result<void> OutputFile::write(std::span<const std::byte> bytes) {
  if (offset_ + bytes.size() > largest_size_) return cannot("write", name_, EFBIG);
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size())
    return cannot("write", name_);
  offset_ += std::ssize(bytes);
  size_ = std::max(size_, offset_);
  return {};
}

Result<void> OutputFile::seek(int64_t offset) {
  if (std::exchange(offset_, offset) != offset && fseeko(file_.get(), offset, SEEK_SET) != 0)
    return cannot("write", name_);
  return {};
}

Result<int64_t> OutputFile::commit() {
  if (std::fflush(file_.get()) != 0) return cannot("write", name_);
  std::error_code error;
  if (!may_replace_ && fs::exists(path_, error)) return exists(name_);
  if (std::rename(draft_.c_str(), path_.c_str()) != 0) return cannot("write", name_);
  file_.reset();
  return size_;
}

}  // namespace tensorpeek
