#!/usr/bin/env python3
"""Times work that must grow no faster than its size, and prints the tables of docs/run-speed.md."""

import argparse
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, parser

WEIGHT_BYTES = 32 << 20

# Each body turns the sequence `list` into `next`. The sequence starts with as many items as there are trips.
BODIES = {
    "append": "next = SequenceInsert (list, x)",
    "prepend": "next = SequenceInsert (list, x, zero)",
    "erase the last": "next = SequenceErase (list)",
    "append, and erase the first": "longer = SequenceInsert (list, x) next = SequenceErase (longer, zero)",
    "replace one in the middle": "shorter = SequenceErase (list, i) next = SequenceInsert (shorter, x, i)",
    "read one, through an optional": "box = Optional (list) next = OptionalGetElement (box) y = SequenceAt (next, i)",
}


def loop_model(body: str, trips: int) -> onnx.ModelProto:
    """Besides the body's work, each trip gives a scan output, and SequenceMap goes over the result."""
    stacked = body if "y =" in body else f"{body} y = Neg (x)"
    return parser.parse_model(f"""
        <ir_version: 8, opset_import: ["": 18]>
        main (float[1, 16] x) => (int64 length, float[?, 1, 16] ys)
        <int64 trips = {{{trips}}}, int64 zero = {{0}}, int64[2] rows = {{{trips}, 16}}, bool yes = {{1}}>
        {{
            all = Expand (x, rows)
            first = SplitToSequence (all)
            last, ys = Loop (trips, yes, first) <body = trip (int64 i, bool go, seq (float[1, 16]) list)
                => (bool again, seq (float[1, 16]) next, float[1, 16] y) {{ again = Identity (go) {stacked} }}>
            mapped = SequenceMap (last) <body = each (float[1, 16] a) => (float[1, 16] b) {{ b = Neg (a) }}>
            length = SequenceLength (mapped)
        }}""")


def write_weights(path: Path, dtype: int, total_bytes: int) -> None:
    """A model that only holds weights. Bytes from 1 to 63 are finite in every float type."""
    count = WEIGHT_BYTES // helper.tensor_dtype_to_np_dtype(dtype).itemsize
    weights = []
    for index in range(total_bytes // WEIGHT_BYTES):
        weight = TensorProto(name=f"w{index}", data_type=dtype, dims=[count], data_location=TensorProto.EXTERNAL)
        for key, value in ("location", "weights.data"), ("offset", index * WEIGHT_BYTES), ("length", WEIGHT_BYTES):
            weight.external_data.add(key=key, value=str(value))
        weights.append(weight)
    nodes = [helper.make_node("Identity", [w.name], [f"{w.name}_out"]) for w in weights]
    outputs = [helper.make_tensor_value_info(node.output[0], dtype, [count]) for node in nodes]
    graph = helper.make_graph(nodes, "weights", [], outputs, weights)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10), path)


def processor_ms(*command: object, rounds: int = 3) -> float:
    """The least user and system time of a command."""
    times = []
    for _ in range(rounds):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([str(word) for word in command], stdout=subprocess.DEVNULL, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times) * 1000


def print_row(name: str, ours: float, peer: float) -> None:
    print(f"| {name} | {ours:.0f} / {peer:.0f} | {ours / peer:.1f} |", flush=True)


def time_loops(cli: Path, folder: Path, trips: int) -> None:
    print(f"| each trip | ms for {trips:,} / {trips // 10:,} trips | ratio |\n|---|---|---|")
    for name, body in BODIES.items():
        times = []
        for count in trips, trips // 10:
            onnx.save(loop_model(body, count), folder / "loop.onnx")
            times.append(processor_ms(cli, "run", folder / "loop.onnx", "--threads", 1))
        print_row(name, *times)


def time_check(cli: Path, folder: Path, total_bytes: int) -> None:
    data, piece = folder / "weights.data", np.random.default_rng(0).integers(1, 64, WEIGHT_BYTES, np.uint8)
    with data.open("wb") as file:
        for _ in range(total_bytes // WEIGHT_BYTES):
            piece.tofile(file)
    print("| weights | ms to check / to read | ratio |\n|---|---|---|")
    for dtype in TensorProto.FLOAT, TensorProto.FLOAT16, TensorProto.BFLOAT16, TensorProto.FLOAT8E4M3FN:
        write_weights(folder / "weights.onnx", dtype, total_bytes)
        reading = processor_ms("dd", f"if={data}", "bs=1M", "status=none")
        print_row(
            helper.tensor_dtype_to_np_dtype(dtype).name, processor_ms(cli, "check", folder / "weights.onnx"), reading
        )


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--cli", type=Path, required=True)
    options.add_argument("--trips", type=int, default=50000)
    options.add_argument("--mib", type=int, default=1024, help="the size of the weights")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        time_loops(arguments.cli, Path(folder), arguments.trips)
        print()
        time_check(arguments.cli, Path(folder), arguments.mib << 20)


if __name__ == "__main__":
    main()
