"""The examples, the manual's code, and PyTorch."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest
from support import ROCKET, ROOT

TORCH_PYTHON = os.environ.get("CUTRACE_TORCH_PYTHON")
needs_torch = pytest.mark.skipif(not TORCH_PYTHON, reason="CUTRACE_TORCH_PYTHON names no Python that has PyTorch")


def run(python, script, *words):
    return subprocess.run([python, "-B", ROOT / script, *words], stdout=subprocess.PIPE, text=True, check=True).stdout


def test_the_flag_waves():
    run(sys.executable, "examples/python/deforming_mesh.py")
    alpha = np.load("flag.npy")[..., 3] / 255
    assert 0.2 < alpha.mean() < 0.8
    assert (np.abs(np.diff(alpha, axis=0)).mean((1, 2)) > 0.002).all()


def test_relighting_changes_the_light_and_not_the_maps():
    run(sys.executable, "examples/python/relighting.py", ROCKET)
    with np.load("relighting.npz") as passes:
        light, albedo = (passes[name][..., :3].mean((1, 2, 3)) for name in ("color", "albedo"))
    assert light.max() > 2 * light.min() and albedo.max() < 1.01 * albedo.min()


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_code_runs(page, tmp_path):
    (tmp_path / "scenes").symlink_to(ROOT / "scenes")
    blocks = re.findall(r"^```python\n(.*?)^```$", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


@needs_torch
@pytest.mark.torch
def test_a_network_learns_from_views_that_workers_render():
    losses = [
        float(line.split()[-1]) for line in run(TORCH_PYTHON, "examples/python/torch_dataset.py", ROCKET).splitlines()
    ]
    assert len(losses) == 12 and min(losses[6:]) < losses[0]


@needs_torch
@pytest.mark.torch
def test_pytorch_on_the_cpu():
    assert run(TORCH_PYTHON, "tests/python/with_torch.py", "cpu").count("passed") == 2


@needs_torch
@pytest.mark.gpu
def test_pytorch_on_a_gpu(gpu):
    assert run(TORCH_PYTHON, "tests/python/with_torch.py", gpu.device).count("passed") == 4
