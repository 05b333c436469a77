#!/usr/bin/env python3
"""Checks trained models from Hugging Face against ONNX Runtime. They are downloaded on first use."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from side_by_side import Arrays, Mismatch, compare, run_graft, run_reference


def sentences() -> Arrays:
    ids = np.random.default_rng(0).integers(1000, 20000, (2, 24))
    mask = (np.arange(24) < np.array([[24], [15]])).astype(np.int64)
    return {"input_ids": ids * mask, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}


def phonemes() -> Arrays:
    """The first and last scale are those of the voice's noise; at zero it always says the same."""
    ids: np.ndarray = np.zeros((1, 41), np.int64)
    ids[0, ::2] = [1, *np.random.default_rng(0).integers(14, 60, 19), 2]
    return {"input": ids, "input_lengths": np.array([41]), "scales": np.array([0, 1, 0], np.float32)}


def fuse(model: Path, folder: str) -> Path:
    """Has ONNX Runtime rewrite the model with its com.microsoft operators."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(Path(folder, "fused.onnx"))
    onnxruntime.InferenceSession(model, options)
    return Path(options.optimized_model_filepath)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, required=True)
    cli = parser.parse_args().cli

    encoder = Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    quantised = Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"))
    voice = Path(hf_hub_download("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"))
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        checks = [
            ("all-MiniLM-L6-v2", encoder, sentences(), 1e-4),
            ("all-MiniLM-L6-v2, fused", fuse(encoder, folder), sentences(), 1e-4),
            # Activations are rounded to 8 bits, so the last bit of one float can move a result by a whole step.
            ("all-MiniLM-L6-v2, quantised", quantised, sentences(), 5e-2),
            ("Piper", voice, phonemes(), 1e-4),
        ]
        for name, model, inputs, tolerance in checks:
            try:
                error = compare(run_graft(cli, model, inputs), run_reference(model, inputs), tolerance)
                print(f"{name}: off by {error:.2g} of the largest element")
            except Mismatch as mismatch:
                failed += 1
                print(f"{name}: {mismatch}")
    print(f"{len(checks) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
