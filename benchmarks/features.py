#!/usr/bin/env python3
"""Times the program's features through its command line, on small and large inputs that are made here."""

import argparse
import contextlib
import functools
import json
import math
import random
import struct
import subprocess
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Case = tuple[str, Callable[[], list[str]]]

SCENES = Path(__file__).resolve().parent.parent / "scenes"
FLOOR = {"type": "quad", "corner": [-20, 0, 20], "u": [40, 0, 0], "v": [0, 0, -40]}
BALLS = [
    {"type": "sphere", "center": [1.5 * x, 0.5, 1.5 * z], "radius": 0.5} for x in range(-2, 3) for z in range(-2, 2)
]
between = random.uniform


def scene(objects: list[Json], sky: float = 1) -> list[str]:
    keys = {
        "film": {"width": 320, "height": 180, "spp": 16, "max_bounces": 4},
        "camera": {"position": [0, 3, 9], "look_at": [0, 0.8, 0], "fov": 35},
        "environment": {"type": "constant", "color": sky},
        "objects": [FLOOR, *objects],
    }
    Path("scene.json").write_text(json.dumps(keys))
    return ["scene.json"]


def write_png(name: str, side: int, row: Callable[[int], bytes]) -> None:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    pixels = zlib.compress(b"".join(b"\0" + row(y) for y in range(side)), 1)
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0)
    Path(name).write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + pixels) + chunk(b"IEND"))


def copies(count: int, thing: Json, size: float) -> list[str]:
    scatter = {"type": "scatter", "min": [-4, 0.8, -4], "max": [4, 3, 2], "object": thing}
    return scene([scatter | {"count": count, "size": size / count ** (1 / 3)}])


def lights(count: int, lamps: bool) -> list[str]:
    """The same power in all, whatever their number."""
    side = math.sqrt(4 / count)

    def light() -> Json:
        place, color = [between(-6, 6), between(5, 6), between(-6, 6)], [between(5, 25) for _ in "rgb"]
        if not lamps:
            return {"type": "point_light", "position": place, "intensity": [c * side * side for c in color]}
        glow = {"type": "diffuse", "color": 0, "emission": color, "emission_sides": "front"}
        return {"type": "quad", "corner": place, "u": [side, 0, 0], "v": [0, 0, side], "material": glow}

    return scene([*BALLS, *(light() for _ in range(count))], sky=0)


def triangles(count: int, corners: Callable[[], list[list[float]]], material: Json) -> list[str]:
    with Path("mesh.obj").open("w") as file:
        file.write("vt 0 0\nvt 1 0\nvt 0 1\n")
        for _ in range(count):
            file.writelines(f"v {x:.5f} {y:.5f} {z:.5f}\n" for x, y, z in corners())
            file.write("f -3/1 -2/2 -1/3\n")
    return scene([{"type": "mesh", "file": "mesh.obj", "material": material}])


def straws(count: int) -> list[str]:
    def straw() -> list[list[float]]:
        x, z = between(-3, 3), between(-3, 3)
        return [[x, 0, z], [x + 0.002, 0, z + 0.002], [x + between(-2, 2), between(1.5, 3), z + between(-2, 2)]]

    return triangles(count, straw, {"type": "diffuse", "color": 0.5})


def foliage(count: int) -> list[str]:
    def leaf() -> list[list[float]]:
        center = [between(-3, 3), between(0.5, 3), between(-3, 3)]
        return [[c + between(-20, 20) / math.sqrt(count) for c in center] for _ in range(3)]

    write_png(
        "leaf.png",
        256,
        lambda y: b"".join(bytes([40, 160, 30, 255 * (math.hypot(x - 75, y - 180) < 70)]) for x in range(256)),
    )
    return triangles(
        count, leaf, {"type": "diffuse", "color": {"file": "leaf.png"}, "opacity": {"file": "leaf.png", "channel": "a"}}
    )


def texture(side: int) -> list[str]:
    line = bytes(value for i in range(2 * side) for value in (i % 251, i // 7 % 256, i // 64 % 256, 255))
    write_png("big.png", side, lambda y: line[4 * y : 4 * (y + side)])
    return scene([ball | {"material": {"type": "diffuse", "color": {"file": "big.png"}}} for ball in BALLS])


def cases() -> Iterator[Case]:
    ball, rocket = {"type": "sphere", "radius": 1}, {"type": "mesh", "file": str(SCENES / "models/rocket.obj")}
    cornell, solar = str(SCENES / "cornell.json"), str(SCENES / "solar-system.json")
    small = ["--size", "320x180", "--spp", "16"]
    yield "start-up", lambda: [cornell, "--size", "256x256", "--spp", "1"]
    sized: list[tuple[str, Callable[[int], list[str]], list[int]]] = [
        ("spheres", lambda count: copies(count, ball, 1), [1000, 100_000]),
        ("instances", lambda count: copies(count, rocket, 0.5), [1000, 1_000_000]),
        ("points", lambda count: lights(count, False), [100, 10_000]),
        ("lamps", lambda count: lights(count, True), [100, 10_000]),
        ("straws", straws, [500, 20_000]),
        ("foliage", foliage, [2000, 200_000]),
        ("texture", texture, [512, 8192]),
    ]
    for name, make, sizes in sized:
        for size in sizes:
            yield f"{name}-{size}", functools.partial(make, size)
    fixed = {
        "glb": [str(SCENES / "models/rocket.glb"), *small],
        "plain": [cornell, *small],
        "aovs": [cornell, *small, "--aov", "depth,normal,albedo,id"],
        "checkpoint": [cornell, *small, "--checkpoint", "checkpoint"],
        **{
            f"8k-{kind}": [cornell, "--size", "7680x4320", "--spp", "1", "-o", f"out.{kind}"]
            for kind in ("png", "jpg", "exr", "hdr")
        },
        **{
            f"frames-{kind}": [solar, "--spp", "1", "--frames", "0:59", "-o", f"out{kind}"]
            for kind in ("-##.png", ".mp4", ".webm", ".gif")
        },
        "dataset": [
            "dataset",
            str(SCENES / "models/rocket.glb"),
            "--views",
            "12",
            "--size",
            "256x256",
            "--spp",
            "16",
            "-o",
            "set",
        ],
    }
    for name, arguments in fixed.items():
        yield name, arguments.copy


def noise(command: list[str]) -> float:
    """The relative variance of a pixel: half the error between two seeds."""
    for seed in "12":
        subprocess.run([*command, "--seed", seed, "-o", f"{seed}.exr"], check=True)
    report = subprocess.check_output([command[0], "diff", "1.exr", "2.exr"], text=True)
    return next(float(line.split()[2]) for line in report.splitlines() if line.startswith("relative MSE")) / 2


def run(name: str, command: list[str]) -> None:
    start = time.perf_counter()
    subprocess.run([*command, "--stats", "stats.json"], check=True)
    wall = time.perf_counter() - start
    stats = json.loads(Path("stats.json").read_text())
    stages = "".join(f"{stats[f'{stage}_seconds']:9.3f}" for stage in ("load", "build", "render", "write"))
    cost = f"{noise(command) * stats['render_seconds']:10.2e}" if name.startswith(("points", "lamps")) else ""
    print(f"{name:20}{wall:9.3f}{stages}{stats['rays'] / stats['render_seconds'] / 1e6:9.1f}{cost}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cutrace", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"], help="only the cases with such names")
    parser.add_argument("--device", default="auto")
    args = parser.parse_args()
    program = str(args.cutrace.resolve())
    titles = ("wall s", "load", "build", "render", "write", "Mrays/s")
    print(f"{'':20}" + "".join(f"{title:>9}" for title in titles) + " noise x s")
    for name, make in cases():
        if any(fnmatch(name, pattern) for pattern in args.patterns):
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                random.seed(1)
                run(name, [program, *make(), "--device", args.device, "-q"])


if __name__ == "__main__":
    main()
