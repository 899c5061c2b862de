"""The arrays that a render returns."""

import ctypes
import gc
import pickle
import struct

import cutrace as ct
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import card

PASSES = {"color": 4, "image": 4, "depth": 1, "normal": 3, "albedo": 3, "id": 1}
PASSES |= {"metallic": 1, "roughness": 1, "emission": 3, "position": 3}


def address_and_device(capsule):
    """The first members of the DLTensor in a capsule of the older protocol."""
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    tensor = pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
    address, *device = struct.unpack("Pii", ctypes.string_at(tensor, 16))
    return address, tuple(device)


def two_views(renderer, passes=("depth",)):
    material = {
        "type": "principled",
        "color": [0.2, 0.4, 0.6],
        "metallic": 0.3,
        "roughness": 0.7,
        "emission": [1, 2, 3],
    }
    cameras = ct.Cameras(ct.orbit(0, 0, [2, 3], up="y"), height=0.5)
    return renderer.render(ct.Scene(card(material=material)), cameras, size=(10, 6), passes=passes)


def test_each_pass_is_a_compact_array_of_its_own(renderer):
    out = two_views(renderer, PASSES)
    for name, channels in PASSES.items():
        array = np.asarray(out[name])
        assert array.shape == out[name].shape == (2, 6, 10, channels)
        assert array.dtype == out[name].dtype == {"image": "u1", "id": "i4"}.get(name, "f4")
        assert array.flags.c_contiguous
    values = {"normal": (0, 0, 1), "id": 1, "metallic": 0.3, "roughness": 0.7, "emission": (1, 2, 3)}
    for name, value in values.items():
        assert_allclose(out[name], np.broadcast_to(value, out[name].shape), atol=1e-5)


def test_dlpack_lends_the_devices_own_memory(renderer):
    depth = two_views(renderer)["depth"]
    device = (2, int(renderer.device[5:])) if renderer.device.startswith("cuda") else (1, 0)
    address, lent_on = address_and_device(depth.__dlpack__(stream=None))
    assert lent_on == depth.__dlpack_device__() == device
    assert address % 64 == 0
    assert address_and_device(depth[-1].__dlpack__()) == (address + 6 * 10 * 4, device)
    copied, copied_to = address_and_device(depth.__dlpack__(dl_device=(1, 0), copy=True))
    assert copied != address and copied_to == (1, 0)
    with pytest.raises(BufferError):
        depth.__dlpack__(dl_device=(2, 99))


def test_a_result_outlives_its_renderer_and_later_renders(renderer):
    own = ct.Renderer(renderer.device)
    depth = two_views(own)["depth"]
    own.render(ct.Scene(card(translate=[0, 0, 1])), passes=["depth"])
    del own
    gc.collect()
    assert_allclose([np.asarray(view).mean() for view in depth], [2, 3])
    assert_array_equal(pickle.loads(pickle.dumps(depth)), depth)


def test_numpy_copies_only_when_it_is_asked_to(cpu):
    depth = two_views(cpu)["depth"]
    assert np.shares_memory(np.asarray(depth), np.from_dlpack(depth))
    assert not np.shares_memory(np.array(depth), np.asarray(depth))


def test_a_notebook_shows_the_views_side_by_side(cpu):
    out = two_views(cpu, PASSES)
    assert repr(out["normal"]) == "<cutrace.Array: normal, 2 x 6 x 10 x 3 float32 on cpu>"
    for shown in out, *out.values():
        assert struct.unpack(">4s12xII", shown._repr_png_()[:24]) == (b"\x89PNG", 20, 6)
    assert struct.unpack(">16xII", out["image"][0]._repr_png_()[:24]) == (10, 6)
