"""One-node models of the layer operators, with random sizes and settings."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

Rng = np.random.Generator


@dataclass
class Case:
    op: str
    inputs: list[np.ndarray | None]
    attributes: dict[str, Any] = field(default_factory=dict)
    outputs: int = 1
    opset: int = 21
    domain: str = ""
    # Integer results may be off by so much, where the last bit of a float decides a rounding.
    slack: int = 0
    omitted_outputs: tuple[int, ...] = ()
    # ONNX Runtime needs to be told their type.
    float_outputs: tuple[int, ...] = ()
    # Only their shapes are compared.
    unchecked_outputs: tuple[int, ...] = ()


Maker = Callable[[Rng], Case]


def reals(rng: Rng, *shape: int) -> np.ndarray:
    return rng.standard_normal(shape).astype(np.float32)


def ints(rng: Rng, least: int, most: int, count: int) -> list[int]:
    return [int(n) for n in rng.integers(least, most + 1, count)]


def pick(rng: Rng, *choices: Any) -> Any:
    return choices[rng.integers(len(choices))]


def sometimes(rng: Rng, value: np.ndarray) -> np.ndarray | None:
    return value if rng.random() < 0.5 else None


def window(rng: Rng, axes: int, dilates: bool = True) -> tuple[list[int], dict[str, Any]]:
    kernel, strides = ints(rng, 1, 4, axes), ints(rng, 1, 3, axes)
    attributes: dict[str, Any] = {"kernel_shape": kernel, "strides": strides}
    if rng.random() < 0.25:
        attributes["auto_pad"] = pick(rng, "SAME_UPPER", "SAME_LOWER", "VALID")
        attributes["strides"] = [min(pair) for pair in zip(strides, kernel, strict=True)]
    else:
        attributes["pads"] = [int(rng.integers(k)) for k in kernel * 2]
        if dilates:
            attributes["dilations"] = ints(rng, 1, 2, axes)
    return ints(rng, 7, 40 if axes < 3 else 10, axes), attributes


def conv(rng: Rng) -> Case:
    sizes, attributes = window(rng, pick(rng, 1, 2, 2, 3))
    groups, channels, filters = pick(rng, 1, 1, 3), pick(rng, 1, 5, 40), pick(rng, 1, 2, 7, 20)
    image = reals(rng, pick(rng, 1, 2), groups * channels, *sizes)
    weights = reals(rng, groups * filters, channels, *attributes["kernel_shape"])
    return Case("Conv", [image, weights, sometimes(rng, reals(rng, len(weights)))], attributes | {"group": groups})


def conv_3x3(rng: Rng) -> Case:
    channels, filters = ints(rng, 16, 70, 2)
    image = reals(rng, pick(rng, 1, 2), channels, *ints(rng, 12, 40, 2))
    return Case("Conv", [image, reals(rng, filters, channels, 3, 3), reals(rng, filters)], {"pads": ints(rng, 0, 1, 4)})


def conv_transpose(rng: Rng) -> Case:
    sizes, attributes = window(rng, pick(rng, 1, 2, 3))
    groups, channels, filters = ints(rng, 1, 3, 3)
    if "pads" in attributes:
        attributes["output_padding"] = [int(rng.integers(stride)) for stride in attributes["strides"]]
    weights = reals(rng, groups * channels, filters, *attributes["kernel_shape"])
    inputs = [reals(rng, 2, groups * channels, *sizes), weights, sometimes(rng, reals(rng, groups * filters))]
    return Case("ConvTranspose", inputs, attributes | {"group": groups})


def pool(rng: Rng) -> Case:
    op = pick(rng, "MaxPool", "AveragePool", "LpPool")
    sizes, attributes = window(rng, pick(rng, 1, 2, 2, 3))
    attributes["ceil_mode"] = pick(rng, 0, 1) if "pads" in attributes else 0
    option = {"MaxPool": "storage_order", "AveragePool": "count_include_pad", "LpPool": "p"}[op]
    attributes[option] = pick(rng, 0, 1) + (op == "LpPool")
    return Case(op, [reals(rng, 2, 3, *sizes)], attributes, pick(rng, 1, 2) if op == "MaxPool" else 1)


def global_pool(rng: Rng) -> Case:
    op = pick(rng, "GlobalMaxPool", "GlobalAveragePool", "GlobalLpPool")
    return Case(op, [reals(rng, 2, 3, *ints(rng, 1, 30, pick(rng, 1, 2, 3)))])


def matmul(rng: Rng) -> Case:
    rows, depth, columns = (pick(rng, 1, 3, 17, 70, 600) for _ in range(3))
    left = pick(rng, [depth], [rows, depth], [2, rows, depth], [2, 1, rows, depth])
    right = pick(rng, [depth], [depth, columns], [2, depth, columns], [1, 2, depth, columns])
    dtype = pick(rng, np.float32, np.float32, np.float64, np.int32, np.int64)
    return Case("MatMul", [(reals(rng, *shape) * 4).astype(dtype) for shape in (left, right)])


def gemm(rng: Rng) -> Case:
    rows, depth, columns = (pick(rng, 1, 4, 19, 90, 530) for _ in range(3))
    flip_a, flip_b = ints(rng, 0, 1, 2)
    a, b = reals(rng, rows, depth), reals(rng, depth, columns)
    bias = sometimes(rng, reals(rng, *pick(rng, [], [columns], [rows, 1], [rows, columns])))
    attributes = {"transA": flip_a, "transB": flip_b, "alpha": pick(rng, 1.0, 0.5), "beta": pick(rng, 1.0, -2.0)}
    return Case("Gemm", [a.T if flip_a else a, b.T if flip_b else b, bias], attributes)


def einsum(rng: Rng) -> Case:
    equation = pick(
        rng,
        "bhqd,bhkd->bhqk",
        "abc,cd,de->ea",
        "ii",
        "iij->ji",
        "...ab,...bc",
        "a,b",
        "ab,ab->",
        "a...b,b->...",
        "Ba,ac->cB",
    )
    sizes = {letter: int(rng.integers(1, 9)) for letter in equation}
    terms = equation.replace("...", "-").partition("->")[0].split(",")
    return Case("Einsum", [reals(rng, *(sizes.get(c, 3) for c in term)) for term in terms], {"equation": equation})


def line(rng: Rng) -> Case:
    op = pick(rng, "Softmax", "LogSoftmax", "Hardmax", "LpNormalization")
    data: np.ndarray = (reals(rng, *ints(rng, 1, 20, 3)) * 9).astype(
        np.float32 if op == "Hardmax" else pick(rng, "f4", "f8")
    )
    return Case(op, [data], {"axis": ints(rng, -3, 2, 1)[0]}, opset=pick(rng, 11, 13))


def channel_norm(rng: Rng) -> Case:
    image: np.ndarray = reals(rng, 2, 6, *ints(rng, 2, 12, 2)) + 3
    scale, bias = reals(rng, 6), reals(rng, 6)
    return pick(
        rng,
        Case("BatchNormalization", [image, scale, bias, reals(rng, 6), scale**2], opset=pick(rng, 7, 9, 15)),
        Case("BatchNormalization", [image, scale, bias, reals(rng, 6), scale**2], {"training_mode": 1}, 3),
        Case("InstanceNormalization", [image, scale, bias]),
        Case("GroupNormalization", [image, scale, bias], {"num_groups": pick(rng, 1, 2, 3)}),
        Case("LRN", [image], {"size": pick(rng, 1, 3, 5), "alpha": 0.3}),
        Case("MeanVarianceNormalization", [image], {"axes": pick(rng, [0, 2, 3], [1], [2, 3])}),
    )


def layer_norm(rng: Rng) -> Case:
    data: np.ndarray = reals(rng, *ints(rng, 2, 40, 3)) + 2
    axis = pick(rng, -1, 1, 0)
    scale, bias = reals(rng, *data.shape[axis:]), reals(rng, *data.shape[axis:])
    return pick(
        rng,
        Case("LayerNormalization", [data, scale, sometimes(rng, bias)], {"axis": axis}, pick(rng, 1, 3)),
        Case("RMSNormalization", [data, scale], {"axis": axis}, opset=23),
        Case("SimplifiedLayerNormalization", [data, scale], {"axis": axis, "epsilon": 1e-3}, opset=14),
    )


def resize(rng: Rng) -> Case:
    image, mode = reals(rng, 2, 2, *ints(rng, 2, 17, 2)), pick(rng, "nearest", "linear", "cubic")
    scales = np.array([1, 1, *(pick(rng, 0.5, 0.6, 1.5, 2, 3) for _ in range(2))], np.float32)
    if rng.random() < 0.2 and mode != "cubic":
        return Case("Resize", [image, scales], {"mode": mode}, opset=10)
    mapping = pick(rng, "half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric")
    attributes = {
        "mode": mode,
        "coordinate_transformation_mode": mapping,
        "nearest_mode": pick(rng, "round_prefer_floor", "round_prefer_ceil", "floor", "ceil"),
        "exclude_outside": pick(rng, 0, 1) if mode == "cubic" else 0,
    }
    sizes = np.array([2, 2, *ints(rng, 18, 40, 1), *ints(rng, 1, 30, 1)])
    return Case("Resize", [image, None, *pick(rng, [scales], [None, sizes])], attributes, opset=pick(rng, 13, 18))


def grid_sample(rng: Rng) -> Case:
    mode = pick(rng, "nearest", "linear", "cubic")
    axes = 2 if mode == "cubic" else pick(rng, 2, 3)
    attributes = {"mode": mode, "padding_mode": pick(rng, "zeros", "border", "reflection")}
    # ONNX Runtime moves a cubic sample that is outside the image onto its border first; PyTorch does not.
    reach = 0.8 if mode == "cubic" else 2
    grid = rng.uniform(-reach, reach, (2, *ints(rng, 1, 6, axes), axes)).astype(np.float32)
    inputs: list[np.ndarray | None] = [reals(rng, 2, 3, *ints(rng, 2, 8, axes)), grid]
    return Case("GridSample", inputs, attributes | {"align_corners": pick(rng, 0, 1)})


def regions(rng: Rng) -> Case:
    image, samples = reals(rng, 2, 3, 12, 15), rng.integers(0, 2, 5)
    corners = rng.uniform(-3, 20, (5, 2))
    boxes = np.hstack([corners, corners + rng.uniform(0, 15, (5, 2))]).astype(np.float32)
    if rng.random() < 0.3:
        boxes = np.hstack([samples[:, None], boxes]).astype(np.float32)
        return Case("MaxRoiPool", [image, boxes], {"pooled_shape": ints(rng, 1, 4, 2), "spatial_scale": 0.5})
    attributes = {"output_height": 3, "output_width": 2, "spatial_scale": 0.5, "sampling_ratio": pick(rng, 0, 1, 2)}
    return Case("RoiAlign", [image, boxes, samples], attributes | {"mode": pick(rng, "avg", "max")}, opset=16)


def suppression(rng: Rng) -> Case:
    limits = [np.array([pick(rng, 3, 100)]), np.array([0.3], np.float32), sometimes(rng, reals(rng, 1))]
    inputs = [np.abs(reals(rng, 2, 40, 4)), reals(rng, 2, 3, 40), *limits]
    return Case("NonMaxSuppression", inputs, {"center_point_box": pick(rng, 0, 1)})


def recurrent(rng: Rng) -> Case:
    op, gates, states = pick(rng, ("RNN", 1, 1), ("GRU", 3, 1), ("LSTM", 4, 2))
    direction = pick(rng, "forward", "reverse", "bidirectional")
    ways, size, batch = 1 + (direction == "bidirectional"), pick(rng, 3, 37), pick(rng, 1, 3, 7)
    inputs = [
        reals(rng, 5, batch, 6),
        reals(rng, ways, gates * size, 6) / 3,
        reals(rng, ways, gates * size, size) / size,
        sometimes(rng, reals(rng, ways, 2 * gates * size)),
        sometimes(rng, rng.integers(1, 6, batch).astype(np.int32)),
        *(sometimes(rng, reals(rng, ways, batch, size)) for _ in range(states)),
    ]
    attributes = {"hidden_size": size, "direction": direction} | pick(rng, {}, {"clip": 0.9})
    if op == "LSTM":
        inputs.append(sometimes(rng, reals(rng, ways, 3 * size)))
        attributes["input_forget"] = pick(rng, 0, 1)
    elif op == "GRU":
        attributes["linear_before_reset"] = pick(rng, 0, 1)
        attributes |= pick(rng, {}, {"activations": ["Sigmoid", "Softsign"] * ways})
    return Case(op, inputs, attributes, 1 + states)


def quantized(rng: Rng) -> Case:
    def codes(*shape: int) -> np.ndarray:
        return rng.integers(0, 256, shape).astype(np.uint8)

    if rng.random() < 0.5:
        sizes, attributes = window(rng, pick(rng, 1, 2))
        names, channels = ("ConvInteger", "QLinearConv"), pick(rng, 3, 90)
        left, right = codes(2, channels, *sizes), codes(4, channels, *attributes["kernel_shape"])
        bias, right_zero = [rng.integers(-999, 999, 4).astype(np.int32)], codes()
    else:
        names, attributes, depth = ("MatMulInteger", "QLinearMatMul"), {}, pick(rng, 5, 700)
        left, right, bias, right_zero = codes(2, 9, depth), codes(depth, 4), [], codes(4)
    if rng.random() < 0.5:
        return Case(names[0], [left, right, codes(), right_zero], attributes)
    scale, scales = np.array(0.02, np.float32), rng.uniform(0.01, 0.02, 4).astype(np.float32)
    inputs = [left, scale, codes(), right, scales, right_zero, np.array(4, np.float32), codes(), *bias]
    return Case(names[1], list(inputs), attributes, slack=1)


def attention(rng: Rng) -> Case:
    queries, keys = ints(rng, 1, 20, 2)
    past, key_heads = pick(rng, 0, 5), pick(rng, 1, 2, 4)
    # After a past, ONNX Runtime lets a lone query see every key, so it gets one new key, as in decoding.
    keys = 1 if queries == 1 and past else keys
    tensors = [reals(rng, 2, 4, queries, 8), reals(rng, 2, key_heads, keys, 8), reals(rng, 2, key_heads, keys, 6)]
    attributes = {"is_causal": pick(rng, 0, 1)}
    if rng.random() < 0.5:
        tensors = [t.transpose(0, 2, 1, 3).reshape(2, t.shape[2], -1) for t in tensors]
        attributes |= {"q_num_heads": 4, "kv_num_heads": key_heads}
    cache = [reals(rng, 2, key_heads, past, size) for size in (8, 6)] if past else []
    mask = sometimes(rng, reals(rng, *pick(rng, [], [2, 1]), queries, past + keys))
    return Case("Attention", [*tensors, mask, *cache], attributes, 3 if past else 1, opset=23)


def oversized_pool(rng: Rng) -> Case:
    """One pixel, since a larger size would be a symbol, which is taken to fit the window."""
    attributes = {"kernel_shape": [ints(rng, 2, 4, 1)[0], 3], "strides": [pick(rng, 3, 4), 3]}
    op, more = pick(rng, ("MaxPool", {}), ("AveragePool", {}), ("AveragePool", {"count_include_pad": 1}))
    return Case(op, [reals(rng, 2, 3, 1, 1)], attributes | more | pick(rng, {}, {"pads": [1, 0, 0, 1]}))


MAKERS: list[Maker] = [
    oversized_pool,
    conv,
    conv_3x3,
    conv_transpose,
    pool,
    global_pool,
    matmul,
    gemm,
    einsum,
    line,
    channel_norm,
    layer_norm,
    resize,
    grid_sample,
    regions,
    suppression,
    recurrent,
    quantized,
    attention,
]
