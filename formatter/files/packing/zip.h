// A zip archive holds its members, a directory of them, and an end record that locates the
// directory. A member is a local header and then its bytes, stored or deflated. In zip64, a field
// that is too small is all ones, and the number is in an extra field or a second end record.
//
// The directory is decoded here so that a stored member can be read where it lies. libzip does not
// tell that, and the minizip of Debian 12 misreads archives over 4 GiB.
#pragma once

#include <map>
#include <vector>

#include "formatter/files/file.h"

namespace tensorpeek {

Result<bool> is_zip(const InputFile& file);

struct ZipMember {
  uint64_t size, stored_size, header_offset;
  uint32_t crc;
  uint16_t flags, method;
};

class ZipArchive {
 public:
  /// Reads the directory alone.
  static Result<std::shared_ptr<const ZipArchive>> open(const InputFile& file);

  /// The names are in the directory's order, and last as long as the archive.
  const std::vector<std::string_view>& names() const { return names_; }
  bool has(std::string_view name) const { return members_.contains(name); }
  /// A stored member is read where it lies. A deflated one is inflated now, and its CRC is checked.
  Result<InputFile> member(std::string_view name) const;

 private:
  InputFile file_;
  std::map<std::string, ZipMember, std::less<>> members_;
  std::vector<std::string_view> names_;
};

}  // namespace tensorpeek
