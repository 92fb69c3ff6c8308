#include <algorithm>

#include "formatter/base/table.h"
#include "formatter/base/text.h"
#include "plugin/commands/command.h"
#include "plugin/expressions/snapshots.h"
#include "plugin/tensor/copy.h"

namespace tensorpeek {
namespace {

constexpr int64_t room_for_snapshots = int64_t{4} << 30;

Record list_snapshots(const Snapshots& snapshots) {
  std::vector<Datum> rows;
  for (const auto& [name, copy] : snapshots) {
    rows.push_back(Record()
                       .add("name", '@' + name)
                       .add("tensor", type_record(copy.header()))
                       .add("size", Datum::bytes(snapshots.sizes.at(name))));
  }
  Record record;
  if (rows.empty()) record.words("there are no snapshots");
  return record.add("snapshots", Datum::table({}, std::move(rows)));
}

Result<void> check_room_for_snapshot(const Program& program, const std::string& name,
                                     int64_t size) {
  int64_t room = room_for_snapshots;
  for (const auto& [other, bytes] : snapshots_of(program).sizes) room -= other == name ? 0 : bytes;
  if (size <= room) return {};
  return fail(
      "the copy would take {}, and snapshots have {} left of {}: add a subscript, drop one, or "
      "use 'tensor save'",
      byte_size(size), byte_size(room), byte_size(room_for_snapshots));
}

Result<Record> take_snapshot(const Invocation& call) {
  const auto [expression, typed_name] = TRY(call.arguments.tensor_and("a name for its copy"));
  const std::string name = typed_name.substr(typed_name.starts_with('@') ? 1 : 0);
  if (name.empty() || !std::ranges::all_of(name, is_identifier_character))
    return fail("expected a name of letters, digits and _, found '{}'", typed_name);
  const Descriptor tensor = TRY(resolve_tensor(call, expression));
  TRY(check_has_values(tensor));
  const auto check_size = [&](int64_t bytes) {
    return check_room_for_snapshot(call.program, name, bytes);
  };
  const auto [copy, size, unsynced] =
      TRY(copy_to_keep(call.program, tensor, device_access(call.arguments), check_size));
  snapshots_of(call.program)[name] = copy;
  snapshots_of(call.program).sizes[name] = size;
  return Record()
      .add("name", '@' + name)
      .words(" is a copy of ")
      .append(type_record(tensor.header()))
      .words(" (")
      .add("size", Datum::bytes(size))
      .words(")")
      .append(widening_record(*tensor.dtype, *copy.dtype))
      .append(unsynced_record(unsynced));
}

Result<Record> snapshot(const Invocation& call) {
  const auto dropped = call.arguments.flag("drop");
  if (!dropped && !call.arguments.flag("list")) return take_snapshot(call);
  if (!call.arguments.words.empty())
    return fail("--list and --drop take no tensor, found '{}'", call.arguments.joined());
  if (call.arguments.flags.size() - call.arguments.flags.count("json") > 1)
    return fail("--list and --drop take no other flag");
  if (!dropped) return list_snapshots(snapshots_of(call.program));
  const std::string name = dropped->substr(dropped->starts_with('@') ? 1 : 0);
  TRY(find_snapshot(call.program, name));
  snapshots_of(call.program).erase(name);
  snapshots_of(call.program).sizes.erase(name);
  return Record();
}

}  // namespace

extern const Command snapshot_command{
    "snapshot",
    "T NAME | --list | --drop NAME",
    "Keep a copy of a tensor, for use as @NAME at a later stop or in a later run.",
    "tensor snapshot layer.weight before",
    Command::Operands::tensors,
    snapshot,
    {{"list", "", "Lists the snapshots"}, {"drop", "NAME", "Frees a snapshot"}}};

}  // namespace tensorpeek
