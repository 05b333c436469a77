"""One-node models of the com.microsoft operators, with random sizes and settings."""

from typing import Any

import numpy as np
from layer_cases import Case, Maker, Rng, conv, ints, pick, reals, sometimes


def microsoft(op: str, inputs: list[Any], attributes: dict[str, Any], outputs: int = 1) -> Case:
    return Case(op, inputs, attributes, outputs, domain="com.microsoft")


def gelu(rng: Rng) -> Case:
    data, bias = reals(rng, 2, 5, 19) * 3, reals(rng, 19)
    return pick(
        rng,
        microsoft("Gelu", [data], {}),
        microsoft("BiasGelu", [data, bias], {}),
        microsoft("FastGelu", [data, sometimes(rng, bias)], {}),
        microsoft("QuickGelu", [data], pick(rng, {}, {"alpha": 1.0})),
    )


def skip_norm(rng: Rng) -> Case:
    op, biases = pick(rng, ("SkipLayerNormalization", 2), ("SkipSimplifiedLayerNormalization", 1))
    inputs = [reals(rng, 2, 5, 24), reals(rng, *pick(rng, [2], [1], []), 5, 24), reals(rng, 24)]
    case = microsoft(op, inputs + [sometimes(rng, reals(rng, 24)) for _ in range(biases)], {"epsilon": 1e-3})
    case.outputs, case.omitted_outputs = 4, (1, 2)
    return case


def embed_norm(rng: Rng) -> Case:
    def ids(limit: int) -> np.ndarray:
        return rng.integers(0, limit, (2, 5)).astype(np.int32)

    segments = sometimes(rng, ids(2))
    tables = [reals(rng, 30, 16), reals(rng, 9, 16), None if segments is None else reals(rng, 2, 16)]
    mask = (np.arange(5) < rng.integers(1, 6, (2, 1))).astype(np.int32)
    inputs = [ids(30), segments, *tables, reals(rng, 16), reals(rng, 16), sometimes(rng, mask), sometimes(rng, ids(9))]
    return microsoft("EmbedLayerNormalization", inputs, {}, pick(rng, 2, 3))


def padding_mask(rng: Rng, queries: int, keys: int) -> np.ndarray:
    flags = rng.integers(0, 2, pick(rng, (2, keys), (2, queries, keys)))
    flags[..., 0] = 1
    return np.asarray(pick(rng, flags, rng.integers(1, keys + 1, 2)), np.int32)


def fused_attention(rng: Rng) -> Case:
    tokens, past = pick(rng, 1, 7), pick(rng, 0, 3)
    value_width = 16 if past else pick(rng, 16, 24)
    mask = pick(rng, None, padding_mask(rng, tokens, past + tokens), np.array([past + tokens] * 2 + [0, 0], np.int32))
    inputs = [
        reals(rng, 2, tokens, 12),
        reals(rng, 12, 32 + value_width) / 3,
        reals(rng, 32 + value_width),
        mask,
        reals(rng, 2, 2, 2, past, 8) if past else None,
        None if past else sometimes(rng, reals(rng, pick(rng, 1, 2), 2, tokens, tokens)),
    ]
    attributes = {"num_heads": 2, "unidirectional": pick(rng, 0, 1), "qkv_hidden_sizes": [16, 16, value_width]}
    return microsoft("Attention", inputs, attributes | pick(rng, {}, {"scale": 0.2}), 2 if past else 1)


def multi_head(rng: Rng) -> Case:
    queries, past = pick(rng, 1, 6), pick(rng, 0, 3)
    keys = queries if past else pick(rng, queries, 9)
    causal = pick(rng, 0, 1) if queries in (1, keys) else 0
    outputs = pick(rng, 3, 3 if causal else 4) if past else 1
    cached = not past and rng.random() < 0.3
    inputs = [
        reals(rng, 2, queries, 16),
        *(reals(rng, 2, 2, keys, 8) if cached else reals(rng, 2, keys, 16) for _ in range(2)),
        sometimes(rng, reals(rng, 48)),
        sometimes(rng, padding_mask(rng, queries, past + keys)),
        sometimes(rng, reals(rng, pick(rng, 1, 2), pick(rng, 1, 2), queries, past + keys)),
        *(reals(rng, 2, 2, past, 8) for _ in range(2 if past else 0)),
    ]
    case = microsoft("MultiHeadAttention", inputs, {"num_heads": 2, "unidirectional": causal}, outputs)
    case.float_outputs = (3,)
    return case


def group_query(rng: Rng) -> Case:
    batch, tokens, past = pick(rng, (2, 6, 0), (2, 1, 5), (1, 3, 4))
    total, room, rotates = past + tokens, pick(rng, 0, 7), pick(rng, 0, 1)
    tensors: list[Any] = [reals(rng, batch, tokens, heads * 16) for heads in (4, 2, 2)]
    if rng.random() < 0.3:
        tensors = [np.concatenate(tensors, 2), None, None]
    last = np.full(batch, total - 1, np.int32)
    last[1:] -= 2 * (tokens == 1)
    inputs = [
        *tensors,
        *(reals(rng, batch, 2, past + room, 16) if past + room else None for _ in range(2)),
        last,
        np.array(total, np.int32),
        *(reals(rng, 20, 8) if rotates else None for _ in range(2)),
        sometimes(rng, rng.integers(0, 20, (batch, tokens))) if rotates and past else None,
        sometimes(rng, reals(rng, batch, 4, tokens, total)),
        sometimes(rng, reals(rng, 4)),
    ]
    attributes = {"num_heads": 4, "kv_num_heads": 2, "do_rotary": rotates, "rotary_interleaved": pick(rng, 0, 1)}
    attributes |= pick(rng, {}, {"local_window_size": 3}, {"softcap": 1.5}, {"smooth_softmax": 1}, {"scale": 0.1})
    return microsoft("GroupQueryAttention", inputs, attributes, 3)


def rotary(rng: Rng) -> Case:
    data, turned = pick(rng, reals(rng, 2, 5, 24), reals(rng, 2, 3, 5, 8)), pick(rng, 0, 4)
    positions = pick(rng, np.array([3]), rng.integers(0, 12, (2, 5)))
    tables = [reals(rng, 12, (turned or 8) // 2) for _ in range(2)]
    attributes = {"interleaved": pick(rng, 0, 1), "rotary_embedding_dim": turned, "num_heads": 3 if turned else 0}
    return microsoft("RotaryEmbedding", [data, positions, *tables], attributes)


def matmul_bits(rng: Rng) -> Case:
    depth, columns, bits, block = pick(rng, 48, 100, 2100), pick(rng, 5, 300), pick(rng, 4, 8), pick(rng, 16, 32)
    blocks = -(-depth // block)
    packed_zeros = rng.integers(0, 256, columns * -(-blocks * bits // 8)).astype(np.uint8)
    inputs = [
        reals(rng, 2, pick(rng, 1, 9), depth),
        rng.integers(0, 256, (columns, blocks, block * bits // 8)).astype(np.uint8),
        reals(rng, columns * blocks),
        pick(rng, None, packed_zeros, reals(rng, columns * blocks) if bits == 4 else None),
        None,
        sometimes(rng, reals(rng, columns)),
    ]
    return microsoft("MatMulNBits", inputs, {"K": depth, "N": columns, "bits": bits, "block_size": block})


def fused_matmul(rng: Rng) -> Case:
    rows, depth, columns = ints(rng, 2, 40, 3)
    inputs, attributes = [reals(rng, 2, 3, rows, depth), reals(rng, 2, 3, depth, columns)], {"alpha": 0.25}
    for i, side in enumerate("AB"):
        for name, order in (("trans", (0, 1, 3, 2)), ("transBatch", (2, 0, 1, 3))):
            if rng.random() < 0.5:
                inputs[i] = inputs[i].transpose(order)
                attributes[name + side] = 1
    return microsoft("FusedMatMul", inputs, attributes)


def fused_conv(rng: Rng) -> Case:
    name, parameters = pick(
        rng,
        ("Relu", []),
        ("Tanh", []),
        ("HardSwish", []),
        ("Sigmoid", []),
        ("LeakyRelu", [0.1]),
        ("Clip", [0.0, 6.0]),
        ("HardSigmoid", [0.2, 0.4]),
    )
    activation = {"activation": name} | ({"activation_params": parameters} if parameters else {})
    if rng.random() < 0.5:
        return microsoft(
            "FusedConv", [reals(rng, 2, 3, 6, 6), reals(rng, 4, 3, 3, 3), None, reals(rng, 2, 4, 4, 4)], activation
        )
    plain = conv(rng)
    return microsoft("FusedConv", plain.inputs, plain.attributes | activation)


MAKERS: list[Maker] = [
    gelu,
    skip_norm,
    embed_norm,
    fused_attention,
    multi_head,
    group_query,
    rotary,
    matmul_bits,
    fused_matmul,
    fused_conv,
]
