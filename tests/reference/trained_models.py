#!/usr/bin/env python3
"""Checks trained models from Hugging Face against ONNX Runtime. They are downloaded on first use."""

import argparse
import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from side_by_side import Arrays, Mismatch, compare, run_graft, run_reference


def sentences() -> Arrays:
    ids = np.random.default_rng(0).integers(1000, 20000, (2, 24))
    mask = (np.arange(24) < np.array([[24], [15]])).astype(np.int64)
    return {"input_ids": ids * mask, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}


def phonemes() -> Arrays:
    """The first and last scale are those of the voice's noise; at zero it always says the same."""
    ids = np.zeros((1, 41), np.int64)
    ids[0, ::2] = [1, *np.random.default_rng(0).integers(14, 60, 19), 2]
    return {"input": ids, "input_lengths": np.array([41]), "scales": np.array([0, 1, 0], np.float32)}


# A quantised model rounds its activations to 8 bits, so one last bit of a float can move a result by a whole step.
MODELS = [
    ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx", sentences, 1e-4),
    ("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx", sentences, 5e-2),
    ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx", phonemes, 1e-3),
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, required=True)
    cli = parser.parse_args().cli

    failed = 0
    for repository, file, make_inputs, tolerance in MODELS:
        model, inputs = Path(hf_hub_download(repository, file)), make_inputs()
        try:
            error = compare(run_graft(cli, model, inputs), run_reference(model, inputs), tolerance)
            print(f"{repository} {file}: off by {error:.2g} of the largest element")
        except Mismatch as mismatch:
            failed += 1
            print(f"{repository} {file}: {mismatch}")
    print(f"{len(MODELS) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
