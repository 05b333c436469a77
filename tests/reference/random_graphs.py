"""Random graphs of the kinds of nodes that simplification rewrites, over two symbolic sizes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

# The symbols are built with at these sizes: primes that no fixed size is a multiple of.
SIZES = {"a": 7, "b": 11}
MOST_ELEMENTS = 20000


@dataclass
class Value:
    name: str
    shape: tuple[int, ...]

    def is_fixed(self, axis: int) -> bool:
        return all(self.shape[axis] % size for size in SIZES.values())


class Builder:
    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.dims = [self.pick(["a", "b", 1, 2, 3, 4, 6]) for _ in range(self.rng.integers(2, 5))]
        self.values = [Value("x", tuple(SIZES.get(dim, dim) for dim in self.dims))]

    def pick(self, choices: Any) -> Any:
        return choices[self.rng.integers(len(choices))]

    def constant(self, data: Any, dtype: str = "int64") -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(data, dtype), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def weight(self, *shape: int) -> str:
        return self.constant(self.rng.uniform(0.5, 1, shape) * self.rng.choice([-1, 1], shape), "float32")

    def node(self, op: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(op, inputs, [f"v{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def size_of(self, x: Value, axis: int) -> str:
        if x.is_fixed(axis) and self.rng.integers(2):
            return self.constant([x.shape[axis]])
        size = self.node("Gather", self.node("Shape", x.name), self.constant(axis))
        return self.node("Unsqueeze", size, self.constant([0]))

    def model(self, opset: int) -> onnx.ModelProto:
        names = sorted({self.values[-1].name, self.pick(self.values[1:]).name})
        ranks = {value.name: len(value.shape) for value in self.values}
        inputs = [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, self.dims)]
        outputs = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None] * ranks[name]) for name in names]
        graph = helper.make_graph(self.nodes, "random", inputs, outputs, self.constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=9)


def transpose(b: Builder, x: Value, axis: int) -> Value | None:
    order = b.rng.permutation(len(x.shape)).tolist()
    return Value(b.node("Transpose", x.name, perm=order), tuple(x.shape[i] for i in order))


def regroup(b: Builder, x: Value, axis: int) -> Value | None:
    """Merges an axis with the next, or splits it."""
    sizes, shape = [b.size_of(x, i) for i in range(len(x.shape))], list(x.shape)
    if axis + 1 < len(shape) and b.rng.integers(2):
        sizes[axis : axis + 2] = [b.node("Mul", *sizes[axis : axis + 2]) if b.rng.integers(2) else b.constant([-1])]
        shape[axis : axis + 2] = [shape[axis] * shape[axis + 1]]
    elif len(shape) < 5:
        factor = b.pick([n for n in (1, 2, 3) if shape[axis] % n == 0])
        sizes[axis : axis + 1] = [b.constant([factor]), b.node("Div", sizes[axis], b.constant([factor]))]
        shape[axis : axis + 1] = [factor, shape[axis] // factor]
    return Value(b.node("Reshape", x.name, b.node("Concat", *sizes, axis=0)), tuple(shape))


def squeeze(b: Builder, x: Value, axis: int) -> Value | None:
    if x.shape[axis] == 1 and len(x.shape) > 1:
        return Value(b.node("Squeeze", x.name, b.constant([axis])), x.shape[:axis] + x.shape[axis + 1 :])
    shape = (*x.shape[:axis], 1, *x.shape[axis:])
    return Value(b.node("Unsqueeze", x.name, b.constant([axis])), shape) if len(shape) < 6 else None


def resized(x: Value, axis: int, size: int) -> tuple[int, ...]:
    return (*x.shape[:axis], size, *x.shape[axis + 1 :])


def cut(b: Builder, x: Value, axis: int) -> Value | None:
    def take(start: int, end: str, step: int = 1) -> str:
        return b.node("Slice", x.name, b.constant([start]), end, b.constant([axis]), b.constant([step]))

    size = x.shape[axis]
    if not x.is_fixed(axis):
        return Value(take(0, b.size_of(x, axis)) if b.rng.integers(2) else take(-1, b.constant([-9999]), -1), x.shape)
    middle = int(b.rng.integers(size))
    tail = take(middle, b.constant([9999]))
    if b.rng.integers(2):
        parts = [tail, take(0, b.constant([middle]))][:: b.pick([1, -1])]
        return Value(b.node("Concat", *parts, axis=axis), x.shape)
    return Value(tail, resized(x, axis, size - middle)) if size - middle in (1, 2, 3, 4, 6) else None


def reduce(b: Builder, x: Value, axis: int) -> Value | None:
    total = Value(b.node("ReduceSum", x.name, b.constant([axis])), resized(x, axis, 1))
    if b.rng.integers(2):
        return total
    spread = b.node("Expand", total.name, b.node("Shape", x.name))
    return Value(b.node("Add", spread, x.name) if b.rng.integers(2) else spread, x.shape)


def arithmetic(b: Builder, x: Value, axis: int) -> Value | None:
    shape = [x.shape[axis]] + [1] * (len(x.shape) - axis - 1) if x.is_fixed(axis) and b.rng.integers(3) else []
    op = b.pick(["Add", "Sub", "Mul", "Div"])
    operand = b.weight(*shape) if b.rng.integers(5) else b.constant(np.full(shape, op in ("Mul", "Div")), "float32")
    return Value(b.node(op, *[x.name, operand][:: 1 if op == "Div" else b.pick([1, -1])]), x.shape)


def pointwise(b: Builder, x: Value, axis: int) -> Value | None:
    if b.rng.integers(3) == 0:
        twin = b.pick([value for value in b.values if value.shape == x.shape])
        return Value(b.node("Add", x.name, twin.name), x.shape)
    return Value(b.node(b.pick(["Relu", "Neg", "Tanh", "Identity", "Dropout"]), x.name), x.shape)


def layer(b: Builder, x: Value, axis: int) -> Value | None:
    if len(x.shape) in (3, 4) and x.is_fixed(1) and b.rng.integers(2):
        spatial = len(x.shape) - 2
        padded = b.node("Pad", x.name, b.constant([0, 0, *[1] * spatial, 0, 0, *[0] * spatial]))
        y = b.node("Conv", padded, b.weight(3, x.shape[1], *[2] * spatial))
        if b.rng.integers(2):
            y = b.node("BatchNormalization", y, b.weight(3), b.weight(3), b.weight(3), b.node("Abs", b.weight(3)))
        return Value(y, resized(x, 1, 3))
    if len(x.shape) < 2 or not x.is_fixed(-1):
        return None
    return Value(b.node("MatMul", x.name, b.weight(x.shape[-1], 4)), (*x.shape[:-1], 4))


def branch(b: Builder, x: Value, axis: int) -> Value | None:
    def body(op: str) -> onnx.GraphProto:
        name = f"inner{len(b.nodes)}"
        nodes = [helper.make_node("Identity", [x.name], [name + "a"]), helper.make_node(op, [name + "a"], [name])]
        return helper.make_graph(nodes, op, [], [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)])

    condition = b.node("Greater", b.size_of(x, axis), b.constant([2]))
    return Value(b.node("If", condition, then_branch=body("Neg"), else_branch=body("Identity")), x.shape)


Step = Callable[[Builder, Value, int], Value | None]
STEPS: list[Step] = [
    transpose,
    transpose,
    regroup,
    regroup,
    squeeze,
    cut,
    reduce,
    arithmetic,
    arithmetic,
    pointwise,
    layer,
    branch,
]


def random_model(seed: int) -> onnx.ModelProto:
    b = Builder(seed)
    while len(b.values) < 12:
        x = b.values[-1] if b.rng.integers(8) else b.pick(b.values)
        y = b.pick(STEPS)(b, x, int(b.rng.integers(len(x.shape))))
        if y is not None and np.prod(y.shape) < MOST_ELEMENTS:
            b.values.append(y)
    return b.model(b.pick([13, 17, 20]))
