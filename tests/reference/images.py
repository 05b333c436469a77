"""Checks image inputs against Pillow and OpenCV: decoding, resizing, cropping and the letterbox."""

import argparse
import itertools
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

Pixels: TypeAlias = NDArray[Any]
Size = tuple[int, int]
# A name, the file, the options, what the input must hold, and by how much it may be off.
Case = tuple[str, Path, list[str], Pixels, float]

FILTERS = {"pillow": Image.Resampling.BILINEAR, "pillow-bicubic": Image.Resampling.BICUBIC}
SIZES = [((97, 131), (32, 32)), ((131, 97), (48, 40)), ((21, 18), (64, 64)), ((128, 128), (64, 64)), ((5, 300), (7, 9))]


def resize(pixels: Pixels, size: Size, method: str) -> Pixels:
    if method == "opencv":
        return cv2.resize(pixels, size[::-1], interpolation=cv2.INTER_LINEAR)
    return np.asarray(Image.fromarray(pixels).resize(size[::-1], FILTERS[method]))


def crop(pixels: Pixels, size: Size, method: str, share: float) -> Pixels:
    (height, width), cover = pixels.shape[:2], [int(side / share) for side in size]
    if cover[0] * width >= cover[1] * height:
        resized = resize(pixels, (cover[0], cover[0] * width // height), method)
    else:
        resized = resize(pixels, (cover[1] * height // width, cover[1]), method)
    top, left = (round((resized.shape[axis] - size[axis]) / 2) for axis in range(2))
    return resized[top : top + size[0], left : left + size[1]]


def letterbox(pixels: Pixels, size: Size, method: str) -> Pixels:
    zoom = min(size[0] / pixels.shape[0], size[1] / pixels.shape[1])
    resized = resize(pixels, (max(round(pixels.shape[0] * zoom), 1), max(round(pixels.shape[1] * zoom), 1)), method)
    spare = [size[axis] - resized.shape[axis] for axis in range(2)]
    return np.pad(resized, [*((n // 2, n - n // 2) for n in spare), (0, 0)], constant_values=114)


def resizing_cases(folder: Path, random: np.random.Generator) -> Iterator[Case]:
    for (own, size), method in itertools.product(SIZES, [*FILTERS, "opencv"]):
        pixels = random.integers(0, 256, (*own, 3), np.uint8)
        Image.fromarray(pixels).save(path := folder / "noise.png")
        wanted = {
            "stretch": resize(pixels, size, method),
            "crop": crop(pixels, size, method, 1),
            "imagenet": crop(pixels, size, method, 0.875),
            "letterbox": letterbox(pixels, size, method),
        }
        for fit, want in wanted.items():
            yield f"{own} to {size}, {fit}, {method}", path, ["--image-fit", fit, "--image-resize", method], want, 0
    for method in ("pillow", "opencv"):
        depth = random.integers(0, 65536, (50, 70), np.uint16)
        Image.fromarray(depth).save(path := folder / "depth.png")
        yield f"16 bits, {method}", path, ["--image-resize", method], resize(depth, (20, 33), method)[..., None], 1


def decoding_cases(folder: Path, random: np.random.Generator) -> Iterator[Case]:
    picture = Image.fromarray(random.integers(0, 256, (24, 40, 4), np.uint8))
    kinds = [("RGB", suffix) for suffix in ("png", "jpg", "webp", "tiff", "bmp", "ppm", "jp2")]
    kinds += [("RGBA", "png"), ("RGBA", "webp"), ("RGBA", "tiff"), ("LA", "png"), ("P", "png"), ("P", "gif")]
    kinds += [("L", "jpg"), ("1", "png")]
    for mode, suffix in kinds:
        (picture if "A" in mode else picture.convert("RGB")).convert(mode).save(path := folder / f"kind.{suffix}")
        with Image.open(path) as read:
            yield f"{mode} {suffix}", path, [], np.asarray(read.convert("RGB")), 0
            yield f"{mode} {suffix} as grey", path, [], np.asarray(read.convert("RGB").convert("L"))[..., None], 0
            yield f"{mode} {suffix} resized", path, [], resize(np.asarray(read.convert("RGB")), (9, 9), "pillow"), 0
    for orientation, suffix in itertools.product((2, 5, 6), ("jpg", "png", "webp", "tiff")):
        exif = Image.Exif()
        exif[0x0112] = orientation
        picture.convert("RGB").save(path := folder / f"turned.{suffix}", exif=exif)
        with Image.open(path) as read:
            yield f"orientation {orientation} {suffix}", path, [], np.asarray(ImageOps.exif_transpose(read)), 0
    for suffix in ("png", "tiff"):
        deep = random.integers(0, 65536, (6, 7, 3), np.uint16)
        cv2.imwrite(str(path := folder / f"deep.{suffix}"), deep)
        yield f"16 bits {suffix}", path, ["--image-bgr"], deep, 0
    scan = random.normal(size=(6, 7)).astype(np.float32)
    Image.fromarray(scan).save(path := folder / "scan.tiff")
    yield "float tiff", path, [], scan[..., None], 0


def judge(cli: str, folder: Path, case: Case) -> bool:
    name, path, options, want, allowed = case
    model, result = folder / "model.onnx", folder / "result.npz"
    lines = [f"add-input x {want.dtype} 1,{','.join(map(str, want.shape))}", "add-node Identity x y", "add-output y"]
    subprocess.run([cli, "new", "-o", model, "-e", "\n".join(lines)], check=True)
    words = ["run", str(model), "--input", f"x={path}", "--image-layout", "nhwc", "--save", str(result), *options]
    done = subprocess.run([cli, *words], capture_output=True, text=True)
    if done.returncode != 0:
        print(f"{name}: {done.stderr.strip()}")
        return False
    error = np.abs(np.load(result)["y"][0].astype(np.float64) - want).max()
    if error > allowed:
        print(f"{name}: off by {error}")
    return bool(error <= allowed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", required=True)
    cli = parser.parse_args().cli
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cases = itertools.chain(resizing_cases(folder, random), decoding_cases(folder, random))
        results = [judge(cli, folder, case) for case in cases]
    print(f"{sum(results)} of {len(results)} images agree")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
