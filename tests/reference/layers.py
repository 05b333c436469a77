#!/usr/bin/env python3
"""Checks the results and symbolic shapes of the layer operators against ONNX Runtime, on random one-node models."""

import argparse
import json
import sys
import tempfile
import zlib
from pathlib import Path

import decoder_cases
import fused_cases
import layer_cases
import microsoft_cases
import numpy as np
import onnx
import quantized_cases
from layer_cases import Case
from onnx import helper, numpy_helper
from side_by_side import Arrays, Mismatch, call, compare, run_graft, run_reference


def declare_output(case: Case, index: int) -> onnx.ValueInfoProto:
    if index in case.float_outputs:
        return helper.make_tensor_value_info(f"y{index}", onnx.TensorProto.FLOAT, None)
    return onnx.ValueInfoProto(name=f"y{index}")


def build_model(case: Case, data: np.ndarray) -> onnx.ModelProto:
    """The first input has a symbol for each size above 1, and the others are initializers."""
    names = [f"x{i}" if value is not None else "" for i, value in enumerate(case.inputs)]
    outputs = [f"y{i}" if i not in case.omitted_outputs else "" for i in range(case.outputs)]
    symbols = [f"d{axis}" if size > 1 else 1 for axis, size in enumerate(data.shape)]
    graph = helper.make_graph(
        [helper.make_node(case.op, names, outputs, domain=case.domain, **case.attributes)],
        case.op,
        [helper.make_tensor_value_info("x0", helper.np_dtype_to_tensor_dtype(data.dtype), symbols)],
        [declare_output(case, i) for i, name in enumerate(outputs) if name],
        [numpy_helper.from_array(value, f"x{i}") for i, value in enumerate(case.inputs) if i and value is not None],
    )
    opsets = [helper.make_opsetid("", case.opset), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def check_shapes(cli: Path, model: Path, data: np.ndarray, want: Arrays) -> None:
    values = json.loads(call(cli, "shapes", model, "--json"))["values"]
    sizes = {f"d{axis}": size for axis, size in enumerate(data.shape)}
    for name, array in want.items():
        shape = values[name]["shape"]
        if shape is None or None in shape or len(shape) != array.ndim:
            raise Mismatch(f"the shape of {name} is inferred as {shape}")
        for dim, size in zip(shape, array.shape, strict=True):
            depends_on_data = str(dim).isidentifier() and dim not in sizes
            if not depends_on_data and eval(str(dim), {}, sizes) != size:
                raise Mismatch(f"the shape of {name} is inferred as {shape}, but is {array.shape} for {sizes}")


def check_case(cli: Path, case: Case, path: Path) -> None:
    data = np.array(case.inputs[0], order="C")
    onnx.save(build_model(case, data), path)
    want = run_reference(path, {"x0": data})
    tolerance = 1e-12 if data.dtype == np.float64 else 1e-4
    checked = {name: value for name, value in want.items() if int(name[1:]) not in case.unchecked_outputs}
    got = run_graft(cli, path, {"x0": data})
    compare(got, checked, tolerance, case.slack)
    if case.domain and case.slack and np.count_nonzero(got["y0"] != want["y0"]) > 1 + want["y0"].size // 100:
        raise Mismatch("too many elements are rounded the other way")
    check_shapes(cli, path, data, want)


def describe(case: Case) -> str:
    shapes = [None if value is None else list(value.shape) for value in case.inputs]
    return f"{case.op} {shapes} {case.attributes}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, required=True)
    parser.add_argument("--count", type=int, default=25, help="models for each group of operators")
    parser.add_argument("--only", default="", help="the groups whose name contains this")
    arguments = parser.parse_args()

    modules = (layer_cases, microsoft_cases, quantized_cases, decoder_cases, fused_cases)
    makers = [make for module in modules for make in module.MAKERS if arguments.only in make.__name__]
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        for make in makers:
            for seed in range(arguments.count):
                case = make(np.random.default_rng([zlib.crc32(make.__name__.encode()), seed]))
                try:
                    check_case(arguments.cli, case, Path(folder, "model.onnx"))
                except Exception as error:
                    failed += 1
                    print(f"{make.__name__} {seed}: {describe(case)}: {error}")
    print(f"{len(makers) * arguments.count - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
