#include <algorithm>
#include <map>
#include <set>

#include "formatter/base/table.h"
#include "formatter/base/text.h"
#include "plugin/commands/command.h"
#include "plugin/libraries/library.h"
#include "plugin/libraries/libtorch/heap.h"
#include "plugin/libraries/type_erased.h"
#include "plugin/runtime/containers.h"

namespace tensorpeek {
namespace {

constexpr int deepest_member = 4;
constexpr int64_t listed_elements = 16;
constexpr size_t most_frame_rows = 500;

/// Whether a value of this type could hold a tensor that `add_rows` would reach.
bool may_hold_tensor(const TypePtr& type, int depth) {
  if (!type || depth > deepest_member) return false;
  if (is_tensor(type) || is_ivalue(*type)) return true;
  if (type->is_union()) return false;  // nothing says which of its members is alive
  if (type->kind() == Type::Kind::pointer || type->kind() == Type::Kind::reference)
    return is_tensor(type->target());
  if (type->kind() == Type::Kind::array) return may_hold_tensor(type->target(), depth + 1);
  if (is_sequence(*type)) return may_hold_tensor(type->template_argument(0), depth + 1);
  if (type->family().ends_with("_ptr")) return is_tensor(type->template_argument(0));
  return !type->family().starts_with("std::") &&
         std::ranges::any_of(type->fields(), [&](const Field& field) {
           return may_hold_tensor(field.type, depth + 1);
         });
}

std::vector<std::string> row_of(const std::string& name, const Result<Descriptor>& tensor) {
  if (!tensor) return {name, fmt::format("<{}>", tensor.error().message)};
  const Header header = tensor->header();
  const int64_t blocks = element_count(header.shape) / header.dtype->block_size;
  return {name, header.type(), header.device,
          tensor->compute ? "-" : byte_size(element_count({blocks, header.dtype->block_bytes})),
          std::string(tensor->library) + header.flags()};
}

void add_elements(Table& table, const Object& container, const std::string& path, int depth);

/// `separator` goes between `path` and the name of a member.
void add_rows(Table& table, const Object& object, const std::string& path, int depth,
              std::string_view separator = ".") {
  if (table.size() > most_frame_rows || !may_hold_tensor(object.value().type, depth)) return;
  const Type::Kind kind = object.type().kind();
  // The members of a class are checked one by one, as a constructor may be part of the way through.
  const bool has_members = kind == Type::Kind::record && !is_tensor(object.value().type) &&
                           !is_ivalue(object.type()) && !is_smart_pointer(object.type());
  const auto alive = has_members && (depth > 0 || separator == "->") ? object : object.alive();
  if (!alive) return table.push_back(row_of(path, failure(alive.error())));
  const Object inner =
      (kind == Type::Kind::reference ? object.dereference() : unwrap_pointer(object))
          .value_or(object);
  if (is_ivalue(object.type())) {
    if (const auto tensor = unwrap_type_erased(object))
      table.push_back(row_of(path, describe(*tensor)));
  } else if (is_tensor(inner.value().type) || inner.type().kind() == Type::Kind::pointer) {
    table.push_back(row_of(path, describe(inner)));
  } else if (!is_sequence(object.type())) {
    for (const Field& field : object.type().fields()) {
      const bool is_base = field.name.empty();
      add_rows(table, object.part(field.offset, field.type),
               is_base ? path : path + std::string(separator) + printable(field.name), depth + 1,
               is_base ? separator : ".");
    }
  } else {
    add_elements(table, object, path, depth);
  }
}

void add_elements(Table& table, const Object& container, const std::string& path, int depth) {
  const auto sequence = as_sequence(container);
  if (!sequence) return table.push_back(row_of(path, failure(sequence.error())));
  for (int64_t i = 0; i < std::min(sequence->size, listed_elements); ++i) {
    if (const auto element = sequence->at(i))
      add_rows(table, *element, fmt::format("{}[{}]", path, i), depth + 1);
  }
  if (sequence->size > listed_elements)
    table.push_back(
        {fmt::format("{}[...]", path), fmt::format("<{} more>", sequence->size - listed_elements)});
}

std::string list_frame(const Program& program) {
  Table table{{"name", "tensor", "device", "size", "library"}};
  const auto frame = program.debugger().frame();
  const auto declarations = frame ? frame->declarations() : std::vector<Declaration>();
  for (size_t i = 0; i < declarations.size(); ++i) {
    const std::string& name = declarations[i].name;
    if (name.starts_with("__")) continue;  // the compiler's own, as in a range-based loop
    auto value = frame->value_of(i);
    if (!value || declarations[i].kind == Declaration::Kind::static_local) continue;
    value->variable = name;
    const Object object(program, *value);
    const auto self = name == "this" ? object.dereference() : fail("not this");
    if (self && !is_tensor(self->value().type)) {
      add_rows(table, *self, name, 0, "->");
    } else {
      add_rows(table, object, printable(name), 0);
    }
  }
  if (table.size() == 1) return "this frame has no tensors";
  return table_text(table) + (table.size() > most_frame_rows ? "\n..." : "");
}

std::string heap_table(std::vector<HeapTensor> tensors) {
  std::ranges::sort(tensors, {}, [](const HeapTensor& t) {
    return std::tuple(-t.storage_bytes, t.data, -element_count(t.header.shape), t.impl);
  });

  struct Total {
    int64_t tensors = 0, bytes = 0;
    std::set<Address> storages;
  };
  std::map<std::string, Total> totals;
  Table table{{"address", "tensor", "device", "storage"}};
  for (const auto& [impl, header, data, bytes, owned] : tensors) {
    Total& total = totals[header.device];
    const bool is_new = bytes > 0 && total.storages.insert(data).second;
    ++total.tensors;
    if (is_new && __builtin_add_overflow(total.bytes, bytes, &total.bytes)) total.bytes = unlimited;
    table.push_back({fmt::format("{:#x}", impl), header.type(), header.device,
                     is_new || bytes == 0 ? byte_size(bytes) : "shared",
                     std::string(trim(header.flags()))});
  }
  std::string text = table_text(table);
  for (const auto& [device, total] : totals) {
    text += fmt::format("\n{}: {} in {}, {}", device, counted(total.tensors, "tensor"),
                        counted(std::ssize(total.storages), "storage"), byte_size(total.bytes));
  }
  return text +
         fmt::format("\nTo see one: tensor print {:#x} --as c10::TensorImpl", tensors[0].impl);
}

Result<std::string> list_process(const Program& program) {
  auto [tensors, unreadable] = TRY(find_torch_tensors(program));
  if (unreadable == 0)
    return tensors.empty() ? "there are no live libtorch tensors" : heap_table(std::move(tensors));
  return fmt::format(
      "{}\n<tensors may be missing: {} of the program's memory cannot be read>",
      tensors.empty() ? "no libtorch tensor was found" : heap_table(std::move(tensors)),
      byte_size(unreadable));
}

Result<std::string> list(const Invocation& call) {
  if (!call.arguments.words.empty())
    return fail("expected nothing or --all, found '{}'", call.arguments.joined());
  if (call.program.info().kind == ProcessInfo::Kind::none)
    return fail("the program is not running");
  TRY(check_pointer_width(call.program));
  return call.arguments.flag("all") ? list_process(call.program) : list_frame(call.program);
}

}  // namespace

extern const Command list_command{
    "list",
    "[--all]",
    "List the tensors of the frame, or every libtorch tensor of the process.",
    "tensor list --all",
    Command::Operands::none,
    list,
    {{"all", "", "Searches the program's memory, and lists the largest storage first"}}};

}  // namespace tensorpeek
