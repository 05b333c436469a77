"""Measure what the size of its weights adds to opening a model, as a ratio to the same graph with tiny ones.

usage: open_weights.py --cli GRAFT_CLI

Needs GNU time and 2 GiB of disk; the external data is a sparse file.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import onnx
from onnx import TensorProto, helper

LAYERS = 500
BLOCK_NODES = 6
REPEATS = 31


def write_model(path, width, external):
    nodes, weights = [], []
    size = 4 * width * width
    for layer in range(LAYERS):
        weight = TensorProto(name=f"w{layer}", data_type=TensorProto.FLOAT, dims=[width, width])
        if external:
            weight.data_location = TensorProto.EXTERNAL
            for key, value in ("location", f"{path.name}.data"), ("offset", layer * size), ("length", size):
                weight.external_data.add(key=key, value=str(value))
        else:
            weight.raw_data = bytes(size)
        weights.append(weight)
        first = layer * BLOCK_NODES
        nodes.append(helper.make_node("MatMul", [f"v{first}", weight.name], [f"v{first + 1}"]))
        nodes += [helper.make_node("Tanh", [f"v{i}"], [f"v{i + 1}"]) for i in range(first + 1, first + BLOCK_NODES)]
    ends = [[helper.make_tensor_value_info(f"v{i}", TensorProto.FLOAT, ["batch", width])] for i in (0, len(nodes))]
    onnx.save(helper.make_model(helper.make_graph(nodes, "chain", *ends, weights)), path)
    if external:
        with open(f"{path}.data", "wb") as data:
            data.truncate(LAYERS * size)


def time_call(function):
    start = time.perf_counter()
    function()
    return (time.perf_counter() - start) * 1000


def time_open(cli, path):
    return time_call(lambda: subprocess.run([cli, "shapes", path], stdout=subprocess.DEVNULL, check=True))


def peak_mib(cli, path):
    """Measured by GNU time, since a child of this process would start with its peak."""
    done = subprocess.run(["time", "-f", "%M", cli, "shapes", path], capture_output=True, text=True, check=True)
    return int(done.stderr.split()[-1]) / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", required=True)
    cli = parser.parse_args().cli
    variants = {"tiny weights": (4, False), "2 GiB inline": (1036, False), "20 GiB external": (3277, True)}
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: Path(folder) / f"{index}.onnx" for index, name in enumerate(variants)}
        for name, variant in variants.items():
            write_model(paths[name], *variant)
        rounds = [[time_open(cli, path) for path in paths.values()] for _ in range(REPEATS)]
        times = [statistics.median(column) for column in zip(*rounds, strict=True)]
        for (name, path), ms in zip(paths.items(), times, strict=True):
            print(f"{name}: {ms:.1f} ms, {ms / times[0]:.2f}x, {peak_mib(cli, path):.1f} MiB")


if __name__ == "__main__":
    main()
