#!/usr/bin/env python3
"""Times `graft-cli simplify`, with its verification, beside OnnxSlim without any. Both read and write a file."""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import onnx
import onnxslim


def count_operators(graph: onnx.GraphProto) -> int:
    inner = sum(count_operators(attribute.g) for node in graph.node for attribute in node.attribute)
    return inner + sum(node.op_type != "Constant" for node in graph.node)


def count_in_file(path: Path) -> int:
    return count_operators(onnx.load(path, load_external_data=False).graph)


def median_seconds(work: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def slim(model: Path, output: Path) -> None:
    onnx.save(onnxslim.slim(onnx.load(model)), output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, required=True)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("models", type=Path, nargs="+")
    arguments = parser.parse_args()

    print("| Model | Operators | Graft leaves | OnnxSlim leaves | Graft, s | OnnxSlim, s | Speed-up |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "graft.onnx"), Path(folder, "slim.onnx")
        for model in arguments.models:
            command = [arguments.cli, "simplify", model, "-o", ours]
            our_time = median_seconds(partial(subprocess.run, command, check=True, capture_output=True), arguments.runs)
            their_time = median_seconds(partial(slim, model, theirs), arguments.runs)
            counts = " | ".join(f"{count_in_file(path):,}" for path in (model, ours, theirs))
            print(f"| {model.stem} | {counts} | {our_time:.2f} | {their_time:.2f} | {their_time / our_time:.0f}× |")


if __name__ == "__main__":
    main()
