"""Adds what GDB's debug adapter lacks: an expression for each row, and editing for every dtype.

The adapter is a Python package with no hooks, so this wraps four of its functions. It changes only
the replies about tensors, and does nothing if the functions are not there.
"""

from __future__ import annotations

import re
import sys
from typing import Any, Callable, Iterator

import gdb

from .printers import ResultPrinter, RowPrinter, TensorPrinter

_NAME = re.compile(r"[A-Za-z_]\w*")
_PATH = re.compile(r"\*?[A-Za-z_]\w*((\.|->|::)\w+|\[\w+\])*")
_RESULT = re.compile(r'\$tensor\("((?:(?!--)[^"\\])*)"\)')
_RANGE = re.compile(r"\[(\d+)\.\.(\d+)\]")
_INDEX = re.compile(r"\[?(\d+)\]?")
_SEQUENCE = re.compile(r"std::(__\w+::)?(vector|array|span)<")
_REFERENCE_CODES = (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)


def _field(reference: Any, name: str) -> Any:
    """Later versions have made the fields private."""
    return getattr(reference, f"_{name}", getattr(reference, name, None))


def _operand_of(tensor: Any) -> str | None:
    """Returns what a subscript can follow in tensorpeek's expressions."""
    path: str | None = _field(tensor, "tensorpeek_path")
    if not isinstance(_field(tensor, "printer"), TensorPrinter):
        return path
    value = _field(tensor, "value")
    code = value.type.strip_typedefs().code
    if path:
        return f"(*{path})" if code == gdb.TYPE_CODE_PTR else path
    if code == gdb.TYPE_CODE_PTR or code in _REFERENCE_CODES:
        value = value.referenced_value()
    return f"(*({value.type} *){int(value.address):#x})" if value.address else None


def _label_row(parent: Any, child: Any, name: str) -> None:
    operand = _operand_of(parent)
    if not operand or not (
        name.startswith("[") or isinstance(_field(child, "printer"), RowPrinter)
    ):
        return
    if bounds := _RANGE.fullmatch(name):
        own = f"{operand}[{bounds[1]}:{int(bounds[2]) + 1}]"
    elif name.startswith("["):
        own = operand + name
    else:
        own = operand if name == "tensor" else f"{operand}.{name}"
    # The children of a range are named by their indices in the whole axis.
    child.tensorpeek_path = operand if bounds else own
    child.tensorpeek_expression = f'$tensor("{own}")'


def _path_of_child(parent: Any, name: str) -> str | None:
    """Only what the language defines is followed, as a printer may name its children anything."""
    value, path = _field(parent, "value"), _field(parent, "tensorpeek_path")
    if not isinstance(value, gdb.Value):  # The parent is a scope.
        return name if _NAME.fullmatch(name) else None
    if not path:
        return None
    type_ = value.type.strip_typedefs()
    is_raw = type(_field(parent, "printer")).__name__.startswith("NoOp")
    if is_raw and name == "value" and type_.code in (gdb.TYPE_CODE_PTR, *_REFERENCE_CODES):
        return f"(*{path})" if type_.code == gdb.TYPE_CODE_PTR else str(path)
    if type_.code in _REFERENCE_CODES:
        type_ = type_.target().strip_typedefs()
    index = _INDEX.fullmatch(name)
    if index and (type_.code == gdb.TYPE_CODE_ARRAY or _SEQUENCE.match(type_.tag or "")):
        return f"{path}[{index[1]}]"
    if is_raw and type_.code == gdb.TYPE_CODE_STRUCT:
        is_member = any(field.name == name and not field.is_base_class for field in type_.fields())
        return f"{path}.{name}" if is_member else None
    return None


def _fetch_children(own: Callable[..., Any], parent: Any, *arguments: Any) -> Iterator[Any]:
    is_ours = isinstance(_field(parent, "printer"), (TensorPrinter, RowPrinter, ResultPrinter))
    for child in own(parent, *arguments):
        name = str(_field(child, "name"))
        if is_ours:
            _label_row(parent, child, name)
        else:
            child.tensorpeek_path = path = _path_of_child(parent, name)
            if path and isinstance(_field(child, "printer"), TensorPrinter):
                # GDB would call the program to index a container.
                is_indexed = "[" in path
                child.tensorpeek_expression = (
                    f'$tensor("{_operand_of(child)}")' if is_indexed else path
                )
        yield child


def _to_object(own: Callable[..., Any], reference: Any) -> Any:
    result = own(reference)
    if expression := _field(reference, "tensorpeek_expression"):
        result["evaluateName"] = expression
    return result


def _assign(own: Callable[..., Any], reference: Any, value: gdb.Value) -> None:
    printer = _field(reference, "printer")
    if isinstance(printer, RowPrinter):
        printer.assign(value)
    else:
        own(reference, value)


def _evaluate(own: Callable[..., Any], expression: str, *arguments: Any) -> Any:
    result = own(expression, *arguments)
    computed = _RESULT.fullmatch(expression)
    if result.get("variablesReference") and (computed or _PATH.fullmatch(expression)):
        reference = sys.modules["gdb.dap.varref"].find_variable(result["variablesReference"])
        path = computed[1] if computed else expression
        is_postfix = _PATH.fullmatch(path) and not path.startswith("*")
        reference.tensorpeek_path = path if is_postfix else f"({path})"
    return result


def _wrap(owner: object, name: str, wrapper: Callable[..., Any]) -> None:
    if own := getattr(owner, name, None):
        setattr(owner, name, lambda *arguments: wrapper(own, *arguments))


def register() -> None:
    def wrap_adapter(_event: object = None) -> None:
        gdb.events.stop.disconnect(wrap_adapter)
        references = sys.modules.get("gdb.dap.varref")
        _wrap(getattr(references, "BaseReference", None), "fetch_children", _fetch_children)
        _wrap(getattr(references, "VariableReference", None), "to_object", _to_object)
        _wrap(getattr(references, "VariableReference", None), "assign", _assign)
        _wrap(sys.modules.get("gdb.dap.evaluate"), "_evaluate", _evaluate)

    # GDB may read its init files before it imports the adapter.
    gdb.events.stop.connect(wrap_adapter)
    if "gdb.dap.evaluate" in sys.modules:
        wrap_adapter()
