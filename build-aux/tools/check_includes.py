#!/usr/bin/env python3
"""Checks that each folder of src includes only those before it in src/meson.build, and only app includes GTK."""

import re
import sys
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[2] / "src"


def find_violations(path: Path, order: list[str]) -> list[str]:
    folder = path.relative_to(SOURCES).parts[0]
    allowed = order[: order.index(folder) + 1]
    return [
        f"{path.relative_to(SOURCES.parent)} includes {header}"
        for header, top in re.findall(r'^#include [<"](([^/.">]+)[^">]*)', path.read_text(), re.MULTILINE)
        if (top in order and top not in allowed) or (top in ("gtk", "gdk", "adwaita") and folder != "app")
    ]


def main() -> int:
    order = re.findall(r"subdir\('(\w+)'\)", (SOURCES / "meson.build").read_text())
    violations = [line for path in sorted(SOURCES.glob("*/**/*.[ch]")) for line in find_violations(path, order)]
    print("\n".join(violations) or "Every include points to an earlier folder.")
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main())
