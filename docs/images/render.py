#!/usr/bin/env python3
"""Renders the manual's pictures into this folder.

Usage: render.py CUTRACE [PATTERN]

With a pattern, such as "material-*", only the pictures whose names match are rendered. It needs ffmpeg and
Open Image Denoise.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

IMAGES = Path(__file__).resolve().parent
SCENES = IMAGES.parents[1] / "scenes"
FFMPEG = ["ffmpeg", "-v", "error", "-y"]
GALLERY = {
    "showcase": "",
    "sphere-room": "--size 640x400",
    "random-spheres": "--size 640x360",
    "cornell": "--size 400x400",
    "fog": "--size 640x400",
    "wax": "--size 640x400",
    "showroom": "--size 640x360 --time 6.5",
    "brushed-sphere": "--size 640x360",
    "solar-system": "--time 1",
}
MATERIALS: dict[str, dict[str, object]] = {
    "diffuse": {"type": "diffuse", "color": [0.7, 0.2, 0.1]},
    "mirror": {"type": "mirror", "color": 0.9},
    "metal": {"type": "metal", "color": [1, 0.72, 0.3], "roughness": 0.35},
    "brushed": {"type": "brushed", "spread": [0.05, 0.6]},
    "glass": {"type": "glass"},
    "rough-glass": {"type": "glass", "roughness": 0.35},
    "principled": {"type": "principled", "color": [0.02, 0.12, 0.6], "clearcoat": 1},
    "sheen": {"type": "principled", "color": [0.12, 0, 0.03], "sheen_color": [1, 0.4, 0.5], "sheen_roughness": 0.4,
              "specular": 0},
    "iridescence": {"type": "principled", "color": 0.3, "metallic": 1, "roughness": 0.2, "iridescence": 1,
                    "iridescence_ior": 1.8},
    "tinted-glass": {"type": "glass", "medium": {"density": [2.5, 0.5, 1.2], "albedo": 0}},
    "fog": {"type": "clear", "medium": {"density": 3, "albedo": 0.98}},
    "wax": {"type": "glass", "ior": 1.4, "roughness": 0.4, "medium": {"density": 10, "albedo": [0.998, 0.96, 0.8]}},
}  # fmt: skip


def swatch(material: dict[str, object]) -> str:
    """A ball and a knot under one lamp. The floor is chequered, so that reflection and refraction show."""
    tiles = [
        {"type": "quad", "corner": [x / 2, 0, z / 2], "u": [0, 0, 0.5], "v": [0.5, 0, 0], "material": "dark"}
        for x in range(-16, 16)
        for z in range(-16, 16)
        if (x + z) % 2
    ]
    objects = [
        {"type": "quad", "corner": [-50, 0, -50], "u": [0, 0, 100], "v": [100, 0, 0], "material": "pale"},
        {"type": "quad", "corner": [-4, 3, 0], "u": [1.5, 1.5, 0], "v": [0, 0, 2], "material": "lamp"},
        {"type": "sphere", "center": [-0.65, 0.501, 0], "radius": 0.5, "material": material},
        {"type": "mesh", "file": "models/knot.obj", "scale": 0.72, "translate": [0.6, 0.527, 0], "material": material},
    ]
    return json.dumps(
        {
            "film": {"width": 384, "height": 216, "exposure": 0.5},
            "camera": {"position": [0, 2.1, 4.6], "look_at": [0, 0.48, 0], "fov": 19},
            "environment": {"type": "gradient", "bottom": 0.9, "top": [0.25, 0.3, 0.4]},
            "materials": {
                "pale": {"type": "diffuse", "color": 0.34},
                "dark": {"type": "diffuse", "color": 0.2},
                "lamp": {"type": "diffuse", "color": 0, "emission": [14, 13, 12]},
            },
            "objects": objects + tiles,
        }
    )


def render(program: str, scene: Path, *options: str) -> bytes:
    return subprocess.check_output([program, scene, "--spp", "512", "--denoise", *options, "-o", "/dev/stdout"])


def render_sample(name: str, options: str, program: str) -> bytes:
    return render(program, SCENES / f"{name}.json", *options.split())


def render_text(scene: str, program: str) -> bytes:
    # A scene's paths start from its own folder.
    with tempfile.NamedTemporaryFile("w", suffix=".json", dir=SCENES) as file:
        file.write(scene)
        file.flush()
        return render(program, Path(file.name), "--time", "1")


def render_dataset(program: str) -> bytes:
    """A row for each model: four views, and then the AOVs of the first."""
    models = [SCENES / "models" / name for name in ("rocket.glb", "penguin.obj")]
    # These filters of ffmpeg spread each AOV's values over the range that a screen shows.
    curves = {
        "albedo": "lutrgb=r=gammaval(0.45):g=gammaval(0.45):b=gammaval(0.45)",
        "normal": "null",
        "position": "curves=all='0.41/0 0.59/1'",
        "depth": "curves=all='0.4/0.85 0.5/0.1'",
    }
    options = ["--views", "4", "--layout", "ring", "--distance", "2.45", "--fov", "30", "--size", "200x200"]
    options += ["--aov", ",".join(curves), "--aov-format", "png", "--depth-unit", "0.00008", "--spp", "512"]
    tiles = []
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([program, "dataset", *models, "-o", folder, *options], check=True)
        for views in (Path(folder, model.stem) for model in models):
            tiles += [f"movie={views}/{view:03}.png" for view in range(4)]
            tiles += [
                f"movie={views}/000.{aov}.png,format=rgb48,{curve},format=rgba[aov];"
                f"movie={views}/000.png,alphaextract,[aov]alphamerge"
                for aov, curve in curves.items()
            ]
        graph = "".join(f"{tile}[t{i}];" for i, tile in enumerate(tiles))
        graph += "".join(f"[t{i}]" for i in range(len(tiles))) + "xstack=grid=8x2[all];"
        graph += "color=0xe9edf0:1600x400[back];[back][all]overlay=format=rgb"
        return subprocess.check_output([*FFMPEG, "-lavfi", graph, "-frames", "1", "-c:v", "png", "-f", "rawvideo", "-"])


def pictures() -> Iterator[tuple[str, Callable[[str], bytes]]]:
    """Each picture's name, and what makes it as a PNG, given the program. In the tutorial, it follows its scene."""
    tutorial = (IMAGES.parent / "tutorial.md").read_text()
    for scene, name in re.findall(r"```jsonc\n(.*?)```.*?\(images/(.*?)\.jpg\)", tutorial, re.DOTALL):
        yield name, partial(render_text, scene)
    for name, material in MATERIALS.items():
        yield f"material-{name}", partial(render_text, swatch(material))
    for name, options in GALLERY.items():
        yield name, partial(render_sample, name, options)
    yield "dataset", render_dataset


def main(program: str, pattern: str = "*") -> None:
    for name, make in pictures():
        if fnmatch(name, pattern):
            # cutrace's own JPEGs are larger than a page needs.
            encode = [*FFMPEG, "-i", "-", "-q:v", "2", str(IMAGES / f"{name}.jpg")]
            subprocess.run(encode, input=make(program), check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
