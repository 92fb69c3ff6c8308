#include "formatter/files/pytorch/archive.h"

#include <map>

#include "formatter/base/text.h"
#include "formatter/files/packing/zip.h"
#include "formatter/files/pytorch/contents.h"

namespace tensorpeek {
namespace {

Result<Checkpoint> open_zipped_checkpoint(const InputFile& file) {
  const auto zip = TRY(ZipArchive::open(file));
  const std::string_view first = zip->names().empty() ? "" : zip->names().front();
  const std::string folder(first.substr(0, first.find('/') + 1));
  if (!zip->has(folder + "data.pkl")) {
    return fail(
        "{} is not a PyTorch file: expected data.pkl, found a zip archive that starts with {}; "
        "write it with torch.save",
        file.name(), excerpt(first));
  }
  FileCursor cursor(TRY(zip->member(folder + "data.pkl")));
  Checkpoint checkpoint{file, TRY(parse_pickle(cursor)), [zip, folder](const std::string& key) {
                          return zip->member(folder + "data/" + key);
                        }};
  if (zip->has(folder + "byteorder")) {
    const std::string order = TRY(TRY(zip->member(folder + "byteorder")).start(16));
    if (order != "little" && order != "big") return damaged(file, "a byte order", excerpt(order));
    if (order == "big") checkpoint.order = std::endian::big;
  }
  return checkpoint;
}

/// Only the pickle says how large each storage is, and so where the next one starts.
Result<std::map<std::string, InputFile>> locate_storages(FileCursor& cursor, const Pickle& pickle) {
  const InputFile& file = cursor.file();
  std::map<std::string_view, const PickleValue*> references;
  for (const PickleValue& value : pickle.values) {
    if (is_storage(value)) references.emplace(value.argument(2).text, &value);
  }
  const auto keys = TRY(parse_pickle(cursor));
  std::map<std::string, InputFile> storages;
  for (const PickleValue* key : keys->root->items) {
    const auto reference = references.extract(key->text);
    if (!reference) return damaged(file, "the key of a storage", excerpt(key->text));
    const PickleValue& storage = *reference.mapped();
    const DType& type = *TRY(storage_dtype(storage));
    const int64_t count = storage.argument(4).number;
    if (const auto stated = TRY(cursor.number<int64_t>()); stated != count)
      return damaged(file, fmt::format("a storage of {} elements", count), std::to_string(stated));
    const InputFile bytes = TRY(dense_bytes(file, cursor.offset(), type, {count}));
    TRY(cursor.skip(bytes.size()));
    storages.emplace(key->text, bytes);
  }
  return storages;
}

Result<Checkpoint> open_legacy_checkpoint(const InputFile& file) {
  constexpr std::string_view legacy_magic = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
  if (TRY(file.start(32)).find(legacy_magic) == npos) {
    return wrong_format(file, "a PyTorch file", "what torch.save writes",
                        "for raw bytes, add --shape and --dtype");
  }
  FileCursor cursor(file);
  for (int skipped = 0; skipped < 3; ++skipped) TRY(parse_pickle(cursor));
  const auto pickle = TRY(parse_pickle(cursor));
  auto storage = [file, storages = TRY(locate_storages(cursor, *pickle))](
                     const std::string& key) -> Result<InputFile> {
    if (const auto found = storages.find(key); found != storages.end()) return found->second;
    return damaged(file, "a storage with the key " + excerpt(key), "none");
  };
  return Checkpoint{file, pickle, std::move(storage)};
}

}  // namespace

Result<FileEntries> list_pytorch(const InputFile& file) {
  const bool is_zipped = TRY(is_zip(file));
  return list_checkpoint(
      TRY(is_zipped ? open_zipped_checkpoint(file) : open_legacy_checkpoint(file)));
}

}  // namespace tensorpeek
