#include <algorithm>
#include <map>
#include <set>

#include "formatter/base/table.h"
#include "formatter/base/text.h"
#include "plugin/commands/command.h"
#include "plugin/commands/nonfinite.h"
#include "plugin/expressions/python_search.h"
#include "plugin/libraries/libtorch/arguments.h"
#include "plugin/libraries/libtorch/heap.h"
#include "plugin/libraries/python/parts.h"
#include "plugin/libraries/registry.h"
#include "plugin/target/progress.h"
#include "plugin/tensor/source.h"
#include "plugin/views/variable_search.h"

namespace tensorpeek {
namespace {

constexpr int deepest_python_member = 2;

constexpr size_t most_frame_rows = 500;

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

void add_rows(Rows& rows, const Object& object, const std::string& path,
              std::string_view separator = ".") {
  const size_t room = most_frame_rows - std::min(rows.size(), most_frame_rows);
  for (auto& [name, tensor] : tensors_in_variable(object, path, separator, room))
    rows.push_back({std::move(name), std::move(tensor)});
}

void add_arguments(Rows& rows, const Program& program) {
  const auto arguments = tensor_arguments(program);
  if (!arguments) return rows.push_back({"arguments", failure(arguments.error())});
  for (const auto& [name, object] : *arguments) add_rows(rows, object, name);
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
      add_rows(rows, *self, name, "->");
    } else {
      add_rows(rows, object, printable(name));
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
