#include <algorithm>
#include <map>
#include <set>

#include "formatter/base/table.h"
#include "formatter/base/text.h"
#include "plugin/commands/command.h"
#include "plugin/commands/nonfinite.h"
#include "plugin/expressions/python_search.h"
#include "plugin/libraries/describe.h"
#include "plugin/libraries/libtorch/arguments.h"
#include "plugin/libraries/libtorch/heap.h"
#include "plugin/libraries/python/parts.h"
#include "plugin/libraries/type_erased.h"
#include "plugin/runtime/containers.h"
#include "plugin/target/progress.h"
#include "plugin/tensor/source.h"

namespace tensorpeek {
namespace {

constexpr int deepest_member = 4;
constexpr int deepest_python_member = 2;
constexpr int64_t listed_elements = 16;
constexpr size_t most_frame_rows = 500;

/// Whether a value of this type could hold a tensor that `add_rows` would reach.
bool may_hold_tensor(const Registry& registry, const TypePtr& type, int depth) {
  if (!type || depth > deepest_member) return false;
  if (registry.is_tensor(type) || is_ivalue(*type)) return true;
  if (type->is_union()) return false;  // nothing says which of its members is alive
  if (type->kind() == Type::Kind::pointer || type->kind() == Type::Kind::reference)
    return registry.is_tensor(type->target());
  if (type->kind() == Type::Kind::array)
    return may_hold_tensor(registry, type->target(), depth + 1);
  if (is_sequence(*type)) return may_hold_tensor(registry, type->template_argument(0), depth + 1);
  if (type->family().ends_with("_ptr")) return registry.is_tensor(type->template_argument(0));
  return !type->family().starts_with("std::") &&
         std::ranges::any_of(type->fields(), [&](const Field& field) {
           return may_hold_tensor(registry, field.type, depth + 1);
         });
}

struct Row {
  std::string name;
  Result<Descriptor> tensor;
  /// The Python frame that it belongs to, which is shown above the first such row.
  std::string scope;
};
using Rows = std::vector<Row>;

Record cells_of(const std::string& name, const Result<Descriptor>& tensor) {
  if (!tensor) return remark_row(name, tensor.error().message);
  const Header header = tensor->header();
  const bool is_stored = tensor->source->storage() != nullptr;
  const std::string library(tensor->library);
  return std::move(
      Record()
          .add("name", name)
          .add("tensor", type_record(header))
          .add("device", header.device)
          .add("size", is_stored ? Datum::bytes(tensor->byte_count()) : Datum().shown_as("-"))
          .add("library", Datum(library).shown_as(library + header.flags()))
          .hidden("marks", marks_datum(header.marks)));
}

Result<Record> table_of(const Invocation& call, const Rows& rows) {
  NonfiniteCounter counter(call);
  Progress progress(call.program.console(), std::ssize(rows));
  std::vector<Datum> shown;
  std::string_view scope;
  for (const Row& row : rows) {
    TRY(progress.reach(&row - rows.data()));
    const std::optional<Record> counts = TRY(counter.cells(row.tensor));
    if (!counts) continue;
    if (std::exchange(scope, row.scope) != row.scope)
      shown.push_back(Record().add("scope", Datum(scope).shown_as(fmt::format("# {}", scope))));
    shown.push_back(cells_of(row.name, row.tensor).append(*counts));
  }
  if (shown.empty() && counter.is_filter()) return counter.nothing_found().append(counter.footer());
  return Record()
      .add("tensors",
           Datum::table({"name", "tensor", "device", "size", "library"}, std::move(shown)))
      .append(counter.footer());
}

void add_elements(Rows& rows, const Object& container, const std::string& path, int depth);

/// `separator` goes between `path` and the name of a member.
void add_rows(Rows& rows, const Object& object, const std::string& path, int depth,
              std::string_view separator = ".") {
  const Registry& registry = registry_of(object.program());
  if (rows.size() >= most_frame_rows || !may_hold_tensor(registry, object.value().type, depth))
    return;
  const Type::Kind kind = object.type().kind();
  // The members of a class are checked one by one, as a constructor may be part of the way through.
  const bool has_members = kind == Type::Kind::record && !registry.is_tensor(object.value().type) &&
                           !is_ivalue(object.type()) && !is_smart_pointer(object.type());
  const auto alive = has_members && (depth > 0 || separator == "->") ? object : object.alive();
  if (!alive) return rows.push_back({path, failure(alive.error())});
  const Object inner =
      (kind == Type::Kind::reference ? object.dereference() : unwrap_pointer(object))
          .value_or(object);
  if (is_ivalue(object.type())) {
    if (const auto tensor = unwrap_type_erased(object)) rows.push_back({path, describe(*tensor)});
  } else if (registry.is_tensor(inner.value().type) || inner.type().kind() == Type::Kind::pointer) {
    rows.push_back({path, describe(inner)});
  } else if (!is_sequence(object.type())) {
    for (const Field& field : object.type().fields()) {
      const bool is_base = field.name.empty();
      add_rows(rows, object.part(field.offset, field.type),
               is_base ? path : path + std::string(separator) + printable(field.name), depth + 1,
               is_base ? separator : ".");
    }
  } else {
    add_elements(rows, object, path, depth);
  }
}

void add_elements(Rows& rows, const Object& container, const std::string& path, int depth) {
  const auto sequence = as_sequence(container);
  if (!sequence) return rows.push_back({path, failure(sequence.error())});
  for (int64_t i = 0; i < std::min(sequence->size, listed_elements); ++i) {
    if (const auto element = sequence->at(i))
      add_rows(rows, *element, fmt::format("{}[{}]", path, i), depth + 1);
  }
  if (sequence->size > listed_elements)
    rows.push_back({path + "[...]", fail("{} more", sequence->size - listed_elements)});
}

void add_arguments(Rows& rows, const Program& program) {
  const auto arguments = tensor_arguments(program);
  if (!arguments) return rows.push_back({"arguments", failure(arguments.error())});
  for (const auto& [name, object] : *arguments) add_rows(rows, object, name, 0);
}

Result<void> add_python_variables(Rows& rows, const Program& program) {
  const std::optional<Python> python = TRY(find_python(program));
  if (!python) return {};
  const auto scopes = TRY(python_scopes(*python, TRY(selected_python_stack(*python))));
  auto tensors = TRY(search_python(*python, scopes, {deepest_python_member, listed_elements}));
  std::ranges::stable_sort(
      tensors, {}, [](const PythonTensor& t) { return std::pair(t.variable, t.unseen > 0); });
  for (const auto& [path, object, scope, variable, unseen] : tensors) {
    if (rows.size() >= most_frame_rows) break;
    rows.push_back({path,
                    unseen > 0 ? fail("{} more", unseen) : describe_python_tensor(program, object),
                    scopes[scope].title});
  }
  return {};
}

Result<Record> list_frame(const Invocation& call) {
  const Program& program = call.program;
  Rows rows;
  const auto frame = program.frames().frame();
  const auto declarations = frame ? frame->declarations() : std::vector<Declaration>();
  for (size_t i = 0; i < declarations.size(); ++i) {
    const std::string& name = declarations[i].name;
    if (name.starts_with("__")) continue;  // the compiler's own, as in a range-based loop
    auto value = frame->value_of(i);
    if (!value || declarations[i].kind == Declaration::Kind::static_local) continue;
    value->variable = name;
    const Object object(program, *value);
    const auto self = name == "this" ? object.dereference() : fail("not this");
    if (self && !registry_of(program).is_tensor(self->value().type)) {
      add_rows(rows, *self, name, 0, "->");
    } else {
      add_rows(rows, object, printable(name), 0);
    }
  }
  add_arguments(rows, program);
  if (const auto added = add_python_variables(rows, program); !added) {
    if (added.error().kind == Error::Kind::interrupted) return failure(added.error());
    rows.push_back({"Python", failure(added.error())});
  }
  if (rows.empty())
    return std::move(
        Record().words("this frame has no tensors").add("tensors", Datum::list({}, "")));
  Record record = TRY(table_of(call, rows));
  if (rows.size() >= most_frame_rows) record.add("more", Datum(true).shown_as("\n..."));
  return record;
}

/// `counts` has the last cells of each tensor's row.
Record heap_table(const std::vector<HeapTensor>& tensors, const std::map<Address, Record>& counts,
                  const std::map<Address, std::string>& names) {
  struct Total {
    int64_t tensors = 0, bytes = 0;
    std::set<Address> storages;
  };
  std::map<std::string, Total> totals;
  std::vector<Datum> rows;
  for (const auto& [impl, header, data, bytes, owned] : tensors) {
    Total& total = totals[header.device];
    const bool is_new = bytes > 0 && total.storages.insert(data).second;
    ++total.tensors;
    if (is_new && __builtin_add_overflow(total.bytes, bytes, &total.bytes)) total.bytes = unlimited;
    Record row;
    row.add("address", fmt::format("{:#x}", impl));
    if (!names.empty())
      row.add("name", names.contains(impl) ? Datum(names.at(impl)) : Datum().shown_as("-"));
    row.add("tensor", type_record(header)).add("device", header.device);
    row.add("storage", is_new || bytes == 0 ? Datum::bytes(bytes) : "shared");
    row.add("marks", marks_datum(header.marks).shown_as(std::string(trim(header.flags()))));
    rows.push_back(row.append(counts.at(impl)));
  }

  std::vector<Datum> lines;
  for (const auto& [device, total] : totals) {
    const int64_t storages = std::ssize(total.storages);
    Record line;
    line.add("device", device)
        .words(": ")
        .add("tensors", Datum(total.tensors).shown_as(counted(total.tensors, "tensor")));
    line.words(" in ").add("storages", Datum(storages).shown_as(counted(storages, "storage")));
    lines.push_back(line.words(", ").add("size", Datum::bytes(total.bytes)));
  }
  std::vector<std::string> headings{"address", "tensor", "device", "storage"};
  if (!names.empty()) headings.insert(headings.begin() + 1, "name");
  Record record;
  record.add("tensors", Datum::table(headings, std::move(rows)));
  record.add("totals", Datum::list(std::move(lines), "\n"));
  record.words(
      fmt::format("\nTo see one: tensor print {:#x} --as c10::TensorImpl", tensors[0].impl));
  return record;
}

/// Returns the last cells of each row that is to be shown, by the address of the TensorImpl.
Result<std::map<Address, Record>> count_on_heap(const Program& program, NonfiniteCounter& counter,
                                                const std::vector<HeapTensor>& tensors) {
  std::map<Address, Record> counts;
  Progress progress(program.console(), std::ssize(tensors));
  for (const HeapTensor& tensor : tensors) {
    TRY(progress.reach(&tensor - tensors.data()));
    if (auto cells = TRY(counter.cells(describe_heap_tensor(program, tensor.impl))))
      counts.emplace(tensor.impl, *std::move(cells));
  }
  return counts;
}

Result<Record> list_process(const Invocation& call) {
  const Program& program = call.program;
  auto [tensors, unreadable] = TRY(find_torch_tensors(program));
  std::ranges::sort(tensors, {}, [](const HeapTensor& t) {
    return std::tuple(-t.storage_bytes, t.data, -element_count(t.header.shape), t.impl);
  });
  NonfiniteCounter counter(call);
  const std::map<Address, Record> counts = TRY(count_on_heap(program, counter, tensors));
  const size_t left_out =
      std::erase_if(tensors, [&](const HeapTensor& t) { return !counts.contains(t.impl); });
  Record record;
  if (tensors.empty() && left_out > 0) {
    record = counter.nothing_found();
  } else if (tensors.empty()) {
    record.words(unreadable == 0 ? "there are no live libtorch tensors"
                                 : "no libtorch tensor was found");
    record.add("tensors", Datum::list({}, ""));
  } else {
    record = heap_table(tensors, counts, TRY(python_names_of_torch_tensors(program)));
  }
  record.append(counter.footer());
  if (unreadable == 0) return record;
  return record.words("\n<tensors may be missing: ")
      .add("unreadable", Datum::bytes(unreadable))
      .words(" of the program's memory cannot be read>");
}

Result<Record> list_collection(const Invocation& call) {
  const std::string expression = call.arguments.joined();
  const Term operand = TRY(resolve(call, {expression}, true)).front();
  Rows rows;
  if (operand.tensor) rows.push_back({printable(expression), *operand.tensor});
  const Collection collection = operand.collection.value_or(Collection());
  Progress progress(call.program.console(), std::ssize(collection));
  for (const auto& [name, open] : collection) {
    TRY(progress.reach(std::ssize(rows)));
    rows.push_back({printable(name), open()});
  }
  return table_of(call, rows);
}

Result<Record> list(const Invocation& call) {
  if (!call.arguments.words.empty() && call.arguments.has_flag("all"))
    return fail("--all takes no operand, found '{}'", call.arguments.joined());
  if (!call.arguments.words.empty()) return list_collection(call);
  if (call.arguments.has_flag("as")) return fail("--as takes an address to list, found none");
  if (call.program.info().kind == ProcessInfo::Kind::none)
    return fail("the program is not running");
  TRY(check_pointer_width(call.program));
  return call.arguments.flag("all") ? list_process(call) : list_frame(call);
}

}  // namespace

extern const Command list_command{
    "list",
    "[FILE | COLLECTION | --all] [--nonfinite]",
    "List the tensors of the frame, of a file or module, or of the whole process.",
    "tensor list --all",
    Command::Operands::none,
    list,
    {{"all", "", "Searches the program's memory, and lists the largest storage first"},
     {"as", "TYPE", "Lists the ggml_cgraph or ggml_context that is at an address"},
     {"nonfinite", "", "Lists only the tensors that hold a nan or an inf, and reads them all"}}};

}  // namespace tensorpeek
