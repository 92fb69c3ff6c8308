#include "plugin/expressions/snapshots.h"

#include "formatter/base/text.h"

namespace tensorpeek {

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

}  // namespace tensorpeek
