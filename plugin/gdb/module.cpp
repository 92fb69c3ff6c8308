// The core as a Python module; tensorpeek_host/core.pyi gives the signatures.

#include <array>
#include <functional>

#include "formatter/base/guard.h"
#include "plugin/commands/command.h"
#include "plugin/gdb/gdb_debugger.h"
#include "plugin/gdb/native_stack.h"
#include "plugin/target/os/system.h"

namespace tensorpeek {
namespace {

struct GdbState {
  Py host = Py::none();
  Py error_type = Py::borrow(PyExc_RuntimeError);
  Session session;
};

GdbState& state() {
  // Never destroyed: Python is gone by the time that statics are.
  static auto& only = *new GdbState;
  return only;
}

/// The arguments of one call from Python, and the debugger for its length.
struct Call {
  Py arguments;
  GdbDebugger debugger{state().host};

  Request request() const { return {state().session, debugger.jobs}; }
  Value value() const { return to_value(state().host, arguments[0]); }
};

Result<Py> start(Call& call) {
  state().host = call.arguments[0];
  state().error_type = call.arguments[1];
  return Py::none();
}

Result<Py> libraries(Call& /*call*/) {
  return Py::list(state().session.registry().libraries(), std::mem_fn(&Library::name));
}

Result<Py> library(Call& call) {
  const Library* found =
      state().session.registry().library_of(*to_type(state().host, call.arguments[0]));
  return found == nullptr ? Py::none() : Py::of(found->name);
}

Result<Py> show(Call& call) {
  return Py::of(call.request().display(call.value(),
                                       call.arguments[1].truth() ? Form::full : Form::one_line));
}

Result<Py> open(Call& call) { return Py::of(call.request().open_tree(call.value())); }

Result<Py> count(Call& call) {
  return Py::of(call.request().child_count(call.arguments[0].number()));
}

Result<Py> child(Call& call) {
  const Child found =
      TRY(call.request().child_at(call.arguments[0].number(), call.arguments[1].number()));
  if (const auto* element = std::get_if<NativeElement>(&found.content))
    return Py::tuple(found.name, element->address, element->c_type);
  const auto* id = std::get_if<NodeId>(&found.content);
  return Py::tuple(found.name, id == nullptr ? 0 : *id, std::string_view());
}

Result<Py> text(Call& call) { return Py::of(call.request().node_text(call.arguments[0].number())); }

Result<Py> type_hash(Call& call) { return Py::of(call.arguments[0].first_member()); }

Result<Py> stop_reason(Call& call) {
  const auto reason = call.request().reason_to_stop(call.arguments[0].text());
  return reason ? Py::of(*reason) : Py::none();
}

Result<Py> native_callers(Call& /*call*/) { return Py::list(calling_functions(), std::identity()); }

Result<Py> native_texts(Call& /*call*/) { return Py::list(texts_of_callers(), std::identity()); }

Result<Py> arguments(Call& /*call*/) { return Py::list(own_arguments(), std::identity()); }

Result<Py> amx(Call& /*call*/) { return Py::of(uint64_t{has_amx()}); }

Result<Py> commands(Call& /*call*/) {
  return Py::tuple(std::string_view(tensor_command_summary),
                   Py::list(all_commands(), [](const Command* command) {
                     return Py::tuple(command->name,
                                      fmt::format("{}\n{}", command->summary, command->details()),
                                      uint64_t{command->operands == Command::Operands::file});
                   }));
}

Result<Py> run(Call& call) {
  const Reply reply = TRY(call.request().run(call.arguments[0].text(), call.arguments[1].text()));
  return Py::tuple(reply.text, uint64_t{reply.changes_types});
}

Result<Py> complete(Call& call) {
  const auto words = complete_command(call.arguments[0].text(), call.arguments[1].text());
  return words ? Py::list(*words, std::identity()) : Py::none();
}

Result<Py> options(Call& /*call*/) {
  return Py::list(all_options(), [](const Option& option) {
    const Options& current = state().session.options;
    const std::string value = option.show(current);
    return Py::tuple(option.name, fmt::format("{}.\nTakes {}.", option.purpose, option.accepted()),
                     value, (current.*option.field).has_value() ? value : "default");
  });
}

template <Result<Py> (*Function)(Call&)>
PyMethodDef method(const char* name) {
  const PyCFunction entry = [](PyObject* /*module*/, PyObject* arguments) {
    const auto result = guarded([&] {
      Call call{Py::borrow(arguments)};
      return Function(call);
    });
    if (result) return result->new_reference();
    if (PyErr_Occurred() == nullptr) {
      PyObject* type = state().error_type.new_reference();
      PyErr_Format(type, "%s", result.error().message.c_str());
      Py_DecRef(type);
    }
    return static_cast<PyObject*>(nullptr);
  };
  return {name, entry, METH_VARARGS, nullptr};
}

}  // namespace

extern "C" [[gnu::visibility("default")]] PyObject* PyInit_core() {
  static std::array methods = {
      method<start>("start"),
      method<libraries>("libraries"),
      method<library>("library"),

      method<show>("show"),
      method<open>("open_tree"),
      method<count>("child_count"),
      method<child>("child_at"),
      method<text>("node_text"),
      method<commands>("commands"),
      method<run>("run"),
      method<complete>("complete"),
      method<options>("options"),
      method<type_hash>("type_hash"),
      method<stop_reason>("reason_to_stop"),
      method<native_callers>("native_callers"),
      method<native_texts>("native_texts"),
      method<arguments>("own_arguments"),
      method<amx>("has_amx"),
      PyMethodDef{},
  };
  static PyModuleDef definition{PyModuleDef_HEAD_INIT, "core", nullptr, -1, methods.data()};
  return PyModule_Create(&definition);
}

}  // namespace tensorpeek
