"""Quantised and float16 models with random weights, in the forms that ONNX Runtime's quantisers write."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime import quantization


def chain(op: str, layers: list[list[np.ndarray]], x: np.ndarray, **attributes: Any) -> onnx.ModelProto:
    """One node for each layer, which reads the node before it and then the layer's weights."""
    nodes, weights, previous = [], [], "x"
    for index, arrays in enumerate(layers):
        own = [numpy_helper.from_array(array, f"weight_{index}_{i}") for i, array in enumerate(arrays)]
        nodes.append(helper.make_node(op, [previous, *(w.name for w in own)], [f"layer_{index}"], **attributes))
        weights += own
        previous = f"layer_{index}"
    dtype = helper.np_dtype_to_tensor_dtype(x.dtype)
    ends = [[helper.make_tensor_value_info(name, dtype, x.shape)] for name in ("x", previous)]
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph(nodes, "chain", ends[0], ends[1], weights)
    return helper.make_model(graph, opset_imports=opsets, ir_version=8)


def products(x: np.ndarray, count: int) -> onnx.ModelProto:
    rng, size = np.random.default_rng(0), x.shape[-1]
    return chain("MatMul", [[rng.normal(0, size**-0.5, (size, size)).astype(x.dtype)] for _ in range(count)], x)


def four_bit_products(x: np.ndarray, count: int, block: int = 32) -> onnx.ModelProto:
    rng, size = np.random.default_rng(0), x.shape[-1]
    layers: list[list[np.ndarray]] = []
    for _ in range(count):
        codes = rng.integers(0, 256, (size, size // block, block // 2), np.uint8)
        scales = rng.normal(0, size**-0.5 / 4.6, (size, size // block)).astype(np.float32)
        layers.append([codes, scales])
    return chain("MatMulNBits", layers, x, domain="com.microsoft", K=size, N=size, bits=4, block_size=block)


class Samples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, inputs: Path) -> None:
        self.left = [dict(np.load(inputs))]

    def get_next(self) -> dict[str, np.ndarray] | None:
        return self.left.pop() if self.left else None


def quantize_static(model: Path, inputs: Path, result: Path) -> None:
    """QuantizeLinear and DequantizeLinear pairs, with the types that ONNX Runtime runs fastest."""
    unsigned = quantization.QuantType.QUInt8
    quantization.quantize_static(model, result, Samples(inputs), per_channel=True, activation_type=unsigned)


def quantize_dynamic(model: Path, result: Path) -> None:
    quantization.quantize_dynamic(model, result)
