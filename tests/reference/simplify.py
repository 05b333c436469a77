#!/usr/bin/env python3
"""Simplifies random graphs, and has ONNX Runtime run both versions at several sizes of their symbols."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument
from random_graphs import random_model
from side_by_side import Mismatch, call, compare, run_reference

FAULTS = (Mismatch, onnx.checker.ValidationError, onnx.shape_inference.InferenceError, Fail, InvalidArgument)
BINDINGS = [{"a": 1, "b": 1}, {"a": 1, "b": 5}, {"a": 4, "b": 2}]


def check(cli: Path, seed: int, folder: Path) -> None:
    model, before, after = random_model(seed), folder / "before.onnx", folder / "after.onnx"
    onnx.save(model, before)
    call(cli, "simplify", before, "-o", after)
    onnx.checker.check_model(after, full_check=True)
    for sizes in BINDINGS:
        shape = [sizes.get(dim.dim_param, dim.dim_value) for dim in model.graph.input[0].type.tensor_type.shape.dim]
        inputs = {"x": np.random.default_rng(seed).standard_normal(shape, np.float32)}
        compare(run_reference(after, inputs), run_reference(before, inputs), 1e-3)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=500)
    arguments = parser.parse_args()

    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(arguments.rounds):
            try:
                check(arguments.cli, seed, Path(folder))
            except FAULTS as fault:
                failed += 1
                print(f"seed {seed}: {fault}")
    print(f"{arguments.rounds - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
