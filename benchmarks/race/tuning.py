"""Mitsuba's best settings for the race. None of them biases the picture."""

import numpy as np

from .scene import Json, Scene


def weigh_lights(made: Json, target: list[float]) -> None:
    """Left alone, Mitsuba samples all lights equally often, which up to doubles its error in these scenes."""
    parts = [part for part in made.values() if isinstance(part, dict)]
    points = [part for part in parts if part["type"] == "point"]
    irradiances = [
        np.mean(point["intensity"]["value"]) / (np.sum(np.subtract(point["position"], target) ** 2) + 1e-6)
        for point in points
    ]
    for point, irradiance in zip(points, irradiances, strict=True):
        point["sampling_weight"] = float(irradiance / np.mean(irradiances))
    # Scattered rays find a smooth sky well enough by themselves.
    if "environment" in made and (points or any("emitter" in part for part in parts)):
        made["environment"]["sampling_weight"] = 0.0


def tune(made: Json, scene: Scene) -> None:
    """This sampler beat `stratified`, `orthogonal` and `ldsampler`, and roulette from depth 5 beat 3, 8 and none."""
    made["sensor"]["sampler"] = {"type": "multijitter"}
    made["integrator"]["rr_depth"] = 5
    weigh_lights(made, scene.keys.get("camera", {}).get("look_at", [0, 0, 0]))
