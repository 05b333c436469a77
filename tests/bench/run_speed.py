#!/usr/bin/env python3
"""Times graft-cli beside ONNX Runtime and prints the tables of docs/run-speed.md."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import classifiers
import numpy as np
import onnx
import quantized
from huggingface_hub import hf_hub_download

WARM_UP_RUNS = 3


@dataclass
class Figures:
    first_ms: float
    first_mib: float
    repeated_ms: float
    peak_mib: float


@dataclass
class Workload:
    name: str
    model: Path
    inputs: Path
    tolerance: float | None = None  # where results are rounded after each layer


def prepare(folder: Path) -> list[Workload]:
    rng = np.random.default_rng(0)
    image, tokens = folder / "image.npz", folder / "tokens.npz"
    np.savez(image, image=rng.standard_normal((1, 3, 224, 224), np.float32))
    ids = rng.integers(1000, 20000, (1, 128))
    np.savez(tokens, input_ids=ids, attention_mask=np.ones_like(ids), token_type_ids=np.zeros_like(ids))
    rows, token, half = folder / "rows.npz", folder / "token.npz", folder / "half.npz"
    np.savez(rows, x=rng.standard_normal((128, 1024), np.float32))
    np.savez(token, x=rng.standard_normal((1, 2048), np.float32))
    np.savez(half, x=np.load(token)["x"].astype(np.float16))

    def built(name: str, inputs: Path, build: Callable[[], onnx.ModelProto]) -> Workload:
        path = folder / f"{name}.onnx"
        if not path.exists():
            onnx.save(build(), path)
        return Workload(name, path, inputs)

    resnet = built("ResNet-50", image, classifiers.resnet50)
    products = built("products", rows, lambda: quantized.products(np.load(rows)["x"], 24))
    static, dynamic = folder / "static.onnx", folder / "dynamic.onnx"
    if not dynamic.exists():
        quantized.quantize_static(resnet.model, image, static)
        quantized.quantize_dynamic(products.model, dynamic)
    halves = built("12 float16 products", half, lambda: quantized.products(np.load(half)["x"], 12))
    return [
        resnet,
        built("MobileNetV2", image, classifiers.mobilenet_v2),
        built("Inception v1", image, classifiers.inception_v1),
        built("ShuffleNetV2", image, classifiers.shufflenet_v2),
        Workload("all-MiniLM-L6-v2", Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")), tokens),
        Workload("ResNet-50, static int8", static, image, tolerance=0.05),
        Workload("24 dynamic int8 products", dynamic, rows),
        built("48 MatMulNBits", token, lambda: quantized.four_bit_products(np.load(token)["x"], 48)),
        replace(halves, tolerance=0.01),
    ]


def output_of(*command: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([str(word) for word in command], capture_output=True, text=True, check=True)


def measure_reference(work: Workload, threads: int, runs: int, outputs: Path) -> Figures:
    script = Path(__file__).with_name("time_onnxruntime.py")
    result = json.loads(output_of(sys.executable, script, work.model, work.inputs, outputs, threads, runs).stdout)
    repeated_ms = statistics.median(result["run_ms"][WARM_UP_RUNS:])
    return Figures(result["run_ms"][0], result["first_kib"] / 1024, repeated_ms, result["peak_kib"] / 1024)


def measure_graft(cli: Path, work: Workload, threads: int, runs: int, outputs: Path) -> Figures:
    command = [cli, "run", work.model, "--inputs", work.inputs, "--threads", threads, "--json"]
    start = time.perf_counter()
    output_of(*command)
    first_ms = (time.perf_counter() - start) * 1000
    # GNU time, because a child's peak as Python reads it starts from Python's own.
    once = output_of("time", "--format=%M", *command)
    done = output_of("time", "--format=%M", *command, "--repeat", runs)
    output_of(*command, "--expect", outputs, *(["--tolerance", work.tolerance] if work.tolerance else []))
    repeated_ms = statistics.median(json.loads(done.stdout)["run_ms"][WARM_UP_RUNS:])
    return Figures(first_ms, int(once.stderr.split()[-1]) / 1024, repeated_ms, int(done.stderr.split()[-1]) / 1024)


def best_of(rounds: tuple[Figures, ...]) -> list[float]:
    """A shared machine slows down for seconds at a time, which would decide a median."""
    return [min(column) for column in zip(*map(astuple, rounds), strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=9, help="times that each program is started")
    parser.add_argument("--runs", type=int, default=30, help="runs in each round")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--only", default="", help="a part of a model's name")
    parser.add_argument("--models", type=Path, help="a folder that keeps the built models for next time")
    arguments = parser.parse_args()

    print("| model | threads | first result, ms | ratio | MiB | ratio | repeated run, ms | ratio | MiB | ratio |")
    print("|---" * 10 + "|")
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "outputs.npz")
        for work in prepare(arguments.models or Path(folder)):
            for threads in arguments.threads if arguments.only in work.name else []:
                settings = work, threads, arguments.runs, outputs
                rounds = [
                    (measure_reference(*settings), measure_graft(arguments.cli, *settings))
                    for _ in range(arguments.rounds)
                ]
                theirs, ours = map(best_of, zip(*rounds, strict=True))
                cells = [f"{a:.1f} / {b:.1f} | {a / b:.2f}" for a, b in zip(ours, theirs, strict=True)]
                print(f"| {work.name} | {threads} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
