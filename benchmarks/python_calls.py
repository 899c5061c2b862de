"""Times the Python module on the CPU: its import, the cost of a call, and steps of a training loop."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cutrace as ct
import numpy as np
from numpy.typing import NDArray

ROCKET = Path(__file__).resolve().parent.parent / "scenes/models/rocket.glb"


def import_seconds() -> float:
    code = "import time; began = time.perf_counter(); import cutrace; print(time.perf_counter() - began)"
    return statistics.median(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(11))


def seconds_of(step: Callable[[int], object], repeats: int) -> float:
    """The median, which leaves out the builds of the first calls."""
    times = []
    for number in range(repeats):
        began = time.perf_counter()
        step(number)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def ring(phase: float) -> tuple[NDArray[Any], NDArray[Any]]:
    """A rippled torus of 50,000 triangles."""
    index = np.arange(25_000).reshape(250, 100)
    around, across = 2 * np.pi * np.indices(index.shape).reshape(2, -1) / np.array([[250], [100]])
    tube = 0.14 + 0.01 * np.sin(9 * around + phase) * np.sin(7 * across)
    radius = 0.35 + tube * np.cos(across)
    points = np.column_stack([radius * np.cos(around), radius * np.sin(around), tube * np.sin(across)])
    a, b, c, d = (np.roll(index, shift, (0, 1)).ravel() for shift in ((0, 0), (1, 0), (1, 1), (0, 1)))
    return points.astype(np.float32), np.column_stack([a, b, c, a, c, d]).reshape(-1, 3)


def main() -> None:
    renderer, model = ct.Renderer("cpu"), ct.load(ROCKET, normalize=True)
    one_view = ct.Cameras(ct.orbit(30, 20, 2))
    shapes = [ring(phase) for phase in range(40)]

    def scene_of(number: int) -> ct.Scene:
        mesh = {"type": "mesh", "name": "ring", "positions": shapes[number][0], "triangles": shapes[number][1]}
        return ct.Scene({"environment": {"type": "constant", "color": 1}, "objects": [mesh]})

    def views_of(scene: ct.Scene, number: int) -> object:
        cameras = ct.Cameras(ct.orbit(45 * np.arange(8) + number, np.linspace(-60, 60, 8), 2))
        return renderer.render(scene, cameras, size=128, spp=8, max_bounces=4, seed=number, transparent=True)

    def refitted(number: int) -> object:
        kept.update("ring", positions=shapes[number][0])
        return views_of(kept, number)

    kept = scene_of(0)
    cases = {
        "import cutrace": import_seconds(),
        "one view of 8x8 at 1 sample": seconds_of(lambda _: renderer.render(model, one_view, size=8, spp=1), 2000),
        "8 views of a mesh that stays": seconds_of(lambda number: views_of(kept, number), 40),
        "the same with new vertices": seconds_of(refitted, 40),
        "the same with a new mesh": seconds_of(lambda number: views_of(scene_of(number), number), 40),
    }
    print(renderer)
    for name, seconds in cases.items():
        print(f"{name:<32}{1000 * seconds:8.3f} ms")


if __name__ == "__main__":
    main()
