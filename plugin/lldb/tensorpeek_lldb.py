"""What LLDB takes only from Python: type matching, children, raw command lines and saved callbacks.

The plugin imports this file itself. Each method hands LLDB's objects to the C++ by address.
"""

from __future__ import annotations

import functools
import os
import sys
import threading
from ctypes import (
    CDLL,
    CFUNCTYPE,
    POINTER,
    addressof,
    c_bool,
    c_char,
    c_char_p,
    c_int,
    c_int64,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any, Callable

import lldb
import tensorpeek_script

_host = CDLL(os.path.join(os.path.dirname(__file__), "libtensorpeek_host.so"))
_Visitor = CFUNCTYPE(None, c_char_p, c_char_p, c_char_p)
_Taker = CFUNCTYPE(None, c_char_p)
_Allocator = CFUNCTYPE(c_void_p, c_uint64)
_returned = threading.local()


def _function(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    return CFUNCTYPE(result, *parameters)((f"tensorpeek_python_{name}", _host))


_is_tensor = _function("is_tensor", c_bool, c_void_p)
_handle_of = _function("handle", c_void_p, c_void_p)
_open = _function("open", c_uint64, c_void_p, POINTER(c_uint32), POINTER(c_bool))
_index = _function("index", c_int64, c_void_p, c_uint64, c_char_p)
_child = _function("child", c_bool, c_void_p, c_uint64, c_uint64, c_void_p)
_run = _function("run", None, c_void_p, c_void_p, c_char_p, c_char_p, c_void_p)
_should_stop = _function("should_stop", c_bool, c_void_p, c_void_p, c_char_p)
_should_stop_at_write = _function("should_stop_at_write", c_bool, c_void_p, c_void_p, c_int)
_reply = _function("reply", c_bool, c_void_p, c_void_p, c_char_p, c_char_p, _Taker)
_npy = _function("npy", c_bool, c_void_p, c_void_p, c_char_p, _Allocator, _Taker)


def tensor_find(frame: lldb.SBFrame, location: lldb.SBBreakpointLocation, test: bytes) -> bool:
    return bool(_should_stop(int(frame.this), int(location.this), test))


def tensor_watch(
    frame: lldb.SBFrame, watchpoint: lldb.SBWatchpoint, _text: bytes, key: int
) -> bool:
    return bool(_should_stop_at_write(int(frame.this), int(watchpoint.this), key))


def is_tensor(type_: lldb.SBType, _session: object) -> bool:
    return bool(_is_tensor(int(type_.this)))


class Children:
    def __init__(self, value: lldb.SBValue, _session: object) -> None:
        self._value = _handle_of(int(value.this))
        self._kept = value if self._value == int(value.this) else None  # see unowned.h
        self._count, self._is_listed = c_uint32(), c_bool()
        self._node = 0
        self._children: list[lldb.SBValue] = []  # LLDB points to these, but does not own them.

    def _handle(self) -> tuple[int, int]:
        self._node = self._node or _open(self._value, self._count, self._is_listed)
        return self._value, self._node

    def update(self) -> bool:
        self._node = 0
        self._children.clear()
        return False

    def has_children(self) -> bool:
        return self._handle()[1] != 0 and self._is_listed.value

    def num_children(self) -> int:
        return self._count.value if self._handle()[1] else 0

    def get_child_index(self, name: str) -> int:
        return int(_index(*self._handle(), name.encode()))

    def get_child_at_index(self, index: int) -> lldb.SBValue:
        # LLDB never frees the object that it is given, so each thread has one to fill again.
        if not hasattr(_returned, "child"):
            _returned.child = lldb.SBValue()
        if _child(*self._handle(), index, int(_returned.child.this)):
            self._children.append(lldb.SBValue(_returned.child))
        return _returned.child


def _compile_session_line_once() -> None:
    """Before each call of a provider, LLDB has an interactive console run the same line, to set
    `lldb.debugger`. Compiling that line takes a third of the call's time."""
    main = vars(sys.modules["__main__"])
    run_in_console = main.get("run_one_line")
    compiled = functools.lru_cache(lambda line: compile(line, "<lldb>", "exec"))

    def run_one_line(names: dict[str, Any], line: str) -> None:
        if line.startswith("lldb.debugger_unique_id = ") and "lldb" in names:
            exec(compiled(line), names)
        elif run_in_console:
            run_in_console(names, line)

    if run_in_console:
        main["run_one_line"] = run_one_line


def _define_command(name: bytes, summary: bytes, details: bytes) -> None:
    class Command:
        def __init__(self, _debugger: lldb.SBDebugger, _session: object) -> None:
            pass

        def __call__(
            self,
            debugger: lldb.SBDebugger,
            line: str,
            context: lldb.SBExecutionContext,
            result: lldb.SBCommandReturnObject,
        ) -> None:
            _run(int(debugger.this), int(context.this), name, line.encode(), int(result.this))

        def get_short_help(self) -> str:
            return summary.decode()

        def get_long_help(self) -> str:
            return details.decode()

    globals()[f"Command_{name.decode()}"] = Command


def __lldb_init_module(first: lldb.SBDebugger, _session: object) -> None:
    """Connects the module `tensorpeek` to LLDB."""
    first_id = first.GetID()

    def call(function: Callable[..., bool], frame: lldb.SBFrame | None, *arguments: object) -> str:
        frame = frame if frame is not None else lldb.SBFrame()
        debugger = (
            frame.GetThread().GetProcess().GetTarget().GetDebugger()
            or lldb.debugger
            or lldb.SBDebugger.FindDebuggerWithID(first_id)
        )
        texts: list[bytes] = []
        succeeded = function(int(debugger.this), int(frame.this), *arguments, _Taker(texts.append))
        text = b"".join(texts).decode(errors="replace")
        if not succeeded:
            raise tensorpeek_script.Error(text)
        return text

    def npy_of(line: str, frame: lldb.SBFrame | None) -> bytearray:
        buffers = []

        def allocate(size: int) -> int | None:
            try:
                buffers.append(bytearray(size))
            except MemoryError:
                return None
            return addressof(c_char.from_buffer(buffers[0]))

        call(_npy, frame, line.encode(), _Allocator(allocate))
        return buffers[0]

    def run(name: str, line: str, frame: lldb.SBFrame | None) -> str:
        return call(_reply, frame, name.encode(), line.encode())

    tensorpeek_script.connect(run, npy_of)


# Some packages of LLDB find an empty module under its name. The plugin then goes without Python.
if hasattr(lldb, "SBValue"):
    _compile_session_line_once()
    _function("list_commands", None, _Visitor)(_Visitor(_define_command))
