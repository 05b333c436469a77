"""What a runtime that has no list of kernels can run, found by trying ONNX's operator cases and models of our own."""

import itertools
from collections.abc import Iterator

import numpy as np
import onnx
from onnx import defs, helper, numpy_helper

from .asking import Probe, Runtime, operator_cases
from .quirks import everyday_cases, quirks

MOST_CASES = 6
PLAIN_TYPES = ("float32", "int64", "int32", "bool", "uint8", "int8")


def settings(case: Probe) -> set[tuple[str, str]]:
    """The words and switches that the case's attributes hold."""
    node = case.model.graph.node[0]
    known = defs.get_schema(node.op_type).attributes
    return {
        (a.name, a.s.decode() if a.type == a.STRING else str(a.i))
        for a in node.attribute
        if a.name in known and a.type in (a.STRING, a.INT) and a.name != "equation" and a.i in (0, 1)
        if not a.name.startswith(("axis", "num_", "batch_", "start", "end", "to", "dtype", "output_dt", "k", "p"))
        or a.name in ("keepdims", "padding_mode", "keep_aspect_ratio_policy")
        if helper.get_attribute_value(a) != helper.get_attribute_value(known[a.name].default_value)
    }


def made_plain(case: Probe) -> Probe:
    """The case as an exporter would write it: in float32, with a stated kernel, and without statistics."""
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    node = model.graph.node[0]
    inputs, outputs = (
        {
            name: array.astype(np.float32) if array.dtype == np.float64 else array
            for name, array in (arrays or {}).items()
        }
        for arrays in (case.inputs, case.outputs)
    )
    for value in (*model.graph.input, *model.graph.output):
        if value.type.tensor_type.elem_type == onnx.TensorProto.DOUBLE and "Cast" not in node.op_type:
            value.type.tensor_type.elem_type = onnx.TensorProto.FLOAT
    if node.op_type in ("Conv", "ConvTranspose") and all(a.name != "kernel_shape" for a in node.attribute):
        node.attribute.append(helper.make_attribute("kernel_shape", inputs[node.input[1]].shape[2:]))
    if node.op_type == "LayerNormalization":
        del node.output[1:], model.graph.output[1:]
        outputs = {node.output[0]: outputs[node.output[0]]}
    return Probe(model, inputs, outputs)


def pick_cases(cases: list[Probe]) -> list[Probe]:
    """A few plain cases, and two for each setting."""
    usable = [
        case
        for case in map(made_plain, cases)
        if case.inputs and case.outputs
        if all(
            a.dtype.name in PLAIN_TYPES and 0 < a.size < 20000 for a in (*case.inputs.values(), *case.outputs.values())
        )
    ]
    usable.sort(key=lambda case: (len(settings(case)), next(iter((case.inputs or {}).values())).dtype != np.float32))
    picked = usable[:MOST_CASES]
    for setting in sorted(set().union(*map(settings, usable))):
        picked += [case for case in usable if setting in settings(case) and all(case is not c for c in picked)][:2]
    return picked


def storing(case: Probe, computed: set[str]) -> Probe:
    """The case with constants for its inputs, but for the first and those in `computed`."""
    model, inputs = onnx.ModelProto(), dict(case.inputs or {})
    model.CopyFrom(case.model)
    for value in list(model.graph.input)[1:]:
        if value.name not in computed:
            model.graph.initializer.append(numpy_helper.from_array(inputs.pop(value.name), value.name))
            model.graph.input.remove(value)
    return Probe(model, inputs, case.outputs)


def later_inputs(case: Probe) -> Iterator[tuple[str, str]]:
    """The name of each in the operator's signature, and in the case."""
    node = case.model.graph.node[0]
    formal = defs.get_schema(node.op_type, case.model.opset_import[0].version).inputs
    return (
        (parameter.name, name)
        for parameter, name in list(zip(formal, node.input, strict=False))[1:]
        if name in (case.inputs or {})
    )


def describe_operators(runtime: Runtime) -> Iterator[str]:
    cases = {name: pick_cases(listed) for name, listed in sorted(operator_cases().items())}
    for case in everyday_cases():
        cases.setdefault(case.model.graph.node[0].op_type, []).insert(0, case)
    keys = [(name, i) for name in cases for i in range(len(cases[name]))]
    stored = runtime.passing({(name, i): storing(cases[name][i], set()) for name, i in keys})
    given = runtime.passing({(name, i): cases[name][i] for name, i in keys if (name, i) not in stored})
    computed = {}
    for name, group in itertools.groupby(sorted(stored), lambda key: key[0]):
        for _, i in list(group)[:4]:
            for formal, own in later_inputs(cases[name][i]):
                computed[name, formal, i] = storing(cases[name][i], {own})
    flexible = {key[:2] for key in runtime.passing(computed)}

    for name in sorted({schema.name for schema in defs.get_all_schemas() if not schema.domain} - {"Constant"}):
        listed = cases.get(name, [])
        works = [case for i, case in enumerate(listed) if (name, i) in stored | given]
        if not listed or name.startswith(("Random", "Bernoulli")):
            yield f"untested {name}"
        elif works:
            yield f"operator {name}"
            if fixed := sorted({key[1] for key in computed if key[0] == name and key[:2] not in flexible}):
                yield f"constant {name} {' '.join(fixed)}"
            # A case with two settings that fail does not tell which is at fault.
            working = set().union(*map(settings, works))
            failing = {one for case in listed if len(new := settings(case) - working) == 1 for one in new}
            for attribute, group in itertools.groupby(sorted(failing), lambda setting: setting[0]):
                yield f"attribute {name} {attribute} not {' '.join(value for _, value in group)}"


def describe(title: str, runtime: Runtime) -> list[str]:
    tried = quirks()
    passed = runtime.passing({(line, i): probe for line, probes in tried.items() for i, probe in enumerate(probes)})
    return [
        f"title {title}",
        f"source {runtime.package} {runtime.version}, tried with small models on the CPU.",
        f"caveat {title} was tried with one node at a time, and may refuse other shapes or combinations.",
        "others absent",
        *describe_operators(runtime),
        *(line for line, probes in tried.items() if any((line, i) not in passed for i in range(len(probes)))),
    ]
