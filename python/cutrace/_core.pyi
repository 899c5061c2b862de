"""The native half of the package, from src/host/python/. It is private."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray

__version__: str

PASSES: dict[str, tuple[int, str]]
"""The channels and the type of each pass."""

class Error(RuntimeError):
    """Bad input or a failed operation. The message names the file, the place and the cause."""

class Scene:
    warnings: list[str]
    @property
    def duration(self) -> float: ...
    @property
    def triangles(self) -> int: ...
    @property
    def size(self) -> tuple[int, int]: ...
    def move_vertices(self, name: str, text: bytes, arrays: dict[str, NDArray[Any]], /) -> bool: ...

class Sky:
    @property
    def bytes(self) -> int: ...

class Buffer:
    @property
    def gpu(self) -> int: ...
    def lend(self, offset: int, shape: tuple[int, ...], dtype: str, /) -> Any: ...
    def copy_to_host(self, offset: int, size: int, /) -> Buffer: ...

class Renderer:
    def __init__(self, device: str, threads: int, budget_bytes: int, /) -> None: ...
    @property
    def device(self) -> str: ...
    @property
    def device_name(self) -> str: ...
    @property
    def warnings(self) -> list[str]: ...
    def cached_bytes(self) -> int: ...
    def render(
        self,
        scene: Scene,
        cameras: tuple[NDArray[Any], dict[str, NDArray[Any]]] | None,
        film: str,
        seed: int,
        times: list[float],
        skies: list[tuple[Sky, float]],
        transparent: bool,
        passes: list[str],
        denoise: bool,
        plain: bool,
        progress: object,
    ) -> dict[str, Buffer]: ...

def read_scene(text: bytes, arrays: dict[str, NDArray[Any]], folder: Path, /) -> Scene: ...
def load_scene(
    file: Path,
    normalize: bool,
    up: int | None,
    clip: str | None,
    variant: str | None,
    two_sided: bool,
    root: Path | None,
) -> Scene: ...
def read_sky(text: bytes, arrays: dict[str, NDArray[Any]], folder: Path, /) -> tuple[Sky, list[str]]: ...
def fingerprint(array: NDArray[Any], /) -> int: ...
def encode_png(pixels: NDArray[Any], tone_map: bool) -> bytes: ...
