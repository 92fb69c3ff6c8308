#include "formatter/files/packing/zip_writer.h"

#include <zlib.h>

namespace tensorpeek {
namespace {

constexpr uint16_t zip_version = 20, has_utf8_name = 1 << 11, first_day_of_1980 = 0x21;
constexpr uint32_t local_header_bytes = 30;

/// The fields of a zip archive are little-endian, as every supported processor is.
std::string packed_fields(auto... fields) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
  return bytes;
}

}  // namespace

/// Returns the fields that a member's header and its entry in the directory both have.
std::string ZipWriter::shared_fields() const {
  constexpr uint16_t none = 0;
  return packed_fields(zip_version, has_utf8_name, none, none, first_day_of_1980, crc_, size_,
                       size_, static_cast<uint16_t>(name_.size()), none);
}

Result<void> ZipWriter::begin_member(std::string name) {
  if (std::ssize(name) > longest_name)
    return fail("a key has {} bytes, and the limit is {}", name.size(), longest_name);
  name_ = std::move(name);
  size_ = crc_ = 0;
  return file_.seek(start_ + local_header_bytes + name_.size());
}

Result<void> ZipWriter::write(std::span<const std::byte> bytes) {
  crc_ = crc32(crc_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  size_ += bytes.size();
  return file_.write(bytes);
}

Result<void> ZipWriter::end_member() {
  TRY(file_.seek(start_));
  TRY(file_.write("PK\3\4" + shared_fields() + name_));
  const std::string no_comment_disk_or_attributes(10, '\0');
  directory_ += "PK\1\2" + packed_fields(zip_version) + shared_fields() +
                no_comment_disk_or_attributes + packed_fields(start_) + name_;
  start_ += local_header_bytes + name_.size() + size_;
  ++members_;
  return {};
}

Result<void> ZipWriter::finish() {
  TRY(file_.seek(start_));
  return file_.write(directory_ + "PK\5\6" +
                     packed_fields(uint32_t{0}, members_, members_,
                                   static_cast<uint32_t>(directory_.size()), start_, uint16_t{0}));
}

}  // namespace tensorpeek
