#!/usr/bin/env python3
"""Runs ONNX's own operator cases. Each must pass, unless it is listed here with the reason."""

import argparse
import subprocess
import sys
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.case.node import collect_testcases
from onnx.backend.test.case.test_case import TestCase
from side_by_side import Mismatch

# Graft must refuse these with an error.
REFUSED: dict[str, str] = {}

# The stored answers of these are not the only right ones.
NOT_COMPARED = {
    "averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True": "Graft agrees with ONNX Runtime",
    **{
        f"bernoulli{variant}{form}": "it holds NumPy's random numbers"
        for variant in ("", "_double", "_seed")
        for form in ("", "_expanded")
    },
    **{
        f"training_dropout{variant}": "it holds NumPy's random numbers"
        for variant in ("", "_mask", "_default", "_default_mask")
    },
    **{
        name.format(f"{source}_to_{target}"): "ONNX leaves the cast of a float out of range undefined"
        for name in ("cast_{}", "castlike_{}", "castlike_{}_expanded")
        for source in ("FLOAT", "FLOAT16")
        for target in ("INT4", "UINT4", "INT2", "UINT2")
    },
}


def to_proto(value: Any, kind: onnx.TypeProto) -> Any:
    if kind.HasField("sequence_type"):
        return numpy_helper.from_list(value)
    if kind.HasField("optional_type"):
        return numpy_helper.from_optional(value)
    if kind.HasField("map_type"):
        return numpy_helper.from_dict(value)
    return value if isinstance(value, onnx.TensorProto) else numpy_helper.from_array(np.asarray(value))


def from_file(path: Path, kind: onnx.TypeProto) -> Any:
    if kind.HasField("sequence_type"):
        return numpy_helper.to_list(onnx.SequenceProto.FromString(path.read_bytes()))
    if kind.HasField("optional_type"):
        return numpy_helper.to_optional(onnx.OptionalProto.FromString(path.read_bytes()))
    return numpy_helper.to_array(onnx.TensorProto.FromString(path.read_bytes()))


def compare(got: Any, want: Any) -> None:
    if want is None or isinstance(want, list):
        if type(got) is not type(want) or len(got or []) != len(want or []):
            raise Mismatch("a sequence or optional has other items")
        for pair in zip(got or [], want or [], strict=True):
            compare(*pair)
        return
    want = numpy_helper.to_array(want) if isinstance(want, onnx.TensorProto) else np.asarray(want)
    if want.dtype.kind in "OU":
        want = want.astype(object)
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        raise Mismatch(f"{got.dtype}{list(got.shape)} is not {want.dtype}{list(want.shape)}")
    relative, absolute = {"float16": (1e-2, 1e-3), "bfloat16": (2e-2, 1e-3)}.get(want.dtype.name, (1e-3, 1e-5))
    if "float" in want.dtype.name:
        same = np.allclose(got.astype(np.float64), want.astype(np.float64), relative, absolute, equal_nan=True)
    else:
        same = np.array_equal(got, want)
    if not same:
        raise Mismatch("the numbers differ")


def run_case(cli: Path, case: TestCase) -> str:
    """Returns "passed", "refused" or what went wrong."""
    assert case.model is not None and case.data_sets is not None
    inputs, outputs = case.data_sets[0]
    with tempfile.TemporaryDirectory() as name:
        folder, model = Path(name), Path(name, "model.onnx")
        onnx.save(case.model, model)
        (folder / "given").mkdir()
        for i, (value, declared) in enumerate(zip(inputs, case.model.graph.input, strict=False)):
            (folder / f"given/input_{i}.pb").write_bytes(to_proto(value, declared.type).SerializeToString())
        command = [cli, "run", model, "--inputs", folder / "given", "--save", folder / "got"]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            return "refused" if done.returncode == 1 and done.stderr else f"exit status {done.returncode}"
        try:
            for i, (value, declared) in enumerate(zip(outputs, case.model.graph.output, strict=True)):
                compare(from_file(folder / f"got/output_{i}.pb", declared.type), value)
        except Mismatch as error:
            return f"output {i}: {error}"
    return "passed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, required=True)
    parser.add_argument("--only", default="", help="the cases whose name contains this")
    arguments = parser.parse_args()

    with warnings.catch_warnings(action="ignore"):
        everything = {case.name.removeprefix("test_"): case for case in collect_testcases()}
    faults = [
        f"{name}: listed, but ONNX has no such case" for name in (REFUSED | NOT_COMPARED).keys() - everything.keys()
    ]
    names = [name for name in everything if arguments.only in name and name not in NOT_COMPARED]
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda name: run_case(arguments.cli, everything[name]), names))
    for name, result in zip(names, results, strict=True):
        expected = "refused" if name in REFUSED else "passed"
        if result != expected:
            faults.append(f"{name}: {result}, but should have {'been refused' if name in REFUSED else 'passed'}")
    for fault in faults:
        print(fault)
    print(f"{results.count('passed')} of {len(names)} passed, {results.count('refused')} refused, {len(faults)} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
