#!/usr/bin/env python3
"""Checks symbolic shapes and moved data against ONNX Runtime, on random graphs that compute with their own sizes."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from layer_cases import Rng, ints, pick
from onnx import TensorProto, helper, numpy_helper
from side_by_side import Arrays, Mismatch, call, compare, run_graft, run_reference

SYMBOLS = ("a", "b", "c")
RANK = len(SYMBOLS)
LARGEST = np.iinfo(np.int64).max


class Program:
    """A chain of operators on a tensor of rank 3, whose settings are lists of one computed size."""

    def __init__(self, rng: Rng) -> None:
        self.rng = rng
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.data = ["x"]

    def constant(self, values: Any, dtype: type = np.int64) -> str:
        self.constants.append(numpy_helper.from_array(np.array(values, dtype), f"k{len(self.constants)}"))
        return str(self.constants[-1].name)

    def add(self, op: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(op, inputs, [f"v{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def number(self, least: int, most: int) -> str:
        return self.constant(ints(self.rng, least, most, 1))

    def size(self, depth: int) -> str:
        if depth == 0 and self.rng.random() < 0.3:
            return self.number(-4, 6)
        if depth == 0:
            return self.add("Gather", self.add("Shape", pick(self.rng, *self.data)), self.number(-RANK, RANK - 1))
        left, right = self.size(depth - 1), self.size(0)
        kind = pick(self.rng, "binary", "binary", "divide", "unary", "float", "choice")
        if kind == "binary":
            return self.add(pick(self.rng, "Add", "Sub", "Sub", "Mul", "Min", "Max"), left, right)
        if kind == "divide":
            return self.add(pick(self.rng, "Div", "Mod"), left, self.constant([pick(self.rng, -3, 2, 3, 4)]))
        if kind == "unary":
            return self.add(pick(self.rng, "Neg", "Abs", "Sign"), left)
        if kind == "choice":
            test = self.add(pick(self.rng, "Less", "Equal", "GreaterOrEqual"), left, right)
            return self.add("Where", test, left, self.size(0))
        factor = self.constant(pick(self.rng, 0.5, 1.5, 2, 3, 0.3), np.float32)
        scaled = self.add(pick(self.rng, "Mul", "Div"), self.add("Cast", left, to=TensorProto.FLOAT), factor)
        return self.add("Cast", self.add(pick(self.rng, "Floor", "Ceil", "Identity"), scaled), to=TensorProto.INT64)

    def bound(self) -> str:
        if self.rng.random() < 0.2:
            return self.constant([pick(self.rng, LARGEST, -LARGEST)])
        return self.size(pick(self.rng, 0, 1, 2))

    def count(self) -> str:
        return self.add("Mod", self.size(pick(self.rng, 0, 1)), self.constant([3]))

    def move(self, x: str) -> str:
        kind = pick(self.rng, "slice", "slice", "pad", "tile", "transpose", "concat", "reshape", "gather")
        axis = ints(self.rng, 0, RANK - 1, 1)[0]
        if kind == "slice":
            step = pick(self.rng, 1, 1, 2, -1, -3)
            # ONNX Runtime reads the largest integer as the far end even when going backwards.
            end = self.bound() if step > 0 else self.size(1)
            return self.add("Slice", x, self.bound(), end, self.constant([axis]), self.constant([step]))
        if kind == "pad":
            pads = self.add("Concat", self.count(), self.count(), axis=0)
            return self.add("Pad", x, pads, "", self.constant([axis]))
        if kind == "tile":
            return self.add("Tile", x, self.add("Concat", self.constant([1, 2]), self.count(), axis=0))
        if kind == "transpose":
            return self.add("Transpose", x, perm=self.rng.permutation(RANK).tolist())
        if kind == "concat":
            return self.add("Concat", x, x, axis=axis)
        if kind == "reshape":
            target = self.add("Concat", self.constant([1, -1]), self.add("Shape", x, start=axis, end=axis + 1), axis=0)
            return self.add("Reshape", x, target, allowzero=1)
        limit = self.add("Squeeze", self.add("Shape", x, start=axis, end=axis + 1))
        steps = self.add("Range", self.add("Squeeze", self.count()), limit, self.constant(pick(self.rng, 1, 2)))
        return self.add("Gather", x, steps, axis=axis)

    def build(self) -> onnx.ModelProto:
        for _ in range(3):
            self.data.append(self.move(self.data[-1]))
        inputs = [helper.make_tensor_value_info("x", TensorProto.FLOAT, SYMBOLS)]
        outputs = [onnx.ValueInfoProto(name=name) for name in self.data[1:]]
        graph = helper.make_graph(self.nodes, "program", inputs, outputs, self.constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=8)


def count_exact(shapes: dict[str, Any], sizes: dict[str, int], want: Arrays) -> int:
    """Returns how many sizes are expressions over the input's. None may be wrong."""
    exact = 0
    for name, array in want.items():
        for dim, size in zip(shapes[name]["shape"] or [None] * array.ndim, array.shape, strict=True):
            try:
                value = eval(str(dim), {}, sizes)
            except NameError:
                continue
            if value not in (None, size):
                raise Mismatch(f"{name} is inferred as {shapes[name]['shape']}, but is {array.shape} for {sizes}")
            exact += value is not None
    return exact


def check_program(cli: Path, seed: int, path: Path) -> tuple[int, int]:
    """Returns how many sizes were exact, and how many there were."""
    rng = np.random.default_rng(seed)
    onnx.save(Program(rng).build(), path)
    shapes = json.loads(call(cli, "shapes", path, "--json"))["values"]
    exact = total = 0
    for largest in (2, 6, 12):
        shape = ints(rng, 1, largest, RANK)
        inputs = {"x": rng.standard_normal(shape).astype(np.float32)}
        try:
            want = run_reference(path, inputs)
        except Exception:
            # Such as a -1 beside a 0, which has no answer.
            continue
        exact += count_exact(shapes, dict(zip(SYMBOLS, shape, strict=True)), want)
        total += RANK * len(want)
        if all(array.size > 0 for array in want.values()):
            compare(run_graft(cli, path, inputs), want, tolerance=0)
    return exact, total


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, required=True)
    parser.add_argument("--count", type=int, default=300, help="graphs to try")
    arguments = parser.parse_args()

    counts = []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(arguments.count):
            try:
                counts.append(check_program(arguments.cli, seed, Path(folder, "model.onnx")))
            except Mismatch as error:
                print(f"graph {seed}: {error}")
    print(f"{sum(exact for exact, _ in counts)} of {sum(total for _, total in counts)} sizes are exact expressions")
    print(f"{len(counts)} passed, {arguments.count - len(counts)} failed")
    return 0 if len(counts) == arguments.count else 1


if __name__ == "__main__":
    sys.exit(main())
