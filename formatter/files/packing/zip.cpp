#include "formatter/files/packing/zip.h"

#include "formatter/base/text.h"
#include "formatter/files/cursor.h"
#include "formatter/files/packing/inflate.h"
#include "formatter/files/reader.h"

namespace tensorpeek {
namespace {

/// Returns a field of a record, which the caller has read whole.
template <class T>
T zip_field(std::string_view record, size_t offset) {
  T value{};
  record.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  return value;
}

Result<std::string> read_zip_record(FileCursor& cursor, std::string_view signature, int64_t size) {
  const std::string_view record = TRY(cursor.bytes(size));
  if (record.starts_with(signature)) return std::string(record);
  return damaged(cursor.file(), fmt::format("a zip record at byte {}", cursor.offset() - size),
                 excerpt(record.substr(0, signature.size())));
}

/// Moves the cursor to the directory, and returns the number of members.
Result<uint64_t> seek_zip_directory(FileCursor& cursor) {
  constexpr int64_t locator_size = 20, end_size = 22, longest_comment = UINT16_MAX;
  const InputFile& file = cursor.file();
  const int64_t tail_size = std::min(file.size(), locator_size + end_size + longest_comment);
  const std::string tail = TRY(file.text(file.size() - tail_size, tail_size));
  const size_t end = tail_size < end_size ? npos : tail.rfind("PK\5\6", tail_size - end_size);
  if (end == npos) {
    return fail(
        "{} is truncated: expected a zip directory at its end, found none; copy or save it again",
        file.name());
  }
  if (end < locator_size || tail.compare(end - locator_size, 4, "PK\6\7") != 0) {
    TRY(cursor.seek(zip_field<uint32_t>(tail, end + 16)));
    return zip_field<uint16_t>(tail, end + 10);
  }
  TRY(cursor.seek(zip_field<uint64_t>(tail, end - locator_size + 8)));
  const std::string end64 = TRY(read_zip_record(cursor, "PK\6\6", 56));
  TRY(cursor.seek(zip_field<uint64_t>(end64, 48)));
  return zip_field<uint64_t>(end64, 32);
}

/// Each extra field is a tag, a size and its bytes. That of zip64 has only the numbers that need
/// it.
void widen_to_zip64(ZipMember& member, std::string_view extra) {
  constexpr uint16_t zip64_tag = 1;
  while (extra.size() >= 4) {
    std::string_view numbers = extra.substr(4, zip_field<uint16_t>(extra, 2));
    const bool is_zip64 = zip_field<uint16_t>(extra, 0) == zip64_tag;
    extra.remove_prefix(4 + numbers.size());
    for (uint64_t* number : {&member.size, &member.stored_size, &member.header_offset}) {
      if (!is_zip64 || *number != UINT32_MAX || numbers.size() < sizeof *number) continue;
      *number = zip_field<uint64_t>(numbers, 0);
      numbers.remove_prefix(sizeof *number);
    }
  }
}

Result<std::pair<std::string, ZipMember>> read_directory_entry(FileCursor& cursor) {
  const std::string entry = TRY(read_zip_record(cursor, "PK\1\2", 46));
  ZipMember member{.size = zip_field<uint32_t>(entry, 24),
                   .stored_size = zip_field<uint32_t>(entry, 20),
                   .header_offset = zip_field<uint32_t>(entry, 42),
                   .crc = zip_field<uint32_t>(entry, 16),
                   .flags = zip_field<uint16_t>(entry, 8),
                   .method = zip_field<uint16_t>(entry, 10)};
  std::string name(TRY(cursor.bytes(zip_field<uint16_t>(entry, 28))));
  widen_to_zip64(member, TRY(cursor.bytes(zip_field<uint16_t>(entry, 30))));
  TRY(cursor.skip(zip_field<uint16_t>(entry, 32)));  // This is a comment.
  return std::pair(std::move(name), member);
}

/// The local header repeats the name, which shows that the directory points to the right place.
Result<InputFile> stored_bytes(const InputFile& file, std::string_view name,
                               const ZipMember& member) {
  FileCursor cursor(file);
  TRY(cursor.seek(member.header_offset));
  const std::string header = TRY(read_zip_record(cursor, "PK\3\4", 30));
  const std::string_view local_name = TRY(cursor.bytes(zip_field<uint16_t>(header, 26)));
  if (local_name != name) return damaged(file, "the member " + excerpt(name), excerpt(local_name));
  return file.part(cursor.offset() + zip_field<uint16_t>(header, 28), member.stored_size);
}

}  // namespace

Result<bool> is_zip(const InputFile& file) { return TRY(file.start(2)) == "PK"; }

Result<std::shared_ptr<const ZipArchive>> ZipArchive::open(const InputFile& file) {
  auto zip = std::make_shared<ZipArchive>();
  zip->file_ = file;
  FileCursor cursor(file);
  MemoryBudget budget(file.name());
  for (uint64_t count = TRY(seek_zip_directory(cursor)); count > 0; --count) {
    auto entry = TRY(read_directory_entry(cursor));
    TRY(budget.spend((2 * sizeof entry) + entry.first.size()));
    const auto [member, is_new] = zip->members_.insert(std::move(entry));
    if (!is_new) return damaged(file, "one member named " + excerpt(member->first), "two");
    zip->names_.push_back(member->first);
  }
  return zip;
}

Result<InputFile> ZipArchive::member(std::string_view name) const {
  constexpr uint16_t stored = 0, deflated = 8, encrypted_flag = 1;
  const auto found = members_.find(name);
  if (found == members_.end()) return damaged(file_, "a member named " + excerpt(name), "none");
  const ZipMember& member = found->second;
  const InputFile bytes =
      TRY(stored_bytes(file_, name, member)).named(excerpt(name) + " in " + file_.name());
  if ((member.flags & encrypted_flag) != 0 ||
      (member.method != stored && member.method != deflated)) {
    return fail(
        "{} is encrypted, or compressed in an unusual way: expected it stored or deflated; zip it "
        "again",
        bytes.name());
  }
  return member.method == stored ? bytes : inflated(bytes, member.size, member.crc);
}

}  // namespace tensorpeek
