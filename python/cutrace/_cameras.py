"""Cameras as matrices and lenses."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from ._inputs import finite_numbers

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


def _for_each_view(value: ArrayLike, name: str, views: int, shape: tuple[int, ...] = ()) -> NDArray[Any]:
    import numpy as np

    array = finite_numbers(value, name)
    if array.shape not in (shape, (1, *shape), (views, *shape)):
        raise ValueError(f"{name} must have the shape {shape} or {(views, *shape)}, not {array.shape}")
    return np.broadcast_to(array, (views, *shape))


class Cameras:
    """Any number of views. Each value but the matrices is one for all views, or one for each.

    Args:
        camera_to_world: Views x 4 x 4, or one such matrix. The last row may be left out.
        fov: The full vertical angle in degrees; 40 if no lens is given.
        K: In place of `fov`, [[fx, 0, cx], [0, fy, cy], [0, 0, 1]] in pixels. The first pixel's centre is 0.5.
        height: In place of `fov`, the height of an orthographic view.
        axes: With "opengl" a camera looks along its -Z with +Y up. With "opencv", along +Z with +Y down.
        aperture: The diameter of the lens. With 0 all is sharp.
        focus_distance: How far along the axis a lens with an aperture is sharp.
    """

    def __init__(
        self,
        camera_to_world: ArrayLike,
        *,
        fov: ArrayLike | None = None,
        K: ArrayLike | None = None,  # noqa: N803
        height: ArrayLike | None = None,
        axes: Literal["opengl", "opencv"] = "opengl",
        aperture: ArrayLike | None = None,
        focus_distance: ArrayLike | None = None,
    ) -> None:
        import numpy as np

        given = finite_numbers(camera_to_world, "camera_to_world")
        if given.ndim > 3 or given.shape[-2:] not in ((4, 4), (3, 4)) or given.size == 0:
            raise ValueError(f"camera_to_world must be views x 4 x 4, with at least one view, not {given.shape}")
        if axes not in ("opengl", "opencv"):
            raise ValueError(f'axes must be "opengl" or "opencv", not {axes!r}')
        if sum(lens is not None for lens in (fov, K, height)) > 1:
            raise ValueError("give only one of fov, K and height")
        if aperture is not None and focus_distance is None:
            raise ValueError("an aperture needs a focus_distance")
        views = len(given) if given.ndim == 3 else 1
        self._matrices = np.empty((views, 4, 4))
        self._matrices[:, 3] = 0, 0, 0, 1
        self._matrices[:, : given.shape[-2]] = given
        if axes == "opencv":
            self._matrices[:, :3, 1:3] *= -1

        if fov is None and K is None and height is None:
            fov = 40
        numbers = {"fov": fov, "height": height, "aperture": aperture, "focus_distance": focus_distance}
        self._lens = {name: _for_each_view(value, name, views) for name, value in numbers.items() if value is not None}
        self._intrinsics = None if K is None else _for_each_view(K, "K", views, (3, 3))
        if self._intrinsics is not None:
            fixed = self._intrinsics[:, (0, 1, 2, 2, 2), (1, 0, 0, 1, 2)]
            if not np.allclose(fixed, (0, 0, 0, 0, 1), atol=1e-6) or (self._intrinsics[:, (0, 1), (0, 1)] <= 0).any():
                raise ValueError("K must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], with fx and fy above 0")

    @property
    def camera_to_world(self) -> NDArray[Any]:
        """A copy of the matrices, views x 4 x 4, with OpenGL's axes."""
        return self._matrices.copy()

    def __len__(self) -> int:
        return len(self._matrices)

    def __repr__(self) -> str:
        lens = "K" if self._intrinsics is not None else next(iter(self._lens))
        return f"<cutrace.Cameras: {len(self)} view{'s' * (len(self) != 1)}, by {lens}>"

    def _lenses(self, width: int, height: int) -> dict[str, NDArray[Any]]:
        """The members of the library's `View` for a picture of this size, each with a value for every view."""
        import numpy as np

        if self._intrinsics is None:
            return self._lens
        fx, fy, cx, cy = self._intrinsics[:, (0, 1, 0, 1), (0, 1, 2, 2)].T
        fov = np.degrees(2 * np.arctan(height / 2 / fy))
        return self._lens | {
            "fov": fov,
            "pixel_aspect": fx / fy,
            "shift_x": 0.5 - cx / width,
            "shift_y": cy / height - 0.5,
        }


def orbit(
    azimuth: ArrayLike, elevation: ArrayLike, distance: ArrayLike, *, up: Literal["z", "y"] = "z"
) -> NDArray[Any]:
    """Camera-to-world matrices, views x 4 x 4, that look at the origin. Each value is one for all or one a view.

    Args:
        azimuth: Degrees, anticlockwise as seen from above. At 0 the camera is in front, on -Y, and at 90 on +X.
        elevation: Degrees above the horizon.
        distance: From the origin.
        up: "z" suits a model loaded with `normalize`. "y" suits any other scene, whose front is +Z.
    """
    import numpy as np

    if up not in ("z", "y"):
        raise ValueError(f'up must be "z" or "y", not {up!r}')
    given = {"azimuth": azimuth, "elevation": elevation, "distance": distance}
    arrays = {name: finite_numbers(value, name) for name, value in given.items()}
    views = max(array.size for array in arrays.values())
    turn, tilt, length = (_for_each_view(array, name, views) for name, array in arrays.items())
    turn, tilt = np.radians(turn), np.radians(tilt)
    right = np.stack([np.cos(turn), np.sin(turn), np.zeros(views)], -1)
    back = np.stack([np.sin(turn) * np.cos(tilt), -np.cos(turn) * np.cos(tilt), np.sin(tilt)], -1)
    matrices = np.zeros((views, 4, 4))
    matrices[:, :3] = np.stack([right, np.cross(back, right), back, back * length[:, None]], -1)
    matrices[:, 3, 3] = 1
    if up == "y":
        matrices[:, 1], matrices[:, 2] = matrices[:, 2].copy(), -matrices[:, 1]
    return matrices
