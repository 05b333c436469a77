"""Random one-node models for the elementwise, signal and ai.onnx.ml operators."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

Random = np.random.Generator
ML = "ai.onnx.ml"


@dataclass
class Case:
    op: str
    inputs: list[np.ndarray]
    attributes: dict[str, Any] = field(default_factory=dict)
    outputs: int = 1
    domain: str = ""
    tolerance: float = 1e-4


def pick(rng: Random, choices: Any) -> Any:
    choices = choices.split() if isinstance(choices, str) else choices
    return choices[rng.integers(len(choices))]


def floats(rng: Random, *shape: int) -> np.ndarray:
    return np.asarray(rng.standard_normal(shape) * 2, np.float32)


def listed(rng: Random, count: int) -> list[float]:
    return [float(value) for value in floats(rng, count) / 2]


def any_shape(rng: Random) -> list[int]:
    return [pick(rng, [1, 2, 3, 17, 40]) for _ in range(rng.integers(1, 4))]


def unary(rng: Random) -> Case:
    op = pick(rng, "Abs Celu Elu Erf Exp Gelu HardSigmoid HardSwish LeakyRelu Log Mish Round Selu Shrink Sigmoid Sin")
    data = floats(rng, *any_shape(rng))
    return Case(op, [np.abs(data) if op == "Log" else data])


def binary(rng: Random) -> Case:
    op, dtype = pick(rng, "Add Sub Mul Div Max Min Less Equal Mod"), pick(rng, "float32 float64 int32 int64")
    shape = any_shape(rng)
    left, right = (floats(rng, *(pick(rng, [1, size]) for size in shape)) for _ in range(2))
    fmod = {"fmod": int(dtype.startswith("float") or rng.integers(2))} if op == "Mod" else {}
    return Case(op, [(left * 9).astype(dtype), (right + np.sign(right)).astype(dtype)], fmod)


def reduction(rng: Random) -> Case:
    op = "Reduce" + pick(rng, "Sum Mean Max Min L1 L2 SumSquare LogSumExp")
    data = floats(rng, *any_shape(rng))
    axes = rng.permutation(data.ndim)[: rng.integers(1, data.ndim + 1)] - pick(rng, [0, data.ndim])
    return Case(op, [data, axes], {"keepdims": int(rng.integers(2))})


def ranking(rng: Random) -> Case:
    data = floats(rng, *any_shape(rng)).round()
    axis, flag = int(rng.integers(data.ndim)), int(rng.integers(2))
    if rng.integers(2):
        return Case(pick(rng, "ArgMax ArgMin"), [data], {"axis": axis, "select_last_index": flag})
    return Case("TopK", [data, rng.integers(1, data.shape[axis] + 1, 1)], {"axis": axis, "largest": flag}, 2)


def quantization(rng: Random) -> Case:
    data = floats(rng, 3, 5, 40)
    if rng.integers(2):
        return Case("DynamicQuantizeLinear", [data], outputs=3)
    axis = int(rng.integers(3))
    zero = rng.integers(0, 100, data.shape[axis]).astype(pick(rng, "uint8 int8"))
    return Case("QuantizeLinear", [data, np.abs(floats(rng, zero.size)) / 20, zero], {"axis": axis})


def spectrum(rng: Random) -> Case:
    length, real = int(rng.integers(2, 40)), int(rng.integers(2))
    signal = floats(rng, 2, 50, 2 - real)
    if real and rng.integers(2):
        return Case("STFT", [signal, np.array(rng.integers(1, 9)), floats(rng, length)])
    signal = np.ascontiguousarray(signal[:, : rng.integers(1, 51)])
    return Case("DFT", [signal, np.array(length)], {"onesided": real, "inverse": 0 if real else int(rng.integers(2))})


def features(rng: Random) -> Case:
    op, attributes = pick(
        rng,
        [
            ("Scaler", {"offset": listed(rng, 4), "scale": listed(rng, 4)}),
            ("Normalizer", {"norm": pick(rng, "MAX L1 L2")}),
            ("Imputer", {"imputed_value_floats": listed(rng, 4), "replaced_value_float": 1.0}),
            ("Binarizer", {"threshold": 1.0}),
            ("OneHotEncoder", {"cats_int64s": [2, 0, -1]}),
            ("FeatureVectorizer", {"inputdimensions": [int(rng.integers(1, 7))]}),
            ("LabelEncoder", {"keys_floats": [0.0, 1.0], "values_int64s": [5, 6]}),
        ],
    )
    return Case(op, [floats(rng, 5, 4).round() + 0], attributes, domain=ML)


def predictor(rng: Random, op: str, attributes: dict[str, Any]) -> Case:
    attributes["post_transform"] = pick(rng, "NONE LOGISTIC SOFTMAX SOFTMAX_ZERO")
    return Case(op, [floats(rng, 20, 4) / 2], attributes, 1 + op.endswith("Classifier"), ML, 1e-3)


def linear(rng: Random) -> Case:
    rows = int(rng.integers(1, 5))
    weights = {"coefficients": listed(rng, rows * 4), "intercepts": listed(rng, rows)}
    if rng.integers(2):
        return predictor(rng, "LinearRegressor", weights | {"targets": rows})
    return predictor(rng, "LinearClassifier", weights | {"classlabels_ints": list(range(3, 3 + max(rows, 2)))})


def svm(rng: Random) -> Case:
    classes = int(rng.integers(1, 5))
    sizes = rng.integers(1, 4, classes).tolist()
    pairs = max(classes * (classes - 1) // 2, 1)
    attributes = {
        "kernel_type": pick(rng, "LINEAR POLY RBF SIGMOID"),
        "kernel_params": [0.3, 0.5, 3.0],
        "support_vectors": listed(rng, sum(sizes) * 4),
        "coefficients": listed(rng, sum(sizes) * max(classes - 1, 1)),
        "rho": listed(rng, pairs),
    }
    if classes == 1:
        return predictor(rng, "SVMRegressor", attributes | {"n_supports": sizes[0], "one_class": int(rng.integers(2))})
    if rng.integers(2):
        attributes |= {"prob_a": listed(rng, pairs), "prob_b": listed(rng, pairs)}
    return predictor(
        rng, "SVMClassifier", attributes | {"vectors_per_class": sizes, "classlabels_ints": list(range(classes))}
    )


def trees(rng: Random) -> Case:
    """Three full trees of seven nodes, whose every leaf votes for each scored target."""
    kind = pick(rng, "class target")
    # Where both of two classes are scored, ONNX Runtime does not pick the higher score.
    scored = pick(rng, [1, 3] if kind == "class" else [1, 2, 3])
    nodes = [(tree, node) for tree in range(3) for node in range(7)]
    votes = [(tree, node, target) for tree, node in nodes if node >= 3 for target in range(scored)]
    weights = listed(rng, len(votes))
    attributes: dict[str, Any] = {
        "nodes_treeids": [tree for tree, _ in nodes],
        "nodes_nodeids": [node for _, node in nodes],
        "nodes_featureids": rng.integers(0, 4, len(nodes)).tolist(),
        "nodes_values": listed(rng, len(nodes)),
        "nodes_modes": ["BRANCH_" + pick(rng, "LEQ LT GTE GT") if node < 3 else "LEAF" for _, node in nodes],
        "nodes_truenodeids": [2 * node + 1 if node < 3 else 0 for _, node in nodes],
        "nodes_falsenodeids": [2 * node + 2 if node < 3 else 0 for _, node in nodes],
        f"{kind}_treeids": [vote[0] for vote in votes],
        f"{kind}_nodeids": [vote[1] for vote in votes],
        f"{kind}_ids": [vote[2] for vote in votes],
        f"{kind}_weights": pick(rng, [weights, [abs(weight) / 4 for weight in weights]]),
    }
    if rng.integers(2):
        attributes["base_values"] = listed(rng, scored)
    if kind == "class":
        return predictor(
            rng, "TreeEnsembleClassifier", attributes | {"classlabels_int64s": list(range(max(scored, 2)))}
        )
    aggregate = pick(rng, "SUM AVERAGE MIN MAX")
    return predictor(rng, "TreeEnsembleRegressor", attributes | {"n_targets": scored, "aggregate_function": aggregate})


MAKERS: list[Callable[[Random], Case]] = [
    unary,
    binary,
    reduction,
    ranking,
    quantization,
    spectrum,
    features,
    linear,
    svm,
    trees,
]
