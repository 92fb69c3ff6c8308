// Writes a zip archive whose members are stored as they are. It has no zip64, so it ends before 4
// GiB.
#pragma once

#include "formatter/files/file.h"

namespace tensorpeek {

class ZipWriter {
 public:
  /// These leave room for the headers and the directory.
  static constexpr int64_t largest_contents = 4'000'000'000, most_members = 65'534,
                           longest_name = 1024;

  explicit ZipWriter(OutputFile& file) : file_(file) {}

  Result<void> begin_member(std::string name);
  Result<void> write(std::span<const std::byte> bytes);
  Result<void> end_member();
  /// Writes the directory.
  Result<void> finish();

 private:
  std::string shared_fields() const;

  OutputFile& file_;
  std::string name_, directory_;
  uint32_t start_ = 0, size_ = 0, crc_ = 0;
  uint16_t members_ = 0;
};

}  // namespace tensorpeek
