#include "plugin/expressions/snapshots.h"

#include "formatter/base/text.h"
#include "plugin/operators/questions.h"

namespace tensorpeek {

Result<Descriptor> find_snapshot(const Program& program, std::string_view name) {
  if (auto tensor = operator_tensor(program, name)) return *std::move(tensor);
  const Snapshots& snapshots = snapshots_of(program);
  if (const auto found = snapshots.find(name); found != snapshots.end()) return found->second;
  if (name == "in0" || name == "out0")
    return fail("there is no snapshot named '{}', and 'tensor catch' has not stopped here", name);
  std::vector<std::string_view> names;
  names.reserve(snapshots.size());
  for (const auto& [known, copy] : snapshots) names.push_back(known);
  return fail(
      "there is no snapshot named '{}': {}", name,
      names.empty() ? "take one with 'tensor snapshot T NAME'" : "expected " + alternatives(names));
}

}  // namespace tensorpeek
