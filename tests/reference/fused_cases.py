"""One-node models of ONNX Runtime's gates, mixtures of experts and other fused steps."""

from typing import Any

import numpy as np
from layer_cases import Case, Maker, Rng, ints, pick, reals, sometimes
from microsoft_cases import microsoft


def gates(rng: Rng) -> Case:
    x, y = reals(rng, 2, 3, 8), reals(rng, 2, 3, 8)
    norm = {"activation": pick(rng, "silu", "sigmoid"), "epsilon": 0.1}
    return pick(
        rng,
        microsoft("GatedAdd", [x, y, reals(rng, 2, 3, 1)], {}),
        microsoft("GatedRMSNorm", [x, reals(rng, pick(rng, 4, 8)), y], norm),
        microsoft("ScaledSiLU", [x, sometimes(rng, np.array(0.3, np.float32))], {"alpha": 2.0}),
        microsoft("LinearAttentionGate", [x, reals(rng, 8), reals(rng, 8), y], {}, 2),
    )


def delta_net(rng: Rng) -> Case:
    rule, tokens = pick(rng, "linear", "gated", "delta", "gated_delta"), pick(rng, (2, 3), (6,))
    operands: list[Any] = [reals(rng, *tokens, *head) / 2 for head in ((2, 4), (2, 4), (4, 3))]
    if rng.random() < 0.4:
        operands = [reals(rng, *tokens, 28) / 2, None, None]
    gate, each = pick(rng, "none", "softplus", "sigmoid") if "gated" in rule else "none", pick(rng, (), (4,))
    inputs = [
        *operands,
        None,
        -abs(reals(rng, *tokens, 4, *each)) if "gated" in rule else None,
        reals(rng, *tokens, 4) if "delta" in rule else None,
        reals(rng, 2, 4, 3, 4),
        *([reals(rng, 4), reals(rng, 4, *each)] if gate != "none" else []),
    ]
    attributes = {"update_rule": rule, "gate_activation": gate, "qk_l2_norm": pick(rng, 0, 1)}
    return microsoft("GatedDeltaNet", inputs, attributes | {"beta_activation": pick(rng, "none", "sigmoid")}, 2)


def multimodal_rotary(rng: Rng) -> Case:
    data = pick(rng, reals(rng, 2, 5, 48), reals(rng, 2, 3, 5, 16))
    turned, sections = pick(rng, (0, [4, 2, 2]), (12, [3, 2, 1]))
    inputs = [data, rng.integers(0, 12, (3, 2, 5)), *(reals(rng, 12, sum(sections)) for _ in range(2))]
    attributes = {"mrope_section": sections, "mrope_layout": pick(rng, 0, 1), "interleaved": pick(rng, 0, 1)}
    attributes |= {"rotary_embedding_dim": turned, "num_heads": 3, "scale": pick(rng, 1.0, 0.5)}
    return microsoft("MRotaryEmbedding", inputs, attributes)


def routing(rng: Rng, activation: str) -> dict[str, Any]:
    attributes = {"k": pick(rng, 1, 2), "normalize_routing_weights": pick(rng, 0, 1), "activation_type": activation}
    if activation == "swiglu":
        attributes["swiglu_fusion"] = 1
        attributes |= pick(rng, {}, {"activation_alpha": 1.7, "activation_beta": 1.0, "swiglu_limit": 0.7})
    return attributes


def experts(rng: Rng) -> Case:
    activation = pick(rng, "relu", "gelu", "silu", "identity", "swiglu", "swiglu")
    inner = 12 if activation == "swiglu" else 6
    inputs: list[Any] = [reals(rng, *pick(rng, [2, 3], [6]), 8), reals(rng, 6, 4)]
    for columns, depth in ((inner, 8), (8, 6)):
        inputs += [reals(rng, 4, columns, depth), sometimes(rng, reals(rng, 4, columns))]
    return microsoft("MoE", inputs, routing(rng, activation))


def quantized_experts(rng: Rng) -> Case:
    """With blocks of 8-bit weights, ONNX Runtime rounds the tokens to 8 bits too."""
    bits, block = pick(rng, (4, 0), (8, 0), (4, 16), (2, 16))
    inputs: list[Any] = [reals(rng, 2, 3, 64), reals(rng, 6, 4)]
    zeros, has_zeros = [], block and pick(rng, 0, 1)
    for columns, depth in ((64, 64), (64, 32)):
        blocks = [depth // block] if block else []
        weights = rng.integers(0, 256, (4, columns, depth * bits // 8)).astype(np.uint8)
        inputs += [weights, abs(reals(rng, 4, columns, *blocks)) / 2**bits, sometimes(rng, reals(rng, 4, columns))]
        shape = (4, columns, -(-depth // 16 * bits // 8))
        zeros.append(rng.integers(0, 256, shape).astype(np.uint8) if has_zeros else None)
    inputs += [None] * 3 + zeros + [None, sometimes(rng, abs(reals(rng, 6, 4)))]
    attributes = routing(rng, "swiglu") | {"expert_weight_bits": bits} | ({"block_size": block} if block else {})
    return microsoft("QMoE", inputs, attributes)


def fused_gemm(rng: Rng) -> Case:
    rows, depth, columns = ints(rng, 2, 20, 3)
    name, parameters = pick(
        rng,
        *((name, {}) for name in ("Relu", "Tanh", "Sigmoid", "Softsign", "Softplus")),
        *((name, {"activation_alpha": 0.3}) for name in ("LeakyRelu", "Elu", "ThresholdedRelu")),
        *((name, {"activation_alpha": 0.3, "activation_beta": 0.4}) for name in ("HardSigmoid", "ScaledTanh")),
        ("Selu", {"activation_alpha": 1.5, "activation_gamma": 1.1}),
    )
    inputs = [reals(rng, rows, depth), reals(rng, columns, depth), sometimes(rng, reals(rng, columns))]
    return microsoft("FusedGemm", inputs, {"transB": 1, "alpha": 0.5, "activation": name} | parameters)


def renamed(rng: Rng) -> Case:
    return pick(
        rng,
        microsoft("CDist", [reals(rng, 5, 7), reals(rng, 4, 7)], {"metric": pick(rng, "euclidean", "sqeuclidean")}),
        microsoft("Trilu", [reals(rng, 2, 5, 7), np.array(1)], {"upper": pick(rng, 0, 1)}),
        microsoft("GridSample", [reals(rng, 2, 3, 5, 7), reals(rng, 2, 4, 4, 2)], {"mode": "bicubic"}),
        microsoft("TransposeMatMul", [reals(rng, 2, 7, 5), reals(rng, 7, 4)], {"transA": 1}),
    )


MAKERS: list[Maker] = [gates, delta_net, multimodal_rotary, experts, quantized_experts, fused_gemm, renamed]
