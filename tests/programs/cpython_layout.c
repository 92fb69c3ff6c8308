// Prints C++ assertions that compare a PythonLayout with one version's own headers.

#define Py_BUILD_CORE
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#include <stddef.h>

#define SHOW(name, value) printf("static_assert(layout.%s == %d);\n", #name, (int)(value))
#define OFFSET(name, type, member) SHOW(name, offsetof(type, member))

#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

int main(void) {
#if PY_MINOR_VERSION >= 13
  OFFSET(runtime.first_interpreter, _PyRuntimeState, debug_offsets.runtime_state.interpreters_head);
  OFFSET(runtime.next_interpreter, _PyRuntimeState, debug_offsets.interpreter_state.next);
  OFFSET(runtime.first_thread, _PyRuntimeState, debug_offsets.interpreter_state.threads_head);
  OFFSET(thread.frame, PyThreadState, current_frame);
  OFFSET(frame.code, _PyInterpreterFrame, f_executable);
  OFFSET(frame.instruction, _PyInterpreterFrame, instr_ptr);
#else
  OFFSET(runtime.first_interpreter, _PyRuntimeState, interpreters.head);
  OFFSET(runtime.next_interpreter, PyInterpreterState, next);
  OFFSET(thread.cframe, PyThreadState, cframe);
#endif
  OFFSET(thread.next, PyThreadState, next);
  OFFSET(thread.id, PyThreadState, thread_id);

#if PY_MINOR_VERSION == 10
  OFFSET(runtime.first_thread, PyInterpreterState, tstate_head);
  OFFSET(thread.frame, PyThreadState, frame);
  OFFSET(frame.previous, PyFrameObject, f_back);
  OFFSET(frame.code, PyFrameObject, f_code);
  OFFSET(frame.globals, PyFrameObject, f_globals);
  OFFSET(frame.locals, PyFrameObject, f_locals);
  OFFSET(frame.instruction, PyFrameObject, f_lasti);
  OFFSET(frame.variables, PyFrameObject, f_localsplus);
  OFFSET(code.variable_names, PyCodeObject, co_varnames);
  OFFSET(code.cell_names, PyCodeObject, co_cellvars);
  OFFSET(code.free_names, PyCodeObject, co_freevars);
#else
  OFFSET(frame.previous, _PyInterpreterFrame, previous);
  OFFSET(frame.globals, _PyInterpreterFrame, f_globals);
  OFFSET(frame.locals, _PyInterpreterFrame, f_locals);
  OFFSET(frame.variables, _PyInterpreterFrame, localsplus);
  OFFSET(code.bytecode, PyCodeObject, co_code_adaptive);
  OFFSET(code.variable_names, PyCodeObject, co_localsplusnames);
  OFFSET(code.variable_kinds, PyCodeObject, co_localspluskinds);
  OFFSET(shared_keys, PyHeapTypeObject, ht_cached_keys);
#endif

#if PY_MINOR_VERSION == 11 || PY_MINOR_VERSION == 12
  OFFSET(runtime.first_thread, PyInterpreterState, threads.head);
  OFFSET(thread.frame, _PyCFrame, current_frame);
  OFFSET(frame.code, _PyInterpreterFrame, f_code);
  OFFSET(frame.instruction, _PyInterpreterFrame, prev_instr);
#endif

#if PY_MINOR_VERSION >= 12
  OFFSET(frame.owner, _PyInterpreterFrame, owner);
#endif
#if PY_MINOR_VERSION >= 14
  SHOW(first_shim_owner, FRAME_OWNED_BY_INTERPRETER);
  SHOW(frame.tag_bits, Py_TAG_BITS);
#elif PY_MINOR_VERSION >= 12
  SHOW(first_shim_owner, FRAME_OWNED_BY_CSTACK);
#endif

  OFFSET(code.flags, PyCodeObject, co_flags);
  OFFSET(code.filename, PyCodeObject, co_filename);
  OFFSET(code.name, PyCodeObject, co_name);
  OFFSET(string.length, PyASCIIObject, length);
  OFFSET(string.state, PyASCIIObject, state);
  SHOW(string.ascii_data, sizeof(PyASCIIObject));
  SHOW(string.compact_data, sizeof(PyCompactUnicodeObject));
  OFFSET(tuple_items, PyTupleObject, ob_item);
}
