"""Check set-opset and the adaptive pooling fix against ONNX Runtime and the ONNX checker.

usage: opsets.py --cli GRAFT_CLI
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnxruntime as ort

X = "float[2,4,6,6] x"
SCAN_BODY = "body = b (float[6] a, float[6] e) => (float[6] s, float[6] o) { s = Add(a, e) o = Mul(s, e) }"


def norm_inputs(shape):
    return f"{X}, float[{shape}] s, float[{shape}] b"


def constant(name, dtype, *values):
    return f"{name} = Constant<value = {dtype}[{len(values)}] {{{', '.join(map(str, values))}}}>() "


def resize_tf(rounding):
    return (
        constant("e", "float")
        + constant("s", "float", 1, 1, 0.7, 1.7)
        + f'y = Resize<coordinate_transformation_mode = "tf_half_pixel_for_nn", nearest_mode = "{rounding}">(x, e, s)'
    )


# The opset, the inputs, the nodes, and the rank of y.
CASES = [
    (7, X, "y = Slice<starts = [1], ends = [3], axes = [2]>(x)", 4),
    (7, X, "y, i = TopK<k = 2>(x)", 4),
    (7, X, "y = Clip<max = 0.25>(x)", 4),
    (7, X, 'y = Pad<pads = [0,0,1,0,0,0,0,2], mode = "reflect">(x)', 4),
    (7, X, "y = Pad<pads = [0,0,1,0,0,0,0,2], value = 1.5>(x)", 4),
    (7, X, "y = Dropout<ratio = 0.3>(x)", 4),
    (7, X, "a = ReduceSum<axes = [1]>(x) b = Squeeze<axes = [1]>(a) y = Unsqueeze<axes = [0]>(b)", 4),
    (7, X, "a = ReduceL2<axes = [1]>(x) b = ReduceMean<axes = [2], keepdims = 0>(a) y = ReduceMax(b)", 3),
    (7, X, "a, y = Split<axis = 1>(x)", 4),
    (7, X, "a, y = Split<axis = 1, split = [1, 3]>(x)", 4),
    (7, X, "y = Softmax(x)", 4),
    (7, X, "y = LogSoftmax<axis = 2>(x)", 4),
    (7, X, "y = Hardmax<axis = 0>(x)", 4),
    (7, X, "y = AveragePool<kernel_shape = [3, 3], pads = [1, 1, 1, 1], strides = [2, 2]>(x)", 4),
    (7, norm_inputs("4"), "v = Abs(s) y = BatchNormalization<spatial = 1>(x, s, b, b, v)", 4),
    (7, norm_inputs("4,6,6"), "v = Abs(s) y = BatchNormalization<spatial = 0>(x, s, b, b, v)", 4),
    (7, X, "y = Upsample<scales = [1.0, 1.0, 1.5, 3.0]>(x)", 4),
    (7, X, 'y = Upsample<scales = [1.0, 1.0, 1.5, 2.0], mode = "linear">(x)', 4),
    (8, "float[2,6] a0, float[2,5,6] x", f'f, y = Scan<num_scan_inputs = 1, {SCAN_BODY}>("", a0, x)', 3),
    (9, "float[3] x, float[1] u", constant("i", "int64", 2) + "y = Scatter(x, i, u)", 1),
    (10, X, constant("s", "float", 1, 1, 0.7, 0.4) + "y = Resize(x, s)", 4),
    (10, X, constant("s", "float", 1, 1, 0.7, 1.7) + "y = Resize(x, s)", 4),
    (10, X, constant("s", "float", 1, 1, 0.7, 1.7) + 'y = Resize<mode = "linear">(x, s)', 4),
    (10, f"{X}, float[1,4] r", constant("i", "int64", 1) + "y = RoiAlign<output_height = 2>(x, r, i)", 4),
    (11, X, resize_tf("floor"), 4),
    (11, X, resize_tf("round_prefer_floor"), 4),
    (16, f"{X}, float[2,3,3,2] g", 'y = GridSample<mode = "bicubic">(x, g)', 4),
    (17, "float[1,4,3,1] x", "y = DFT(x)", 4),
    (18, norm_inputs("2"), "y = GroupNormalization<num_groups = 2>(x, s, b)", 4),
]
TARGETS = [9, 11, 13, 18, 21]


def parse(opset, inputs, nodes, rank):
    header = f'<ir_version: 8, opset_import: ["": {opset}, "org.pytorch.aten": 1]>'
    return onnx.parser.parse_model(f"{header} g ({inputs}) => (float[{','.join('?' * rank)}] y) {{ {nodes} }}")


def run(model):
    session = ort.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
    random = np.random.default_rng(0)
    feeds = {i.name: random.standard_normal(i.shape).astype(np.float32) for i in session.get_inputs()}
    return feeds, session.run(["y"], feeds)[0]


def edit(cli, model, line):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.onnx"
        onnx.save(model, path)
        done = subprocess.run([cli, "edit", path, "-o", path, "-e", line], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        onnx.checker.check_model(path, full_check=True)
        return onnx.load(path)


def check_opset(cli, case, target):
    model = parse(*case)
    np.testing.assert_allclose(run(edit(cli, model, f"set-opset {target}"))[1], run(model)[1], atol=1e-4)


def check_pool(cli, kind, opset, rows, columns):
    nodes = constant("s", "int64", rows, columns) + f"y = org.pytorch.aten.adaptive_{kind}_pool2d(x, s)"
    feeds, got = run(edit(cli, parse(opset, "float[2,3,14,9] x", nodes, 4), "fix"))
    assert got.shape == (2, 3, rows, columns)
    for r, c in np.ndindex(rows, columns):
        cell = feeds["x"][..., r * 14 // rows : -(-(r + 1) * 14 // rows), c * 9 // columns : -(-(c + 1) * 9 // columns)]
        np.testing.assert_allclose(got[..., r, c], cell.max((2, 3)) if kind == "max" else cell.mean((2, 3)), atol=1e-5)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", required=True)
    cli = parser.parse_args().cli
    ort.set_default_logger_severity(4)
    checks = [(check_opset, case, target) for case in CASES for target in TARGETS if target > case[0]]
    checks += [(check_pool, *rest) for rest in itertools.product(["avg", "max"], [9, 18], [1, 4, 5, 20], [1, 3, 7])]
    failed = 0
    for check, *arguments in checks:
        try:
            check(cli, *arguments)
        except Exception as error:
            failed += 1
            print(f"{arguments}: {' '.join(str(error).split())[:300]}")
    print(f"{len(checks) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
