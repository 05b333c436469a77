"""Answers a pickled question inside one runtime's own packages.    usage: worker.py RUNTIME FILE"""

import os
import pickle
import runpy
import signal
import sys
from pathlib import Path
from typing import Any

import numpy as np

PRODUCT = runpy.run_path(str(Path(__file__).resolve().parents[3] / "src/runtime/run_model.py"))


def list_kernels() -> dict[str, Any]:
    from onnxruntime.capi import _pybind_state as state

    return {
        "kernels": [
            (k.domain, k.op_name, k.version_range, k.type_constraints)
            for k in state.get_all_opkernel_def()
            if k.provider == "CPUExecutionProvider"
        ],
        "schemas": [(s.domain, s.name, s.since_version) for s in state.get_all_operator_schema()],
    }


def works(runtime: str, module: Any, path: Path, inputs: Any, outputs: Any) -> bool:
    try:
        run = PRODUCT["LOADERS"][runtime](module, str(path), "")
        if outputs is None:
            return True
        results = run({name: np.array(*plain).reshape(shape) for name, (plain, shape) in inputs.items()}, list(outputs))
        return all(
            np.allclose(np.ravel(got).astype(float), plain[0], 1e-2, 1e-3, equal_nan=True)
            and np.size(got) == len(plain[0])
            for got, (plain, _) in zip(results, outputs.values(), strict=True)
        )
    except Exception:
        return False


def try_models(runtime: str, probes: list[Any], scratch: Path) -> list[bool]:
    """A child process works through the list, and another takes over behind a model that kills it."""
    answers: list[bool] = []
    while len(answers) < len(probes):
        reader, writer = os.pipe()
        if os.fork() == 0:
            module = __import__(PRODUCT["MODULES"][runtime])
            for model, inputs, outputs in probes[len(answers) :]:
                signal.alarm(60)
                scratch.write_bytes(model)
                os.write(writer, bytes([works(runtime, module, scratch, inputs, outputs)]))
            os._exit(0)
        os.close(writer)
        with os.fdopen(reader, "rb") as pipe:
            answers += map(bool, pipe.read())
        if os.wait()[1] != 0:
            answers.append(False)
    return answers[: len(probes)]


def main(runtime: str, file: Path) -> None:
    probes = pickle.loads(file.read_bytes())
    __import__(PRODUCT["MODULES"][runtime])
    answer = list_kernels() if probes is None else try_models(runtime, probes, file.with_suffix(".onnx"))
    file.write_bytes(pickle.dumps(answer))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
