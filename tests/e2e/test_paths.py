"""The path to a command's tensor is followed in memory: checked, and with no call."""

import pytest
from harness import cores, element_oracle, packages, programs
from harness.console import Console
from harness.programs import CLANG, GCC

BUILDS = element_oracle.builds([(GCC, "libstdc++"), (CLANG, "libc++")], [(CLANG, "libstdc++")])
NO_CALL = "it would run code in the program, which only a call written as f(...) may do"


@pytest.fixture(scope="module", params=BUILDS)
def program(request):
    compiler, library = request.param
    packages.apt("libeigen3-dev", version="3.4")
    flags = ["-isystem/usr/include/eigen3", *element_oracle.standard_library(library)]
    return programs.build("paths.cpp", *flags, compiler=compiler)


@pytest.fixture(scope="module", params=["live", "core"])
def console(debugger, program, request, tmp_path_factory):
    with Console(debugger, program) as console:
        if request.param == "live":
            console.run_to("main")
        else:
            core = cores.dump(program, tmp_path_factory.mktemp("paths"), "abort")
            console.open_core(core).select_frame("main")
        yield console
        assert console.p("calls") == "0"


def counted_from(first):
    return f"int32[2, 2] cpu\n[[{first}, {first + 1}],\n [{first + 2}, {first + 3}]]"


def row(*values):
    return f"int32[{len(values)}] cpu\n{list(values)}"


def assert_prints(console, expected):
    assert {line: console.tensor(f"print {line}") for line in expected} == expected


def assert_refuses(console, reasons):
    assert_prints(console, {line: f"{line}: {reason}" for line, reason in reasons.items()})


def test_members_and_indices(console):
    firsts = {
        "n.layers[i].w": 20, "n.layers[-2].w": 10, "np->layers[dims[0]].w": 20, "n.last.w": 20,
        "ls[i-1]->w": 10, "(*ls[0]).w": 10, "(*np).layers[dims[1] - 2].w": 10, "up->w": 20,
        "*sp": 30, "many[1]": 40, "(*list)[1].w": 20, "list[1].w": 20, "it->w": 10,
        "op": 50, "*op": 50, "maybe->w": 10, "maybe.value().w": 10, "&n.layers[1].w": 20,
    }  # fmt: skip
    assert_prints(console, {line: counted_from(first) for line, first in firsts.items()})


def test_members_that_only_the_debugger_finds(console):
    firsts = {"n.inherited": 70, "nets[0].inherited": 70, "np->common": 80, "n.layers[n.bit].w": 20}
    firsts |= {"Net::common": 80, "model::global.last.w": 20}
    assert_prints(console, {line: counted_from(first) for line, first in firsts.items()})


def test_subscripts_that_reach_a_tensor_are_numpys(console):
    assert_prints(console, {
        "sp[1]": row(32, 33), "(*sp)[0]": row(30, 31), "(sp[:, 1])": row(31, 33),
        "(n.last.w[0])": row(20, 21), "op[-1]": row(52, 53), "(cache[7][1])[::-1]": row(13, 12),
    })  # fmt: skip


def test_buffers(console):
    assert_prints(console, {
        "raw[1] --shape 3": row(4, 5, 6),
        "raw[1, :] --shape 3,2": row(3, 4),
        "&flat[1] --shape dims[1]": row(2, 3),
        "flat[0] --shape dims[0],dims[1]*2": row(1, 2, 3, 4),
        "flat --shape sizeof(raw[0])/sizeof(raw[0][0])": row(1, 2, 3),
        "flat --shape *count+dims[0]": row(1, 2, 3),
        "(int*)buffers[0] --shape 2": row(1, 2),
        "&flat[1] + 1 --shape 2": row(3, 4),
    })  # fmt: skip


def test_steps_are_checked(console):
    assert_refuses(console, {
        "n.layers[5].w": "index 5 is out of range: the container takes -2 to 1",
        "n.layers[0, 1].w": "expected one index into std::vector, found [0, 1]",
        "n.layers[0].b": "Layer has no member b: found w",
        "ls[1]->w": "null pointer",
        "none": "the optional is empty",
        "*none": "the optional is empty",
        "*n": "expected a pointer, a smart pointer or an optional, found Net",
        "sp[0].w": "int32[2] has no member w",
        "later.layers[0].w": "not constructed yet",
        "later.last.w": "not constructed yet",
    })  # fmt: skip


def test_maps(console):
    firsts = {
        "cache[7]": 10, "cache[-3]": 20, "cache[i + 6]": 10, 'params["w"]': 10, "params[name]": 20,
        "params[letter]": 10, "n.layers[slots[slot][4]].w": 20,
        **{f"ordered[{key}].w": key for key in range(10, 50, 5)},
    }  # fmt: skip
    assert_prints(console, {line: counted_from(first) for line, first in firsts.items()})
    assert_prints(console, {'wide["w"].values': row(1, 2), 'wide[""].values': row(3, 4)})
    assert_refuses(console, {
        "cache[9]": "the map has no key 9 among its 2",
        "ordered[1].w": "the map has no key 1 among its 9",
        "empty[0]": "the map has no key 0 among its 0",
        'params["b"]': 'the map has no key "b" among its 2',
        "params[0]": "expected a key that is a string, found 0",
        'cache["w"]': 'expected a key that is an integer, found "w"',
        "by_real[1]": "expected a map whose keys are integers or std::strings, found keys of double",
    })  # fmt: skip


def test_a_deque_is_indexed_in_memory(console):
    assert console.tensor("print queue[1]") == "int32[2, 2] cpu\n[[20, 21],\n [22, 23]]"
    assert console.tensor("print queue[2]").endswith("the container takes -2 to 1")


def test_operators_never_run(console):
    refusal = (
        "expected an array, a pointer, a vector, a span or a map before [1], found {}, "
        "whose operator[] tensorpeek does not run"
    )
    assert_refuses(console, {
        "(table[1])": refusal.format("Table"),
        "up[1].w": refusal.format("Layer"),
    })  # fmt: skip
    assert console.tensor("print table + 1") == f"cannot evaluate 'table + 1': {NO_CALL}"


def test_a_typed_call_runs_once(debugger, program):
    with Console(debugger, program) as console:
        console.run_to("main")
        assert console.tensor("print table + 1").endswith(NO_CALL)
        reply = console.tensor("print layer_of(n, 1)->w[0]")
        # GDB before 14 makes the call, and then cannot restore the registers of some processors.
        assert reply == row(20, 21) or "extended state status" in reply
        if reply == row(20, 21):
            assert console.tensor("print table.value()") == counted_from(90)
            assert console.p("calls") == "2"


def test_a_map_with_a_cycle(debugger, program):
    with Console(debugger, program) as console:
        console.run_to("main")
        # In both libraries the third word points to the first node, which starts with its link.
        console("p *((long**)&cache)[2] = ((long*)&cache)[2]")
        assert console.tensor("print cache[9]") == "cache[9]: corrupt map: its nodes form a cycle"


@pytest.mark.only("gdb")
def test_the_users_setting_is_kept(any_debugger):
    with Console(any_debugger, programs.build("buffers.cpp")) as console:
        for setting in ["off", "on"]:
            console(f"set may-call-functions {setting}")
            assert console.tensor("print nope + 1").startswith("cannot evaluate")
            assert console("show may-call-functions").endswith(f" is {setting}.")
