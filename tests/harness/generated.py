"""Seeded programs with arrays of many types and forms, which print their own elements."""

import itertools
import math
import random
from dataclasses import dataclass

# Each with its dtype, or None where tensorpeek must refuse it.
C_TYPES = {
    "float": "float32", "double": "float64", "signed char": "int8", "unsigned char": "uint8",
    "short": "int16", "unsigned short": "uint16", "int": "int32", "unsigned": "uint32",
    "long": "int64", "unsigned long long": "uint64", "bool": "bool", "real": "float64",
    "volatile int": "int32", "enum level": "int32", "long double": "float64", "__int128": None,
}  # fmt: skip
FORTRAN_TYPES = {
    "real(4)": "float32", "real(8)": "float64", "integer(1)": "int8", "integer(2)": "int16",
    "integer(4)": "int32", "integer(8)": "int64", "complex(4)": "complex64", "real(16)": "float64",
}  # fmt: skip


@dataclass
class Case:
    operand: str
    dtype: str | None
    shape: list
    # Whether the debugger may ask for a shape: LLDB has no bounds for an array of variable length.
    is_variable: bool = False


def _indices(shape):
    return itertools.product(*map(range, shape))


def _brackets(sizes):
    return "".join(f"[{size}]" for size in sizes)


def _nested(template, element, shape):
    for size in reversed(shape):
        element = template.format(element, size)
    return element


def _c_form(form, name, element, shape):
    """Its declaration, the program's expression for the array, and the operand that names it."""
    flat = f"--shape {','.join(map(str, shape))}"
    sizes, variable = _brackets(shape), _brackets(f"zero + {size}" for size in shape)
    rows = _brackets(shape[1:])
    allocation = f"calloc({math.prod(shape) + 1}, 16)"
    return {
        "local": (f"{element} {name}{sizes};", name, name),
        "static": (f"static {element} {name}{sizes};", name, name),
        "typedef": (f"typedef {element} {name}_t{sizes}; {name}_t {name};", name, name),
        "member": (f"struct {{ char pad; {element} x{sizes}; }} {name};", f"{name}.x", f"{name}.x"),
        "variable": (f"{element} {name}{variable};", name, name),
        "row": (f"{element} {name}[3]{sizes};", f"{name}[2]", f"{name}[2]"),
        "pointer to rows": (f"{element} {name}_all[2]{sizes}; {element} (*{name}){sizes} = {name}_all;", f"{name}[1]", f"{name}[1]"),
        "pointer to variable rows": (f"{element} {name}_all[2]{variable}; {element} (*{name}){variable}; *(void**)&{name} = (void*){name}_all;", f"{name}[1]", f"{name}[1]"),
        "heap": (f"{element} (*{name}){rows} = ({element} (*){rows}){allocation};", name, f"{name} {flat}"),
        "flexible": (f"struct {name}_t {{ int n; {element} x[]{rows}; }} *{name} = (struct {name}_t*){allocation};", f"{name}->x", f"{name}->x {flat}"),
        "std::array": (f"{_nested('std::array<{}, {}>', element, shape)} {name};", name, name),
        "std::vector": (f"std::vector<{_nested('std::array<{}, {}>', element, shape[1:])}> {name}({shape[0]});", name, name),
        "reference": (f"{element} {name}_all{sizes}; auto& {name} = {name}_all;", name, name),
    }[form]  # fmt: skip


C_FORMS = ["local", "static", "typedef", "member", "variable", "row", "pointer to rows", "pointer to variable rows", "heap", "flexible"]  # fmt: skip
CPP_FORMS = [*C_FORMS, "std::array", "std::vector", "reference"]


def c_program(seed, is_cpp):
    """The source, whose output is a line of elements for each of the cases."""
    generator, lines, cases = random.Random(seed), [], []
    for number, form in enumerate((CPP_FORMS if is_cpp else C_FORMS) * 4):
        element = generator.choice(list(C_TYPES))
        if form == "std::vector" and element in ("bool", "volatile int"):
            element = "float"
        shape = [generator.randint(1, 4) for _ in range(generator.randint(1, 3))]
        declaration, array, operand = _c_form(form, f"a{number}", element, shape)
        lines.append(declaration)
        for index in _indices(shape):
            place = array + _brackets(index)
            value = generator.randint(0, 1) if element == "bool" else generator.randint(-99, 99) / 4
            value = abs(value) if "unsigned" in element else value
            lines.append(
                f'{place} = ({element.replace("volatile ", "")}){value}; printf("%g ", (double){place});'
            )
        lines.append('puts("");')
        cases.append(Case(operand, C_TYPES[element], shape, "variable" in form))
    headers = ["stdbool.h", "stdio.h", "stdlib.h", *["array", "vector"] * is_cpp]
    source = [
        *(f"#include <{header}>" for header in headers),
        "typedef double real; enum level { lowest = -1000, highest = 1000 };",
        "int main(int argc, char** argv) {", "int zero = argc - 1;", *lines, "fflush(stdout);",
        "return 0;  // break: main", "}",
    ]  # fmt: skip
    return "\n".join(source) + "\n", cases


def fortran_program(seed):
    generator, declarations, statements, cases = random.Random(seed), [], [], []
    forms = ["explicit", "allocatable", "section", "component", "sliced in the debugger"]
    for number, form in enumerate(forms * 6):
        name, element = f"a{number}", generator.choice(list(FORTRAN_TYPES))
        shape = [generator.randint(1, 4) for _ in range(generator.randint(1, 3))]
        lows = [generator.randint(-3, 3) for _ in shape]
        bounds = ",".join(f"{low}:{low + size - 1}" for low, size in zip(lows, shape, strict=True))
        colons = ",".join(":" * len(shape))
        whole = operand = name
        if form == "explicit":
            declarations.append(f"{element} :: {name}({bounds})")
        elif form == "allocatable":
            declarations.append(f"{element}, allocatable :: {name}({colons})")
            statements.append(f"allocate({name}({bounds}))")
        elif form == "component":
            declarations += [f"type t{name}", "integer :: pad", f"{element} :: x({bounds})", "end type", f"type(t{name}) :: {name}"]  # fmt: skip
            whole = operand = f"{name}%x"
        else:
            steps = [generator.choice([1, 2, -1, -2]) if size > 1 else 1 for size in shape]
            cuts = ",".join(f"{1 + 8 * (step < 0)}:{1 + 8 * (step < 0) + step * (size - 1)}:{step}" for size, step in zip(shape, steps, strict=True))  # fmt: skip
            whole, lows = f"{name}_all", [1] * len(shape)
            declarations += [f"{element}, target :: {whole}({','.join('9' * len(shape))})", f"{element}, pointer :: {name}({colons})"]  # fmt: skip
            statements.append(f"{name} => {whole}({cuts})")
            operand = name if form == "section" else f"{whole}({cuts})"
        statements.append(f"{whole} = reshape([(mod(i * {generator.randint(3, 40)}, 101) - 50, i = 1, size({whole}))], shape({whole}))")  # fmt: skip
        for index in _indices(shape):
            place = ",".join(str(low + i) for low, i in zip(lows, index, strict=True))
            array = whole if form == "component" else name
            statements.append(f"write(*, '(i5)', advance='no') int({array}({place}))")
        statements.append("write(*, *)")
        cases.append(Case(operand, FORTRAN_TYPES[element], shape))
    source = ["program arrays", "integer :: i", *declarations, *statements, "flush(6)", "i = 0  ! // break: main", "end program"]  # fmt: skip
    return "\n".join(source) + "\n", cases
