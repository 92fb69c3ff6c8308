"""ggml's tensors, against its own `to_float`."""

import re

import pytest
from harness import element_oracle, packages, programs
from harness.console import Console
from harness.programs import CLANG, GCC


def build(*flags, compiler=GCC):
    prefix = packages.conda("llama.cpp=9222=cpu*")
    flags = [*flags, *packages.prefix_flags(prefix), "-lggml-base"]
    return programs.build("ggml_zoo.cpp", *flags, compiler=compiler)


@pytest.fixture(scope="module", params=element_oracle.builds([(GCC,)], [(CLANG,)]))
def console(debugger, request):
    with element_oracle.stopped(debugger, build(compiler=request.param[0])) as console:
        yield console


def test_values_and_shapes(console):
    element_oracle.assert_agrees(console, 18)


def test_the_name_is_in_the_header(console):
    assert console.p("view") == 'float32[2, 2] cpu "blk.0.cube (view)"\n[[ 5.,  6.],\n [17., 18.]]'
    assert console.p("sly") == 'float32[1] cpu "\\x1b[2J\\xc2\\x9b\\x9b\\x0a"\n[0.]'


def test_every_type_has_the_name_and_size_that_ggml_gives_it(console):
    for i in range(34):
        info = console.tensor(f"info every[{i}]")
        dtype, name, size = re.match(r'(\w+)\[2, 256\] cpu "(\w+) (\d+)"\n', info).groups()
        assert dtype.replace("float", "f").replace("int", "i") == name
        assert f"bytes: {size}" in info.splitlines()
    assert console.tensor("info every[34]").startswith("every[34]: index 34 is out of range")


def test_tensors_without_values_say_why(console):
    for name, reason in {
        "undecoded": "tensorpeek does not decode q8_1",
        "ambiguous": "its strides do not tell along which axis the blocks of q8_0 lie",
        "repacked": "its backend keeps the elements in a layout of its own",
        "repacked_view": "its backend keeps the elements in a layout of its own",
        "unallocated": "its data pointer is null: the storage was freed or never allocated",
    }.items():
        assert console.p(name).endswith(f"\n<no values: {reason}>")
    assert console.p("garbage") == (
        "<its type is number 16843009, which tensorpeek does not know: it is corrupt, or newer>"
    )


def test_without_debug_information(debugger):
    with Console(debugger, build("-g0")) as console:
        console.break_on_entry("ggml_transpose")
        console("run")
        assert console.tensor("print $rsi[1, :3] --as ggml_tensor").startswith(
            'q4_0[3] cpu " (view)"\n['
        )
        console.break_on_entry("ggml_n_dims")
        console("continue")
        assert console.tensor("print $rdi[1, 2] --as ggml_tensor") == (
            'float32[4] cpu "blk.0.cube"\n[20., 21., 22., 23.]'
        )


def with_backends(*flags):
    packages.apt("mesa-vulkan-drivers")
    prefix = packages.conda("llama.cpp=9222=cpu*")
    libraries = ["-lggml-base", "-lggml-cpu", "-lggml-vulkan", f"-Wl,-rpath-link,{prefix}/lib"]
    return programs.build(
        "ggml_backends.cpp", "-no-pie", *flags, *packages.prefix_flags(prefix), *libraries
    )


def test_a_backend_whose_data_is_no_address(debugger):
    with Console(debugger, with_backends()) as console:
        console.run_to("main", GGML_VK_VISIBLE_DEVICES=0)
        assert console.p("on_cpu") == console.p("pinned") == "float32[2] cpu\n[1., 2.]"
        assert (
            console.p("on_gpu")
            == "float32[2] vulkan\n<no values: tensorpeek does not read vulkan memory>"
        )
        assert console.p("view").endswith("<no values: tensorpeek does not read vulkan memory>")


def test_an_older_layout_without_debug_information(debugger):
    with Console(debugger, with_backends("-g0")) as console:
        console.either(
            "settings set target.env-vars GGML_VK_VISIBLE_DEVICES=0",
            "set environment GGML_VK_VISIBLE_DEVICES=0",
        )
        console.break_on_entry("look")
        for command in ["run", "continue"]:
            console(command)
            assert "not a tensor of ggml from November 2024 or later" in console.tensor(
                "print $rdi --as ggml_tensor"
            )
