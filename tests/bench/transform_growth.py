#!/usr/bin/env python3
"""Gives each job a model, and one ten times as large, and prints how much more processor time that takes.

A job whose cost follows its size takes about ten times as long. Models are tiny but for their number of nodes.
"""

import argparse
import resource
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt
import onnx
from onnx import TensorProto, helper, numpy_helper

Shape = Sequence[int | str]
GROWTH = 10
WIDTH = 4
PATIENCE = 60  # seconds


class Net:
    """A graph that is written a node at a time."""

    def __init__(self, shape: Shape | None, prefix: str = "") -> None:
        self.prefix = prefix
        self.graph = helper.make_graph([], "net", [], [])
        self.functions: list[onnx.FunctionProto] = []
        self.x = "" if shape is None else self.input(shape)

    def input(self, shape: Shape) -> str:
        name = f"x{len(self.graph.input)}"
        self.graph.input.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return name

    def constant(self, data: npt.ArrayLike, dtype: npt.DTypeLike = np.int64) -> str:
        name = f"c{len(self.graph.initializer)}"
        self.graph.initializer.append(numpy_helper.from_array(np.array(data, dtype), name))
        return name

    def weight(self, *shape: int, dtype: npt.DTypeLike = np.float32) -> str:
        return self.constant(np.random.default_rng(len(self.graph.initializer)).uniform(-0.5, 0.5, shape), dtype)

    def op(self, op_type: str, *inputs: str, domain: str = "", **attributes: object) -> str:
        name = f"{self.prefix}v{len(self.graph.node)}"
        node = helper.make_node(op_type, inputs, [name], name, domain=domain)
        node.attribute.extend(helper.make_attribute(key, value) for key, value in attributes.items())
        self.graph.node.append(node)
        return name

    def give(self, value: str, shape: Shape) -> "Net":
        self.graph.output.append(helper.make_tensor_value_info(value, TensorProto.FLOAT, shape))
        return self

    def save(self, path: Path) -> None:
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("local", 1)]
        onnx.save(helper.make_model(self.graph, opset_imports=opsets, functions=self.functions, ir_version=8), path)


def chain(step: Callable[[Net, str], str], shape: Shape = (1, WIDTH)) -> Callable[[int], Net]:
    def build(count: int) -> Net:
        net = Net(shape)
        value = net.x
        for _ in range(count):
            value = step(net, value)
        return net.give(value, shape)

    return build


def wrong_constant(net: Net, x: str) -> str:
    return net.op("Add", x, net.weight(WIDTH, dtype=np.float64))


def wrong_operand(net: Net, x: str) -> str:
    return net.op("Add", x, net.op("Cast", x, to=TensorProto.FLOAT16))


def tiny_epsilon(net: Net, x: str) -> str:
    narrow = net.op("Cast", x, to=TensorProto.FLOAT16)
    return net.op("Cast", net.op("Add", narrow, net.constant(1e-12, np.float32)), to=TensorProto.FLOAT)


def wrong_layer(net: Net, x: str) -> str:
    return net.op("Gemm", x, net.weight(WIDTH, WIDTH, dtype=np.float64), net.weight(WIDTH, dtype=np.float64))


def padded_bias(net: Net, x: str) -> str:
    return net.op("Conv", x, net.weight(2, 2, 1, 1), net.weight(1, 2, 1, 1))


def misplaced_axes(net: Net, x: str) -> str:
    return net.op("ReduceSum", x, axes=[0])


def missing_operator(net: Net, x: str) -> str:
    return net.op("Erfc", x)


def stale_shape(net: Net, x: str) -> str:
    side = net.op("Relu", net.x)
    net.graph.value_info.append(helper.make_tensor_value_info(side, TensorProto.FLOAT, [2, WIDTH]))
    return net.op("Add", x, side)


def negative_size(net: Net, x: str) -> str:
    return net.op("Add", x, net.op("ReduceMax", net.input([-1, WIDTH]), axes=[0]))


def dead_branch(net: Net, x: str) -> str:
    net.op("Mul", x, net.weight(WIDTH))
    return net.op("Relu", x)


def repeated_name(net: Net, x: str) -> str:
    value = net.op("Relu", x)
    net.graph.node[-1].name = "relu"
    return value


def frozen_reshapes(net: Net, x: str) -> str:
    heads = net.op("Tanh", net.op("Reshape", x, net.constant([1, 2, 2])))
    return net.op("Reshape", net.op("Transpose", heads, perm=[0, 2, 1]), net.constant([1, WIDTH]))


def frozen_picture(net: Net, x: str) -> str:
    tokens = net.op("Add", net.op("Reshape", x, net.constant([1, 2, 36])), net.weight(1, 2, 1))
    return net.op("Reshape", net.op("Tanh", tokens), net.constant([1, 2, 6, 6]))


def frozen_windows(net: Net, x: str) -> str:
    windows = net.op("Transpose", net.op("Reshape", x, net.constant([1, 2, 3, 2, 3, 2])), perm=[0, 1, 2, 4, 3, 5])
    joined = net.op("Reshape", net.op("Transpose", windows, perm=[0, 1, 2, 4, 3, 5]), net.constant(PICTURE))
    corner = net.op("Slice", x, net.constant([4]), net.constant([5]), net.constant([3]))
    return net.op("Tanh", net.op("Add", joined, corner))


def exported_layer(net: Net, x: str) -> str:
    batch = net.op("Unsqueeze", net.op("Gather", net.op("Shape", x), net.constant(0)), net.constant([0]))
    rows = net.op("Reshape", x, net.op("Concat", batch, net.constant([-1]), axis=0))
    product = net.op("Add", net.op("MatMul", rows, net.weight(WIDTH, WIDTH)), net.weight(WIDTH))
    return net.op("Tanh", net.op("Identity", net.op("Mul", product, net.constant(0.5, np.float32))))


def function_call(net: Net, x: str) -> str:
    if not net.functions:
        body = [helper.make_node("Tanh", ["a"], ["b"]), helper.make_node("Add", ["a", "b"], ["c"])]
        net.functions.append(helper.make_function("local", "Block", ["a"], ["c"], body, [helper.make_opsetid("", 17)]))
    return net.op("Block", x, domain="local")


def known_branch(net: Net, x: str) -> str:
    def branch(op_type: str) -> onnx.GraphProto:
        inner = Net(None, f"{op_type}{len(net.graph.node)}")
        return inner.give(inner.op(op_type, x), (1, WIDTH)).graph

    return net.op("If", net.constant(True, np.bool_), then_branch=branch("Tanh"), else_branch=branch("Sin"))


def unrolled_recurrence(steps: int) -> Net:
    """What a Python loop over a recurrent cell becomes when it is traced."""
    net = Net([1, steps, WIDTH])
    weights, shape, axis = net.weight(2 * WIDTH, WIDTH), net.constant([1, WIDTH]), net.constant([1])
    state, states = net.weight(1, WIDTH), []
    for step in range(steps):
        item = net.op("Reshape", net.op("Gather", net.x, net.constant(step), axis=1), shape)
        state = net.op("Tanh", net.op("MatMul", net.op("Concat", item, state, axis=1), weights))
        states.append(net.op("Unsqueeze", state, axis))
    return net.give(net.op("Concat", *states, axis=1), [1, steps, WIDTH])


def unbound_recurrence(steps: int) -> Net:
    """The same where the loop runs over `x.unbind()`, and shares its constants between steps."""
    net = Net([1, steps, WIDTH])
    items = [f"item{step}" for step in range(steps)]
    net.graph.node.append(helper.make_node("Split", [net.x], items, axis=1))
    weights, state = net.weight(WIDTH, WIDTH), net.weight(WIDTH)
    for item in items:
        shape = net.constant([WIDTH])
        mixed = net.op("Add", net.op("Reshape", item, shape), net.op("MatMul", state, weights))
        state = net.op("Reshape", net.op("Tanh", net.op("Reshape", mixed, net.constant([2, 2]))), shape)
    return net.give(state, [WIDTH])


@dataclass(frozen=True)
class Job:
    line: str  # of a recipe, or `check`
    subject: str
    build: Callable[[int], Net]


PICTURE = (1, 2, 6, 6)
OPEN_PICTURE = (1, 2, "height", "width")
JOBS = [
    Job("fix", "constants of the wrong type", chain(wrong_constant)),
    Job("fix", "operands of the wrong type", chain(wrong_operand)),
    Job("fix", "constants too small for float16", chain(tiny_epsilon)),
    Job("fix", "layers of the wrong type", chain(wrong_layer)),
    Job("fix", "biases with spare axes", chain(padded_bias, PICTURE)),
    Job("fix", "axes in an attribute", chain(misplaced_axes)),
    Job("fix", "operators that ONNX lacks", chain(missing_operator)),
    Job("fix", "stale shapes", chain(stale_shape)),
    Job("fix", "negative sizes", chain(negative_size)),
    Job("fix", "dead branches", chain(dead_branch)),
    Job("fix", "repeated names", chain(repeated_name)),
    Job("check", "operators that ONNX lacks", chain(missing_operator)),
    Job("check", "a frozen batch", chain(frozen_reshapes, ("batch", WIDTH))),
    Job("check", "a frozen height and width", chain(frozen_picture, OPEN_PICTURE)),
    Job("dynamic-batch", "an unrolled recurrent network", unrolled_recurrence),
    Job("dynamic-batch", "a recurrence over a Split", unbound_recurrence),
    Job("dynamic-batch", "frozen reshapes", chain(frozen_reshapes)),
    Job("simplify", "an unrolled recurrent network", unrolled_recurrence),
    Job("simplify", "exported layers", chain(exported_layer, ("batch", WIDTH))),
    Job("simplify", "function calls", chain(function_call)),
    Job("simplify", "known branches", chain(known_branch)),
    Job("change-size x0=1,2,8,8", "frozen reshapes", chain(frozen_picture, PICTURE)),
    Job("change-size x0=1,2,8,8", "windows and slices", chain(frozen_windows, PICTURE)),
]


def count_child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_job(cli: Path, job: Job, count: int, runs: int, folder: Path) -> float:
    model = folder / f"{job.line.split()[0]}-{job.subject.replace(' ', '-')}-{count}.onnx"
    job.build(count).save(model)
    words = ["check", model] if job.line == "check" else ["edit", model, "-e", job.line, "-o", folder / "out.onnx"]
    times = []
    for _ in range(runs):
        start = count_child_seconds()
        done = subprocess.run([cli, *map(str, words)], capture_output=True, text=True, check=False, timeout=PATIENCE)
        if done.returncode != 0 and not (job.line == "check" and done.returncode == 1):
            raise SystemExit(f"{job.line} failed on {job.subject}: {done.stderr}")
        times.append(count_child_seconds() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, required=True)
    parser.add_argument("--size", type=int, default=500, help="how many repeats the smaller model has")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", help="a part of a job's line or subject")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the models")
    arguments = parser.parse_args()

    print(f"| Job | On | {arguments.size:,}, s | {GROWTH * arguments.size:,}, s | Ratio |")
    print("|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for job in JOBS:
            if arguments.only not in f"{job.line} {job.subject}":
                continue
            small, large = (
                time_job(arguments.cli, job, count, arguments.runs, arguments.keep or Path(scratch))
                for count in (arguments.size, GROWTH * arguments.size)
            )
            print(f"| `{job.line}` | {job.subject} | {small:.3f} | {large:.3f} | {large / small:.0f} |", flush=True)


if __name__ == "__main__":
    main()
