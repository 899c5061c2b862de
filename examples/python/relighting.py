"""Renders one view of a model under eight lightings in one call, with its material maps. Writes relighting.npz.

Usage: relighting.py MODEL
"""

import sys

import cutrace as ct
import numpy as np

# A blue sky with a small, warm sun. {"type": "image", "file": "sky.hdr"} would read a photographed one.
pixels = np.full((64, 128, 3), (0.15, 0.2, 0.3), np.float32)
pixels[18:22, 62:66] = (400, 340, 260)
sky = ct.Environment({"type": "image", "image": pixels})

out = ct.render(
    ct.load(sys.argv[1], normalize=True),
    ct.Cameras(ct.orbit(azimuth=30, elevation=20, distance=1.8), fov=40),
    environment=[sky.rotated(degrees) for degrees in range(0, 360, 45)],
    size=128,
    spp=32,
    transparent=True,
    passes=["color", "albedo", "normal", "roughness", "metallic"],
)
np.savez("relighting.npz", **out)  # type: ignore[arg-type]
print("relighting.npz:", *out.values(), sep="\n  ")
