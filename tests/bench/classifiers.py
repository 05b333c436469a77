"""Full-size image classifiers with random weights, laid out as PyTorch exports torchvision's."""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper


class Network:
    """Batch normalisation is folded into the convolutions, as the exporter does."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []
        self.channels = {"image": 3}
        self.rng = np.random.default_rng(0)

    def add(self, op: str, *inputs: str, **attributes: Any) -> str:
        name = f"{op}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [name], name, **attributes))
        self.channels[name] = self.channels[inputs[0]] if inputs else 0
        return name

    def weight(self, deviation: float, *shape: int) -> str:
        values = self.rng.normal(0, deviation, shape).astype(np.float32)
        self.weights.append(numpy_helper.from_array(values, f"weight_{len(self.weights)}"))
        return str(self.weights[-1].name)

    def conv(self, x: str, filters: int, size: int, stride: int = 1, groups: int = 1) -> str:
        channels = self.channels[x] // groups
        parameters = self.weight((channels * size**2) ** -0.5, filters, channels, size, size), self.weight(0.1, filters)
        window = {"kernel_shape": [size] * 2, "strides": [stride] * 2, "pads": [size // 2] * 4, "dilations": [1, 1]}
        y = self.add("Conv", x, *parameters, group=groups, **window)
        self.channels[y] = filters
        return y

    def relu(self, x: str) -> str:
        return self.add("Relu", x)

    def relu6(self, x: str) -> str:
        bounds = [self.add("Constant", value=numpy_helper.from_array(np.array(bound, np.float32))) for bound in (0, 6)]
        return self.add("Clip", x, *bounds)

    def max_pool(self, x: str, stride: int) -> str:
        return self.add("MaxPool", x, kernel_shape=[3, 3], strides=[stride] * 2, pads=[1] * 4)

    def concat(self, *parts: str) -> str:
        y = self.add("Concat", *parts, axis=1)
        self.channels[y] = sum(self.channels[part] for part in parts)
        return y

    def ints(self, *values: int) -> str:
        return self.add("Constant", value=numpy_helper.from_array(np.array(values, np.int64)))

    def half(self, x: str, index: int) -> str:
        size = self.channels[x] // 2
        y = self.add("Slice", x, self.ints(index * size), self.ints((index + 1) * size), self.ints(1))
        self.channels[y] = size
        return y

    def shuffle(self, x: str, side: int) -> str:
        pairs = self.add("Transpose", self.add("Reshape", x, self.ints(1, 2, -1, side, side)), perm=[0, 2, 1, 3, 4])
        return self.add("Reshape", pairs, self.ints(1, -1, side, side))

    def classify(self, x: str) -> onnx.ModelProto:
        features = self.add("Flatten", self.add("GlobalAveragePool", x))
        scores = self.add("Gemm", features, self.weight(0.02, 1000, self.channels[x]), self.weight(0.1, 1000), transB=1)
        graph = helper.make_graph(
            self.nodes,
            "classifier",
            [helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, [1, 3, 224, 224])],
            [helper.make_tensor_value_info(scores, onnx.TensorProto.FLOAT, [1, 1000])],
            self.weights,
        )
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def resnet50() -> onnx.ModelProto:
    net = Network()
    x = net.max_pool(net.relu(net.conv("image", 64, 7, 2)), 2)
    for width, blocks, first_stride in ((64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2)):
        for block in range(blocks):
            stride = first_stride if block == 0 else 1
            y = net.conv(net.relu(net.conv(net.relu(net.conv(x, width, 1)), width, 3, stride)), 4 * width, 1)
            x = net.relu(net.add("Add", y, net.conv(x, 4 * width, 1, stride) if block == 0 else x))
    return net.classify(x)


def mobilenet_v2() -> onnx.ModelProto:
    net = Network()
    x = net.relu6(net.conv("image", 32, 3, 2))
    stages = ((16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1))
    for stage, (filters, blocks, first_stride) in enumerate(stages):
        for block in range(blocks):
            y = net.relu6(net.conv(x, 6 * net.channels[x], 1)) if stage > 0 else x
            y = net.relu6(net.conv(y, net.channels[y], 3, first_stride if block == 0 else 1, net.channels[y]))
            y = net.conv(y, filters, 1)
            x = net.add("Add", x, y) if block > 0 else y
    return net.classify(net.relu6(net.conv(x, 1280, 1)))


def inception_v1() -> onnx.ModelProto:
    net = Network()

    def layer(x: str, filters: int, size: int, stride: int = 1) -> str:
        return net.relu(net.conv(x, filters, size, stride))

    x = layer(layer(net.max_pool(layer("image", 64, 7, 2), 2), 64, 1), 192, 3)
    stages = (
        ((64, 96, 128, 16, 32, 32), (128, 128, 192, 32, 96, 64)),
        (
            (192, 96, 208, 16, 48, 64),
            (160, 112, 224, 24, 64, 64),
            (128, 128, 256, 24, 64, 64),
            (112, 144, 288, 32, 64, 64),
            (256, 160, 320, 32, 128, 128),
        ),
        ((256, 160, 320, 32, 128, 128), (384, 192, 384, 48, 128, 128)),
    )
    for stage in stages:
        x = net.max_pool(x, 2)
        for plain, wide_in, wide, narrow_in, narrow, pooled in stage:
            windows = layer(layer(x, wide_in, 1), wide, 3), layer(layer(x, narrow_in, 1), narrow, 3)
            x = net.concat(layer(x, plain, 1), *windows, layer(net.max_pool(x, 1), pooled, 1))
    return net.classify(x)


def shufflenet_v2() -> onnx.ModelProto:
    net = Network()

    def separable(x: str, filters: int, stride: int) -> str:
        return net.relu(net.conv(net.conv(x, net.channels[x], 3, stride, net.channels[x]), filters, 1))

    x = net.max_pool(net.relu(net.conv("image", 24, 3, 2)), 2)
    for width, blocks, side in ((58, 4, 28), (116, 8, 14), (232, 4, 7)):
        for block in range(blocks):
            left, right = (separable(x, width, 2), x) if block == 0 else (net.half(x, 0), net.half(x, 1))
            right = separable(net.relu(net.conv(right, width, 1)), width, 2 if block == 0 else 1)
            x = net.shuffle(net.concat(left, right), side)
    return net.classify(net.relu(net.conv(x, 1024, 1)))
