"""Cameras, times, environments and the renderer's cache."""

import os

import cutrace as ct
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import ROCKET, ROOT, SQUARE, card, shoot

FRONT = ct.orbit(0, 0, 2, up="y")


def test_orbit_goes_anticlockwise_from_the_front():
    matrices = ct.orbit([0, 90, 0], [0, 0, 90], 2)
    assert_allclose(matrices[:, :3, 3], [(0, -2, 0), (2, 0, 0), (0, 0, 2)], atol=1e-12)
    assert_allclose(matrices[:, :3, 2] * 2, matrices[:, :3, 3])
    assert_allclose(np.linalg.det(matrices), 1)
    assert_allclose(FRONT[0, :3], [(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 2)], atol=1e-12)


def test_intrinsics_take_each_point_to_its_pixel(renderer):
    intrinsics = np.array([[60, 0, 3.25], [0, 45, 5.5], [0, 0, 1]])
    to_world = ct.orbit(20, 10, 2, up="y")[0] * [1, -1, -1, 1]
    (points,) = shoot(renderer, card(), "position", ct.Cameras(to_world, K=intrinsics, axes="opencv"), size=(12, 8))
    seen = (points - to_world[:3, 3]) @ to_world[:3, :3] @ intrinsics.T
    assert_allclose(seen[..., :2] / seen[..., 2:], np.indices((12, 8)).T + 0.5, atol=1e-3)


@pytest.mark.parametrize("shutter", [0, 1e-4])
@pytest.mark.parametrize("cameras", [None, ct.Cameras(FRONT, height=0.5)])
def test_each_view_has_its_time(renderer, cameras, shutter):
    keys = card(translate={"keys": [[0, [0, 0, 0]], [1, [0, 0, 1]]]}) | {
        "animation": {"duration": 1, "shutter": shutter}
    }
    times = np.array([0.75, 0.25, 0.25, 0])
    assert_allclose(shoot(renderer, keys, "depth", cameras, time=times).mean((1, 2, 3)), 2 - times, atol=1e-4)


def test_an_environment_holds_for_one_call(renderer):
    scene, pixels = ct.Scene(card()), np.full((4, 8, 3), (0, 4, 0), "f4")
    red, green = {"type": "constant", "color": [2, 0, 0]}, {"type": "image", "image": pixels}

    def colors(environment):
        return shoot(renderer, scene, environment=environment).mean((1, 2))[:, :3]

    assert_allclose(colors([red, green, ct.Environment(red)]), [(1, 0, 0), (0, 2, 0), (1, 0, 0)], rtol=0.01)
    pixels *= 2
    assert_allclose(colors(green), [(0, 4, 0)], rtol=0.01)
    assert_allclose(colors(None), 0.5, rtol=0.01)


def test_a_rotation_is_that_of_a_scene_file(cpu):
    sky = {"type": "image", "image": np.random.default_rng(1).uniform(size=(4, 8, 3))}
    want = shoot(cpu, {"environment": sky | {"rotate": 70}}, size=8, spp=1)
    for given in sky | {"rotate": 70}, ct.Environment(sky | {"rotate": 30}).rotated(40):
        assert_allclose(shoot(cpu, {}, size=8, spp=1, environment=given), want, atol=1e-4)


@pytest.mark.parametrize("cache_bytes", [0, 1 << 30])
def test_a_picture_does_not_depend_on_earlier_calls(renderer, cache_bytes):
    jobs = [
        (ct.load(ROCKET, normalize=True), {"size": (24, 16), "transparent": True, "seed": 3}),
        (ct.load(ROOT / "scenes/cornell.json"), {"size": 8, "max_bounces": 1, "name": "albedo"}),
        (ct.Scene(card()), {"environment": {"type": "gradient"}, "name": "image", "tonemap": "agx"}),
    ]
    wanted = [shoot(ct.Renderer(renderer.device), scene, spp=2, **options) for scene, options in jobs]
    reused = ct.Renderer(renderer.device, cache_bytes=cache_bytes)
    for i in 0, 1, 2, 0, 2, 1, 1:
        assert_array_equal(shoot(reused, jobs[i][0], spp=2, **jobs[i][1]), wanted[i])


def test_scenes_stay_within_the_budget_and_go_with_their_last_reference(cpu):
    scenes = [ct.Scene(card()) for _ in range(4)]
    shoot(cpu, scenes[0])
    each = cpu.cached_bytes
    small = ct.Renderer("cpu", cache_bytes=2 * each)
    for scene in scenes:
        shoot(cpu, scene), shoot(small, scene)
    assert (cpu.cached_bytes, small.cached_bytes) == (4 * each, 2 * each)
    del scenes[:3]
    shoot(cpu, scene)
    assert cpu.cached_bytes == each


@pytest.mark.parametrize("lens", [{"fov": 30}, {"height": 3}, {"aperture": 1.5, "focus_distance": 1}])
def test_skipping_empty_tiles_changes_no_pixel(cpu, lens):
    keys, cameras = card(translate=[0.3, 0, 0]), ct.Cameras(ct.orbit([0, 50, 200], 20, 5, up="y"), **lens)
    # Tiles are skipped only in a scene of meshes. This sphere is out of sight, and too small to be met.
    far = {"type": "sphere", "center": [0, 90, 0], "radius": 1e-4}
    scene, whole = ct.Scene(keys), ct.Scene(keys | {"objects": [*keys["objects"], far]})
    for positions in SQUARE, SQUARE * 0.5, SQUARE * 2:
        for each in scene, whole:
            each.update("card", positions=positions)
        for transparent in True, False:
            got, want = (
                shoot(cpu, each, "color", cameras, size=96, transparent=transparent) for each in (scene, whole)
            )
            assert_array_equal(got, want)


def test_views_beyond_one_batch_land_in_their_places(cpu):
    distances = np.array([2, 3, 4])
    cameras = ct.Cameras(ct.orbit(0, 0, distances, up="y"), height=40)
    depths = shoot(cpu, card(), "depth", cameras, size=1200, spp=1, transparent=True)
    assert_allclose(depths.max((1, 2, 3)), distances)


def test_plain_sampling_has_no_caustics_of_a_point(cpu):
    keys = card()
    keys["environment"] = {"type": "constant", "color": 0}
    keys["objects"] += [
        {"type": "box", "min": [-1, -1, 3], "max": [1, 1, 3.1], "material": {"type": "glass"}},
        {"type": "point_light", "position": [0, 0, 5], "intensity": 50},
    ]
    plain, auto = (shoot(cpu, keys, sampling=word, spp=16)[..., :3].mean() for word in ("plain", "auto"))
    assert plain == 0
    assert auto > 0.01
    with pytest.raises(ValueError, match="sampling must be"):
        shoot(cpu, keys, sampling="none")


def test_seeds_and_views_have_noise_of_their_own(cpu):
    scene, twice = ct.load(ROCKET, normalize=True), ct.Cameras(ct.orbit([0, 0], 0, 2))
    a, b, c = (shoot(cpu, scene, "color", twice, size=16, spp=1, seed=seed) for seed in (1, 1, 2))
    assert_array_equal(a, b)
    assert (a != c).any() and (a[0] != a[1]).any()


@pytest.mark.skipif("CUTRACE_OIDN" not in os.environ, reason="CUTRACE_OIDN does not name Open Image Denoise")
def test_denoising_lowers_the_error_of_each_view(cpu):
    scene = ct.load(ROOT / "scenes/cornell.json")
    truth = shoot(cpu, scene, "image", size=48, spp=256).astype(float)
    noisy, clean = (shoot(cpu, scene, "image", size=48, spp=2, time=[0, 0], denoise=on) for on in (False, True))
    assert (np.abs(clean - truth).mean((1, 2, 3)) < 0.6 * np.abs(noisy - truth).mean((1, 2, 3))).all()


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"size": (8, 0)}, ValueError, "the height must be from 1"),
        ({"size": 10**5}, ValueError, "from 1 to 65536"),
        ({"spp": 1.5}, TypeError, "spp must be a whole number"),
        ({"passes": ["colour"]}, ValueError, "some of color, image, depth"),
        ({"tonemap": "acs"}, ValueError, 'did you mean "aces"'),
        ({"time": [0, 1], "cameras": ct.Cameras(FRONT.repeat(3, 0))}, ValueError, "3 cameras and 2 times"),
        ({"cameras": FRONT}, TypeError, "must be Cameras"),
        ({"cameras": ct.Cameras(FRONT.transpose(0, 2, 1))}, ValueError, "is it transposed"),
        ({"environment": "sky.hdr"}, TypeError, "a dict or an Environment"),
        ({"environment": {"type": "image", "file": "sky.hdr"}}, ct.Error, "No such file"),
    ],
)
def test_wrong_arguments_are_named(cpu, options, kind, message):
    with pytest.raises(kind, match=message):
        cpu.render(ct.Scene(card()), **options)


@pytest.mark.parametrize("lens", [{"fov": [1, 2]}, {"fov": 9, "height": 1}, {"K": np.ones((3, 3))}, {"aperture": 1}])
def test_wrong_lenses_are_refused(lens):
    with pytest.raises(ValueError, match=next(iter(lens))):
        ct.Cameras(FRONT, **lens)
