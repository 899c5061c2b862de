"""Each renderer as a function from samples and a seed to a picture and the seconds that its sampling took."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import drjit as dr
import mitsuba as mi
import numpy as np

from . import RaceError
from .scene import Scene
from .translation import Array, translate
from .tuning import tune


class Run(NamedTuple):
    picture: Array
    seconds: float


Renderer = Callable[[int, int], Run]


def cutrace(program: Path, scene: Scene, device: str) -> Renderer:
    """Its time runs from the first ray until the picture is in memory, and so includes the pilot."""

    def render(spp: int, seed: int) -> Run:
        with tempfile.TemporaryDirectory() as folder:
            file, picture, stats = (Path(folder, name) for name in ("scene.json", "picture.exr", "stats.json"))
            file.write_text(json.dumps(scene.keys))
            options = f"--device {device} --size {scene.width}x{scene.height} --spp {spp} --seed {seed} --quiet".split()
            if subprocess.run([program, file, *options, "-o", picture, "--stats", stats], check=False).returncode != 0:
                raise RaceError("cutrace failed")
            seconds = json.loads(stats.read_text())["render_seconds"]
            return Run(np.array(mi.Bitmap(str(picture)), float)[..., :3], seconds)

    return render


def start_mitsuba(device: str) -> None:
    variant = {"cpu": "llvm_ad_rgb", "cuda": "cuda_ad_rgb"}[device]
    try:
        mi.set_variant(variant)
    except (ImportError, AttributeError) as error:
        raise RaceError(f"Mitsuba cannot run {variant} here: {error}") from None


def mitsuba(scene: Scene) -> Renderer:
    """Its time is that of its kernels alone, without tracing them, compiling them or fetching the picture."""
    made = translate(scene)
    tune(made, scene)
    loaded = mi.load_dict(made)

    def render(spp: int, seed: int) -> Run:
        with dr.scoped_set_flag(dr.JitFlag.KernelHistory):
            picture = np.array(mi.render(loaded, spp=spp, seed=seed), float)
            return Run(picture, sum(kernel["execution_time"] for kernel in dr.kernel_history()) / 1000)

    render(4, 0)  # The first call also pays for threads and memory.
    return render
