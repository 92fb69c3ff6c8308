"""Answers `p t[1]`, `p t.sum()` and `p a - b` from the core, and adds `$tensor("EXPRESSION")`."""

from __future__ import annotations

import gdb
import gdb.xmethod

from . import breakpoints, core, results

_REFERENCE_CODES = (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)

# GDB takes an operand only if a worker has named its type, and does not say what the operand is.
_MOST_OPERAND_TYPES = 32


def _operand(value: gdb.Value) -> gdb.Value | int | str:
    if value.type.strip_typedefs().code in _REFERENCE_CODES:
        value = value.referenced_value()
    code = value.type.strip_typedefs().code
    if code == gdb.TYPE_CODE_STRUCT:
        return results.id_of(value) or value
    return repr(float(value) if code == gdb.TYPE_CODE_FLT else int(value))


class _Worker(gdb.xmethod.XMethodWorker):
    def __init__(self, method: str, parameters: list[gdb.Type]) -> None:
        self._method = method
        self._parameters = parameters

    def get_arg_types(self) -> list[gdb.Type]:
        return self._parameters

    def get_result_type(self, *arguments: gdb.Value) -> gdb.Type:
        # GDB also asks this of the operands that `&&` skips, which may be out of range.
        try:
            return self(*arguments).type
        except (gdb.error, gdb.GdbError):
            return gdb.lookup_type("double")

    def __call__(self, *arguments: gdb.Value) -> gdb.Value:
        this, *rest = arguments
        operands = [_operand(value) for value in (this.dereference(), *rest)]
        return results.to_value(core.apply_method(self._method, operands))


def _tensor_types(own: gdb.Type) -> list[gdb.Type]:
    """The types that a second operand may have: the first's, a result's, or a local variable's."""
    types = [own]
    try:
        types.append(results.carrier())
        block: gdb.Block | None = gdb.selected_frame().block()
    except (RuntimeError, gdb.GdbError):
        return types
    while block is not None and not block.is_static and len(types) < _MOST_OPERAND_TYPES:
        for symbol in block:
            if symbol.type is None or not (symbol.is_variable or symbol.is_argument):
                continue
            type_ = symbol.type.strip_typedefs()
            type_ = type_.target() if type_.code in _REFERENCE_CODES else type_
            if core.method_signatures(type_, "operator+") and type_ not in types:
                types.append(type_)
        block = block.superblock
    return types


def _parameter_lists(signature: str, own: gdb.Type) -> list[list[gdb.Type]]:
    if signature == "t":
        return [[type_] for type_ in _tensor_types(own)]
    # GDB prefers the program's method if it fits the arguments better, so each usual type is offered.
    names = ["double", "float"] if signature == "r" else ["long", "int", "unsigned long"]
    return [[gdb.lookup_type(name)] * len(signature) for name in names]


class _Matcher(gdb.xmethod.XMethodMatcher):
    def match(self, class_type: gdb.Type, method_name: str) -> list[gdb.xmethod.XMethodWorker]:
        is_result = results.is_carrier(class_type)
        return [
            _Worker(method_name, parameters)
            for signature in core.method_signatures(None if is_result else class_type, method_name)
            for parameters in _parameter_lists(signature, class_type)
        ]


class _Tensor(gdb.Function):
    """Evaluates an expression as 'tensor print' does, as in $tensor("max(abs(a - b))")."""

    def invoke(self, expression: gdb.Value) -> gdb.Value:  # type: ignore[override]
        return results.to_value(core.evaluate(breakpoints.text_of(expression)))


def register() -> None:
    gdb.xmethod.register_xmethod_matcher(None, _Matcher("tensorpeek"), replace=True)
    _Tensor("tensor")
