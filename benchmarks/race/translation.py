"""Translates a scene for Mitsuba. It refuses all that Mitsuba would not draw exactly alike."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mitsuba as mi
import numpy as np
from numpy.typing import NDArray

from . import RaceError
from .scene import Json, Scene

Array = NDArray[np.floating[Any]]

PLACE = "type name scale rotate translate material"
EMISSION = "emission emission_sides"
OBJECT_KEYS = {
    "box": f"{PLACE} min max",
    "group": f"{PLACE} objects",
    "mesh": f"{PLACE} file",
    "point_light": "type name position intensity radius",
    "quad": f"{PLACE} corner u v",
    "sphere": f"{PLACE} center radius",
}
MATERIAL_KEYS = {"diffuse": f"type color {EMISSION}", "glass": "type ior", "mirror": "type color"}
ENVIRONMENT_KEYS = {"constant": "type color", "gradient": "type bottom top"}

# Mitsuba wraps a texture around a sphere's Z axis from +X, and cutrace around Y from -Z.
SPHERE_AXES = np.array([[0, -1, 0, 0], [0, 0, 1, 0], [-1, 0, 0, 0], [0, 0, 0, 1]])


def check_keys(keys: Json, covered: str, what: str) -> None:
    if others := sorted(set(keys) - set(covered.split())):
        raise RaceError(f'the translation for Mitsuba does not cover "{others[0]}" in {what}')


def checked_type(keys: Json, covered: dict[str, str], what: str) -> str:
    kind = str(keys.get("type"))
    if kind not in covered:
        raise RaceError(f'the translation for Mitsuba does not cover the {what} "{kind}", only {", ".join(covered)}')
    check_keys(keys, covered[kind], f'the {what} "{kind}"')
    return kind


def triple(value: Any) -> Array:
    return np.broadcast_to(np.asarray(value, float), 3)


def rgb(value: Any) -> Json:
    if isinstance(value, dict):
        raise RaceError("the translation for Mitsuba covers a texture only as the colour of a diffuse sphere")
    return {"type": "rgb", "value": triple(value).tolist()}


def transform(scale: Any = 1, rotate: Any = 0, translate: Any = 0) -> Array:
    matrix = np.diag([*triple(scale), 1])
    for axis, degrees in zip(np.eye(3), triple(rotate), strict=True):
        matrix = np.array(mi.ScalarTransform4f().rotate(axis.tolist(), degrees).matrix) @ matrix
    matrix[:3, 3] = triple(translate)
    return matrix


def flatten(objects: list[Json], parent: Array, material: Any) -> Iterator[tuple[Json, Array, Any]]:
    """Each object that is no group, with its matrix and its material."""
    for keys in objects:
        matrix = parent @ transform(keys.get("scale", 1), keys.get("rotate", 0), keys.get("translate", 0))
        if checked_type(keys, OBJECT_KEYS, "object") == "group":
            yield from flatten(keys["objects"], matrix, keys.get("material", material))
        else:
            yield keys, matrix, keys.get("material", material)


def surface(material: Json, shape: str) -> Json:
    kind = checked_type(material, MATERIAL_KEYS, "material")
    if kind == "glass":
        return {"bsdf": {"type": "dielectric", "int_ior": material.get("ior", 1.5), "ext_ior": 1.0}}
    color = material.get("color", 1 if kind == "mirror" else 0.5)
    if kind == "mirror":
        front = {"type": "conductor", "material": "none", "specular_reflectance": rgb(color)}
    elif isinstance(color, dict) and shape == "sphere":
        check_keys(color, "file", "a texture")
        front = {"type": "diffuse", "reflectance": {"type": "bitmap", "filename": color["file"]}}
    else:
        front = {"type": "diffuse", "reflectance": rgb(color)}
    made = {"bsdf": {"type": "twosided", "front": front}}
    if "emission" in material:
        if shape not in ("box", "sphere") and material.get("emission_sides") != "front":
            raise RaceError('Mitsuba\'s lamps shine only from the front, so an open one needs "emission_sides"')
        made["emitter"] = {"type": "area", "radiance": rgb(material["emission"])}
    return made


def geometry(keys: Json, matrix: Array) -> Json:
    made: Json
    if keys["type"] == "sphere":
        if np.ptp(scales := np.linalg.svd(matrix[:3, :3], compute_uv=False)) > 1e-5 * scales[0]:
            raise RaceError("the translation for Mitsuba does not cover ellipsoids")
        made, own = {"type": "sphere"}, transform(keys.get("radius", 1), 0, keys.get("center", 0)) @ SPHERE_AXES
    elif keys["type"] == "box":
        low, high = triple(keys.get("min", -0.5)), triple(keys.get("max", 0.5))
        made, own = {"type": "cube"}, transform((high - low) / 2, 0, (high + low) / 2)
    elif keys["type"] == "quad":
        u, v = triple(keys.get("u", [1, 0, 0])) / 2, triple(keys.get("v", [0, 1, 0])) / 2
        made, own = {"type": "rectangle"}, np.eye(4)
        own[:3] = np.column_stack([u, v, np.cross(u, v), triple(keys.get("corner", 0)) + u + v])
    elif keys["file"].endswith(".obj") and not re.search(rb"^(vn|s) ", Path(keys["file"]).read_bytes(), re.MULTILINE):
        made, own = {"type": "obj", "filename": keys["file"], "face_normals": True}, np.eye(4)
    else:
        raise RaceError("the translation for Mitsuba covers no model but an .obj with flat faces; try NAME:clay")
    return made | {"to_world": mi.ScalarTransform4f((matrix @ own).tolist())}


def point_light(keys: Json, matrix: Array) -> Json:
    position, intensity = (matrix @ [*triple(keys.get("position", 0)), 1])[:3], triple(keys.get("intensity", 1))
    if not (radius := keys.get("radius", 0)):
        return {"type": "point", "position": position.tolist(), "intensity": rgb(intensity)}
    glow = {"type": "diffuse", "color": 0, "emission": intensity / (np.pi * radius**2)}
    return geometry({"type": "sphere", "radius": radius}, transform(translate=position)) | surface(glow, "sphere")


def environment(keys: Json) -> Json:
    if checked_type(keys, ENVIRONMENT_KEYS, "environment") == "constant":
        return {"type": "constant", "radiance": rgb(keys["color"])}
    bottom, top = triple(keys.get("bottom", 1)), triple(keys.get("top", [0.5, 0.7, 1]))
    heights = np.cos(np.linspace(0, np.pi, 32))[:, None, None].repeat(64, axis=1)
    return {"type": "envmap", "bitmap": mi.Bitmap((bottom + (top - bottom) * (heights + 1) / 2).astype(np.float32))}


def sensor(scene: Scene) -> Json:
    camera = {"position": [0, 0, 5], "look_at": [0, 0, 0], "up": [0, 1, 0], "fov": 40} | scene.keys.get("camera", {})
    check_keys(camera, "position look_at up fov", "the camera")
    return {
        "type": "perspective",
        "fov": camera["fov"],
        "fov_axis": "y",
        "to_world": mi.ScalarTransform4f().look_at(camera["position"], camera["look_at"], camera["up"]),
        "film": {"type": "hdrfilm", "width": scene.width, "height": scene.height, "rfilter": {"type": "box"}},
    }


def translate(scene: Scene) -> Json:
    """The scene as a dict for `mitsuba.load_dict`."""
    check_keys(scene.keys, "film camera environment materials objects", "the scene")
    check_keys(scene.keys["film"], "width height spp max_bounces exposure tonemap", "the film")
    integrator = {"type": "path", "max_depth": scene.keys["film"].get("max_bounces", 64) + 1}
    made = {"type": "scene", "integrator": integrator, "sensor": sensor(scene)}
    if "environment" in scene.keys:
        made["environment"] = environment(scene.keys["environment"])
    for index, (keys, matrix, material) in enumerate(flatten(scene.keys.get("objects", []), np.eye(4), None)):
        if keys["type"] == "point_light":
            made[f"object{index}"] = point_light(keys, matrix)
        elif material is None:
            raise RaceError(f'the translation for Mitsuba needs a "material" in each {keys["type"]}; try NAME:clay')
        else:
            definition = scene.keys["materials"][material] if isinstance(material, str) else material
            made[f"object{index}"] = surface(definition, keys["type"]) | geometry(keys, matrix)
    return made
