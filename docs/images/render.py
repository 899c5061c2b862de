#!/usr/bin/env python3
"""Renders the pictures of the tutorial and of the materials into this folder.

Usage: render.py CUTRACE [PATTERN]

With a pattern, such as "material-*", only the pictures whose names match are rendered. It needs ffmpeg and
Open Image Denoise.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

IMAGES = Path(__file__).resolve().parent
SCENES = IMAGES.parents[1] / "scenes"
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


def scenes() -> Iterator[tuple[str, str]]:
    """Each picture's name and scene. In the tutorial, a picture follows its scene."""
    tutorial = (IMAGES.parent / "tutorial.md").read_text()
    for scene, name in re.findall(r"```jsonc\n(.*?)```.*?\(images/(.*?)\.jpg\)", tutorial, re.DOTALL):
        yield name, scene
    for name, material in MATERIALS.items():
        yield f"material-{name}", swatch(material)


def main(program: str, pattern: str = "*") -> None:
    for name, scene in scenes():
        if not fnmatch(name, pattern):
            continue
        # A scene's paths start from its own folder.
        with tempfile.NamedTemporaryFile("w", suffix=".json", dir=SCENES) as file:
            file.write(scene)
            file.flush()
            render = [program, file.name, "--spp", "512", "--denoise", "--time", "1", "-o", "/dev/stdout"]
            png = subprocess.check_output(render)
        # cutrace's own JPEGs are larger than a page needs.
        encode = ["ffmpeg", "-v", "error", "-y", "-i", "-", "-q:v", "2", str(IMAGES / f"{name}.jpg")]
        subprocess.run(encode, input=png, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
