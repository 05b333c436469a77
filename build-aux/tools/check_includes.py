#!/usr/bin/env python3
"""Checks that each folder of src includes only those listed before it, and that only app includes GTK."""

import re
import sys
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
SOURCES = TOP / "src"


def read_order() -> list[str]:
    """The folders as src/meson.build lists them, with the window's in the order of ui/meson.build."""
    core = re.findall(r"subdir\('(\w+)'\)", (SOURCES / "meson.build").read_text())
    features = re.findall(r"'(\w+)'", (TOP / "ui/meson.build").read_text().partition("]")[0].partition("[")[2])
    return [name for name in core if name != "app"] + [f"app/{name}" for name in ["document", *features]] + ["app"]


def rank(path: str, order: list[str]) -> int:
    """The place of the folder that holds a path, or -1 for one outside src."""
    return next((place for place, folder in enumerate(order) if path.startswith(folder + "/")), -1)


def find_violations(path: Path, order: list[str]) -> list[str]:
    name = str(path.relative_to(SOURCES))
    return [
        f"src/{name} includes {header}"
        for header in re.findall(r'^#include [<"]([^">]+)', path.read_text(), re.MULTILINE)
        if rank(header, order) > rank(name, order)
        or (re.match(r"gtk/|gdk/|adwaita", header) and not name.startswith("app/"))
    ]


def main() -> int:
    order = read_order()
    violations = [line for path in sorted(SOURCES.glob("*/**/*.[ch]")) for line in find_violations(path, order)]
    print("\n".join(violations) or "Every include points to an earlier folder.")
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main())
