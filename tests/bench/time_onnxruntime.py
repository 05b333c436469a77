"""ONNX Runtime's side of run_speed.py, in a process of its own: MODEL INPUTS OUTPUTS THREADS RUNS.

Neither the time nor the memory that Python and its imports take is counted.
"""

import json
import re
import sys
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnxruntime


def memory_kib(field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def main(model: str, inputs_file: str, outputs_file: str, threads: str, runs: str) -> None:
    inputs = dict(np.load(inputs_file))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(threads)
    baseline = memory_kib("VmRSS")

    clock = [time.perf_counter()]
    session = onnxruntime.InferenceSession(model, options)
    for run in range(int(runs)):
        outputs = session.run(None, inputs)
        clock.append(time.perf_counter())
        if run == 0:
            first_kib = memory_kib("VmHWM") - baseline
    run_ms = [(end - start) * 1000 for start, end in pairwise(clock)]

    print(json.dumps({"run_ms": run_ms, "first_kib": first_kib, "peak_kib": memory_kib("VmHWM") - baseline}))
    np.savez(outputs_file, **{info.name: array for info, array in zip(session.get_outputs(), outputs, strict=True)})


if __name__ == "__main__":
    main(*sys.argv[1:])
