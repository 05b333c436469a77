#!/usr/bin/env python3
"""Checks the elementwise, signal and ai.onnx.ml operators against ONNX Runtime, on random one-node models."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from elementwise_cases import MAKERS, ML, Case
from onnx import helper, numpy_helper
from side_by_side import Mismatch, compare, run_graft, run_reference


def check(cli: Path, case: Case, path: Path) -> None:
    names = [f"x{i}" for i in range(len(case.inputs))]
    outputs = [f"y{i}" for i in range(case.outputs)]
    data = case.inputs[0]
    graph = helper.make_graph(
        [helper.make_node(case.op, names, outputs, domain=case.domain, **case.attributes)],
        case.op,
        [helper.make_tensor_value_info("x0", helper.np_dtype_to_tensor_dtype(data.dtype), data.shape)],
        [onnx.ValueInfoProto(name=name) for name in outputs],
        list(map(numpy_helper.from_array, case.inputs[1:], names[1:])),
    )
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid(ML, 3)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), path)
    compare(run_graft(cli, path, {"x0": data}), run_reference(path, {"x0": data}), case.tolerance)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=60)
    arguments = parser.parse_args()

    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        for make in MAKERS:
            for seed in range(arguments.rounds):
                case = make(np.random.default_rng(seed))
                try:
                    check(arguments.cli, case, Path(folder, "model.onnx"))
                except Mismatch as mismatch:
                    failed += 1
                    brief = {name: value for name, value in case.attributes.items() if np.size(value) < 5}
                    print(f"{make.__name__} {seed}: {case.op} {brief}: {mismatch}")
    print(f"{len(MAKERS) * arguments.rounds - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
