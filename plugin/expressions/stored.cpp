#include "plugin/expressions/stored.h"

#include "formatter/base/text.h"
#include "formatter/files/tensor_file.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {

size_t stored_name_length(std::string_view expression) {
  if (expression.starts_with('@')) return std::min(expression.find('['), expression.size());
  if (expression.ends_with(".npy")) return expression.size();
  const size_t extension = expression.rfind(".npy[");
  return extension == std::string_view::npos ? 0 : extension + 4;
}

Result<Descriptor> find_snapshot(const Program& program, std::string_view name) {
  const Snapshots& snapshots = snapshots_of(program);
  if (const auto found = snapshots.find(name); found != snapshots.end()) return found->second;
  std::vector<std::string_view> names;
  names.reserve(snapshots.size());
  for (const auto& [known, copy] : snapshots) names.push_back(known);
  return fail(
      "there is no snapshot named '{}': {}", name,
      names.empty() ? "take one with 'tensor snapshot T NAME'" : "expected " + alternatives(names));
}

Result<Descriptor> describe_stored(const Program& program, std::string_view name) {
  if (name.starts_with('@')) return find_snapshot(program, name.substr(1));
  const FileTensor npy = TRY(TRY(open_tensor_file(std::string(name))).front().open());
  return validate(
      program,
      {.library = "file", .dtype = npy.dtype, .layout = npy.layout, .source = in_file(npy.read)});
}

}  // namespace tensorpeek
