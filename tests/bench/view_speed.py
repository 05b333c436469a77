"""Measure opening, laying out, panning, zooming and editing, beside Netron and the onnx package.

usage: xvfb-run -a -s "-screen 0 1400x900x24" dbus-run-session -- view_speed.py --build BUILD PART MODEL...

  open     time to the first picture, beside an empty libadwaita window
  netron   the same, and memory, beside Netron (needs its PyPI package and chromium)
  layout   reading, inferring and laying out, beside the onnx package; the last model also ten times over
  render   a whole `graft-cli render` to JSON, beside the onnx package
  frames   frame times while panning and zooming
  edits    the time that an edit takes to show, beside the opening time (for a model with a Softmax)
  history  memory after many edits, all undone and redone
  weights  what 2 GiB of weights and 20 GiB of external data add to the first picture (takes no model)
"""

import argparse
import contextlib
import functools
import itertools
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

import onnx
import open_weights
import time_netron

COPIES = 10
HISTORY_EDITS = 200


class Window:
    """The application on one model; see window-probe.c."""

    def __init__(self, build, model, home):
        """Without a model it is the empty window."""
        command = [build / "tests/bench/window-probe", model] if model else [build / "tests/bench/empty-window"]
        folders = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR"), home)
        environment = {"GSK_RENDERER": "cairo", **os.environ, **folders, "GTK_A11Y": "none"}
        environment |= {"GSETTINGS_SCHEMA_DIR": build.resolve() / "data", "GSETTINGS_BACKEND": "memory"}
        began = time.monotonic()
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            text=True,
            start_new_session=True,
        )
        self.opening_ms = float(self.process.stdout.readline()) - began * 1000

    def ask(self, command):
        print(command, file=self.process.stdin, flush=True)
        return [float(word) for word in self.process.stdout.readline().split()]

    def settled_mib(self):
        time.sleep(0.5)
        return time_netron.session_pss_mib(self.process.pid)

    def peak_mib(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text().split()
        return int(status[status.index("VmHWM:") + 1]) / 1024


@contextlib.contextmanager
def open_window(build, model):
    with tempfile.TemporaryDirectory() as home:
        window = Window(build, model, home)
        with window.process:
            yield window


def medians(rows):
    return [median(column) for column in zip(*rows, strict=True)]


def open_and_expand(build, model):
    with open_window(build, model) as window:
        closed_mib = window.settled_mib()
        return window.opening_ms, closed_mib, window.opening_ms + window.ask("expand")[0], window.settled_mib()


def time_opening(build, model):
    with open_window(build, model) as window:
        return window.opening_ms


def compare_opening(options):
    models = [None, *options.models]
    empty_ms, *times = medians([time_opening(options.build, model) for model in models] for _ in range(options.runs))
    print(f"an empty window: {empty_ms:.0f} ms")
    for model, ms in zip(options.models, times, strict=True):
        print(f"{model.name}: {ms:.0f} ms, {ms / empty_ms:.2f}x")


def compare_with_netron(options):
    print(f"Netron {time_netron.version()}")
    for model in options.models:
        ms, mib, expanded_ms, expanded_mib = medians(open_and_expand(options.build, model) for _ in range(options.runs))
        print(f"{model.name}: {ms:.0f} ms, {mib:.0f} MiB; expanded {expanded_ms:.0f} ms, {expanded_mib:.0f} MiB")
        runs = [time_netron.time_netron(model, options.patience) for _ in range(options.netron_runs)]
        if any(run[0] is None for run in runs):
            print(f"  Netron: no picture after {options.patience} s")
        elif runs:
            peer_ms, peer_mib = medians(runs)
            print(
                f"  Netron: {peer_ms:.0f} ms, {peer_mib:.0f} MiB; Graft is {peer_ms / ms:.1f}x as fast"
                f" ({peer_ms / expanded_ms:.1f}x expanded) in {mib / peer_mib:.0%} of the memory"
            )


def write_copies(source, path):
    """One graph that holds several copies of the model, each under its own name prefix."""
    model = onnx.load(source)
    graph = onnx.GraphProto()
    for index in range(COPIES):
        graph.MergeFrom(onnx.compose.add_prefix_graph(model.graph, f"/copy{index}/"))
    model.graph.CopyFrom(graph)
    onnx.save(model, path)


def time_onnx(model):
    return open_weights.time_call(lambda: onnx.shape_inference.infer_shapes(onnx.load(model)))


def compare_rendering(options):
    with tempfile.TemporaryDirectory() as folder:
        for model in options.models:
            command = [options.build / "src/graft-cli", "render", model, "-o", Path(folder) / "geometry.json"]
            render = functools.partial(subprocess.run, command, check=True)
            ms, peer_ms = medians((open_weights.time_call(render), time_onnx(model)) for _ in range(options.runs))
            print(f"{model.name}: {ms:.0f} ms; onnx {peer_ms:.0f} ms; {ms / peer_ms:.2f}x")


def lay_out(build, model):
    """Peak memory is measured by GNU time, since a child of this process would start with its peak."""
    command = ["time", "-f", "%M", build / "tests/bench/layout-probe", model]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return json.loads(done.stdout) | {"mib": int(done.stderr.split()[-1]) / 1024}


def compare_layout(options):
    steps = ("read", "infer", "fonts", "group", "arrange")
    with tempfile.TemporaryDirectory() as folder:
        copies = Path(folder) / f"{COPIES} copies of {options.models[-1].name}"
        write_copies(options.models[-1], copies)
        for model in [*options.models, copies]:
            runs, peer = [], []
            for _ in range(options.runs):
                runs.append(lay_out(options.build, model))
                peer.append(time_onnx(model))
            total = median(sum(run[step] for step in steps) for run in runs)
            parts = ", ".join(f"{step} {median(run[step] for run in runs):.0f}" for step in steps)
            print(f"{model.name}: {runs[0]['nodes']} nodes, {runs[0]['width']} px wide, {runs[0]['mib']:.0f} MiB")
            print(f"  {total:.0f} ms ({parts}); onnx {median(peer):.0f} ms; {total / median(peer):.2f}x")


def describe_frames(times):
    return f"median {median(times):.1f} ms, 95% within {quantiles(times, n=20)[-1]:.1f} ms"


def measure_frames(options):
    for model in options.models:
        with open_window(options.build, model) as window:
            window.ask("expand")
            print(f"{model.name}")
            print(f"  pan: {describe_frames(window.ask('pan'))}")
            print(f"  zoom: {describe_frames(window.ask('zoom'))}")


def write_edits(model):
    """The Softmax in the middle, and for each kind of edit a line and one that takes it back."""
    graph = onnx.load(model, load_external_data=False).graph
    nodes = [node for node in graph.node if node.op_type == "Softmax"]
    node, scores = nodes[len(nodes) // 2], nodes[len(nodes) // 2].output[0]
    data, batch = graph.input[0].name, graph.input[0].type.tensor_type.shape.dim[0].dim_param
    return node.name, {
        "an attribute": [f"set-attr {node.name} axis {axis}" for axis in (1, -1)],
        "a node that changes a shape": [f"insert {scores} ReduceMax axes=[1] --name probe", "delete probe"],
        "the name of the batch, in every shape": [f"set-dim {data} 0 {name}" for name in ("rows", batch)],
    }


def time_edit(window, lines, runs):
    times = []
    for line in lines * runs:
        time.sleep(0.5)
        times += window.ask(f"edit {line}")
    return median(times)


def compare_edits(options):
    for model in options.models:
        opening_ms = median(time_opening(options.build, model) for _ in range(options.runs))
        shown, edits = write_edits(model)
        print(f"{model.name}: opens in {opening_ms:.0f} ms")
        with open_window(options.build, model) as window:
            window.ask(f"show {shown}")
            for name, lines in edits.items():
                ms = time_edit(window, lines, options.runs)
                print(f"  {name}: {ms:.0f} ms, {ms / opening_ms:.2f} of that")


def measure_history(options):
    for model in options.models:
        pairs = itertools.cycle(write_edits(model)[1].values())
        edits = [f"edit {line}" for pair in itertools.islice(pairs, HISTORY_EDITS // 2) for line in pair]
        with open_window(options.build, model) as window:
            print(f"{model.name}: {window.settled_mib():.0f} MiB when opened")
            for command in edits + ["undo"] * len(edits) + ["redo"] * len(edits):
                window.ask(command)
            print(f"  after {len(edits)} edits, undone and redone: {window.settled_mib():.0f} MiB")
            print(f"  peak resident size: {window.peak_mib():.0f} MiB")


def open_once(build, model):
    with open_window(build, model) as window:
        return window.opening_ms, window.settled_mib()


def compare_weights(options):
    variants = {"tiny weights": (4, False), "2 GiB inline": (1036, False), "20 GiB external": (3277, True)}
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / f"{index}.onnx" for index in range(len(variants))]
        for path, variant in zip(paths, variants.values(), strict=True):
            open_weights.write_model(path, *variant)
        os.sync()
        rounds = [[open_once(options.build, path) for path in paths] for _ in range(options.runs)]
        results = [medians(runs) for runs in zip(*rounds, strict=True)]
        for name, (ms, mib) in zip(variants, results, strict=True):
            print(f"{name}: {ms:.0f} ms ({ms / results[0][0]:.2f}x), {mib:.0f} MiB ({mib - results[0][1]:+.0f})")


def main():
    parts = {
        "open": compare_opening,
        "netron": compare_with_netron,
        "layout": compare_layout,
        "render": compare_rendering,
        "frames": measure_frames,
        "edits": compare_edits,
        "history": measure_history,
        "weights": compare_weights,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--netron-runs", type=int, default=1)
    parser.add_argument("--patience", type=int, default=240, help="seconds to wait for Netron")
    parser.add_argument("part", choices=parts)
    parser.add_argument("models", type=Path, nargs="*")
    options = parser.parse_args()
    parts[options.part](options)


if __name__ == "__main__":
    main()
