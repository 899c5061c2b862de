"""Surfaces as functions of (u, v) from 0 to 1, and their triangles."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Vec = tuple[float, float, float]
Surface = Callable[[float, float], Vec]


def add(a: Vec, b: Vec, times: float = 1) -> Vec:
    return (a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2])


def mix(a: Vec, b: Vec, share: float) -> Vec:
    return add(a, add(b, a, -1), min(1, max(0, share)))


def cross(a: Vec, b: Vec) -> Vec:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def unit(a: Vec) -> Vec:
    return add((0, 0, 0), a, 1 / math.hypot(*a))


def lathe(*profile: tuple[float, float]) -> Surface:
    """Turns a B-spline of (radius, height) points about +Y. A point given twice makes a tighter bend."""
    (r0, y0), (r1, y1), (r2, y2), (r3, y3) = *profile[:2], *profile[-2:]
    points = [(2 * r0 - r1, 2 * y0 - y1), *profile, (2 * r3 - r2, 2 * y3 - y2)]

    def surface(u: float, v: float) -> Vec:
        span = min(int(v * (len(profile) - 1)), len(profile) - 2)
        t = v * (len(profile) - 1) - span
        weights = ((1 - t) ** 3, 3 * t**3 - 6 * t * t + 4, -3 * t**3 + 3 * t * t + 3 * t + 1, t**3)
        radius, height = (sum(w * points[span + i][axis] for i, w in enumerate(weights)) / 6 for axis in (0, 1))
        return (-radius * math.sin(math.tau * u), height, -radius * math.cos(math.tau * u))

    return surface


def blob(center: Vec, radii: Vec, roundness: float = 1) -> Surface:
    """An ellipsoid that gets boxier as `roundness` falls below 1."""

    def surface(u: float, v: float) -> Vec:
        ring = math.sin(math.pi * v)
        x, y, z = -ring * math.sin(math.tau * u), -math.cos(math.pi * v), -ring * math.cos(math.tau * u)
        norm = sum(abs(c) ** (2 / roundness) for c in (x, y, z)) ** (roundness / 2)
        return add(center, (x * radii[0], y * radii[1], z * radii[2]), 1 / norm)

    return surface


def tube(path: Callable[[float], Vec], radius: float) -> Surface:
    """Around a path that always bends."""

    def surface(u: float, v: float) -> Vec:
        before, here, after = path(v - 1e-3), path(v), path(v + 1e-3)
        side = unit(cross(add(here, before, -1), add(after, here, -1)))
        inward = unit(cross(side, add(after, before, -1)))
        return add(add(here, inward, radius * math.cos(math.tau * u)), side, radius * math.sin(math.tau * u))

    return surface


def turned(surface: Surface, axis: int, degrees: float, then: Vec = (0, 0, 0)) -> Surface:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    a, b = (axis + 1) % 3, (axis + 2) % 3

    def moved(u: float, v: float) -> Vec:
        p = list(surface(u, v))
        p[a], p[b] = cos * p[a] - sin * p[b], sin * p[a] + cos * p[b]
        return add((p[0], p[1], p[2]), then)

    return moved


@dataclass
class Mesh:
    positions: list[Vec]
    normals: list[Vec]
    uvs: list[tuple[float, float]]
    faces: list[Sequence[int]]


def normal_at(surface: Surface, u: float, v: float) -> Vec:
    step = 1e-5
    v = min(max(v, 10 * step), 1 - 10 * step)  # A pole has no tangent around it.
    around = unit(add(surface(u + step, v), surface(u - step, v), -1))
    return unit(cross(around, add(surface(u, v + step), surface(u, v - step), -1)))


def tessellate(surface: Surface, columns: int, rows: int) -> Mesh:
    """Quads, and triangles at a pole."""
    uvs = [(i / columns, j / rows) for j in range(rows + 1) for i in range(columns + 1)]
    mesh = Mesh([surface(*uv) for uv in uvs], [normal_at(surface, *uv) for uv in uvs], uvs, [])
    for first in (j * (columns + 1) + i for j in range(rows) for i in range(columns)):
        quad = [first, first + 1, first + columns + 2, first + columns + 1]
        mesh.faces.append(
            [a for k, a in enumerate(quad) if math.dist(mesh.positions[a], mesh.positions[quad[k - 1]]) > 1e-9]
        )
    return mesh
