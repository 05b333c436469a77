"""What a release of ONNX Runtime runs on the CPU: its kernels, and the operators that it writes out itself."""

import functools
import itertools
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import defs, helper

from .asking import Arrays, Probe, Runtime, one_node, operator_cases, type_name

Kernel = frozenset[tuple[str, frozenset[str]]]
OPEN_END = 2**31 - 1
VERSIONED = ("", "ai.onnx.ml")
LIMITS = {
    "GRU": ["attribute GRU layout 0"],
    "LSTM": ["attribute LSTM layout 0"],
    "RNN": ["attribute RNN layout 0"],
}


@dataclass
class Release:
    version: str
    header: list[str]
    operators: dict[str, list[str]]

    @property
    def name(self) -> str:
        return "onnxruntime-" + self.version.rpartition(".")[0]

    def describe(self, earlier: "Release | None") -> list[str]:
        known = earlier.operators if earlier else {}
        lines = [f"from {earlier.name}"] if earlier else []
        lines += [
            f"title ONNX Runtime {self.version.rpartition('.')[0]}",
            f"source The CPU provider of onnxruntime {self.version}, asked for its kernels.",
            *self.header,
        ]
        lines += [] if earlier else ["others absent", "opset com.microsoft 1", "converts float16 float32"]
        lines += [f"without {name}" for name in known if name not in self.operators]
        return lines + [line for name, own in self.operators.items() if known.get(name) != own for line in own]


def merge(kernels: set[Kernel]) -> set[Kernel]:
    """Joins kernels that differ in the types of one parameter only."""
    for name in sorted({name for kernel in kernels for name, _ in kernel}):
        groups: dict[Kernel, set[str]] = defaultdict(set)
        others = {kernel for kernel in kernels if name not in dict(kernel)}
        for kernel in kernels - others:
            groups[frozenset(item for item in kernel if item[0] != name)] |= dict(kernel)[name]
        kernels = others | {rest | {(name, frozenset(types))} for rest, types in groups.items()}
    return kernels


def write_operator(name: str, by_opset: dict[int, set[Kernel]], newest: int) -> list[str]:
    lines = []
    for kernels, group in itertools.groupby(range(1, newest + 1), lambda opset: merge(by_opset.get(opset, set()))):
        opsets = list(group)
        span = f"{opsets[0]}-{opsets[-1] if opsets[-1] < newest else ''}"
        lines += sorted(
            " ".join([f"operator {name} {span}", *sorted(f"{n}={','.join(sorted(types))}" for n, types in kernel)])
            for kernel in kernels
        )
    return lines


def find_versions(runtime: Runtime) -> tuple[int, dict[str, int]]:
    x: Arrays = {"x": np.zeros(1, np.float32)}
    probes = {}
    for number in range(1, 40):
        probes["", number] = Probe(one_node(helper.make_node("Abs", ["x"], ["y"]), x, {}, number))
        probes["ir", number] = Probe(one_node(helper.make_node("Abs", ["x"], ["y"]), x, {}, 13))
        probes["ir", number].model.ir_version = number
        node = helper.make_node("Binarizer", ["x"], ["y"], domain="ai.onnx.ml")
        probes["ai.onnx.ml", number] = Probe(one_node(node, x, {}, number, "ai.onnx.ml"))
    highest = dict(sorted(runtime.passing(probes)))
    return highest.pop("ir"), highest


def retyped(case: Probe, opset: int, text: str) -> onnx.ModelProto | None:
    """The case with its first input, and all others of that type, in another one."""
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    model.ir_version, model.opset_import[0].version = 9, opset
    old = model.graph.input[0].type.tensor_type.elem_type
    for value in model.graph.input:
        if value.type.tensor_type.elem_type == old:
            value.type.tensor_type.elem_type = onnx.TensorProto.DataType.Value(text[7:-1].upper())
    try:
        onnx.checker.check_model(model)
        for value in model.graph.output:
            value.ClearField("type")
        return onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return None


@functools.cache
def function_probes() -> dict[tuple[str, range, str, str], Probe]:
    """A model for each operator that has a function body, each run of opsets and each type of its first input."""
    probes = {}
    for schema in defs.get_all_schemas_with_history():
        starts = {*schema.function_opset_versions, *schema.context_dependent_function_opset_versions}
        if schema.domain or not starts or not schema.inputs:
            continue
        held = [
            opset
            for opset in range(schema.since_version, defs.onnx_opset_version() + 1)
            if defs.get_schema(schema.name, opset).since_version == schema.since_version
        ]
        bounds = sorted({held[0], held[-1] + 1} | starts & set(held))
        for text in sorted(text for text in schema.inputs[0].types if text.startswith("tensor")):
            # A body stops serving once an operator in it changes, so one type is tried in every opset.
            for start, end in itertools.pairwise([*held, held[-1] + 1] if text == "tensor(float)" else bounds):
                models = (retyped(case, start, text) for case in operator_cases().get(schema.name, []))
                if model := next(filter(None, models), None):
                    probes[schema.name, range(start, end), schema.inputs[0].type_str, type_name(text)] = Probe(model)
    return probes


def serves(span: tuple[int, int], since: int) -> bool:
    """A kernel with an open end serves only the form that it starts with."""
    return span[0] == since or span[0] < since <= span[1] != OPEN_END


def ask(runtime: Runtime) -> Release:
    ir, newest = find_versions(runtime)
    answer = runtime.ask(None)
    forms: dict[tuple[str, str], list[int]] = defaultdict(list)
    found: dict[tuple[str, str], dict[int, set[Kernel]]] = defaultdict(lambda: defaultdict(set))
    for domain, name, since in answer["schemas"]:
        forms[domain, name].append(since)
    for domain, name, span, constraints in answer["kernels"]:
        kernel = frozenset((key, frozenset(map(type_name, types))) for key, types in constraints.items())
        for opset in range(1, newest.get(domain, 1) + 1):
            if serves(span, max((since for since in forms[domain, name] if since <= opset), default=0)):
                found[domain, name][opset].add(kernel)

    def lacks_kernel(name: str, opsets: range, parameter: str, dtype: str) -> bool:
        kernels: Any = found["", name].get(opsets[0], ())
        return opsets[0] <= newest[""] and not any(dtype in dict(k).get(parameter, [dtype]) for k in kernels)

    # It has no case on tensors, and its body suits any type.
    for opset in range(min(forms["", "SequenceMap"]), newest[""] + 1):
        found["", "SequenceMap"][opset].add(frozenset())
    probes = {key: probe for key, probe in function_probes().items() if lacks_kernel(*key)}
    passed = runtime.passing(probes)
    broken = {(name, opsets[0]) for name, opsets, _, dtype in probes.keys() - passed if dtype == "float32"}
    for name, opsets, parameter, dtype in passed:
        for opset in (opset for opset in opsets if (name, opset) not in broken):
            found["", name][opset].add(frozenset({(parameter, frozenset({dtype}))}))

    # Its body is one Cast, so it has the types of that.
    for opset in list(found["", "CastLike"]):
        found["", "CastLike"][opset] = found["", "Cast"][opset]

    operators = {}
    for (domain, name), by_opset in sorted(found.items()):
        full = f"{domain}:{name}" if domain else name
        if lines := write_operator(full, by_opset, newest.get(domain, 1)):
            operators[full] = lines + LIMITS.get(full, [])
    header = [f"ir {ir}", f"opset {newest['']}", f"opset ai.onnx.ml {newest['ai.onnx.ml']}"]
    return Release(runtime.version, header, operators)
