"""Renders scenes to arrays."""

from __future__ import annotations

import functools
import json
import math
import operator
import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _core
from ._cameras import Cameras
from ._environment import Environment, skies_of
from ._inputs import finite_numbers
from ._messages import warn
from ._results import Array, Passes
from ._scene import Scene, load

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    AnyEnvironment = Mapping[str, Any] | Environment


def _whole(value: Any, name: str, least: int, most: int = 2**31 - 1) -> int:
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {value!r:.60}")
    if not least <= (number := operator.index(value)) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {number}")
    return number


def sides_of(size: Any) -> tuple[int, int]:
    sides = tuple(size) if hasattr(size, "__len__") else (size, size)
    if len(sides) != 2:
        raise ValueError(f"size must be (width, height), not {size!r:.60}")
    return _whole(sides[0], "the width", 1), _whole(sides[1], "the height", 1)


def times_of(time: ArrayLike | None) -> list[float]:
    if time is None:
        return []
    seconds = finite_numbers(time, "time")
    if seconds.ndim > 1 or seconds.size == 0:
        raise ValueError(f"time must be a number, or a list with one for each view, not of shape {seconds.shape}")
    return list(seconds.flat)


def environments_of(environment: Any) -> list[Any]:
    if isinstance(environment, list | tuple) and not environment:
        raise ValueError("environment must not be an empty list")
    return list(environment) if isinstance(environment, list | tuple) else [] if environment is None else [environment]


def count_views(cameras: int, times: int, environments: int) -> int:
    views = max(1, cameras, times, environments)
    if not {cameras, times, environments} <= {0, 1, views}:
        counts = {"cameras": cameras, "times": times, "environments": environments}
        given = " and ".join(f"{count} {name}" for name, count in counts.items() if count > 1)
        raise ValueError(f"there are {given}: give one for all views, or one for each")
    return views


class Renderer:
    """Holds the devices, and keeps the scenes that it has rendered on them.

    Args:
        device: "auto", "cpu", "cuda", "cuda:N", "cuda:all", or a list such as "cuda:0,cuda:2".
            A `torch.device` will do.
        threads: If positive, the most CPU threads that cutrace uses in this process while the renderer lives.
        cache_bytes: The memory that built scenes may take. Beyond it, those that were used longest ago are let go.
    """

    def __init__(self, device: object = "auto", threads: int = 0, *, cache_bytes: int = 4 << 30) -> None:
        self._arguments = str(device), _whole(threads, "threads", 0), _whole(cache_bytes, "cache_bytes", 0, 2**63)
        self._native = _core.Renderer(*self._arguments)
        warn(self._native.warnings)

    @property
    def device(self) -> str:
        """Such as "cpu" or "cuda:0,cuda:1". Results lie on the first."""
        return self._native.device

    @property
    def cached_bytes(self) -> int:
        """The memory that its built scenes take now."""
        return self._native.cached_bytes()

    def render(
        self,
        scene: Scene,
        cameras: Cameras | None = None,
        *,
        size: tuple[int, int] | int | None = None,
        spp: int | None = None,
        seed: int = 0,
        max_bounces: int | None = None,
        time: ArrayLike | None = None,
        environment: AnyEnvironment | Sequence[AnyEnvironment] | None = None,
        transparent: bool = False,
        passes: Sequence[str] = ("color",),
        denoise: bool = False,
        sampling: str = "auto",
        tonemap: str | None = None,
        exposure: float | None = None,
        filter: str | None = None,
        progress: Callable[[float], object] | None = None,
    ) -> Passes:
        """Renders views of a scene, and returns an array for each pass, views x height x width x channels.

        What is left out is as the scene has it. Cameras, times and environments are each one for all views, or one for
        each.

        Args:
            scene: From `Scene` or `load`.
            cameras: In place of the scene's camera.
            size: (width, height), or one number for a square.
            spp: Samples for each pixel.
            seed: The same seed gives the same values. Each view has noise of its own.
            max_bounces: The most times that a path scatters.
            time: Seconds into the animation.
            environment: In place of the scene's, for this call: a scene file's keys, or an `Environment`.
            transparent: The camera does not see the environment, and the picture gets alpha.
            passes: Any of color, image, depth, normal, albedo, id, metallic, roughness, emission and position. `color`
                is linear and premultiplied, as in an EXR. `image` is uint8, as in a PNG.
            denoise: Denoises `color` and `image`. It needs Open Image Denoise.
            sampling: "plain" turns off light paths and guiding.
            tonemap: The tone curve of `image`.
            exposure: Stops by which `image` is brightened.
            filter: The pixel filter, "box" or "gaussian".
            progress: Is told the fraction that is done, on this thread. What it raises ends the render.
        """
        if not isinstance(scene, Scene):
            raise TypeError(f"expected a Scene, from Scene(keys) or load(path), not {type(scene).__name__}")
        if cameras is not None and not isinstance(cameras, Cameras):
            raise TypeError(f"cameras must be Cameras(camera_to_world), not {type(cameras).__name__}")
        if progress is not None and not callable(progress):
            raise TypeError(f"progress must be a function of the fraction that is done, not {progress!r:.60}")
        names = [passes] if isinstance(passes, str) else list(passes)
        if not names or not all(name in _core.PASSES for name in names):
            raise ValueError(f"passes must be some of {', '.join(_core.PASSES)}, not {names}")
        if exposure is not None and not math.isfinite(exposure):
            raise ValueError(f"exposure must be finite, not {exposure}")
        if sampling not in ("auto", "plain"):
            raise ValueError(f"sampling must be auto or plain, not {sampling!r:.60}")

        native = scene._native
        width, height = native.size if size is None else sides_of(size)
        film = {
            "width": width,
            "height": height,
            "spp": None if spp is None else _whole(spp, "spp", 1),
            "max_bounces": None if max_bounces is None else _whole(max_bounces, "max_bounces", 0),
            "exposure": None if exposure is None else float(exposure),
            "tonemap": tonemap,
            "filter": filter,
        }
        times, environments = times_of(time), environments_of(environment)
        views = count_views(len(cameras or ()), len(times), len(environments))
        buffers = self._native.render(
            native,
            None if cameras is None else (cameras._matrices, cameras._lenses(width, height)),
            json.dumps({key: value for key, value in film.items() if value is not None}),
            _whole(seed, "seed", 0, 2**64 - 1),
            times,
            skies_of(environments),
            bool(transparent),
            names,
            bool(denoise),
            sampling == "plain",
            progress,
        )
        if progress is not None:
            progress(1.0)
        results = Passes()
        for name in names:
            channels, dtype = _core.PASSES[name]
            results[name] = Array(buffers[name], name, (views, height, width, channels), dtype)
        return results

    def __repr__(self) -> str:
        return f"<cutrace.Renderer: {self.device} ({self._native.device_name})>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process opens the devices again."""
        device, threads, cache_bytes = self._arguments
        return functools.partial(Renderer, cache_bytes=cache_bytes), (device, threads)


@functools.lru_cache(maxsize=1)
def _default_renderer(process: int) -> Renderer:
    """A forked process gets its own, since it could not use its parent's GPU."""
    return Renderer()


def render(source: Scene | str | os.PathLike[str], cameras: Cameras | None = None, **options: Any) -> Passes:
    """Renders a scene, or the file at a path, on the best device. The options are those of `Renderer.render`."""
    scene = source if isinstance(source, Scene) else load(source)
    return _default_renderer(os.getpid()).render(scene, cameras, **options)
