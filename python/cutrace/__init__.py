"""A path tracer for NVIDIA GPUs and CPUs: models and arrays in, arrays out.

import cutrace as ct

model = ct.load("chair.glb", normalize=True)
cameras = ct.Cameras(ct.orbit(azimuth=[0, 90], elevation=20, distance=2.5), fov=40)
out = ct.render(model, cameras, size=(256, 256), spp=16, passes=["color", "depth"])
"""

from ._cameras import Cameras, orbit
from ._core import Error, __version__
from ._dataset import dataset
from ._environment import Environment
from ._messages import CutraceWarning
from ._renderer import Renderer, render
from ._results import Array, Passes
from ._scene import Scene, load

__all__ = [
    "Array",
    "Cameras",
    "CutraceWarning",
    "Environment",
    "Error",
    "Passes",
    "Renderer",
    "Scene",
    "__version__",
    "dataset",
    "load",
    "orbit",
    "render",
]
