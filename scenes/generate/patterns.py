"""The textures that belong to no model."""

import math

from files import write_png
from surfaces import Vec, blob, mix

GLOBE = blob((0, 0, 0), (1, 1, 1))


def lattice(x: int, y: int, z: int) -> float:
    bits = (x * 374761393 + y * 668265263 + z * 2147483647) & 0xFFFFFFFF
    bits = (bits ^ bits >> 13) * 1274126177 & 0xFFFFFFFF
    return (bits ^ bits >> 16) / 0x7FFFFFFF - 1


def noise(x: float, y: float, z: float, octaves: int = 1) -> float:
    """Value noise, from about -1 to 1."""
    i, j, k = math.floor(x), math.floor(y), math.floor(z)
    a, b, c = (t * t * (3 - 2 * t) for t in (x - i, y - j, z - k))
    total = 0.0
    for dk, wk in ((0, 1 - c), (1, c)) if c else ((0, 1.0),):
        for dj, wj in ((0, 1 - b), (1, b)):
            total += wk * wj * ((1 - a) * lattice(i, j + dj, k + dk) + a * lattice(i + 1, j + dj, k + dk))
    return total + (0.5 * noise(2 * x + 5, 2 * y + 3, 2 * z, octaves - 1) if octaves > 1 else 0)


def stepped(share: float) -> float:
    """Few distinct colours keep a PNG small."""
    return round(share * 40) / 40


def wood(u: float, v: float) -> Vec:
    """Four planks that run along u."""
    plank, across = divmod(v * 4, 1)
    rings = (9 * across + 3.2 * noise(2.2 * u, 1.6 * across, 7 * plank, 2)) % 1
    fibres = noise(14 * u, 90 * across, 7 * plank, 2)
    share = 0.55 + 0.16 * lattice(int(plank), 3, 1) - 0.42 * rings**2 * (1 - rings**12) + 0.17 * fibres
    return mix((62, 34, 20), (178, 124, 78), stepped(share)) if across > 0.008 else (24, 14, 9)


def earth(u: float, v: float) -> Vec:
    x, y, z = GLOBE(u, v)
    height = noise(1.9 * x + 8, 1.9 * y, 1.9 * z, 4)
    ground = mix((96, 156, 84), (180, 170, 116), stepped(2 * height - 0.3))
    surface = ground if height > 0.12 else mix((62, 122, 204), (78, 146, 216), stepped(1 + 2 * height))
    clouds = 0.9 * noise(3 * x, 7 * y + 4, 3 * z, 3) - 0.45
    return mix(surface, (245, 245, 245), stepped(max(clouds, 14 * (abs(y) + 0.06 * height - 0.88))))


def glow(u: float, v: float) -> Vec:
    return mix((120, 120, 120), (255, 255, 255), math.exp(-((math.hypot(6.5 * (u - 0.5), 2.6 * (v - 0.05))) ** 2)))


def write_patterns() -> None:
    write_png("glow", 128, 64, glow, samples=1)
    write_png("wood", 768, 1024, wood, samples=1)
    write_png("earth", 256, 128, earth, samples=1)
