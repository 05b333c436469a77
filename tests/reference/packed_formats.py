#!/usr/bin/env python3
"""Checks each GGUF format of DequantizePacked against ONNX's reference evaluator, on random blocks."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import helper
from onnx.reference import ReferenceEvaluator
from side_by_side import run_graft

# The elements and bytes of a block. The formats that look up a lattice are refused.
FORMATS = {
    **{"q1_0": (128, 18), "q2_0": (64, 18), "q4_0": (32, 18), "q4_1": (32, 20), "q5_0": (32, 22), "q5_1": (32, 24)},
    **{"q8_0": (32, 34), "q8_1": (32, 36), "iq4_nl": (32, 18), "mxfp4": (32, 17), "nvfp4": (64, 36)},
    **{"q2_k": (256, 84), "q3_k": (256, 110), "q4_k": (256, 144), "q5_k": (256, 176), "q6_k": (256, 210)},
    **{"q8_k": (256, 292), "iq4_xs": (256, 136), "tq1_0": (256, 54), "tq2_0": (256, 66)},
}
BLOCKS = 600


def agrees(cli: Path, name: str, path: Path) -> bool:
    elements, size = FORMATS[name]
    node = helper.make_node("DequantizePacked", ["x"], ["y"], format=f"gguf:{name}", shape=[BLOCKS, elements])
    given = helper.make_tensor_value_info("x", onnx.TensorProto.UINT8, [BLOCKS * size])
    graph = helper.make_graph([node], name, [given], [onnx.ValueInfoProto(name="y")])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 29)])
    onnx.save(model, path)
    inputs = {"x": np.random.default_rng(size).integers(0, 256, BLOCKS * size).astype(np.uint8)}
    with np.errstate(all="ignore"):
        (want,) = ReferenceEvaluator(model).run(None, inputs)
    return np.allclose(run_graft(cli, path, inputs)["y"], want, 1e-6, 0, equal_nan=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, required=True)
    cli = parser.parse_args().cli
    with tempfile.TemporaryDirectory() as folder:
        failed = [name for name in FORMATS if not agrees(cli, name, Path(folder, "model.onnx"))]
    print(f"{len(FORMATS) - len(failed)} passed, {len(failed)} failed", *failed)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
