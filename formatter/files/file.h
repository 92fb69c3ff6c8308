// These classes read and write files that the user names. A leading `~/` is the home directory.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "formatter/base/error.h"

namespace tensorpeek {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using FileHandle = std::unique_ptr<std::FILE, CloseFile>;

/// The bytes of a file, or of a part of one. Copies share them, and any thread may read.
class InputFile {
 public:
  static Result<InputFile> open(const std::string& name);
  static InputFile in_memory(std::string name, std::string bytes);

  const std::string& name() const { return name_; }
  int64_t size() const { return size_; }
  Result<void> read(int64_t offset, std::span<std::byte> into) const;
  /// The caller limits `size`, which is allocated.
  Result<std::string> text(int64_t offset, int64_t size) const;
  /// Returns the first `size` bytes, or all of a shorter file.
  Result<std::string> start(int64_t size) const;
  /// The offset and the size may be any numbers that the file states.
  Result<InputFile> part(uint64_t offset, uint64_t size) const;
  /// Returns the same bytes, with another name in errors.
  InputFile named(std::string name) const;
  /// Fails as truncated unless the file has all of these bytes.
  Result<void> check_has(uint64_t offset, uint64_t size) const;

 private:
  std::string name_;
  /// One of these two holds the bytes.
  std::shared_ptr<std::FILE> file_;
  std::shared_ptr<const std::string> memory_;
  int64_t base_ = 0, size_ = 0;
};

/// Writes to a temporary file and renames it on `commit`, so that a failure leaves no partial file.
class OutputFile {
 public:
  static Result<OutputFile> create(const std::string& name, bool may_replace);
  OutputFile(OutputFile&&) = default;
  ~OutputFile();

  /// This is where `commit` puts the file.
  const std::filesystem::path& path() const { return path_; }
  Result<void> write(std::span<const std::byte> bytes);
  Result<void> write(const std::string& text) { return write(std::as_bytes(std::span(text))); }
  /// Sets the offset of the next write, which may be past the end.
  Result<void> seek(int64_t offset);
  /// Gives the file its real name, and returns its size.
  Result<int64_t> commit();

 private:
  OutputFile() = default;

  std::string name_;
  std::filesystem::path path_, draft_;
  std::unique_ptr<char[]> buffer_;
  FileHandle file_;
  bool may_replace_ = false;
  int64_t offset_ = 0, size_ = 0;
  /// A write past `ulimit -f` would make the system kill the debugger.
  uint64_t largest_size_ = UINT64_MAX;
};

}  // namespace tensorpeek
