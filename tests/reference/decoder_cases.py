"""One-node models of the operators that ONNX Runtime's language models keep state in."""

from typing import Any

import numpy as np
from layer_cases import Case, Maker, Rng, pick, reals, sometimes
from microsoft_cases import microsoft

HEADS = {"num_heads": 4, "kv_num_heads": 2}


def group_query_inputs(rng: Rng, tokens: int, totals: list[int], capacity: int) -> list[Any]:
    """With rotary tables, and room for every optional input."""
    batch = len(totals)
    return [
        *(reals(rng, batch, tokens, heads * 16) for heads in (4, 2, 2)),
        *(reals(rng, batch, 2, capacity, 16) for _ in range(2)),
        np.array(totals, np.int32) - 1,
        np.array(max(totals), np.int32),
        *(reals(rng, 40, 8) for _ in range(2)),
        *[None] * 8,
    ]


def group_query_prompt(rng: Rng) -> Case:
    inputs = group_query_inputs(rng, 6, [6, pick(rng, 3, 6)], pick(rng, 0, 8))
    inputs[9] = sometimes(rng, rng.integers(0, 20, (2, 6)))
    attributes = HEADS | {"do_rotary": 1} | pick(rng, {}, {"causal": 0}, {"local_window_size": 2})
    return microsoft("GroupQueryAttention", inputs, attributes, 3)


def group_query_chunk(rng: Rng) -> Case:
    inputs = group_query_inputs(rng, 3, [7, 5], 9)
    inputs[16] = np.array([3, 3], np.int32)
    return microsoft("GroupQueryAttention", inputs, HEADS | {"do_rotary": pick(rng, 0, 1)}, 3)


def group_query_shared(rng: Rng) -> Case:
    tokens, total = pick(rng, (1, 5), (3, 5), (5, 5))
    inputs = group_query_inputs(rng, tokens, [total], total)
    inputs[1:3] = [reals(rng, 1, 0, 32)] * 2
    return microsoft("GroupQueryAttention", inputs, HEADS | {"do_rotary": pick(rng, 0, 1)}, pick(rng, 1, 3))


def group_query_sliding(rng: Rng) -> Case:
    """Only a full cache is compared, since the rows after the resident ones are left open."""
    tokens, capacity = pick(rng, 1, 3, 9), pick(rng, 4, 6)
    total = tokens + pick(rng, 0, 2, 11, 12)
    inputs = group_query_inputs(rng, tokens, [total], capacity)
    inputs[10] = sometimes(rng, reals(rng, 1, 4, tokens, total))
    attributes = HEADS | {"do_rotary": pick(rng, 0, 1), "sliding_window_cache": 1, "local_window_size": 4}
    case = microsoft("GroupQueryAttention", inputs, attributes, 3)
    if total < capacity or (total - capacity) % (capacity - 3):
        case.unchecked_outputs = (1, 2)
    return case


def group_query_quantized(rng: Rng) -> Case:
    (tokens, past), bits = pick(rng, (1, 5), (3, 4), (4, 0)), pick(rng, 4, 8)
    mode, shape = pick(rng, ("PER_TENSOR", (1,)), ("PER_CHANNEL", (1, 2, 1, 16)))
    inputs = group_query_inputs(rng, tokens, [past + tokens], past)
    dtype = np.int8 if bits == 8 else np.uint8
    inputs[3:5] = [rng.integers(0, 256, (1, 2, past, 2 * bits)).astype(dtype) for _ in range(2)]
    inputs[12:14] = [(rng.uniform(2, 4, shape) / 2 ** (bits - 1)).astype(np.float32) for _ in range(2)]
    attributes = {"k_quant_type": mode, "v_quant_type": mode, "kv_cache_bit_width": bits, "do_rotary": pick(rng, 0, 1)}
    return microsoft("GroupQueryAttention", inputs, HEADS | attributes, 3)


def causal_conv(rng: Rng) -> Case:
    length, taps, dilation, last = pick(rng, 1, 7), pick(rng, 2, 4), pick(rng, 1, 2), pick(rng, 0, 1)
    history = (taps - 1) * dilation
    signal, past = (reals(rng, 2, n, 6) if last else reals(rng, 2, 6, n) for n in (length, history))
    inputs = [signal, reals(rng, 6, 1, taps), sometimes(rng, reals(rng, 6)), sometimes(rng, past)]
    attributes = {"activation": pick(rng, "none", "silu"), "dilation": dilation, "channels_last": last}
    return microsoft("CausalConvWithState", inputs, attributes, 2)


def linear_attention(rng: Rng) -> Case:
    rule, tokens = pick(rng, "linear", "gated", "delta", "gated_delta"), pick(rng, 1, 5)
    query_heads, key_heads, heads = pick(rng, (2, 2, 2), (4, 2, 2), (2, 2, 4), (4, 2, 4), (2, 4, 4))
    inputs = [
        *(reals(rng, 2, tokens, width) / 2 for width in (query_heads * 4, key_heads * 4, heads * 3)),
        sometimes(rng, reals(rng, 2, heads, 4, 3)),
        -abs(reals(rng, 2, tokens, heads * pick(rng, 1, 4))) if "gated" in rule else None,
        abs(reals(rng, 2, tokens, pick(rng, 1, heads))) if "delta" in rule else None,
    ]
    attributes = {"q_num_heads": query_heads, "kv_num_heads": heads, "update_rule": rule, "scale": pick(rng, 0.0, 0.3)}
    return microsoft("LinearAttention", inputs, attributes, 2)


MAKERS: list[Maker] = [
    group_query_prompt,
    group_query_chunk,
    group_query_shared,
    group_query_sliding,
    group_query_quantized,
    causal_conv,
    linear_attention,
]
