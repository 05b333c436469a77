"""Installed runtimes, and the models that they are tried with."""

import functools
import pickle
import subprocess
import sys
import tempfile
import warnings
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper

Arrays = dict[str, Any]
WEIGHT_FILE = "weights"  # lies beside each model that is tried, and holds 0.5 and 2
NAMES = {"float": "float32", "double": "float64"}


@dataclass
class Probe:
    """Without outputs, the model only has to load."""

    model: onnx.ModelProto
    inputs: Arrays | None = None
    outputs: Arrays | None = None

    def pack(self) -> tuple[bytes, Any, Any]:
        # Arrays travel as lists, since the two sides have different versions of NumPy.
        def plain(arrays: Arrays | None) -> Any:
            return arrays and {n: ((np.ravel(a).tolist(), a.dtype.name), a.shape) for n, a in arrays.items()}

        return self.model.SerializeToString(), plain(self.inputs) or {}, plain(self.outputs)


@dataclass
class Runtime:
    cache: Path
    kind: str
    package: str
    version: str
    numpy: str

    def install(self, folder: str, requirement: str) -> str:
        if not (path := self.cache / folder).is_dir():
            command = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", str(path), requirement]
            subprocess.run(command, check=True)
        return str(path)

    def ask(self, question: Any) -> Any:
        paths = [
            self.install(f"{self.package}-{self.version}", f"{self.package}=={self.version}"),
            self.install("numpy2" if self.numpy == "numpy" else "numpy1", self.numpy),
        ]
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder) / "question").write_bytes(pickle.dumps(question))
            np.array([0.5, 2], np.float32).tofile(file.with_name(WEIGHT_FILE))
            command = [sys.executable, "-S", str(Path(__file__).with_name("worker.py")), self.kind, str(file)]
            subprocess.run(command, env={"PYTHONPATH": ":".join(paths)}, check=True, capture_output=True)
            return pickle.loads(file.read_bytes())

    def passing(self, probes: dict[Any, Probe]) -> set[Any]:
        """The keys of the probes that work."""
        answers = self.ask([probe.pack() for probe in probes.values()])
        return {key for key, answer in zip(probes, answers, strict=True) if answer}


def type_name(text: str) -> str:
    """Graft's word for a type such as `tensor(float)`. A container is named by its kind alone."""
    kind, _, inner = text.removesuffix(")").partition("(")
    return NAMES.get(inner, inner) if kind == "tensor" else {"seq": "sequence"}.get(kind, kind)


def one_node(node: onnx.NodeProto, inputs: Arrays, constants: Arrays, opset: int, domain: str = "") -> onnx.ModelProto:
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)
        for name, array in inputs.items()
    ]
    stored = [onnx.numpy_helper.from_array(array, name) for name, array in constants.items()]
    results = [onnx.ValueInfoProto(name=name) for name in node.output if name]
    graph = helper.make_graph([node], "probe", declared, results, stored)
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid(domain, opset)])


def as_array(value: Any) -> Any:
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


@functools.cache
def operator_cases() -> dict[str, list[Probe]]:
    """ONNX's own tests of one node on tensors, by operator."""
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tests = collect_testcases()
    cases = defaultdict(list)
    for test in tests:
        graph, (inputs, outputs) = (
            test.model.graph,
            ([as_array(value) for value in values] for values in test.data_sets[0]),
        )
        on_tensors = all(isinstance(array, (np.ndarray, np.generic)) for array in (*inputs, *outputs))
        if len(graph.node) == 1 and not graph.node[0].domain and on_tensors and "expanded" not in test.name:
            given, wanted = (
                {value.name: np.asarray(array) for value, array in zip(values, arrays, strict=True)}
                for values, arrays in ((graph.input, inputs), (graph.output, outputs))
            )
            cases[graph.node[0].op_type].append(Probe(test.model, given, wanted))
    return dict(cases)
