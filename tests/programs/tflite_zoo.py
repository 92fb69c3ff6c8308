"""Runs a small model in LiteRT, and records its tensors as the interpreter gives them."""

import ctypes
import sys

import flatbuffers
import numpy as np
from ai_edge_litert import interpreter as litert
from ai_edge_litert import schema_py_generated as schema
from python_oracle import record

DTYPES = ["float32", "float16", "float64", "int8", "uint8", "int16", "uint16", "int32", "uint32"]
DTYPES += ["int64", "uint64", "bool", "complex64", "complex128"]

graph = schema.SubGraphT(tensors=[], inputs=[0], outputs=[2])
model = schema.ModelT(version=3, subgraphs=[graph], buffers=[schema.BufferT()])


def add_tensor(dtype: str, shape: list[int], data: bytes = b"", **others: object) -> None:
    model.buffers.append(schema.BufferT(data=list(data) or None))
    number = getattr(schema.TensorType, dtype.upper())
    name = f"tensor {len(graph.tensors)}"
    buffer = len(model.buffers) - 1
    graph.tensors.append(schema.TensorT(shape, number, buffer, name, **others))


add_tensor("float32", [2, 3])
add_tensor("float32", [], np.float32(0.5).tobytes())
add_tensor("float32", [2, 3])
quantization = schema.QuantizationParametersT(scale=[0.25], zeroPoint=[-3])
add_tensor("int8", [2], b"\x05\xfe", quantization=quantization)
for dtype in DTYPES:
    add_tensor(dtype, [2, 2], np.arange(-1, 3).astype(dtype).tobytes())
readable = len(graph.tensors)
add_tensor("float32", [4])  # No operator uses it, so it gets no memory.
add_tensor("int4", [4], b"\x21\x43")
model.operatorCodes = [schema.OperatorCodeT(builtinCode=schema.BuiltinOperator.ADD)]
graph.operators = [schema.OperatorT(opcodeIndex=0, inputs=[0, 1], outputs=[2])]

builder = flatbuffers.Builder()
builder.Finish(model.Pack(builder), b"TFL3")
interpreter = litert.Interpreter(
    model_content=bytes(builder.Output()),
    experimental_delegates=[litert.load_delegate(sys.argv[1])],
)
interpreter.allocate_tensors()
interpreter.set_tensor(0, np.arange(6, dtype=np.float32).reshape(2, 3))
interpreter.invoke()
for index in range(readable):
    array = interpreter.get_tensor(index)
    record(f"tensors[{index}]", array.dtype.name, array)
record("output", "float32", interpreter.get_tensor(2))
ctypes.CDLL(sys.argv[1]).look()
