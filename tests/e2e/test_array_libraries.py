"""xtensor, Armadillo, mdspan and Kokkos, each against its own element access."""

import pytest
from harness import packages, programs
from harness.console import Console
from harness.element_oracle import assert_agrees, builds, standard_library, stopped
from harness.programs import CLANG, GCC

LAZY = "is a lazy expression, or another form that stores no array of its elements"


@pytest.mark.parametrize(
    "build",
    builds([("0.24", GCC, "libstdc++"), ("0.27", CLANG, "libc++")], [("0.27", GCC, "libstdc++")]),
)
def test_xtensor(debugger, build):
    version, compiler, library = build
    flags = standard_library(library)
    if version == "0.24":
        packages.apt("libxtensor-dev")
    else:
        flags.append(f"-isystem{packages.conda(f'xtensor={version}')}/include")
    with stopped(debugger, programs.build("xtensor_zoo.cpp", *flags, compiler=compiler)) as console:
        assert_agrees(console, 17)
        assert "int32[2, 3] cpu\n[[1, 2, 3],\n [4, 5, 6]]" in console.p("generic")
        for name, form in [
            ("sum", "xt::xfunction"),
            ("view_of_sum", "xt::xfunction"),
            ("picked", "a view with xt::xkeep_slice"),
        ]:
            assert console.tensor(f"print {name}").startswith(f"{name}: {form} {LAZY}")
            assert "m_e = " in console.p(name)


@pytest.mark.parametrize("build", builds([(GCC, "libstdc++")], [(CLANG, "libc++")]))
def test_armadillo(debugger, build):
    compiler, library = build
    packages.apt("libarmadillo-dev")
    program = programs.build("armadillo_zoo.cpp", *standard_library(library), compiler=compiler)
    with stopped(debugger, program) as console:
        console.p("cube")  # LLDB 19 warns, once, about the debug information of its std::mutex
        assert_agrees(console, 13)
        assert console.tensor("print sum").startswith(f"sum: arma::eGlue {LAZY}")
        assert "P1 = " in console.p("sum")
        assert console.p("stale") == (
            "<a view of shape [4, 2] from [0, 3] does not fit in [2, 2]: "
            "that was resized or destroyed>"
        )


@pytest.mark.parametrize(
    "build",
    builds([("std", CLANG, "libc++"), ("cuda", GCC, "libstdc++")], [("cuda", CLANG, "libstdc++")]),
)
def test_mdspan(debugger, build):
    namespace, compiler, library = build
    flags = ["-std=c++2b", *standard_library(library)]
    if namespace == "cuda":
        cccl = packages.pypi("nvidia-cuda-cccl==13.3.5.0.6") / "nvidia/cu13/include/cccl"
        flags += ["-DCUDA_STD", f"-isystem{cccl}"]
    with stopped(debugger, programs.build("mdspan_zoo.cpp", *flags, compiler=compiler)) as console:
        assert_agrees(console, 7)
        assert console.tensor("print doubled") == (
            "doubled: its elements come from Doubling, which only the program can run"
        )


@pytest.mark.parametrize("build", builds([(GCC,)], [(CLANG,)]))
def test_kokkos(debugger, build):
    names = [f"libtrilinos-{name}" for name in ["kokkos-dev", "kokkos-13.2", "sacado-dev"]]
    usr = packages.unpacked_debs(*names) / "usr"
    (libraries,) = usr.glob("lib/*-linux-gnu")
    flags = ["-std=c++17", f"-isystem{usr}/include/trilinos", f"-L{libraries}"]
    flags += [f"-Wl,-rpath,{libraries}", "-ltrilinos_kokkoscore"]
    with stopped(debugger, programs.build("kokkos_zoo.cpp", *flags, compiler=build[0])) as console:
        assert_agrees(console, 11)
        assert console.p("shifted").startswith("float64[6] cpu bounds=(-2:3)\n")
        assert console.tensor("print dual").startswith(
            "dual: expected elements that are numbers, found Sacado::"
        )
        assert " cpu" not in console("p dual")


@pytest.mark.parametrize("build", builds([(GCC,)], [(CLANG,)]))
def test_kokkos_whose_view_is_an_mdspan(debugger, build):
    with Console(debugger, programs.build("kokkos_mdspan.cpp", compiler=build[0])) as console:
        console.run_to("main")
        assert console.p("right") == "int32[2, 3] cpu\n[[0, 1, 2],\n [4, 5, 6]]"
        assert console.p("left") == "int32[2, 3] cpu\n[[ 0,  5, 10],\n [ 1,  6, 11]]"
        assert console.p("strided") == "int32[2, 2] cpu\n[[ 1,  3],\n [11, 13]]"
        assert console.p("line") == "int32[3] cpu\n[0, 1, 2]"
        assert console.tensor("print dual") == (
            "dual: its elements come from Interleaved, which only the program can run"
        )
