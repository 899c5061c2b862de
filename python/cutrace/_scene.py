"""Scenes, from dicts and from files."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from . import _core
from ._inputs import MESH_KEYS, encode, snapshot
from ._messages import warn

FORMATS = ("glb", "gltf", "obj", "ply", "stl", "fbx", "dae", "json", "jsonc")
UP_AXES = ("x", "y", "z", "-x", "-y", "-z")


def _objects_in(keys: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The objects of a scene that has been read, with those inside its groups and scatters."""
    for child in [*keys.get("objects", []), *filter(None, [keys.get("object")])]:
        yield child
        yield from _objects_in(child)


class Scene:
    """What is rendered. It is made from the keys of a scene file, or by `load`.

    A mesh may have the arrays `positions` and `triangles`, with `normals`, `uvs` and `colors`, in place of `file`. A
    texture or an environment may have the array `image`. The scene keeps its own copy of all that it is given.
    """

    _keys: dict[str, Any] | None
    _reload: Callable[[], Scene]

    def __init__(self, keys: Mapping[str, Any]) -> None:
        self._read(snapshot(keys), Path.cwd())
        warn(self.warnings)

    def _read(self, keys: dict[str, Any], folder: Path) -> None:
        self._native = _core.read_scene(*encode(keys), folder)
        self._keys, self._folder = keys, folder

    @property
    def warnings(self) -> list[str]:
        """What a user should hear about the files that were read."""
        return self._native.warnings

    @property
    def duration(self) -> float:
        """The seconds that its animation lasts; 0 for a still."""
        return self._native.duration

    def update(self, name: str, /, **keys: Any) -> None:
        """Changes keys of the object with this name, and removes those that are None. The other keys stay.

        New `positions` and `normals` for the same triangles only refit the mesh. Any other change reads and builds the
        scene anew. An update that raises has changed nothing.
        """
        if self._keys is None:
            raise ValueError("only a scene that was made from a dict can be updated")
        objects = list(_objects_in(self._keys))
        named = [own for own in objects if own.get("name") == name]
        if len(named) != 1:
            names = sorted(own["name"] for own in objects if "name" in own)
            raise ValueError(f"{len(named) or 'no'} objects have the name {name!r}; the names are {names}")
        (own,) = named
        old, heard = own.copy(), self.warnings
        new = {key: value for key, value in (old | snapshot(keys)).items() if value is not None}
        # Where a scatter puts its copies depends on the shapes of the meshes.
        scattered = any(other["type"] == "scatter" for other in objects)
        may_refit = "positions" in old and keys.keys() <= {*MESH_KEYS} and not scattered
        own.clear()
        own.update(new)
        try:
            vertices = {key: value for key, value in new.items() if key in (*MESH_KEYS, "smooth")}
            if not (may_refit and self._native.move_vertices(name, *encode(vertices))):
                self._read(self._keys, self._folder)
        except BaseException:
            own.clear()
            own.update(old)
            raise
        warn(warning for warning in self.warnings if warning not in heard)

    def __repr__(self) -> str:
        lasts = f", {self.duration:g} s" if self.duration else ""
        return f"<cutrace.Scene: {self._native.triangles:,} triangles{lasts}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process reads the scene again."""
        return (self._reload, ()) if self._keys is None else (_from_keys, (self._keys, self._folder))


def _from_keys(keys: dict[str, Any], folder: Path) -> Scene:
    scene = Scene.__new__(Scene)
    scene._read(snapshot(keys), folder)
    return scene


def _load_bytes(data: bytes, format: str | None, options: dict[str, Any]) -> _core.Scene:
    """The bytes get a folder of their own, so that by default they can name no other file."""
    import tempfile

    if format is None or format.lower().lstrip(".") not in FORMATS:
        raise ValueError(f"bytes need a format, which is one of {', '.join(FORMATS)}, and not {format!r}")
    with tempfile.TemporaryDirectory(prefix="cutrace-") as folder:
        file = Path(folder, f"bytes.{format.lstrip('.')}")
        file.write_bytes(data)
        try:
            scene = _core.load_scene(file, **options | {"root": options["root"] or file.parent})
        except _core.Error as error:
            raise _core.Error(str(error).replace(f"{folder}/", "")) from None
        scene.warnings = [warning.replace(f"{folder}/", "") for warning in scene.warnings]
        return scene


def load(
    source: str | os.PathLike[str] | bytes,
    *,
    format: str | None = None,
    normalize: bool = False,
    up: str | None = None,
    clip: str | int | None = None,
    variant: str | None = None,
    two_sided: bool = False,
    root: str | os.PathLike[str] | None = None,
) -> Scene:
    """Reads a model or a scene file. A model gets the studio, floor and camera that the command gives it.

    Args:
        source: A path, or the bytes of a file.
        format: For bytes, the ending that their file would have, such as "glb".
        normalize: Places and lights a model as in a data set: +Z up, centred, with a longest side of 1 and no floor.
        up: The model's own up axis, such as "z" or "-y", where its file does not say it rightly.
        clip: The name or number of the one animation to play.
        variant: One of a glTF file's material variants.
        two_sided: The camera sees the backs of single-sided glTF materials.
        root: The folder in which a model may read other files.
    """
    if up is not None and up not in UP_AXES:
        raise ValueError(f"up must be one of {', '.join(UP_AXES)}, not {up!r}")
    options: dict[str, Any] = {"normalize": bool(normalize), "variant": variant, "two_sided": bool(two_sided)}
    native = options | {
        "up": None if up is None else UP_AXES.index(up),
        "clip": None if clip is None else str(clip),
        "root": None if root is None else Path(root),
    }
    scene = Scene.__new__(Scene)
    if isinstance(source, bytes | bytearray | memoryview):
        source = bytes(source)
        scene._native = _load_bytes(source, format, native)
    elif format is not None:
        raise ValueError("format is only for bytes: a path says it by its ending")
    else:
        scene._native = _core.load_scene(Path(source), **native)
        source = Path(source).absolute()
    scene._keys = None
    root = root and Path(root).absolute()
    scene._reload = functools.partial(load, source, format=format, up=up, clip=clip, root=root, **options)
    warn(scene.warnings)
    return scene
