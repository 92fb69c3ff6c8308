#include "formatter/files/shard_index.h"

#include <map>

#include "formatter/base/text.h"
#include "formatter/files/json.h"

namespace tensorpeek {
namespace {

class Shards {
 public:
  explicit Shards(InputFile index) : index_(std::move(index)) {}

  Result<FileTensor> open(const std::string& shard, const std::string& key) {
    auto found = opened_.find(shard);
    if (found == opened_.end()) found = opened_.emplace(shard, list(shard)).first;
    const Result<Contents>& contents = found->second;
    if (!contents) return failure(contents.error());
    if (const auto entry = contents->find({key}); entry != contents->end()) return entry->second();
    return fail("{} puts {} in {}, which lacks it: use the index that was saved with the shards",
                index_.name(), excerpt(key), shard);
  }

 private:
  using Contents = std::map<std::vector<std::string>, decltype(FileEntry::open)>;

  Result<Contents> list(const std::string& shard) const {
    // A shard may be a symbolic link, as it is in Hugging Face's cache.
    if (shard.find('/') != npos || shard != printable(shard) || !is_tensor_file_name(shard) ||
        keyword(shard).ends_with(".json"))
      return damaged(index_, "the name of a shard in the same directory", excerpt(shard));
    const std::string directory = index_.name().substr(0, index_.name().rfind('/') + 1);
    Contents contents;
    for (FileEntry& entry : TRY(open_tensor_file(directory + shard)))
      contents.emplace(std::move(entry.path), std::move(entry.open));
    return contents;
  }

  InputFile index_;
  std::map<std::string, Result<Contents>> opened_;
};

}  // namespace

Result<FileEntries> list_shard_index(const InputFile& file) {
  const auto shards = std::make_shared<Shards>(file);
  EntryList entries(file);
  bool has_map = false;
  const auto visit = [&](JsonPath path, const JsonValue& value) -> Result<void> {
    if (path.empty() || path[0] != "weight_map") return {};
    if (path.size() == 1) has_map = value.kind == JsonValue::Kind::object;
    if (path.size() != 2) return {};
    return entries.add({path[1]}, [shards, shard = std::string(value.text), key = path[1]] {
      return shards->open(shard, key);
    });
  };
  TRY(visit_json(file, visit));
  if (has_map) return entries.take();
  return fail(
      "{} is not a checkpoint's index: expected a weight_map, found none; name a shard instead",
      file.name());
}

}  // namespace tensorpeek
