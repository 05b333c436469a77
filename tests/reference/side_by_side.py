"""Runs one model in graft-cli and in ONNX Runtime."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime

Arrays = dict[str, np.ndarray]


class Mismatch(Exception):
    pass


def call(cli: Path, *arguments: object) -> str:
    done = subprocess.run([cli, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode != 0:
        raise Mismatch(f"exit status {done.returncode}: {done.stderr.strip()}")
    return done.stdout


def run_graft(cli: Path, model: Path, inputs: Arrays) -> Arrays:
    with tempfile.TemporaryDirectory() as folder:
        given, saved = Path(folder, "inputs.npz"), Path(folder, "outputs.npz")
        np.savez(given, allow_pickle=False, **inputs)
        call(cli, "run", model, "--inputs", given, "--save", saved)
        with np.load(saved) as outputs:
            return dict(outputs)


def run_reference(model: Path, inputs: Arrays) -> Arrays:
    """Runs the nodes as they are written, without ONNX Runtime's rewrites."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    onnxruntime.set_default_logger_severity(4)
    session = onnxruntime.InferenceSession(model, options)
    return dict(zip((output.name for output in session.get_outputs()), session.run(None, inputs), strict=True))


def compare(got: Arrays, want: Arrays, tolerance: float = 1e-4, slack: int = 0) -> float:
    """Returns the largest error of a float, relative to the largest element of its tensor."""
    worst = 0.0
    for name, expected in want.items():
        actual = got[name]
        if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
            raise Mismatch(f"{name} is {actual.dtype}{list(actual.shape)}, not {expected.dtype}{list(expected.shape)}")
        error = float(np.abs(actual.astype(np.float64) - expected).max(initial=0))
        if expected.dtype.kind == "f":
            error /= float(np.abs(expected).max(initial=1e-30))
            worst = max(worst, error)
        if not error <= (tolerance if expected.dtype.kind == "f" else slack):
            raise Mismatch(f"{name} is off by {error:.3g}")
    return worst
