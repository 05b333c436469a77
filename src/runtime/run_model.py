"""Runs a model once in an installed runtime, for Graft. It needs only NumPy and that runtime.

usage: run_model.py RUNTIME DEVICE MODEL FOLDER

FOLDER holds the files `inputs` and `outputs`, with a name before each NUL, and in_0.npy, in_1.npy and so on. The
results go to out_0.npy and so on. `stage` names the step that is under way, `version` the runtime's version, and
`message` the error that ended the run.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Run = Callable[[dict[str, Any], list[str]], list[Any]]
MODULES = {"onnxruntime": "onnxruntime", "openvino": "openvino", "opencv": "cv2"}


class NoDevice(Exception):
    """Its text lists the devices that there are."""


def load_onnxruntime(ort: Any, model: str, device: str) -> Run:
    providers = {name.removesuffix("ExecutionProvider").lower(): name for name in ort.get_available_providers()}
    provider = providers.get((device or "cpu").removesuffix("ExecutionProvider").lower())
    if provider is None:
        raise NoDevice(", ".join(providers))
    options = ort.SessionOptions()
    options.log_severity_level = 4
    session = ort.InferenceSession(model, options, providers=[provider])
    session.disable_fallback()
    # A provider that cannot start is replaced by the CPU's without an error.
    if provider not in session.get_providers():
        raise NoDevice(", ".join(name for name, full in providers.items() if full != provider))
    return lambda inputs, outputs: session.run(outputs, inputs)


def load_openvino(ov: Any, model: str, device: str) -> Run:
    core = ov.Core()
    device = device.upper() or "CPU"
    if device not in core.available_devices:
        raise NoDevice(", ".join(core.available_devices))
    compiled = core.compile_model(model, device, {"EXECUTION_MODE_HINT": "ACCURACY"})
    known = {name for port in compiled.inputs for name in port.names}

    def run(inputs: dict[str, Any], outputs: list[str]) -> list[Any]:
        results = compiled({name: array for name, array in inputs.items() if name in known})
        return [results[index] for index in range(len(outputs))]

    return run


def load_opencv(cv2: Any, model: str, device: str) -> Run:
    if device.lower() not in ("", "cpu"):
        raise NoDevice("cpu")
    net = cv2.dnn.readNetFromONNX(model)

    def run(inputs: dict[str, Any], outputs: list[str]) -> list[Any]:
        for name, array in inputs.items():
            net.setInput(array, name)
        return list(net.forward(outputs))

    return run


LOADERS = {"onnxruntime": load_onnxruntime, "openvino": load_openvino, "opencv": load_opencv}


def main(runtime: str, device: str, model: str, folder: Path) -> None:
    def read_names(name: str) -> list[str]:
        return (folder / name).read_bytes().decode(errors="replace").split("\0")[:-1]

    def write(name: str, text: str) -> None:
        (folder / name).write_bytes(text.encode(errors="replace"))

    try:
        write("stage", "import")
        import numpy as np

        module = __import__(MODULES[runtime])
        write("version", module.__version__.partition("-")[0])
        write("stage", "load")
        run = LOADERS[runtime](module, model, device)
        write("stage", "run")
        inputs = {name: np.load(folder / f"in_{i}.npy") for i, name in enumerate(read_names("inputs"))}
        results = run(inputs, read_names("outputs"))
        write("stage", "save")
        for i, result in enumerate(results):
            if isinstance(result, (np.ndarray, np.generic)):
                np.save(folder / f"out_{i}.npy", result.astype(str) if result.dtype == object else result)
        write("stage", "done")
    except Exception as error:
        if isinstance(error, NoDevice):
            write("stage", "device")
        write("message", str(error))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3], Path(sys.argv[4]))
