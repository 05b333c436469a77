"""One-node models of ONNX Runtime's quantised operators, with random sizes and settings."""

from typing import Any

import numpy as np
from layer_cases import Case, Maker, Rng, ints, pick, reals, sometimes
from microsoft_cases import microsoft


def codes(rng: Rng, dtype: Any, *shape: int) -> np.ndarray:
    """Signed ones stay small, since some processors saturate the sum of two full products."""
    least, most = (0, 256) if dtype == np.uint8 else (-63, 64)
    return np.asarray(rng.integers(least, most, shape), dtype)


def scales(rng: Rng, *shape: int) -> np.ndarray:
    return np.asarray(rng.uniform(0.01, 0.03, shape), np.float32)


def operand(rng: Rng, dtype: Any, *shape: int) -> list[np.ndarray]:
    return [codes(rng, dtype, *shape), scales(rng), codes(rng, dtype)]


def rounded(op: str, inputs: list[Any], attributes: dict[str, Any]) -> Case:
    return Case(op, inputs, attributes, domain="com.microsoft", slack=1)


def qlinear_elementwise(rng: Rng) -> Case:
    dtype = pick(rng, np.uint8, np.int8)
    x, y, out = operand(rng, dtype, 2, 5, 7), operand(rng, dtype, *pick(rng, [7], [2, 5, 7])), operand(rng, dtype)[1:]
    shares = [scales(rng) / 4, np.array(np.iinfo(dtype).min, dtype)]
    return pick(
        rng,
        rounded("QLinearAdd", x + y + out, {}),
        rounded("QLinearMul", x + y + out, {}),
        rounded("QLinearSigmoid", x + out, {}),
        rounded("QLinearLeakyRelu", x + out, {"alpha": 0.2}),
        rounded("QLinearSoftmax", x + shares, {"axis": pick(rng, 1, -1), "opset": pick(rng, 11, 13)}),
        rounded("QLinearWhere", [rng.random((2, 5, 7)) < 0.5, *x, *y, *out], {}),
        rounded("QLinearConcat", out + x + operand(rng, dtype, 2, 3, 7), {"axis": 1}),
    )


def qlinear_image(rng: Rng) -> Case:
    dtype, last = pick(rng, np.uint8, np.int8), pick(rng, 0, 1)
    x, out = operand(rng, dtype, 2, 6, 6, 6), operand(rng, dtype)[1:]
    window = {"kernel_shape": [3, 2], "strides": ints(rng, 1, 2, 2), "pads": ints(rng, 0, 1, 2) * 2}
    layout = {"channels_last": last}
    weights = [codes(rng, np.int8, 4, 6, 3, 2), scales(rng, 4) / 30, np.zeros(4, np.int8)]
    return pick(
        rng,
        rounded("QLinearGlobalAveragePool", x + out, layout),
        rounded("QLinearAveragePool", x + out, window | layout | {"count_include_pad": pick(rng, 0, 1)}),
        rounded("QLinearConv", [*x, *weights, *out, rng.integers(-99, 99, 4).astype(np.int32)], window | layout),
        rounded("NhwcMaxPool", x[:1], window),
    )


def weights(rng: Rng, *shape: int, columns: tuple[int, ...]) -> list[np.ndarray]:
    dtype, each = pick(rng, np.uint8, np.int8), pick(rng, (), columns)
    return [codes(rng, dtype, *shape), scales(rng, *each), codes(rng, dtype, *each)]


def quantized_gemm(rng: Rng) -> Case:
    (rows, depth, columns), (flips_a, flips_b) = ints(rng, 2, 40, 3), ints(rng, 0, 1, 2)
    a = operand(rng, np.uint8, *([depth, rows] if flips_a else [rows, depth]))
    b = weights(rng, *([columns, depth] if flips_b else [depth, columns]), columns=(columns,))
    out = pick(rng, [], [scales(rng) * 9, codes(rng, np.uint8)])
    bias = sometimes(rng, rng.integers(-999, 999, columns).astype(np.int32))
    return rounded("QGemm", [*a, *b, bias, *out], {"transA": flips_a, "transB": flips_b, "alpha": pick(rng, 1.0, 0.5)})


def quantized_matmul(rng: Rng) -> Case:
    depth, columns = ints(rng, 2, 300, 2)
    a, a_scale, a_zero = operand(rng, np.uint8, 2, 3, depth)
    b, b_scale, b_zero = weights(rng, depth, columns, columns=(columns,))
    bias = sometimes(rng, reals(rng, columns))
    return pick(
        rng,
        microsoft("MatMulIntegerToFloat", [a, b, a_scale, b_scale, a_zero, b_zero, bias], {}),
        microsoft("DynamicQuantizeMatMul", [reals(rng, 2, 3, depth), b, b_scale, sometimes(rng, b_zero), bias], {}),
        microsoft("MatMulInteger16", [a.astype(np.int16), b.astype(np.int16)], {}),
    )


def quantized_attention(rng: Rng) -> Case:
    tokens, past = pick(rng, 1, 7), pick(rng, 0, 3)
    x, x_scale, x_zero = operand(rng, np.uint8, 2, tokens, 16)
    w, w_scale, w_zero = weights(rng, 16, 48, columns=(48,))
    mask = sometimes(rng, rng.integers(1, past + tokens + 1, 2).astype(np.int32))
    cache = reals(rng, 2, 2, 2, past, 8) if past else None
    inputs = [x, w, reals(rng, 48), x_scale, w_scale / 9, mask, x_zero, w_zero, cache]
    return microsoft("QAttention", inputs, {"num_heads": 2, "unidirectional": pick(rng, 0, 1)}, 2 if past else 1)


def quantized_embed_norm(rng: Rng) -> Case:
    tables = [operand(rng, np.uint8, *shape) for shape in ([30, 16], [9, 16], [2, 16], [16], [16])]
    values, steps, zeros = zip(*tables, strict=True)
    ids = [rng.integers(0, limit, (2, 5)).astype(np.int32) for limit in (30, 2)]
    mask = (np.arange(5) < rng.integers(1, 6, (2, 1))).astype(np.int32)
    return microsoft("QEmbedLayerNormalization", [*ids, *values, sometimes(rng, mask), *steps, *zeros], {}, 2)


def quantized_lstm(rng: Rng) -> Case:
    direction, count = pick(rng, ("forward", 1), ("reverse", 1), ("bidirectional", 2))
    each = pick(rng, (count,), (count, 20))
    w, r = (codes(rng, np.int8, count, depth, 20) for depth in (6, 5))
    parameters = [p for _ in range(2) for p in (scales(rng, *each), np.zeros(each, np.int8))]
    states = [sometimes(rng, reals(rng, count, 2, 5)) for _ in range(2)]
    inputs = [reals(rng, 4, 2, 6), w, r, sometimes(rng, reals(rng, count, 40)), None, *states, None, *parameters]
    return microsoft("DynamicQuantizeLSTM", inputs, {"hidden_size": 5, "direction": direction}, 3)


def gather_blocks(rng: Rng) -> Case:
    bits, width = pick(rng, 2, 4, 8), pick(rng, 32, 48)
    blocks = width // 16
    inputs = [
        codes(rng, np.uint8, 9, width * bits // 8),
        rng.integers(-9, 11, (2, 3)),
        reals(rng, 9, blocks),
        sometimes(rng, codes(rng, np.uint8, 9, -(-blocks * bits // 8))),
    ]
    return microsoft("GatherBlockQuantized", inputs, {"bits": bits, "block_size": 16})


def matmul_bnb(rng: Rng) -> Case:
    depth, columns = ints(rng, 3, 50, 2)
    count = depth * columns
    inputs = [reals(rng, 2, 3, depth), codes(rng, np.uint8, (count + 1) // 2), reals(rng, -(-count // 16))]
    attributes = {"K": depth, "N": columns, "block_size": 16, "quant_type": pick(rng, 0, 1)}
    return microsoft("MatMulBnb4", inputs, attributes)


MAKERS: list[Maker] = [
    qlinear_elementwise,
    qlinear_image,
    quantized_gemm,
    quantized_matmul,
    quantized_attention,
    quantized_embed_norm,
    quantized_lstm,
    gather_blocks,
    matmul_bnb,
]
