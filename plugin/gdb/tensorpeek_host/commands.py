"""The `tensor` commands, and `set print OPTION`."""

from __future__ import annotations

import gdb

from . import core

_CHUNK = 1 << 16  # GDB notices Ctrl-C only between writes.


class _Setting(gdb.Parameter):
    def __init__(self, name: str, help_text: str) -> None:
        self._name = name
        self.__doc__ = help_text
        self.set_doc = f"Set the {name} of tensors."
        self.show_doc = f"Show the {name} of tensors."
        # The setting is a string, so that the core parses it as it does for `tensor set`.
        super().__init__(f"print {name}", gdb.COMMAND_DATA, gdb.PARAM_STRING_NOESCAPE)

    def get_set_string(self) -> str:
        _run("set", f"{self._name} {self.value}")
        return ""

    def get_show_string(self, _stored: str) -> str:
        value = next(value for name, _, value, _ in core.options() if name == self._name)
        return f"The {self._name} of tensors is {value}."


_settings: dict[str, _Setting] = {}


def _update_settings() -> None:
    """Keeps GDB's own copy of each value current, because `with` saves and restores that copy."""
    for name, _, _, stored in core.options():
        _settings[name].value = stored


def _show_lines(text: str) -> None:
    # GDB's pager counts bytes as columns, so it would count each line of a picture as several.
    width = None if text.isascii() else gdb.parameter("width")
    try:
        if width:
            gdb.execute("set width 0")
        for start in range(0, len(text), _CHUNK):
            gdb.write(text[start : start + _CHUNK])
        gdb.write("\n")
    finally:
        if width:
            gdb.execute(f"set width {width}")


def reply_to(command: str, line: str) -> str:
    try:
        return core.run(command, line)
    finally:
        _update_settings()


def _run(command: str, line: str) -> None:
    try:
        text = reply_to(command, line)
    except KeyboardInterrupt:
        raise gdb.GdbError("interrupted") from None
    try:
        if text:
            _show_lines(text)
    except KeyboardInterrupt:
        raise gdb.GdbError("\ninterrupted") from None


class _Command(gdb.Command):
    def __init__(self, name: str, help_text: str, takes_file: bool) -> None:
        self._name = name
        self._operand = gdb.COMPLETE_FILENAME if takes_file else gdb.COMPLETE_EXPRESSION
        self.__doc__ = help_text
        super().__init__(f"tensor {name}", gdb.COMMAND_DATA)

    def invoke(self, argument: str, _from_tty: bool) -> None:
        _run(self._name, argument)

    def complete(self, text: str, word: str | None) -> list[str] | int:
        words = core.complete(self._name, text)
        if words is None:
            return self._operand
        # GDB's idea of the word being completed may start later than ours, as after `--`.
        typed = len(text.rpartition(" ")[2])
        return [candidate[typed - len(word or "") :] for candidate in words]


class _Group(gdb.Command):
    def __init__(self, help_text: str) -> None:
        self.__doc__ = help_text
        super().__init__("tensor", gdb.COMMAND_DATA, prefix=True)

    def invoke(self, argument: str, _from_tty: bool) -> None:
        if argument:
            _run(argument.split()[0], "")
        gdb.execute("help tensor")


class _Answer(gdb.Function):
    """Runs 'tensor answer' on the file of this number in the folder $_tensor_questions.

    An MI front end chooses the frame for an expression, but not for a command. The argument is a
    number because a string would, in Rust, be allocated in the program."""

    def invoke(self, number: gdb.Value) -> int:  # type: ignore[override]
        folder = gdb.convenience_variable("_tensor_questions")
        if folder is None:
            raise gdb.GdbError("$_tensor_questions does not name a folder")
        _run("answer", f'"{folder.string()}/{int(number)}"')
        return 0


def register() -> None:
    _Answer("_tensor_answer")
    summary, commands = core.commands()
    _Group(summary)
    for command in commands:
        _Command(*command)
    for name, help_text, _, _ in core.options():
        _settings[name] = _Setting(name, help_text)
        if "_" in name:
            for verb in ("set", "show"):
                gdb.execute(f"alias -a {verb} print {name.replace('_', '-')} = {verb} print {name}")
    _update_settings()
