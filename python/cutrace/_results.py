"""What a render returns."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import _core
from ._inputs import DLPACK_CPU, DLPACK_CUDA

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import DTypeLike, NDArray

MOST_VIEWS_SHOWN = 64


class Array:
    """One pass of a render, views x height x width x channels, in the memory of the device that rendered it.

    `torch.from_dlpack`, `jax.numpy.from_dlpack` and `cupy.from_dlpack` take it with no copy. `numpy.asarray` takes it
    too, and copies it only from a GPU. `array[i]` is one view, still on the device. Any other index gives numpy's
    array.
    """

    def __init__(self, buffer: _core.Buffer, name: str, shape: tuple[int, ...], dtype: str, offset: int = 0) -> None:
        self._buffer, self._name, self._shape, self._dtype, self._offset = buffer, name, shape, dtype, offset

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        import numpy as np

        return np.dtype(self._dtype)

    @property
    def nbytes(self) -> int:
        return math.prod(self._shape) * self.dtype.itemsize

    @property
    def device(self) -> str:
        """Either "cpu" or "cuda:N"."""
        return "cpu" if self._buffer.gpu < 0 else f"cuda:{self._buffer.gpu}"

    def __len__(self) -> int:
        return self._shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if self.ndim < 4 or isinstance(index, bool) or not isinstance(index, numbers.Integral):
            return self.__array__()[index]
        view = range(len(self))[int(index)]
        return Array(self._buffer, self._name, self._shape[1:], self._dtype, view * (self.nbytes // len(self)))

    def __repr__(self) -> str:
        return f"<cutrace.Array: {self._name}, {' x '.join(map(str, self._shape))} {self._dtype} on {self.device}>"

    def _lend(self, host_copy: bool) -> Any:
        if host_copy:
            return self._buffer.copy_to_host(self._offset, self.nbytes).lend(0, self._shape, self._dtype)
        return self._buffer.lend(self._offset, self._shape, self._dtype)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        import numpy as np

        must_copy = self._buffer.gpu >= 0 or (dtype is not None and np.dtype(dtype) != self.dtype)
        if must_copy and copy is False:
            raise ValueError(f"numpy cannot take {self!r} without a copy")
        return np.asarray(self._lend(bool(copy) or self._buffer.gpu >= 0), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (DLPACK_CPU, 0) if self._buffer.gpu < 0 else (DLPACK_CUDA, self._buffer.gpu)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """The render has ended, so the consumer's `stream` has nothing to wait for."""
        own = self.__dlpack_device__()
        wanted = own if dl_device is None else tuple(dl_device)
        copies = bool(copy) or wanted != own
        if copies and (copy is False or wanted != (DLPACK_CPU, 0)):
            raise BufferError(f"{self!r} can be lent where it is, or copied to the CPU")
        return self._lend(copies).__dlpack__(max_version=max_version)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets numpy's array."""
        return self.__array__().__reduce__()  # type: ignore[return-value]

    def _repr_png_(self) -> bytes:
        """The views side by side, for a notebook."""
        import numpy as np

        views = self.__array__().reshape(-1, *self._shape[-3:])[:MOST_VIEWS_SHOWN]
        columns = math.ceil(math.sqrt(2 * len(views))) if len(views) > 4 else len(views)
        views = np.pad(_visible(self._name, views), [(0, -len(views) % columns), (0, 0), (0, 0), (0, 0)])
        sheet = np.vstack([np.hstack(list(row)) for row in views.reshape(-1, columns, *views.shape[1:])])
        return _core.encode_png(np.ascontiguousarray(sheet, np.float32), tone_map=self._name in ("color", "emission"))


def _visible(name: str, views: NDArray[Any]) -> NDArray[Any]:
    """A pass as linear, premultiplied colours."""
    import numpy as np

    if name == "color":
        return views
    if name == "image":
        shown, alpha = views[..., :3] / 255, views[..., 3:] / 255
        return np.concatenate(
            [np.where(shown > 0.04045, ((shown + 0.055) / 1.055) ** 2.4, shown / 12.92) * alpha, alpha], -1
        )
    if name == "id":
        views = views * np.array([0.618, 0.414, 0.732]) % 1
    elif name in ("depth", "normal", "position"):
        largest = np.abs(views).max() or 1
        views = (views / largest if name == "depth" else 0.5 + 0.5 * views / largest) ** 2.2
    colors = np.ones((*views.shape[:3], 4))
    colors[..., :3] = views
    return colors


class Passes(dict[str, Array]):
    """The arrays of a render, by the names of their passes. A notebook shows the first as a picture."""

    def _repr_png_(self) -> bytes | None:
        return next(iter(self.values()))._repr_png_() if self else None
