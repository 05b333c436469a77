#!/usr/bin/env python3
"""Times a recipe of many renames beside a recipe of one. Both read and write the model."""

import argparse
import shlex
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import onnx


def time_recipe(cli: Path, model: Path, names: list[str], folder: Path) -> float:
    recipe = folder / "renames.graft"
    recipe.write_text("".join(f"rename {shlex.quote(name)} renamed{i}\n" for i, name in enumerate(names)))
    start = time.perf_counter()
    subprocess.run([cli, "edit", model, "--recipe", recipe, "-o", folder / "out.onnx"], check=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, required=True)
    parser.add_argument("--renames", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("model", type=Path)
    arguments = parser.parse_args()

    nodes = onnx.load(arguments.model, load_external_data=False).graph.node
    names = [node.output[0] for node in nodes][:: max(len(nodes) // arguments.renames, 1)][: arguments.renames]
    with tempfile.TemporaryDirectory() as folder:
        ratios = [
            time_recipe(arguments.cli, arguments.model, names, Path(folder))
            / time_recipe(arguments.cli, arguments.model, names[:1], Path(folder))
            for _ in range(arguments.runs)
        ]
    print(
        f"{len(names):,} renames among {len(nodes):,} nodes take {statistics.median(ratios):.1f} times as long as one"
    )


if __name__ == "__main__":
    main()
