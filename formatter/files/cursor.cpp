#include "formatter/files/cursor.h"

#include <algorithm>

namespace tensorpeek {

Result<void> FileCursor::seek(uint64_t offset) {
  TRY(file_.check_has(offset, 0));
  offset_ = static_cast<int64_t>(offset);
  return {};
}

Result<void> FileCursor::skip(uint64_t size) {
  TRY(file_.check_has(offset_, size));
  offset_ += static_cast<int64_t>(size);
  return {};
}

Result<std::string_view> FileCursor::bytes(int64_t size) {
  constexpr int64_t buffer_size = 8192;
  if (offset_ < buffer_offset_ || offset_ + size > buffer_offset_ + std::ssize(buffer_)) {
    buffer_ =
        TRY(file_.text(offset_, std::max(size, std::min(buffer_size, file_.size() - offset_))));
    buffer_offset_ = offset_;
  }
  offset_ += size;
  return std::string_view(buffer_).substr(offset_ - size - buffer_offset_, size);
}

}  // namespace tensorpeek
