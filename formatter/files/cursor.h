#pragma once

#include <cstring>

#include "formatter/files/file.h"

namespace tensorpeek {

/// Reads the small fields of a file one after another, through a buffer.
class FileCursor {
 public:
  explicit FileCursor(InputFile file) : file_(std::move(file)) {}

  const InputFile& file() const { return file_; }
  int64_t offset() const { return offset_; }
  Result<void> seek(uint64_t offset);
  Result<void> skip(uint64_t size);
  /// The caller limits `size`. The bytes last until the next read.
  Result<std::string_view> bytes(int64_t size);

  /// Reads a little-endian number, which may be stored in fewer bytes if it is unsigned.
  template <class T>
  Result<T> number(int64_t size = sizeof(T)) {
    T value{};
    std::memcpy(&value, TRY(bytes(size)).data(), size);
    return value;
  }

 private:
  InputFile file_;
  std::string buffer_;
  int64_t buffer_offset_ = 0, offset_ = 0;
};

}  // namespace tensorpeek
