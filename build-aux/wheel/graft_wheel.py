"""Builds a wheel of graft-cli with the libraries it needs. pip calls it as the project's build backend.

With micromamba, mamba or conda at hand it builds from conda-forge's libraries, and the wheel runs on glibc 2.28
and later. Otherwise it builds from the system's, and the wheel suits this system.
"""

import base64
import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
NAME = "graft_cli"
LIBRARY_FOLDER = "lib/graft-cli"
# Every system has these, and a copy of them would not fit its loader.
C_LIBRARY = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|util)\.so.*)")
# graft-cli opens it for the first image, so it is no dependency that the loader lists.
IMAGE_LIBRARY = "libvips.so.42"
FONTS = ("Ubuntu-R.ttf", "Ubuntu-B.ttf")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def read_version() -> str:
    return re.findall(r"version: '([\d.]+)'", (TOP / "meson.build").read_text())[0]


def find_libraries(program: Path) -> dict[str, Path]:
    found = re.findall(r"(\S+) => (/.*) \(0x", output_of("ldd", program))
    return {name: Path(path).resolve() for name, path in found if not C_LIBRARY.fullmatch(name)}


def find_image_library(environment: Path | None) -> Path:
    if environment:
        return (environment / "lib" / IMAGE_LIBRARY).resolve()
    return Path(output_of(os.environ.get("CC", "cc"), f"-print-file-name={IMAGE_LIBRARY}").strip()).resolve()


def carry_libraries(stage: Path, environment: Path | None) -> list[Path]:
    """Copies the libraries beside the program and points it at them. Returns where they came from."""
    program, images = stage / "bin/graft-cli", find_image_library(environment)
    libraries = find_libraries(program)
    if images.exists():
        libraries |= find_libraries(images) | {IMAGE_LIBRARY: images}
    (folder := stage / LIBRARY_FOLDER).mkdir(parents=True)
    for name, source in libraries.items():
        shutil.copyfile(source, folder / name)
        output_of(os.environ.get("STRIP", "strip"), "--strip-debug", folder / name)
        output_of("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", folder / name)
    # Unlike a RUNPATH, this also serves a library that is opened later, and LD_LIBRARY_PATH cannot override it.
    output_of("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/../{LIBRARY_FOLDER}", program)
    return list(libraries.values())


def carry_fonts(stage: Path, environment: Path) -> list[Path]:
    (folder := stage / "share/graft/fonts").mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("fonts.conf"), folder)
    for name in FONTS:
        shutil.copy(environment / "fonts" / name, folder)
    return [environment / "fonts" / name for name in FONTS]


def read_licences(carried: list[Path], environment: Path) -> dict[str, bytes]:
    """The licence files of the packages that those files belong to, and a list of the packages."""
    names, files, index = {str(path.relative_to(environment)) for path in carried}, {}, []
    for record in sorted(environment.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if names.isdisjoint(package["files"]):
            continue
        index.append(f"{package['name']} {package['version']}: {package.get('license', 'see its folder')}\n")
        folder = Path(package["link"]["source"]) / "info/licenses"
        for path in filter(Path.is_file, folder.rglob("*")):
            files[f"{package['name']}/{path.relative_to(folder)}"] = path.read_bytes()
    return files | {"CARRIED": "".join(index).encode()}


def write_wheel(path: Path, tag: str, stage: Path, licences: dict[str, bytes]) -> None:
    stem = f"{NAME}-{read_version()}"
    files = {}
    for file in sorted(filter(Path.is_file, stage.rglob("*"))):
        inside = file.relative_to(stage)
        place = f"scripts/{file.name}" if inside.parts[0] == "bin" else f"data/{inside}"
        files[f"{stem}.data/{place}"] = file.read_bytes()
    files |= {f"{stem}.dist-info/licenses/{name}": text for name, text in licences.items()}
    files[f"{stem}.dist-info/METADATA"] = (
        f"Metadata-Version: 2.1\nName: graft-cli\nVersion: {read_version()}\nLicense: MIT\n"
        "Summary: Inspect, check, mend and run ONNX models\n"
    ).encode()
    files[f"{stem}.dist-info/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: graft\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    )

    record = [f"{stem}.dist-info/RECORD,,\n"]
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        record.append(f'"{name}",sha256={digest},{len(data)}\n')
    files[f"{stem}.dist-info/RECORD"] = "".join(record).encode()
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if "/scripts/" in name else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)


def build_into(folder: Path) -> str:
    """Runs with the packages in place."""
    environment = Path(os.environ["GRAFT_ENV"]).resolve() if "GRAFT_ENV" in os.environ else None
    tag = f"py3-none-{'manylinux_2_28' if environment else 'linux'}_{platform.machine()}"
    name = f"{NAME}-{read_version()}-{tag}.whl"
    with tempfile.TemporaryDirectory() as scratch:
        build, stage = Path(scratch) / "build", Path(scratch) / "stage"
        options = ["-Dgui=false", "-Dtests=false", "-Ddebug=false", f"--prefix={stage}"]
        for command in (["setup", build, TOP, *options], ["install", "-C", build, "--quiet", "--strip"]):
            subprocess.run(["meson", *map(str, command)], check=True, stdout=sys.stderr)
        carried, licences = carry_libraries(stage, environment), {"LICENSE": (TOP / "LICENSE").read_bytes()}
        if environment:
            licences |= read_licences(carried + carry_fonts(stage, environment), environment)
        folder.mkdir(parents=True, exist_ok=True)
        write_wheel(folder / name, tag, stage, licences)
    return name


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    has_conda = any(map(shutil.which, ("micromamba", "mamba", "conda")))
    choice = {"GRAFT_PACKAGES": "conda"} if has_conda else {}
    command = [str(TOP / "build-aux/with-packages"), "build wheel", sys.executable, __file__, wheel_directory]
    done = subprocess.run(command, env=choice | dict(os.environ), stdout=subprocess.PIPE, text=True)
    if done.returncode != 0:
        sys.exit(done.returncode)
    return done.stdout.strip()


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    stem = f"{NAME}-{read_version()}"
    with tarfile.open(Path(sdist_directory) / f"{stem}.tar.gz", "w:gz") as archive:
        for name in output_of("git", "-C", TOP, "ls-files", "-z").split("\0")[:-1]:
            archive.add(TOP / name, f"{stem}/{name}")
    return f"{stem}.tar.gz"


if __name__ == "__main__":
    print(build_into(Path(sys.argv[1])))
