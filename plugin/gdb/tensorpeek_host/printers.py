"""The pretty-printer: text for the console, and a tree for MI and DAP."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Callable, Iterator, Tuple

import gdb
import gdb.printing

from . import context, core, elements, mi, results

Child = Tuple[str, gdb.Value]

_REFERENCE_CODES = (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)
_NUMBER_CODES = (gdb.TYPE_CODE_FLT, gdb.TYPE_CODE_INT, gdb.TYPE_CODE_BOOL)

# A row has no type in the program, so it is represented by a `void *` that no program could use.
_ROW_TAG = 0x7E50 << 48

_IVALUE, _TENSOR_LIST = "c10::IValue", "c10::ArrayRef<at::Tensor>"  # see views/display.h

_HIDES_TEXT_OF_PARENTS = core.gdb_version() < 14

_Base = object if TYPE_CHECKING else getattr(gdb, "ValuePrinter", object)


def _row(node: int) -> gdb.Value:
    return gdb.Value(_ROW_TAG | node).cast(gdb.lookup_type("void").pointer())


class _Printer(_Base):  # type: ignore[misc,valid-type]
    """GDB would print children after the text, so they exist only for MI and DAP. Those ask for
    the text or the children first, whereas the console begins with `display_hint`."""

    _for_console: bool | None = None
    _hints = 0
    _has_listed = False
    _text_getter: int | None = None

    def _node(self) -> int:
        raise NotImplementedError

    def _location(self) -> mi.Location:
        raise NotImplementedError

    def _member(self, name: str) -> gdb.Value:
        raise NotImplementedError

    def _note_caller(self, is_console: bool) -> bool:
        if self._for_console is None:
            self._for_console = is_console
        return self._for_console

    def display_hint(self) -> None:
        self._note_caller(True)
        self._hints += 1

    def _is_asked_for_text(self) -> bool:
        """Before 14, MI shows `{...}` if it finds `children` when it wants the text. It wants the
        text of a new printer first, which identifies the function to hide them from."""
        caller = core.caller_of_has_attr()
        if self._text_getter is None:
            self._text_getter = caller
        return caller != 0 and caller == self._text_getter

    def __getattr__(self, name: str) -> Callable[[], Iterator[Child]]:
        if name != "children":
            raise AttributeError(name)
        # libstdc++'s printer of an optional would adopt the children, and print them all.
        caller = sys._getframe().f_back
        is_adopter = caller is not None and caller.f_globals.get("__name__", "").startswith(
            "libstdcxx"
        )
        if (
            self._note_caller(is_adopter)
            or (_HIDES_TEXT_OF_PARENTS and self._is_asked_for_text())
            or not self.num_children()
        ):
            raise AttributeError(name)
        return self._children

    def _children(self) -> Iterator[Child]:
        # An update makes a new printer, and takes all of its children with no other call between.
        hints = -1 if self._has_listed else self._hints
        self._has_listed = True
        children = map(self.child, range(self.num_children()))
        return mi.without_renaming(
            self._location(), children, is_update=lambda: self._hints == hints
        )

    def num_children(self) -> int:
        return core.child_count(self._node())

    def child(self, index: int) -> Child:
        name, node, stored = core.child_at(self._node(), index)
        if not node:
            return name, self._member(name)
        address, c_type = stored or (0, "")
        if c_type and (element := elements.in_memory(node, address, c_type)) is not None:
            return name, element
        location = mi.row_locations[node] = (*self._location(), name)
        if stored and "gdb.dap" not in sys.modules:
            # Tensors with no address of their own have one location, so the element's tells them apart.
            return name, elements.in_variable(node, _row(node), (*location, address))
        return name, _row(node)


class _RootPrinter(_Printer):
    def __init__(self, value: gdb.Value) -> None:
        self._value = value
        self._tree = (-1, 0)  # a stop, and the root node for it

    def _open(self) -> int:
        raise NotImplementedError

    def _node(self) -> int:
        if self._tree[0] != core.stops():
            try:
                self._tree = core.stops(), self._open()
            except gdb.error:
                return 0  # Node 0 has no children, and the text gives the reason.
        return self._tree[1]

    def _location(self) -> mi.Location:
        return (int(self._value.address or 0),)

    def _member(self, name: str) -> gdb.Value:
        return self._value[name]


class TensorPrinter(_RootPrinter):
    _first_text: str | None = (
        None  # A pane asks for it with the children, so both are read at once.
    )

    def _open(self) -> int:
        root, self._first_text = core.open_tree(self._value)
        return root

    def _text(self, full: bool) -> str:
        if not self._for_console:
            self._node()
        text, self._first_text = self._first_text, None
        return core.show(self._value, full) if text is None else text

    def to_string(self) -> str:
        full = self._note_caller(False) and context.is_asked_for(self._value, _ROW_TAG)
        try:
            text = self._text(full)
        except gdb.error as error:
            return f"<{error}>"
        if self._value.type.strip_typedefs().code != gdb.TYPE_CODE_PTR:
            return text
        return f"({self._value.type}) " * full + f"{int(self._value):#x} {text}"


class _ListPrinter(TensorPrinter):
    """The text of a list is only its size, so the console shows its children too."""

    def __getattr__(self, name: str) -> Callable[[], Iterator[Child]]:
        if name == "children" and self._for_console:
            return lambda: map(self.child, range(self.num_children()))
        return super().__getattr__(name)


class RowPrinter(_Printer):
    def __init__(self, node: int) -> None:
        self._id = node

    def _node(self) -> int:
        return self._id

    def _location(self) -> mi.Location:
        return mi.row_locations.get(self._id, ())

    def assign(self, value: gdb.Value) -> None:
        elements.assign(self._id, value)

    def to_string(self) -> str:
        self._note_caller(False)
        if context.measured_stacks is not None:
            context.measured_stacks.append(core.native_callers())
        return core.node_text(self._node())


class _RefusalPrinter(RowPrinter):
    def __init__(self, text: str) -> None:
        super().__init__(0)
        self._text = text

    def to_string(self) -> str:
        return self._text


class ResultPrinter(_RootPrinter):
    def __init__(self, value: gdb.Value, id_: int) -> None:
        super().__init__(value)
        self._id = id_

    def _open(self) -> int:
        return core.open_result(self._id)

    def _location(self) -> mi.Location:
        return ()

    def to_string(self) -> str:
        full = self._note_caller(False) and context.is_asked_for(self._value, _ROW_TAG)
        return core.result_text(self._id, full)


class _Lookup(gdb.printing.PrettyPrinter):
    """This has a subprinter for each library, for `disable pretty-printer global tensorpeek;LIBRARY`."""

    def __init__(self) -> None:
        self._libraries = {name: gdb.printing.SubPrettyPrinter(name) for name in core.libraries()}
        super().__init__("tensorpeek", list(self._libraries.values()))

    def _shows(self, type_: gdb.Type) -> bool:
        library = core.library(type_)
        return library is not None and self._libraries[library].enabled

    def __call__(self, value: gdb.Value) -> _Printer | None:
        # GDB asks about every value that it prints, so this must reject other types quickly.
        outer = value.type.strip_typedefs()
        code = outer.code
        if code == gdb.TYPE_CODE_PTR:
            return self._for_pointer(value, outer.target())
        if code == gdb.TYPE_CODE_STRUCT or code in _REFERENCE_CODES:
            type_ = value.type if code == gdb.TYPE_CODE_STRUCT else outer.target()
            if results.is_carrier(type_):
                id_ = results.id_of(
                    value if code == gdb.TYPE_CODE_STRUCT else value.referenced_value()
                )
                return ResultPrinter(value, id_) if id_ else None
            return _for_struct(value, type_) if self._shows(type_) else None
        return _for_number(value) if code in _NUMBER_CODES else None

    def _for_pointer(self, value: gdb.Value, target: gdb.Type) -> _Printer | None:
        bare = target.strip_typedefs()
        if bare.code != gdb.TYPE_CODE_VOID:
            is_tensor = self._shows(target) and bare.tag not in (_IVALUE, _TENSOR_LIST)
            return TensorPrinter(value) if is_tensor and _pointer_value(value) else None
        word = _pointer_value(value)
        is_row = word >> 48 == _ROW_TAG >> 48 and value.address is None
        return RowPrinter(word ^ _ROW_TAG) if is_row else None


def _for_number(value: gdb.Value) -> _Printer | None:
    try:
        node = elements.node_of(value)
    except gdb.GdbError as error:
        return _RefusalPrinter(f"<{error}>")
    return RowPrinter(node) if node else None


def _for_struct(value: gdb.Value, type_: gdb.Type) -> _Printer | None:
    name = type_.strip_typedefs().tag
    if name == _TENSOR_LIST:
        return _ListPrinter(value)
    try:
        return None if name == _IVALUE and not core.show(value, False) else TensorPrinter(value)
    except gdb.error:
        return None


def _pointer_value(value: gdb.Value) -> int:
    try:
        return int(value)
    except gdb.error:
        return 0


def register() -> None:
    lookup = _Lookup()
    gdb.printing.register_pretty_printer(None, lookup, replace=True)

    def put_first(_event: object = None) -> None:
        """GDB asks the printers of each file, then the program's, and the global ones last."""
        for objfile in gdb.objfiles()[:1]:
            others = [printer for printer in objfile.pretty_printers if printer is not lookup]
            objfile.pretty_printers = [lookup, *others]

    put_first()
    for event in (gdb.events.new_objfile, gdb.events.stop, gdb.events.before_prompt):
        event.connect(put_first)
