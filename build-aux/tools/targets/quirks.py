"""Limits that ONNX's operator cases do not show. Each line is written for a runtime that fails one of its models."""

import numpy as np
import onnx
import onnx.parser
from onnx.reference import ReferenceEvaluator

from .asking import WEIGHT_FILE, Probe

WEIGHTS = "w = Constant<value = float[2,2,1,1] {1, 2, 3, 4}>()"
LOCAL = '<domain: "local", opset_import: ["" : 17]> Twice (a) => (b) { b = Add(a, a) }'

# A line, and for each of its models the shape of x and the nodes that lead to y.
MODELS = {
    "attribute Conv kernel_shape required": [("1,2,3,3", f"{WEIGHTS} y = Conv(x, w)")],
    "attribute ConvTranspose kernel_shape required": [("1,2,3,3", f"{WEIGHTS} y = ConvTranspose(x, w)")],
    "constants stored": [("1,2,3,3", "d = Identity(v) t = Transpose<perm = [0, 2, 3, 1]>(x) y = Add(d, t)")],
    "rank 4-4 Pad": [("1,1,5", 'y = Pad<mode = "reflect">(x, p)')],
    "positive Slice steps": [("3,4", "y = Slice(x, last, before, first, last)")],
    "functions none": [("2,3", "y = local.Twice(x)")],
}


# Forms that exporters write, and that ONNX's cases lack or mix with rare ones.
EVERYDAY = [
    (
        "1,2,3,3",
        'y = Resize<mode = "nearest", nearest_mode = "floor", coordinate_transformation_mode = "asymmetric">(x, , s)',
    ),
    ("1,2,3,3", 'y = Resize<mode = "linear", coordinate_transformation_mode = "pytorch_half_pixel">(x, , s)'),
    ("1,2,4,4", "y = AveragePool<kernel_shape = [2, 2], strides = [2, 2], count_include_pad = 1>(x)"),
    ("1,2,3,3", "y = Cast<to = 1>(x)"),
    ("2,2", "y = Gemm<transB = 1>(x, m, v)"),
    ("1,2,3,3", "y = CastLike(x, c)"),
    ("1,2,3,3", "y = PRelu(x, c)"),
]
STORED = (
    "<float[4] s = {1, 1, 2, 2}, float[2,1,1] c = {0.5, 2}, float[2] v = {1, 2}, float[2,2] m = {1, 2, 3, 4},"
    "  int64[6] p = {0, 0, 2, 0, 0, 2}, int64[1] first = {0}, int64[1] last = {-1}, int64[1] before = {-9}>"
)


def build(shape: str, nodes: str) -> Probe:
    header = '<ir_version: 8, opset_import: ["" : 17, "local" : 1]>'
    model = onnx.parser.parse_model(
        f"{header} g (float[{shape}] x) => (float y) {STORED} {{ {nodes} }} {LOCAL * ('local' in nodes)}"
    )
    for unused in [t for t in model.graph.initializer if all(t.name not in node.input for node in model.graph.node)]:
        model.graph.initializer.remove(unused)
    sizes = [int(size) if size.isdigit() else 2 for size in shape.split(",")]
    inputs = {"x": np.random.default_rng(0).normal(size=sizes).astype(np.float32)}
    (y,) = ReferenceEvaluator(model).run(None, inputs)
    model.graph.output[0].CopyFrom(onnx.helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, y.shape))
    return Probe(model, inputs, {"y": y})


def everyday_cases() -> list[Probe]:
    return [build(*model) for model in EVERYDAY]


def quirks() -> dict[str, list[Probe]]:
    probes = {line: [build(*model) for model in models] for line, models in MODELS.items()}
    external = build("1,2,1,1", "y = Mul(x, c)")
    weight = external.model.graph.initializer[0]
    weight.ClearField("float_data")
    weight.data_location = onnx.TensorProto.EXTERNAL
    for key, value in (("location", WEIGHT_FILE), ("length", "8")):
        weight.external_data.add(key=key, value=value)
    return probes | {"weights inline": [external]}
