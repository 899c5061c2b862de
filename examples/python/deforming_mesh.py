"""Renders a waving flag. Each step gives the mesh new vertices, which only refits it. Writes flag.npy."""

import cutrace as ct
import numpy as np
from numpy.typing import NDArray

side = 60
u, v = np.indices((side, side)).reshape(2, -1) / (side - 1)
corner = np.arange(side * side).reshape(side, side)[:-1, :-1].ravel()
triangles = np.concatenate([corner[:, None] + offsets for offsets in ([0, side, side + 1], [0, side + 1, 1])])
stripes = np.array([[[220, 40, 40]], [[245, 245, 245]], [[30, 70, 180]]], np.uint8)


def flag_at(seconds: float) -> NDArray[np.float64]:
    return np.column_stack([1.5 * u - 0.75, v - 0.5, 0.15 * u * np.sin(9 * u + 3 * v - 6 * seconds)])


flag = {
    "type": "mesh",
    "name": "flag",
    "positions": flag_at(0),
    "triangles": triangles,
    "uvs": np.column_stack([u, v]),
    "smooth": True,
    "material": {"type": "principled", "color": {"image": stripes, "filter": "nearest"}},
}
scene = ct.Scene({"environment": {"type": "studio"}, "objects": [flag]})
cameras = ct.Cameras(ct.orbit(azimuth=25, elevation=15, distance=2.2, up="y"), fov=40)
renderer = ct.Renderer()

frames = []
for step in range(8):
    scene.update("flag", positions=flag_at(step / 8))
    out = renderer.render(scene, cameras, size=(160, 120), spp=16, seed=step, transparent=True, passes=["image"])
    frames.append(np.asarray(out["image"][0]))
np.save("flag.npy", np.stack(frames))
print(f"flag.npy: {len(frames)} frames of {scene}")
