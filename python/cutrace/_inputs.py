"""Takes in the arrays of any library, and the dicts that hold them.

Here and in the other modules numpy is imported at its first use, since that takes longer than importing all of cutrace.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

DLPACK_CPU = 1
DLPACK_CUDA = 2
MESH_KEYS = ("positions", "triangles", "normals", "uvs", "colors")


def is_array(value: object) -> bool:
    return hasattr(value, "__dlpack__") or hasattr(value, "__array__")


def to_numpy(value: Any) -> NDArray[Any]:
    """The values on the host. They may share the memory of what was given."""
    import numpy as np

    if hasattr(value, "detach"):
        # PyTorch lends no tensor that needs gradients, and numpy has no bfloat16.
        value = value.detach().cpu()
        return np.asarray(value.float() if value.is_floating_point() and value.element_size() < 4 else value)
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack__"):
        return np.asarray(value)
    on_host = value.__dlpack_device__()[0] == DLPACK_CPU
    try:
        return np.from_dlpack(value) if on_host else np.from_dlpack(value, device="cpu")
    except (TypeError, BufferError, RuntimeError):
        # Older libraries cannot be asked through DLPack for a copy on the host. CuPy calls that `get`.
        array = np.asarray(value.get() if hasattr(value, "get") else value)
        return array.astype(np.float32) if array.dtype.name == "bfloat16" else array


def finite_numbers(value: Any, name: str) -> NDArray[Any]:
    """A copy, as float64."""
    import numpy as np

    array = to_numpy(value)
    if array.dtype.kind not in "fiu":
        raise TypeError(f"{name} must be numbers, not {value!r:.60}")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite")
    return array.astype(np.float64, order="C")


def _plain_array(value: Any, key: str, copy: bool) -> NDArray[Any]:
    """The values in rows, and in one of the types that the reader takes."""
    array = to_numpy(value)
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind not in "fiu":
        raise TypeError(f'"{key}" must be an array of floats or integers, not of {array.dtype}')
    plain = "f4" if kind == "f" else f"{kind}{size}" if size == 4 or (kind == "u" and size < 4) else "i8"
    return array.astype(plain, order="C", copy=copy or not array.flags.aligned)


def _plain(value: Any, key: str, copy: bool, arrays: dict[int, tuple[Any, NDArray[Any]]]) -> Any:
    """A closure that called itself would be a cycle, and keep the arrays until Python collects garbage."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {name: _plain(item, name, copy, arrays) for name, item in value.items()}
    if key == "image" or (key in MESH_KEYS and is_array(value)):
        # An array that is given twice is stored once. The original is kept so that its id stays its own.
        if id(value) not in arrays:
            arrays[id(value)] = value, _plain_array(value, key, copy)
        return arrays[id(value)][1]
    if isinstance(value, list | tuple):
        return [_plain(item, "", copy, arrays) for item in value]
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if is_array(value):
        return to_numpy(value).tolist()
    raise TypeError(f"a scene cannot hold {value!r:.60}")


def snapshot(keys: Mapping[str, Any], copy: bool = True) -> dict[str, Any]:
    """A scene's keys as plain dicts, lists and numpy arrays. With `copy` they share nothing with what was given."""
    if not isinstance(keys, Mapping):
        raise TypeError(f"expected a dict of a scene file's keys, not {type(keys).__name__}")
    return dict(_plain(keys, "", copy, {}))


def encode(keys: Mapping[str, Any]) -> tuple[bytes, dict[str, NDArray[Any]]]:
    """A snapshot as the text of a scene file, and the arrays by the names that stand for them in it."""
    names: dict[int, str] = {}
    arrays = {}

    def name(array: NDArray[Any]) -> str:
        text = names.setdefault(id(array), f"<array {len(names)}>")
        arrays[text] = array
        return text

    return json.dumps(keys, default=name, ensure_ascii=False).encode(errors="surrogateescape"), arrays
