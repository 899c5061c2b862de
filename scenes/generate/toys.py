"""The showroom's models. Their textures are painted by the place on the surface."""

import math

from files import Material, Model, write_glb, write_obj, write_png
from surfaces import Mesh, Vec, add, blob, cross, lathe, tessellate, turned

WHITE, BLACK, RED, TEAL, YELLOW = (240, 236, 226), (26, 28, 36), (206, 36, 32), (24, 140, 160), (246, 184, 40)
CHROME = Material("chrome", (0.85, 0.85, 0.88), 0.3, 1)


def car() -> Model:
    """It drives toward +X, on wheels of radius 0.36 at x = +-0.95 and z = +-0.74."""
    body = blob((0, 0.66, 0), (1.6, 0.38, 0.68), 0.62)
    cabin = blob((-0.22, 0.88, 0), (0.92, 0.6, 0.58), 0.72)

    def striped(z: float) -> Vec:
        return WHITE if 0.04 < abs(z) < 0.17 else RED

    def paint_body(u: float, v: float) -> Vec:
        x, y, z = body(u, v)
        if x > 1.4 and math.hypot(z / 0.28, (y - 0.62) / 0.11) < 1:
            return BLACK if z * 16 % 1 < 0.6 else WHITE
        if abs(z) > 0.5 and math.hypot(x, y - 0.68) < 0.2:
            return BLACK if 0.07 < math.hypot(x * 1.3, y - 0.68) < 0.125 else WHITE
        return striped(z)

    def paint_cabin(u: float, v: float) -> Vec:
        x, y, z = cabin(u, v)
        pillar = abs(abs(x + 0.22) / 0.92 - abs(z) / 0.58) < 0.07 or abs(x + 0.27) < 0.035
        return (34, 52, 74) if 1.06 < y < 1.34 and not pillar else striped(z)

    write_png("car-body", 512, 256, paint_body)
    write_png("car-cabin", 512, 256, paint_cabin)
    fender = Material("fender", (0.62, 0.018, 0.014))
    sides = (-1, 1)
    return [
        (Material("car-body", textured=True), tessellate(body, 24, 13)),
        (Material("car-cabin", textured=True), tessellate(cabin, 20, 11)),
        *(
            (fender, tessellate(turned(blob((0, 0, 0), (0.54, 0.2, 0.3)), 0, 90, (0.95 * x, 0.6, 0.6 * z)), 14, 6))
            for x in sides
            for z in sides
        ),
        *((CHROME, tessellate(blob((1.42, 0.8, 0.42 * z), (0.14, 0.13, 0.13)), 8, 5)) for z in sides),
    ]


def wheel() -> Model:
    """Its axle is Z."""
    half = [(0, 0.12), (0.2, 0.1), (0.36, 0.15), (0.37, 0)]
    tyre = turned(lathe(*((r, -y) for r, y in half), *half[-2::-1]), 0, 90)

    def paint(u: float, v: float) -> Vec:
        radius = math.hypot(*tyre(u, v)[:2])
        if radius > 0.24:
            return BLACK
        return BLACK if 0.08 < radius < 0.19 and u * 5 % 1 < 0.5 else WHITE

    write_png("wheel", 256, 128, paint)
    return [(Material("wheel", roughness=0.5, textured=True), tessellate(tyre, 24, 8))]


def cube() -> Model:
    def paint(u: float, v: float) -> Vec:
        x, y = abs(u - 0.5), abs(v - 0.5)
        if max(x, y) > 0.42:
            return YELLOW
        return WHITE if x**0.6 + y**0.6 < 0.55 else TEAL

    write_png("cube", 256, 256, paint)
    mesh = Mesh([], [], [], [])
    axes: list[Vec] = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (-1, 0, 0), (0, -1, 0), (0, 0, -1)]
    for index, normal in enumerate(axes):
        along = axes[(index + 1) % 3]
        mesh.faces.append(range(4 * index, 4 * index + 4))
        for u, v in ((0, 0), (1, 0), (1, 1), (0, 1)):
            middle = add((0, 0.5, 0), normal, 0.5)
            mesh.positions.append(add(add(middle, along, u - 0.5), cross(normal, along), v - 0.5))
            mesh.normals.append(normal)
            mesh.uvs.append((u, v))
    return [(Material("cube", textured=True), mesh)]


def penguin() -> Model:
    """It faces +Z."""
    body = lathe((0, 0.03), (0.5, 0.03), (0.66, 0.5), (0.5, 1.05), (0.36, 1.25), (0.46, 1.55), (0.3, 1.85), (0, 1.87))

    def paint(u: float, v: float) -> Vec:
        x, y, z = body(u, v)
        if z > 0 and math.hypot(abs(x) - 0.14, y - 1.55) < 0.045:
            return BLACK
        if 1.12 < y < 1.27:
            return TEAL if u * 16 % 1 < 0.6 else WHITE
        face = math.hypot((abs(x) - 0.13) / 0.17, (y - 1.48) / 0.22) < 1
        return WHITE if z > 0 and (face or math.hypot(x / 0.46, (y - 0.62) / 0.54) < 1) else (34, 42, 66)

    write_png("penguin", 512, 256, paint)
    feathers = Material("feathers", (0.016, 0.023, 0.054), 0.45)
    horn = Material("horn", (0.9, 0.3, 0.02), 0.45)
    flipper = blob((0, -0.36, 0), (0.07, 0.42, 0.19))
    return [
        (Material("penguin", roughness=0.45, textured=True), tessellate(body, 26, 20)),
        (horn, tessellate(turned(lathe((0.11, 0), (0.08, 0.14), (0, 0.26)), 0, 98, (0, 1.43, 0.35)), 8, 3)),
        *((feathers, tessellate(turned(flipper, 2, 32 * x, (0.42 * x, 1.1, 0)), 8, 7)) for x in (-1, 1)),
        *((horn, tessellate(blob((0.24 * x, 0.06, 0.4), (0.18, 0.06, 0.28)), 10, 4)) for x in (-1, 1)),
    ]


def rocket(detail: int) -> Model:
    hull = lathe((0, 0.42), (0.27, 0.42), (0.45, 0.9), (0.5, 1.45), (0.34, 2.05), (0.06, 2.5), (0, 2.52))

    def paint(u: float, v: float) -> Vec:
        x, y, z = hull(u, v)
        from_window = math.hypot(x, y - 1.58)
        if z > 0 and from_window < 0.2:
            return (40, 96, 140) if from_window < 0.15 else YELLOW
        if 0.8 < y < 1.2:
            return RED if (int(u * 12) + int((y - 0.8) / 0.2)) % 2 else WHITE
        return RED if y > 1.95 else WHITE

    def fin(u: float, v: float) -> Vec:
        x, y, z = blob((0, 0.55, 0), (0.05, 0.55, 0.17))(u, v)
        return (x, y, z - 0.74 + 0.36 * y * y)

    write_png("rocket", 512, 512, paint)
    enamel = Material("enamel", (0.62, 0.018, 0.014))
    nozzle = lathe((0, 0.36), (0.2, 0.22), (0.25, 0.2), (0.16, 0.44))
    return [
        (Material("rocket", textured=True), tessellate(hull, 24 * detail, 15 * detail)),
        (CHROME, tessellate(nozzle, 12 * detail, 3 * detail)),
        *((enamel, tessellate(turned(fin, 1, 120 * i), 8 * detail, 10 * detail)) for i in range(3)),
    ]


def write_toys() -> None:
    for name, model in ("car", car()), ("wheel", wheel()), ("cube", cube()), ("penguin", penguin()):
        write_obj(name, model)
    write_obj("rocket", rocket(1))
    write_glb("rocket", rocket(2))
