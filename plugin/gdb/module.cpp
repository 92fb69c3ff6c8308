// Exposes the core as a Python module. tensorpeek_host/core.pyi gives the signatures.

#include <array>
#include <functional>

#include "formatter/base/guard.h"
#include "plugin/commands/c_types.h"
#include "plugin/commands/command.h"
#include "plugin/commands/methods.h"
#include "plugin/gdb/gdb_debugger.h"
#include "plugin/gdb/native_stack.h"
#include "plugin/gdb/observer.h"
#include "plugin/gdb/saved.h"
#include "plugin/gdb/types.h"
#include "plugin/gdb/values.h"
#include "plugin/gdb/xmethods.h"

namespace tensorpeek {
namespace {

Result<Py> on_launch(const Py& /*arguments*/) {
  ++gdb_state().launches;
  return Py::none();
}

/// Maps a type's name and identity to the name of its library, or to an empty string.
std::map<std::pair<uint64_t, std::string>, std::string>& library_by_type() {
  static std::map<std::pair<uint64_t, std::string>, std::string> libraries;
  return libraries;
}

Result<Py> on_new_library(const Py& /*arguments*/) {
  ++gdb_state().library_changes;
  library_by_type().clear();
  return Py::none();
}

Result<Py> on_stop(const Py& /*arguments*/) {
  ++gdb_state().stops;
  ++gdb_state().resumes;
  return Py::none();
}

Result<Py> on_resume(const Py& /*arguments*/) {
  ++gdb_state().resumes;
  gdb_state().history_at_resume = history_length();
  return Py::none();
}

Result<Py> on_write(const Py& /*arguments*/) {
  ++gdb_state().session.memory_revision;
  return Py::none();
}

Result<Py> stops(const Py& /*arguments*/) { return Py::of(gdb_state().stops); }

Result<Py> resumes(const Py& /*arguments*/) { return Py::of(gdb_state().resumes); }

Result<Py> version(const Py& /*arguments*/) { return Py::of(gdb_version()); }

Result<Py> quiet_command(const Py& arguments) { return Py::of(output_of(arguments[0].text())); }

Result<Py> libraries(const Py& /*arguments*/) {
  return Py::list(gdb_state().session.registry().libraries(), std::mem_fn(&Library::name));
}

Result<Py> library(const Py& arguments) {
  const Py type = arguments[0];
  const Py bare = type.call("strip_typedefs");
  if (code_of(bare) != TypeCode::structure || is_listing_variables()) return Py::none();
  const std::pair key(bare.first_member(), name_of_type(type));
  auto known = library_by_type().find(key);
  if (known == library_by_type().end()) {
    const TypePtr own = to_type(type);
    const Library* found = gdb_state().session.registry().library_of(*own);
    const std::string_view holders = is_holder(*own) ? holder_library : "";
    known = library_by_type().emplace(key, found == nullptr ? holders : found->name).first;
  }
  return known->second.empty() ? Py::none() : Py::of(known->second);
}

Result<Py> same_object(const Py& arguments) {
  return Py::of(is_same_object(arguments[0], arguments[1]));
}

Result<Py> show(const Py& arguments) {
  const Py shown = arguments[0];
  const Form form = arguments[1].truth() ? Form::full : Form::one_line;
  const Value value = to_value(shown, is_a_copy(shown));
  const std::string text = gdb_request().display(value, form);
  if (!would_misquote_history(value.address, text)) return Py::of(text);
  return Py::of(gdb_request().display(to_value(shown, true), form));
}

Result<Py> open(const Py& arguments) {
  const Request request = gdb_request();
  const Value value = to_value(arguments[0], is_a_copy(arguments[0]));
  const NodeId root = request.open_tree(value);
  const std::string text = request.node_text(root);
  if (!would_misquote_history(value.address, text)) return Py::tuple(root, text);
  const NodeId saved = request.open_tree(to_value(arguments[0], true));
  return Py::tuple(saved, request.node_text(saved));
}

Result<Py> open_result(const Py& arguments) {
  const Request request = gdb_request();
  const auto tensor = step_result(request, StepId{arguments[0].number()});
  return Py::of(tensor ? open_tree(request.program, *tensor) : 0);
}

Result<Py> count(const Py& arguments) {
  return Py::of(gdb_request().child_count(arguments[0].number()));
}

Result<Py> child(const Py& arguments) {
  const Child found = TRY(gdb_request().child_at(arguments[0].number(), arguments[1].number()));
  if (!found.address) return Py::tuple(found.name, found.node, Py::none());
  const std::string_view c_type = found.dtype->name == "bool" ? "bool" : c_type_of(*found.dtype);
  return Py::tuple(found.name, found.node, Py::tuple(*found.address, c_type));
}

Result<Py> assign(const Py& arguments) {
  const Request request = gdb_request();
  ++request.session.memory_revision;
  TRY(set_element(request.program, arguments[0].number(), arguments[1].real()));
  return Py::none();
}

Result<Py> text(const Py& arguments) {
  return Py::of(gdb_request().node_text(arguments[0].number()));
}

Result<Py> stop_reason(const Py& arguments) {
  ++gdb_state().resumes;  // GDB sends no event when it resumes from a hit whose condition is false.
  const auto reason = gdb_request().reason_to_stop(arguments[0].text());
  return reason ? Py::of(*reason) : Py::none();
}

Result<Py> write_stop_reason(const Py& arguments) {
  ++gdb_state().resumes;
  const auto reason =
      gdb_request().reason_to_stop_at_write(static_cast<int>(arguments[0].integer()));
  return reason ? Py::of(*reason) : Py::none();
}

Result<Py> refresh_watch(const Py& arguments) {
  gdb_request().refresh_watch(static_cast<int>(arguments[0].integer()));
  return Py::none();
}

Result<Py> on_hook(const Py& arguments) {
  ++gdb_state().resumes;
  const HookOutcome outcome = gdb_request().on_hook(arguments[0].text());
  return Py::tuple(outcome.text, outcome.stops, outcome.users_frame);
}

Result<Py> on_new_process(const Py& /*arguments*/) {
  gdb_request().on_new_process();
  return Py::none();
}

Result<Py> npy_of(const Py& arguments) {
  const Py bytes(PyByteArray_FromStringAndSize(nullptr, 0));
  TRY(gdb_request().copy_as_npy(arguments[0].text(), [&](size_t size) -> std::byte* {
    if (PyByteArray_Resize(bytes.get(), static_cast<Py_ssize_t>(size)) == 0)
      return reinterpret_cast<std::byte*>(PyByteArray_AsString(bytes.get()));
    PyErr_Clear();
    return nullptr;
  }));
  return bytes;
}

Result<Py> native_callers(const Py& /*arguments*/) {
  return Py::list(calling_functions(), std::identity());
}

Result<Py> caller_of_has_attr(const Py& /*arguments*/) {
  const std::vector<uint64_t> stack = calling_functions();
  const auto found = std::ranges::find(stack, reinterpret_cast<uintptr_t>(&PyObject_HasAttr));
  return Py::of(stack.end() - found > 1 ? found[1] : 0);
}

Result<Py> commands(const Py& /*arguments*/) {
  return Py::tuple(std::string_view(tensor_command_summary),
                   Py::list(all_commands(), [](const Command* command) {
                     return Py::tuple(command->name,
                                      fmt::format("{}\n{}", command->summary, command->details()),
                                      command->operands == Command::Operands::file);
                   }));
}

Result<Py> run(const Py& arguments) {
  const Reply reply = TRY(gdb_request().run(arguments[0].text(), arguments[1].text()));
  if (reply.changes_types) library_by_type().clear();
  return Py::of(reply.text);
}

Result<Py> complete(const Py& arguments) {
  const auto words = complete_command(arguments[0].text(), arguments[1].text());
  return words ? Py::list(*words, std::identity()) : Py::none();
}

Result<Py> options(const Py& /*arguments*/) {
  return Py::list(all_options(), [](const Option& option) {
    const Options& current = gdb_state().session.options;
    const std::string value = option.show(current);
    return Py::tuple(option.name, fmt::format("{}.\nTakes {}.", option.purpose, option.accepted()),
                     value, (current.*option.field).has_value() ? value : "default");
  });
}

Result<Py> observe(const Py& arguments) {
  run_observed(arguments[0], arguments[1].text(), arguments[2].text());
  return Py::none();
}

Result<Py> type_parts(const Py& arguments) { return parts_of_type(arguments[0]); }

/// Wraps a function so that no C++ exception reaches Python, and an error becomes a gdb.GdbError.
template <Result<Py> (*Function)(const Py&)>
PyMethodDef method(const char* name) {
  static PyObject* const error_type = gdb().attr("GdbError").new_reference();
  const PyCFunction entry = [](PyObject* /*module*/, PyObject* arguments) -> PyObject* {
    const auto result = guarded([&] { return Function(Py::borrow(arguments)); });
    if (result) return result->new_reference();
    if (PyErr_Occurred() == nullptr) PyErr_Format(error_type, "%s", result.error().message.c_str());
    return nullptr;
  };
  return {name, entry, METH_VARARGS, nullptr};
}

PyObject* create_module() {
  static std::array methods = {
      method<on_launch>("on_launch"),
      method<on_new_library>("on_new_library"),
      method<on_stop>("on_stop"),
      method<on_resume>("on_resume"),
      method<on_write>("on_write"),
      method<stops>("stops"),
      method<resumes>("resumes"),
      method<version>("gdb_version"),
      method<quiet_command>("output_of"),
      method<libraries>("libraries"),
      method<library>("library"),
      method<same_object>("is_same_object"),
      method<show>("show"),
      method<open>("open_tree"),

      method<open_result>("open_result"),
      method<count>("child_count"),
      method<child>("child_at"),
      method<text>("node_text"),
      method<assign>("set_element"),
      method<stop_reason>("reason_to_stop"),
      method<write_stop_reason>("reason_to_stop_at_write"),
      method<refresh_watch>("refresh_watch"),
      method<on_hook>("on_hook"),
      method<on_new_process>("on_new_process"),
      method<npy_of>("npy_of"),
      method<xmethod_signatures>("method_signatures"),
      method<xmethod_apply>("apply_method"),
      method<xmethod_evaluate>("evaluate"),
      method<xmethod_result_text>("result_text"),
      method<native_callers>("native_callers"),
      method<caller_of_has_attr>("caller_of_has_attr"),
      method<commands>("commands"),
      method<run>("run"),
      method<complete>("complete"),
      method<options>("options"),
      method<observe>("run_observed"),
      method<type_parts>("parts_of_type"),
      PyMethodDef{},
  };
  static PyModuleDef definition{PyModuleDef_HEAD_INIT, "core", nullptr, -1, methods.data()};
  return PyModule_Create(&definition);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] PyObject* PyInit_core() {
  // Outside GDB, the import of `gdb` fails and leaves its exception for Python to report.
  return guarded([]() -> Result<PyObject*> { return create_module(); }).value_or(nullptr);
}

}  // namespace tensorpeek
