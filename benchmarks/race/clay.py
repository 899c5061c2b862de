"""Turns a scene into matte grey facets, so that its shapes and lights can be raced whatever its materials are.

Mitsuba has no material like `principled`. It also darkens an outline where a smooth normal faces away from the camera.
"""

from pathlib import Path
from typing import Any

CLAY = {"type": "diffuse", "color": 0.6}


def facets(obj: str) -> str:
    """The positions and triangles of an OBJ file, without its normals."""
    lines = []
    for kind, *words in filter(None, map(str.split, obj.splitlines())):
        if kind == "v":
            lines.append(" ".join([kind, *words[:3]]))
        elif kind == "f":
            corners = [word.split("/")[0] for word in words]
            lines += [f"f {corners[0]} {corners[i - 1]} {corners[i]}" for i in range(2, len(corners))]
    return "\n".join(lines) + "\n"


def make_clay(objects: list[dict[str, Any]], scratch: Path) -> None:
    for keys in objects:
        if keys.get("type") == "group":
            make_clay(keys["objects"], scratch)
        elif keys.get("type") != "point_light":
            keys["material"] = CLAY
        if keys.get("file", "").endswith(".obj"):
            copy = scratch / f"{hash(keys['file']):x}.obj"
            copy.write_text(facets(Path(keys["file"]).read_text()))
            keys["file"] = str(copy)
