"""Environments that are prepared once, and light any scene."""

from __future__ import annotations

import contextlib
import copy
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import _core
from ._inputs import encode, snapshot
from ._messages import warn

RECENT_BYTES = 1 << 30
RECENT_COUNT = 4096

# The skies of recent dicts, by their contents, with the oldest first.
_recent: dict[tuple[Any, ...], _core.Sky] = {}


def _read_sky(keys: dict[str, Any]) -> _core.Sky:
    sky, warnings = _core.read_sky(*encode({"environment": keys}), Path.cwd())
    warn(warnings)
    return sky


class Environment:
    """An environment that is read and prepared once, from the keys that it has in a scene file.

    `render` takes the keys themselves too, but must then go through an image's pixels in each call to know it again.
    """

    def __init__(self, keys: Mapping[str, Any]) -> None:
        self._sky = _read_sky(snapshot(keys, copy=False))
        self._type, self._degrees = keys["type"], 0.0

    def rotated(self, degrees: float) -> Environment:
        """The same image, turned further about the up axis. The two share their memory."""
        if not math.isfinite(degrees):
            raise ValueError(f"degrees must be finite, not {degrees}")
        turned = copy.copy(self)
        turned._degrees += float(degrees)
        return turned

    def __repr__(self) -> str:
        return f"<cutrace.Environment: {self._type}, {self._sky.bytes:,} bytes>"


def _file_state(name: Any) -> tuple[Any, ...]:
    """What changes when a file does. The reader reports a name that is wrong."""
    with contextlib.suppress(OSError, TypeError, ValueError):
        state = Path(name).stat()
        return state.st_dev, state.st_ino, state.st_size, state.st_mtime_ns
    return ()


def _keep(identity: tuple[Any, ...], sky: _core.Sky) -> None:
    """Other threads may do the same meanwhile. A lock would not survive a fork, so each step stands alone."""
    held = sky.bytes
    for count, (old, old_sky) in enumerate(reversed(_recent.copy().items())):
        held += old_sky.bytes
        if held > RECENT_BYTES or count >= RECENT_COUNT:
            _recent.pop(old, None)
    _recent[identity] = sky


def skies_of(environments: list[Any]) -> list[tuple[_core.Sky, float]]:
    """Each environment's sky and the degrees by which it is turned. Dicts that differ only in that share a sky."""
    # An image that several views have is converted and hashed once. The list keeps the ids from being used again.
    images: dict[int, tuple[Any, tuple[Any, ...]]] = {}
    skies = []
    for given in environments:
        if isinstance(given, Environment):
            skies.append((given._sky, given._degrees))
            continue
        if not isinstance(given, Mapping):
            raise TypeError(f"an environment must be a dict or an Environment, not {type(given).__name__}")
        keys = snapshot({key: value for key, value in given.items() if key != "image"})
        turns = keys.get("type") in ("image", "studio") and type(keys.get("rotate")) in (int, float)
        degrees = keys.pop("rotate") if turns and math.isfinite(keys["rotate"]) else 0
        identity: tuple[Any, ...] = (repr(keys), _file_state(keys.get("file")))
        if (image := given.get("image")) is not None:
            if id(image) not in images:
                array = snapshot({"image": image}, copy=False)["image"]
                contents = (array.shape, array.dtype, _core.fingerprint(array)) if hasattr(array, "shape") else ()
                images[id(image)] = array, contents
            keys["image"], contents = images[id(image)]
            identity += (contents,)
        if sky := _recent.pop(identity, None):
            _recent[identity] = sky
        else:
            _keep(identity, sky := _read_sky(keys))
        skies.append((sky, degrees))
    return skies
