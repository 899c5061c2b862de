"""The showcase's models."""

import math

from files import Material, Model, write_obj, write_png
from surfaces import Vec, lathe, tessellate, tube


def knot() -> Model:
    def trefoil(t: float) -> Vec:
        reach = 0.5 + 0.23 * math.cos(3 * math.tau * t)
        return (
            reach * math.sin(2 * math.tau * t),
            reach * math.cos(2 * math.tau * t),
            0.27 * math.sin(3 * math.tau * t),
        )

    return [(Material("gold", (1, 0.76, 0.34), 0.2, 1), tessellate(tube(trefoil, 0.15), 20, 200))]


def goblet() -> Model:
    foot = [(0, 0.004), (0.3, 0.002), (0.42, 0.002), (0.42, 0.035), (0.12, 0.06), (0.04, 0.16), (0.035, 0.6)]
    outside = [(0.06, 0.82), (0.34, 0.94), (0.53, 1.24), (0.47, 1.66), (0.385, 1.93), (0.38, 1.96)]
    inside = [(0.36, 1.96), (0.365, 1.93), (0.45, 1.66), (0.505, 1.25), (0.32, 0.98), (0.1, 0.92), (0, 0.92)]
    return [(Material("crystal"), tessellate(lathe(*foot, *outside, *inside), 48, 76))]


def vase() -> Model:
    belly = [(0, 0), (0.36, 0), (0.4, 0.02), (0.36, 0.14), (0.62, 0.6), (0.8, 1.2), (0.56, 1.66), (0.2, 1.8)]
    body = lathe(*belly, (0.19, 2.1), (0.33, 2.28), (0.29, 2.31), (0.15, 2.1), (0.15, 1.8))

    def paint(u: float, v: float) -> Vec:
        """Cobalt on porcelain: rows of scales between bands."""
        y = body(u, v)[1]
        if 0.42 < y < 1.5 and v < 0.6:
            rows = (y - 0.42) / 0.108
            row = math.floor(rows) - 1
            while (radius := math.hypot(2 * ((u * 12 + row / 2) % 1) - 1, (rows - row) / 1.9)) > 1:
                row += 1
            blue = radius * 3.5 % 1 < 0.55
        else:
            blue = any(low < y < high for low, high in ((0, 0.16), (0.32, 0.39), (1.53, 1.59), (2.16, 2.24)))
            blue = blue or (1.63 < y < 1.9 and v < 0.7 and abs(u * 24 % 1 - 0.5) < 1.5 * (y - 1.63))
        return (22, 52, 138) if blue else (238, 238, 232)

    write_png("vase", 1024, 768, paint)
    return [(Material("vase", roughness=0.12, textured=True), tessellate(body, 48, 60))]


def write_still_life() -> None:
    for name, model in ("knot", knot()), ("goblet", goblet()), ("vase", vase()):
        write_obj(name, model)
