"""TensorRT's operators, from the table that its ONNX parser publishes."""

import re

from onnx import defs

TYPES = {
    "FP32": "float32",
    "FP16": "float16",
    "BF16": "bfloat16",
    "FP8": "float8e4m3fn",
    "INT4": "int4",
    "INT8": "int8",
    "UINT8": "uint8",
    "INT32": "int32",
    "INT64": "int64",
    "INF64": "int64",  # a slip in the table
    "BOOL": "bool",
}

# What a restriction says, and the line that holds Graft to it.
RESTRICTIONS = {
    r"`(axis|axes|depth)` must be an? (?:initializer|constant|build-time constant)(?! *\w* input)": r"constant {} \1",
    r"`dilations` must be empty": "attribute {} dilations 1",
    r"`(input_forget|layout|sorted)` (?:attribute )?must be (\d)": r"attribute {} \1 \2",
    r"`reduction` is not supported": "attribute {} reduction none",
    r"`Indices` output tensor unsupported|Only the first output": "outputs {} 1",
    r"Supported resize transformation": "attribute {} coordinate_transformation_mode half_pixel pytorch_half_pixel "
    "tf_half_pixel_for_nn asymmetric align_corners",
    r"Supported resize modes": "attribute {} mode nearest linear",
    r"Supported aspect ratio": "attribute {} keep_aspect_ratio_policy stretch",
    r"Antialiasing is not": "attribute {} antialias 0",
    r"`(\w_zero_point)` must be (?:zero|0)": r"zero {} \1",
    r"Input must be 4D": "rank 4 {}",
    r"branches must have": "branches same-rank",
}


def describe(version: str, table: str) -> list[str]:
    opsets = re.search(r"(?:opset (\d+) to|up to) opset (\d+)", table, re.IGNORECASE)
    assert opsets, "the table does not name its opsets"
    lines = [
        f"title TensorRT {version}",
        f"source The table of operators in onnx-tensorrt {re.findall(r'TensorRT ([0-9.]+) supports', table)[0]}.",
        "caveat TensorRT itself was not run. Its table leaves out some limits, and later releases lift others.",
        f"opset {opsets[1] or 7}-{opsets[2]}",
        "others absent",
        "rank 8",
        "converts float64 float32",
        *(["converts int64 int32"] if "cast down INT64" in table else []),
    ]
    for row in re.findall(r"^\| (\w+) +\| Y +\|([^|\n]*)\|?(.*)", table, re.MULTILINE):
        name, types, restrictions = row
        if not defs.has(name):
            continue
        listed = ",".join(sorted({TYPES[word] for word in re.findall(r"\w+", types)}))
        lines.append(f"operator {name} {listed}".strip())
        for pattern, line in RESTRICTIONS.items():
            lines += [match.expand(line).format(name) for match in re.finditer(pattern, restrictions)]
    return lines
