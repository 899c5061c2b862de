"""A model's plan, as the transforms.json that `cutrace dataset --ask-plans` asks for."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ._cameras import Cameras
from ._inputs import snapshot
from ._renderer import count_views, environments_of, times_of

if TYPE_CHECKING:
    from ._dataset import Plan

ENVIRONMENT_KEYS = {"constant": {"color"}, "image": {"file"}, "studio": set()}


def _lens(cameras: Cameras, view: int, width: int, height: int) -> dict[str, Any]:
    if cameras._intrinsics is not None:
        (fx, _, cx), (_, fy, cy), _ = cameras._intrinsics[view]
        return {"fl_x": fx, "fl_y": fy, "cx": cx, "cy": cy}
    if "height" in cameras._lens:
        return {"ortho_height": cameras._lens["height"][view]}
    if not 0 < (fov := cameras._lens["fov"][view]) < 180:
        raise ValueError(f"fov must be between 0 and 180, not {fov}")
    return {"camera_angle_x": 2 * math.atan(math.tan(math.radians(fov) / 2) * width / height)}


def _lighting(environment: Any) -> dict[str, Any]:
    """A data set records each frame's environment, so it takes only those that transforms.json can name."""
    keys = snapshot(environment, copy=False) if isinstance(environment, Mapping) else {}
    if keys.keys() - {"type", "rotate"} != ENVIRONMENT_KEYS.get(str(keys.get("type"))):
        raise ValueError(
            "a plan's environment must be of the type constant with a color, image with a file, or studio, and may "
            f"have a rotate, not {environment!r:.80}"
        )
    color = keys.get("color")
    radiance = color if color is None or isinstance(color, list) else [color] * 3
    return {"environment": keys.get("file") or radiance or {"type": "studio"}, "rotate": keys.get("rotate", 0)}


def answer(question: bytes, plan: Plan) -> bytes:
    import hashlib

    import numpy as np

    asked = json.loads(question)
    name, width, height = asked["name"], asked["w"], asked["h"]
    chosen = plan(name, np.random.default_rng(int.from_bytes(hashlib.sha256(name.encode()).digest(), "little")))
    if not isinstance(chosen, Mapping) or not isinstance(cameras := chosen.get("cameras"), Cameras):
        raise TypeError(f'the plan for {name} must be a dict whose "cameras" are Cameras, not {chosen!r:.60}')
    if unknown := chosen.keys() - {"cameras", "time", "environment"}:
        raise ValueError(f"the plan for {name} may have cameras, time and environment, but not {sorted(unknown)}")
    if "aperture" in cameras._lens:
        raise ValueError(f"the plan for {name}: a data set's cameras have no aperture")
    times = times_of(chosen.get("time"))
    lightings = [_lighting(environment) for environment in environments_of(chosen.get("environment"))]

    frames = []
    for view in range(count_views(len(cameras), len(times), len(lightings))):
        camera = view % len(cameras)
        frame = {"transform_matrix": cameras._matrices[camera].tolist()} | _lens(cameras, camera, width, height)
        frames.append(
            frame | {key: all_[view % len(all_)] for key, all_ in (("time", times), ("lighting", lightings)) if all_}
        )
    return json.dumps({"w": width, "h": height, "frames": frames}).encode() + b"\n"
