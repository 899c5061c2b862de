"""Reads a scene file as the still that both renderers are given."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import RaceError
from .clay import make_clay

Json = dict[str, Any]

SCENES = Path(__file__).resolve().parents[2] / "scenes"
STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


@dataclass
class Scene:
    name: str
    keys: Json
    width: int
    height: int


def still(value: Any, folder: Path) -> Any:
    """The value at time 0, with absolute paths."""
    if isinstance(value, list):
        return [still(item, folder) for item in value]
    if not isinstance(value, dict):
        return value
    if "keys" in value:
        seconds, first = value["keys"][0]
        if seconds < 0:
            raise RaceError("the race does not cover keys before time 0")
        return first
    return {key: str(folder / item) if key == "file" else still(item, folder) for key, item in value.items()}


def read_scene(word: str, pixels: int, scratch: Path) -> Scene:
    """The word is a file, or the name of one in scenes/, and may end in `:clay`. The picture keeps its shape."""
    name = word.removesuffix(":clay")
    file = Path(name).resolve() if name.endswith(".json") else SCENES / f"{name}.json"
    try:
        keys = still(json.loads(STRING_OR_COMMENT.sub(lambda found: found[1] or "", file.read_text())), file.parent)
        if name != word:
            make_clay(keys.get("objects", []), scratch)
    except (OSError, ValueError) as error:
        raise RaceError(f"cannot read it: {error}") from None
    for section in "$schema", "animation":
        keys.pop(section, None)
    film = keys.setdefault("film", {})
    aspect = film.get("width", 1280) / film.get("height", 720)
    height = round((pixels / aspect) ** 0.5)
    return Scene(file.stem if name == word else f"{file.stem} in clay", keys, round(height * aspect), height)
