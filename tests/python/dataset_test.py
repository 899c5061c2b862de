"""Data sets, and the plans of their models."""

import json
import shutil
from pathlib import Path

import cutrace as ct
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import ROCKET, ROOT, shoot

SMALL = {"size": (24, 16), "spp": 2, "device": "cpu"}
SKY = ROOT / "scenes/textures/wood.png"


def frames_of(folder):
    return json.loads(Path(folder, "transforms.json").read_text())["frames"]


def random_views(name, rng):
    return {"cameras": ct.Cameras(ct.orbit(rng.uniform(0, 360, len(name)), 10, 2))}


def copies(*names):
    return {name: shutil.copy(ROCKET, f"{index}.glb") for index, name in enumerate(names)}


def test_options_are_keywords_and_a_bad_model_is_a_line():
    Path("#cut.glb").write_text("glTF")
    lines = ct.dataset([ROCKET, "#cut.glb", "#absent.obj"], "out", views=2, aov=["depth", "id"], mesh=True, **SMALL)
    assert sorted(line["status"] for line in lines) == ["failed", "failed", "ok"]
    assert {"001.png", "001.id.exr", "mesh.ply"} <= {file.name for file in Path("out/rocket").iterdir()}


@pytest.mark.parametrize("lens", [{"fov": 35}, {"height": 1.2}, {"K": [[30, 0, 10], [0, 25, 9], [0, 0, 1]]}])
def test_a_plans_cameras_see_what_render_sees(cpu, lens):
    cameras = ct.Cameras(ct.orbit([0, 120], 20, 2), **lens)
    ct.dataset(ROCKET, "out", cameras=cameras, aov="position", aov_format="npy", **SMALL)
    want = shoot(cpu, ct.load(ROCKET, normalize=True), "position", cameras, size=SMALL["size"], spp=1)
    assert want.any()
    assert_allclose([np.load(f"out/rocket/00{view}.position.npy") for view in (0, 1)], want, atol=1e-4)


def test_each_frame_has_its_plans_time_and_environment():
    black, image = {"type": "constant", "color": 0}, {"type": "image", "file": SKY, "rotate": 30}
    plan = {
        "cameras": ct.Cameras(ct.orbit(0, 0, 2)),
        "time": [0, 1, 2],
        "environment": [black, image, {"type": "studio"}],
    }
    ct.dataset([ROCKET], "out", plan=lambda name, rng: plan, **SMALL)
    got = [
        (frame["time"], frame["lighting"]["environment"], frame["lighting"]["rotate"])
        for frame in frames_of("out/rocket")
    ]
    assert got == [(0, [0, 0, 0], 0), (1, SKY.name, 30), (2, {"type": "studio", "rotate": 0}, 0)]


def test_shards_draw_as_one_run_does_and_ask_only_for_their_own():
    models, asked = copies("a", "b b", "c/é"), []
    ct.dataset(models, "whole", plan=random_views, **SMALL)
    for shard in 1, 0:
        ct.dataset(
            models,
            "parts",
            plan=lambda *given: asked.append(given[0]) or random_views(*given),
            shard=(shard, 2),
            **SMALL,
        )
    assert asked[0] == "b b" and sorted(asked) == sorted(models)
    for name in models:
        assert len(frames_of(f"whole/{name}")) == len(name)
        assert frames_of(f"whole/{name}") == frames_of(f"parts/{name}")
    assert frames_of("whole/b b")[0]["transform_matrix"] != frames_of("whole/a")[0]["transform_matrix"]


def test_a_run_goes_on_after_its_plan_raised_and_refuses_another_plan():
    models = copies("a", "b")
    ct.dataset({"a": models["a"]}, "out", plan=random_views, **SMALL)
    written = Path("out/a/000.png").stat().st_mtime_ns
    with pytest.raises(KeyError):
        ct.dataset(models, "out", plan=lambda name, rng: {"a": random_views}[name](name, rng), **SMALL)
    assert [line["status"] for line in ct.dataset(models, "out", plan=random_views, **SMALL)] == ["ok", "ok"]

    def other(name, rng):
        return random_views(name, rng) | {"environment": {"type": "constant", "color": 1}}

    with pytest.raises(ct.Error, match="other settings"):
        ct.dataset(models, "out", plan=other, **SMALL)
    assert Path("out/a/000.png").stat().st_mtime_ns == written
    with pytest.warns(ct.CutraceWarning, match="rendered again"):
        ct.dataset(models, "out", plan=other, replace=True, **SMALL)
    assert frames_of("out/a")[0]["lighting"]["environment"] == [1, 1, 1]


@pytest.mark.parametrize(
    ("more", "options", "kind", "message"),
    [
        ({}, {"view": 3}, ValueError, "view"),
        ({}, {"views": 3}, ValueError, "give a plan or --views"),
        ({"cameras": None}, {}, TypeError, "the plan for rocket"),
        ({"times": 1}, {}, ValueError, "times"),
        ({"time": -1}, {}, ct.Error, "the plan for rocket.*time is -1"),
        ({"environment": {"type": "gradient"}}, {}, ValueError, "constant with a color"),
        ({"environment": {"type": "image", "file": "gone.hdr"}}, {}, ct.Error, "gone.hdr"),
    ],
)
def test_a_wrong_call_raises(more, options, kind, message):
    with pytest.raises(kind, match=message):
        ct.dataset([ROCKET], "out", plan=lambda *given: random_views(*given) | more, **SMALL, **options)
