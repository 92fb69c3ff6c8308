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

class InputFile {
 public:
  static Result<InputFile> open(const std::string& name);

  const std::string& name() const { return name_; }
  int64_t size() const { return size_; }
  Result<void> read(int64_t offset, std::span<std::byte> into) const;

 private:
  std::string name_;
  std::shared_ptr<std::FILE> file_;
  int64_t size_ = 0;
};

/// Writes to a temporary file and renames it on `commit`, so that a failure leaves no partial file.
class OutputFile {
 public:
  static Result<OutputFile> create(const std::string& name, bool may_replace);
  OutputFile(OutputFile&&) = default;
  ~OutputFile();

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
