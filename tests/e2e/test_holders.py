"""Containers of tensors, in paths and in `tensor list`."""

import re

import pytest
from harness import element_oracle, libtorch, programs
from harness.console import Console
from harness.element_oracle import assert_agrees, stopped
from harness.programs import CLANG, GCC


def listed(console, operand=""):
    """Maps the name of each row to its type, or to the remark in its place."""
    lines = console.tensor(f"list {operand}").splitlines()[1:]
    return dict(re.match(r"(.+?)  +(<.*>|\w+\[.*?\])", line).groups() for line in lines)


def assert_refuses(console, reasons):
    replies = {line: console.tensor(f"print {line}") for line in reasons}
    assert replies == {line: f"{line}: {reason}" for line, reason in reasons.items()}


@pytest.fixture(
    scope="module",
    params=element_oracle.builds([(GCC, "libstdc++"), (CLANG, "libc++"), (CLANG, "libstdc++")], []),
)
def standard(debugger, request):
    compiler, library = request.param
    flags = element_oracle.standard_library(library)
    with Console(debugger, programs.build("holders.cpp", *flags, compiler=compiler)) as console:
        yield console.run_to("main")


def test_keys_with_another_allocator_are_refused(standard):
    assert "has no key" not in standard.tensor('print pooled["a"]')
    assert "\\x" not in standard.tensor("list pooled")


# The first element of the tensor at each path, in the order of `tensor list`.
FIRSTS = {
    "plain": 1, "tuple[0]": 2, "tuple[3].w": 3, "tied[1]": 1, "pair.first": 4, "pair.second[0]": 5,
    "tensor": 6, "layer.w": 7, "several[0]": 10, "several[1]": 11, "maybe[0]": 12,
    r'named["a \"b\""].w': 13, **{f"numbered[{i}]": 20 + i for i in range(16)},
    "pairs[0].second": 14, "leading[0]": 17, "trailing[1]": 18,
}  # fmt: skip


def test_paths_through_standard_holders(standard):
    others = {"tuple[-1].w": 3, "tuple[index].w": 3, "std::get<0>(tuple)": 2, "get<3>(tuple).w": 3}
    others |= {r'named["a \x22b\x22"].w': 13}
    others |= {"std::get<0>(pair)": 4, "pair[1][0]": 5, "std::get<1>(tensor)": 6, "*tensor": 6}
    for path, first in (FIRSTS | others).items():
        assert standard.tensor(f"print {path}") == f"int32[2] cpu\n[{first}, {first + 1}]", path
    assert standard.tensor("print tensor[1] + tuple[0][0] + tuple[1]") == "int64[] cpu\n10"


def test_steps_into_standard_holders_are_checked(standard):
    assert_refuses(standard, {
        "tuple[4]": "index 4 is out of range: the container takes -4 to 3",
        "valueless": "the variant holds no value",
        "nothing[0]": "the optional is empty",
        "later[0]": "not constructed yet",
        "later_variant": "not constructed yet",
    })  # fmt: skip
    assert "holds its alternative 0, and not 1" in standard.tensor("print std::get<1>(number)")
    assert standard.tensor("print number").startswith("number: expected a tensor, found int")


def test_standard_holders_are_listed(standard):
    assert listed(standard) == {
        **dict.fromkeys(FIRSTS, "int32[2]"),
        "numbered[...]": "<2 more>",
        "later": "<not constructed yet>",
        "later_variant": "<not constructed yet>",
    }
    assert list(listed(standard, "tuple")) == ["0", "3.w"]
    assert list(listed(standard, "pair")) == ["first", "second.0"]
    assert list(listed(standard, "several")) == ["0", "1"]


@pytest.fixture(
    scope="module",
    params=element_oracle.builds(
        [("pypi-newest", GCC)],
        [("pypi-newest", CLANG), ("debian", CLANG), ("debian", GCC), ("pypi-2.1-old-abi", GCC)],
    ),
)
def torch_program(request):
    name, compiler = request.param
    root = libtorch.BUILDS[name]()
    headers = f"-isystem{root}/include/torch/csrc/api/include"
    return libtorch.build("torch_holders.cpp", headers, libtorch=name, compiler=compiler)


@pytest.fixture(scope="module")
def console(debugger, torch_program):
    with stopped(debugger, torch_program) as console:
        yield console


STATE = ["gain", "fc.weight", "fc.bias", "tied.weight", "body.0.weight", "body.0.bias"]
STATE += [f"body.1.{name}" for name in ["weight", "bias", "running_mean", "running_var"]]
STATE += ["body.1.num_batches_tracked"]


def test_paths_through_libtorchs_holders(console):
    assert_agrees(console, 45)
    assert console.tensor("print list.size()") == "int64[] cpu\n2"


def test_a_list_after_an_insertion_gives_no_other_layer(console):
    text = console.tensor("print inserted[1]->weight")
    assert text.startswith("float32[1, 1] ") or "as after insert()" in text, text


def test_the_gradients_of_a_module(console):
    for path in ['net["fc.weight"]', 'net->fc["weight"]']:
        assert console.tensor(f"print {path} --grad") == console.tensor(f"print {path}.grad")
    assert console.tensor("print net->body[0]->bias --grad") == console.tensor(
        'print net["body.0.bias"].grad'
    )
    rows = dict(line.split(None, 1) for line in console.tensor("stats net --grad").splitlines())
    largest = console.tensor("print net->fc->weight.grad.max()").split()[-1]
    assert float(rows["fc.weight"].split()[3]) == pytest.approx(float(largest), 1e-6)
    assert "has no gradient" in rows["tied.weight"]


def test_steps_into_libtorchs_holders_are_checked(console):
    assert_refuses(console, {
        "list[2]": "index 2 is out of range: the container takes -2 to 1",
        "no_items[0]": "index 0 is out of range: the container is empty",
        "optionals[0]": "expected an IValue that holds a tensor, found None",
        'dict["gone"]': 'the map has no key "gone" among its 2',
        "net->body[2]->weight": "index 2 is out of range: the container takes -2 to 1",
        "unset->weight": "null pointer",
    })  # fmt: skip


def test_a_member_that_is_no_longer_the_registered_parameter(console):
    reply = console.tensor("print net->tied->weight")
    assert reply == console.tensor("print net->fc->weight") or reply == (
        "net->tied->weight: the debug information lacks its members, and none of them is the "
        'registered "weight": write ["weight"] for that'
    )
    replaced = console.tensor("print attention->out_proj->bias")
    assert replaced == console.tensor("print layer->bias") or 'write ["out_proj"]' in replaced
    assert console.tensor('print net->tied["weight"]') == console.tensor(
        'print named["tied.weight"]'
    )


def test_libtorchs_holders_are_listed(console):
    key = '["a key that is too long to be kept inside its string"]'
    rows = listed(console)
    assert [name for name in rows if not name.startswith(("named", "children", "attention"))] == [
        *(f'net["{name}"]' for name in STATE), "net->unregistered",
        'layer["weight"]', 'layer["bias"]', "unset", "maximum[0]", "maximum[1]", "list[0]", "list[1]",
        "optionals[1]", 'dict["z"]', f"dict{key}", "numbered[-5]", "small[0]",
        "large[2][0]", "large[2][1]", 'large[3]["z"]', f"large[3]{key}", "large[4][0]",
        "boxed_list[0]", "boxed_list[1]", 'boxed_dict["z"]', f"boxed_dict{key}",
        "tuple[0]", "tuple_itself[0]",
    ]  # fmt: skip
    assert rows['named["fc.weight"]'] == rows['children["fc"]["weight"]'] == "float32[3, 4]"
    for name, text in rows.items():
        assert text == "<null pointer>" or console.tensor(f"print {name}").startswith(text), name
    assert list(listed(console, "net")) == STATE
    assert list(listed(console, "named")) == STATE[:8]
    assert list(listed(console, 'net["fc"]')) == ["weight", "bias"]
    assert list(listed(console, "large")) == ["2.0", "2.1", "3.z", f"3.{key[2:-2]}", "4.0"]


def test_a_modules_own_method(debugger, torch_program):
    with Console(debugger, torch_program) as console:
        rows = listed(console.run_to("forward"))
        assert {'this["fc.weight"]', "this->unregistered", "x"} < set(rows)
        assert console.tensor('print this["fc.weight"]') == console.tensor("print fc->weight")
