"""Device tensors, on a real GPU."""

from harness import debuggers, gpu
from harness.console import Console

from . import at_fresh_stops, seconds_in

WHOLE = 256 << 20


def copy_by_hand(console):
    """What other printers do."""
    size = WHOLE
    copy = f"(int) cudaMemcpy(HOST, large, {size}, (cudaMemcpyKind) 2)"
    if console.is_lldb:
        evaluate = "lldb.debugger.GetSelectedTarget().EvaluateExpression({}).GetValueAsUnsigned()"
        read = f"lldb.debugger.GetSelectedTarget().process.ReadMemory(host, {size}, lldb.SBError())"
    else:
        evaluate = "int(gdb.parse_and_eval({}))"
        read = f"gdb.selected_inferior().read_memory(host, {size})"
    return "python " + "; ".join(
        [
            "host = " + evaluate.format(repr(f"(unsigned long) malloc({size})")),
            "assert 0 == " + evaluate.format(f"{copy!r}.replace('HOST', '(void*) %d' % host)"),
            f"assert len({read}) == {size}",
        ]
    )


def rows():
    for name in ["lldb", "gdb", "cuda-gdb"]:
        with Console(debuggers.find(name), gpu.cuda_zoo()) as console:
            console.run_to("turn", "large")
            first = seconds_in(console, "run('tensor print plain --shape 2,3')")
            small = at_fresh_stops(console, "tensor print plain --shape 2,3")
            large = at_fresh_stops(console, "tensor print large --shape 32768,65536")
            assert "[[  0.,   1.,   2., ...," in console.tensor("print large --shape 32768,65536")
            yield f"{name}: the first print", first, "later prints", small
            yield f"{name}: a summary of 8 GB", large, "our print of 2×3", small
            stats = f"stats large --shape {WHOLE // 4}"
            assert "max: 999" in console.tensor(stats)
            whole = at_fresh_stops(console, f"tensor {stats}", 3)
            yield (
                f"{name}: `stats` on 256 MB",
                whole,
                "`malloc`, `cudaMemcpy` and a read",
                at_fresh_stops(console, copy_by_hand(console), 1),
            )
