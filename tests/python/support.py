"""Small scenes whose pictures are known, and ways to look at them."""

import subprocess
import sys
from pathlib import Path

import cutrace as ct
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
ROCKET = ROOT / "scenes/models/rocket.glb"
UVS = np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)])
SQUARE = np.column_stack([UVS - 0.5, np.zeros(4)])
HALVES = np.array([(0, 1, 2), (0, 2, 3)])


def card(color=0.5, **more):
    """A square that fills the picture at a depth of 2, under a white sky."""
    mesh = {"type": "mesh", "name": "card", "positions": SQUARE, "triangles": HALVES, "uvs": UVS}
    return {
        "film": {"width": 8, "height": 8, "spp": 4},
        "camera": {"position": [0, 0, 2], "height": 0.999},
        "environment": {"type": "constant", "color": 1},
        "objects": [mesh | {"material": {"type": "diffuse", "color": color}} | more],
    }


def shoot(renderer, scene, name="color", cameras=None, **options):
    scene = ct.Scene(scene) if isinstance(scene, dict) else scene
    return np.asarray(renderer.render(scene, cameras, passes=[name], **options)[name])


def command(*words):
    return subprocess.run([sys.executable, "-m", "cutrace", *map(str, words)], capture_output=True, text=True)


def run_python(code):
    """For what could hang or end the interpreter. Returns what the code printed."""
    start = f"import os, sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); from support import *\n"
    done = subprocess.run([sys.executable, "-B", "-c", start + code], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
