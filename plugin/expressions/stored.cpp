#include "plugin/expressions/stored.h"

#include "formatter/base/text.h"
#include "formatter/files/npy.h"

namespace tensorpeek {

size_t stored_name_length(std::string_view expression) {
  if (expression.starts_with('@')) return std::min(expression.find('['), expression.size());
  if (expression.ends_with(".npy")) return expression.size();
  const size_t extension = expression.rfind(".npy[");
  return extension == std::string_view::npos ? 0 : extension + 4;
}

Result<Descriptor> find_snapshot(const Session& session, std::string_view name) {
  if (const auto found = session.snapshots.find(name); found != session.snapshots.end())
    return found->second;
  std::vector<std::string_view> names;
  names.reserve(session.snapshots.size());
  for (const auto& [known, copy] : session.snapshots) names.push_back(known);
  return fail(
      "there is no snapshot named '{}': {}", name,
      names.empty() ? "take one with 'tensor snapshot T NAME'" : "expected " + alternatives(names));
}

Result<Descriptor> describe_stored(const Session& session, const Program& program,
                                   std::string_view name) {
  if (name.starts_with('@')) return find_snapshot(session, name.substr(1));
  const NpyFile npy = TRY(NpyFile::open(std::string(name)));
  const auto read = [npy](std::span<const ReadRequest> requests) -> Result<ReadReport> {
    for (const ReadRequest& request : requests)
      TRY(npy.read(static_cast<int64_t>(request.address), request.into));
    return ReadReport{};
  };
  return validate(program, {.library = "file",
                            .dtype = npy.dtype,
                            .layout = npy.layout,
                            .held = std::make_shared<Bytes>(),
                            .read_file = read});
}

std::string widening_remark(const Descriptor& tensor, const DType& copy) {
  return copy.name == tensor.dtype->name ? "" : fmt::format(", widened to {}", copy.name);
}

}  // namespace tensorpeek
