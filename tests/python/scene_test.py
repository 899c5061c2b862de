"""Scenes from dicts and files."""

import pickle
from pathlib import Path

import cutrace as ct
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import HALVES, ROCKET, ROOT, SQUARE, card, command, shoot


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize(
    "form", [np.asfortranarray, np.ndarray.tolist, OnlyDlpack, lambda array: array.astype(">" + array.dtype.kind + "2")]
)
def test_arrays_come_in_any_form(cpu, form):
    assert_allclose(shoot(cpu, card(positions=form(SQUARE), triangles=form(HALVES)), "depth"), 2)


def test_a_scene_keeps_its_own_copy(cpu):
    positions = SQUARE.astype("f4")
    scene = ct.Scene(card(positions=positions))
    positions[:] = 9
    scene.update("card", translate=np.array([0, 0, 0.5]))
    assert_allclose(shoot(cpu, scene, "depth"), 1.5)


@pytest.mark.parametrize(("texel", "dtype"), [(188, "u1"), (188 * 257, "u2"), (0.5029, "f8")])
@pytest.mark.parametrize("shape", [(2, 1), (2, 1, 1), (2, 1, 3)])
def test_integer_texels_are_srgb_and_the_top_row_is_first(cpu, texel, dtype, shape):
    image = np.zeros(shape, dtype)
    image[0] = texel
    (albedo,) = shoot(cpu, card({"image": image, "filter": "nearest"}), "albedo")
    assert_allclose(albedo[:4], 0.5029, atol=2e-3)
    assert_allclose(albedo[4:], 0)


def test_vertex_colors_in_bytes_are_srgb(cpu):
    albedo = shoot(cpu, card(1, colors=np.full((4, 3), (188, 0, 255), "u1")), "albedo")
    assert_allclose(albedo.mean((0, 1, 2)), (0.5029, 0, 1), atol=4e-3)


def test_a_mesh_may_be_empty_until_it_is_updated(cpu):
    scene = ct.Scene(card(triangles=np.zeros((0, 3), int)))
    assert not shoot(cpu, scene, "id").any()
    scene.update("card", triangles=HALVES)
    assert_array_equal(shoot(cpu, scene, "id"), 1)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (card(triangles=HALVES + 1), "row 1 holds 4, where a number from 0 to 3"),
        (card(triangles=HALVES - 1), "row 0 holds -1"),
        (card(triangles=HALVES / 1), "array of integers"),
        (card(positions=SQUARE * np.nan), "row 0 holds -?nan"),
        (card(positions=SQUARE[:, :2]), r"N x 3, found one of shape \(4, 2\)"),
        (card(normals=SQUARE[:3]), "3 of these for 4 positions"),
        (card(colors=np.full((4, 3), 255)), "from 0 to 1"),
        (card({"image": np.ones((2, 2, 5))}), "1 to 4 channels"),
        (card({"image": np.ones((0, 2, 3))}), "no pixels"),
        (card({"image": np.ones((2, 2, 3), int)}), "uint8, uint16 or floats"),
        (card({"image": np.full((2, 2), np.inf)}), "row 0, column 0 holds inf"),
        (card({"image": "wood.png"}), 'goes under "file"'),
        (card(position=[0, 0, 0]), 'did you mean "positions"'),
    ],
)
def test_wrong_keys_get_the_readers_message(keys, message):
    with pytest.raises(ct.Error, match=message):
        ct.Scene(keys)


@pytest.mark.parametrize("keys", [[], card(positions=SQUARE.astype(complex)), card(scale=object())])
def test_wrong_types_are_refused(keys):
    with pytest.raises(TypeError):
        ct.Scene(keys)


def test_new_vertices_are_a_refit_on_every_renderer(renderer, cpu):
    scene = ct.Scene(card(smooth=True))
    native = scene._native
    for depth in 2, 1.5, 1, 3:
        scene.update("card", positions=SQUARE + np.array([0, 0, 2 - depth]))
        for each in renderer, cpu:
            assert_allclose(shoot(each, scene, "depth"), depth, rtol=1e-6)
    scene.update("card", positions=SQUARE + SQUARE[:, [2, 2, 0]])
    assert_allclose(shoot(renderer, scene, "normal").mean((0, 1, 2)), (-(0.5**0.5), 0, 0.5**0.5), atol=1e-3)
    assert scene._native is native


def test_an_update_that_raises_changes_nothing(cpu):
    scene = ct.Scene(card(scale=[1, 1, 1e15]))
    for keys in {"positions": SQUARE[:3]}, {"positions": SQUARE + 1e17}, {"material": "absent"}:
        with pytest.raises(ct.Error):
            scene.update("card", **keys)
    with pytest.raises(ValueError, match=r"the names are \['card'\]"):
        scene.update("cart", scale=2)
    assert_allclose(shoot(cpu, scene, "depth"), 2)
    scene.update("card", scale=None, translate=[0, 0, 1])
    assert_allclose(shoot(cpu, scene, "depth"), 1)


def test_names_of_files_keep_their_folder(cpu, monkeypatch):
    monkeypatch.chdir(ROOT / "scenes")
    scene = ct.Scene(card({"file": Path("textures/wood.png")}))
    before = shoot(cpu, scene)
    monkeypatch.chdir(ROOT)
    scene.update("card", scale=1)
    assert_array_equal(shoot(cpu, scene), before)
    assert_array_equal(shoot(cpu, pickle.loads(pickle.dumps(scene))), before)


@pytest.mark.parametrize("size", [(32, 18), (16, 40)])
def test_a_model_is_staged_as_by_the_command(cpu, size):
    words = "--size", "{}x{}".format(*size), "--spp", 1, "--device", "cpu", "--aov", "depth", "--aov-format", "npy"
    assert command(ROCKET, *words, "-o", "out.png").returncode == 0
    assert_array_equal(shoot(cpu, ct.load(ROCKET), "depth", size=size, spp=1)[0, ..., 0], np.load("out.depth.npy"))


def test_a_normalised_model_has_z_up(renderer):
    Path("post.obj").write_text("v 5 0 1\nv 7 0 1\nv 7 4 1\nv 5 4 1\nf 1 2 3 4\n")
    cameras = ct.Cameras(ct.orbit(0, 0, 2), height=1)
    out = renderer.render(ct.load("post.obj", normalize=True), cameras, size=8, spp=1, passes=["position", "normal"])
    assert_allclose(out["position"][0, 0, 2], (-3 / 16, 0, 7 / 16), atol=1e-5)
    assert_allclose(out["normal"][0, 0, 2], (0, -1, 0), atol=1e-5)


def test_bytes_are_their_file(cpu):
    scene = ct.load(ROCKET.read_bytes(), format="glb", normalize=True)
    want = shoot(cpu, ct.load(ROCKET, normalize=True), size=16, spp=2)
    for each in scene, pickle.loads(pickle.dumps(scene)):
        assert_array_equal(shoot(cpu, each, size=16, spp=2), want)


@pytest.mark.parametrize("format", ["glb", "fbx", "json"])
def test_a_damaged_file_raises_the_commands_message(format):
    Path(f"bytes.{format}").write_bytes(data := ROCKET.read_bytes()[:999])
    with pytest.raises(ct.Error) as raised:
        ct.load(data, format=format)
    assert str(raised.value) in command(f"bytes.{format}").stderr


def test_a_name_need_not_be_utf8():
    with pytest.raises(ct.Error, match=r"caf\\xe9.obj"):
        ct.load("caf\udce9.obj")


def test_a_missing_file_of_a_model_warns_at_the_callers_line():
    with pytest.warns(ct.CutraceWarning, match="^bytes.obj: .*gone.mtl") as heard:
        scene = ct.load(b"mtllib gone.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", format="obj")
    assert [str(warning.message) for warning in heard] == scene.warnings
    assert heard[0].filename == __file__
