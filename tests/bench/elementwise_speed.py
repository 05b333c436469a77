#!/usr/bin/env python3
"""Times float32 elementwise operators and reductions beside ONNX Runtime, on one thread."""

import argparse
import json
import subprocess
import tempfile
import timeit
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

SHAPE = (1, 32, 64, 64)
RUNS = 300

# A label, the operator, and its inputs after the first.
WORKLOADS: list[tuple[str, str, list[np.ndarray]]] = [
    *((op, op, []) for op in ("Relu", "Sigmoid", "Tanh", "Erf", "Exp", "Log", "Sqrt", "Sin", "Gelu", "Softplus")),
    ("Add", "Add", [np.ones(SHAPE, np.float32)]),
    ("Mul by channel", "Mul", [np.ones((32, 1, 1), np.float32)]),
    ("Add along rows", "Add", [np.ones(64, np.float32)]),
    ("Div by a scalar", "Div", [np.array(3, np.float32)]),
    ("Pow 2", "Pow", [np.array(2, np.float32)]),
    ("Clip", "Clip", [np.array(0, np.float32), np.array(6, np.float32)]),
    ("Less", "Less", [np.array(1, np.float32)]),
    ("QuantizeLinear", "QuantizeLinear", [np.array(0.1, np.float32)]),
    ("ReduceMean, last axis", "ReduceMean", [np.array([3])]),
    ("ReduceSum, channels", "ReduceSum", [np.array([1])]),
    ("ReduceMax, image", "ReduceMax", [np.array([2, 3])]),
]


def save_model(op: str, constants: list[np.ndarray], path: Path) -> None:
    names = [f"c{i}" for i in range(len(constants))]
    graph = helper.make_graph(
        [helper.make_node(op, ["x", *names], ["y"])],
        op,
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, SHAPE)],
        [onnx.ValueInfoProto(name="y")],
        list(map(numpy_helper.from_array, constants, names)),
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9), path)


def time_graft(cli: Path, model: Path, data: Path) -> float:
    command = [cli, "run", model, "--input", f"x={data}", "--threads", 1, "--repeat", RUNS, "--json"]
    return min(json.loads(subprocess.check_output(list(map(str, command))))["run_ms"]) * 1000


def time_reference(model: Path, data: np.ndarray) -> float:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    return min(timeit.repeat(lambda: session.run(None, {"x": data}), number=1, repeat=RUNS)) * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, required=True)
    cli = parser.parse_args().cli

    data = np.random.default_rng(0).uniform(0.1, 4, SHAPE).astype(np.float32)
    print("| Operator | Graft, µs | ONNX Runtime, µs | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        model, saved = Path(folder, "model.onnx"), Path(folder, "x.npy")
        np.save(saved, data)
        for label, op, constants in WORKLOADS:
            save_model(op, constants, model)
            ours, theirs = time_graft(cli, model, saved), time_reference(model, data)
            print(f"| {label} | {ours:.0f} | {theirs:.0f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
