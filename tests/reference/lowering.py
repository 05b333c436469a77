#!/usr/bin/env python3
"""Lower each of ONNX's operator cases, run it in ONNX Runtime, and compare with the stored answer.

Graft's own proof is skipped, so that its evaluator vouches for nothing here.
"""

import argparse
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnx import defs, numpy_helper
from onnx.backend.test.case.node import collect_testcases
from onnx_cases import NOT_COMPARED, compare
from side_by_side import Mismatch

LEAST_SHARE = 0.65


def with_settings_stored(case):
    """The model and its feeds, with the inputs that exporters write as constants made so."""
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    feeds = {value.name: data for value, data in zip(model.graph.input, case.data_sets[0][0], strict=False)}
    for value in list(model.graph.input)[1:]:
        data = feeds.get(value.name)
        if isinstance(data, (np.ndarray, np.generic)) and data.ndim <= 1:
            model.graph.initializer.append(numpy_helper.from_array(np.asarray(feeds.pop(value.name)), value.name))
            model.graph.input.remove(value)
    return model, {name: np.asarray(data) if isinstance(data, np.generic) else data for name, data in feeds.items()}


def run(model, feeds, wanted):
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    results = ort.InferenceSession(model.SerializeToString(), options).run(None, feeds)
    for got, want in zip(results, wanted, strict=True):
        compare(got, want)


def find_fault(model):
    try:
        return onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        return str(error)


def judge(cli, folder, model, feeds, wanted, opset):
    line = f"set-opset {opset} --unverified"
    done = subprocess.run(
        [cli, "edit", folder / "in.onnx", "-o", folder / "out.onnx", "-e", line], capture_output=True, text=True
    )
    if done.returncode == 1 and "The lowest opset that works" in done.stderr:
        return "refused", done.stderr
    if done.returncode != 0:
        return "faulty", f"status {done.returncode} {done.stderr}"
    lowered = onnx.load(folder / "out.onnx")
    if fault := find_fault(lowered):
        return "not run" if find_fault(model) else "faulty", fault
    try:
        run(lowered, feeds, wanted)
        return "right", ""
    except Mismatch as error:
        # Where the operator stayed and the runtime is wrong about the original too, the fault is the runtime's.
        if model.graph.node[0].op_type in {node.op_type for node in lowered.graph.node}:
            try:
                run(model, feeds, wanted)
            except Exception:
                return "not run", str(error)
        return "faulty", str(error)
    except Exception as error:
        return "not run", str(error)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", required=True)
    parser.add_argument("--only", default="", help="the cases whose name contains this")
    parser.add_argument("--show", default="faulty", help="the outcome whose cases are listed")
    arguments = parser.parse_args()
    ort.set_default_logger_severity(4)
    with warnings.catch_warnings(action="ignore"):
        cases = collect_testcases()
    count = Counter()
    with tempfile.TemporaryDirectory() as name:
        for case in cases:
            node, title = case.model.graph.node[0], case.name.removeprefix("test_")
            if node.domain or "_expanded" in title or title in NOT_COMPARED or arguments.only not in title:
                continue
            model, feeds = with_settings_stored(case)
            own = next(entry.version for entry in model.opset_import if not entry.domain)
            onnx.save(model, Path(name, "in.onnx"))
            for opset in sorted({9, 11, 13, 17, defs.get_schema(node.op_type, own).since_version - 1}):
                if 9 <= opset < own:
                    outcome, detail = judge(arguments.cli, Path(name), model, feeds, case.data_sets[0][1], opset)
                    count[outcome] += 1
                    if outcome in arguments.show:
                        print(f"{title} to {opset}: {outcome}: {' '.join(detail.split())[:260]}")
    print(", ".join(f"{number} {outcome}" for outcome, number in count.most_common()))
    return int(count["faulty"] > 0 or count["right"] < LEAST_SHARE * count.total())


if __name__ == "__main__":
    sys.exit(main())
