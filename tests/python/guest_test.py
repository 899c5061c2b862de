"""The module among threads, signals and forks."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import cutrace as ct
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import SQUARE, card, run_python, shoot

ENDLESS = {"size": 64, "spp": 10**9}
IN_CHILD = """
import multiprocessing, warnings
warnings.simplefilter("ignore", DeprecationWarning)
def in_child(function):
    def report():
        try:
            print(function(), flush=True)
        except ct.Error as error:
            print(error, flush=True)
    (child := multiprocessing.get_context("fork").Process(target=report, daemon=True)).start()
    child.join(60)
    assert child.exitcode == 0
"""


def test_importing_loads_neither_numpy_nor_assimp():
    code = "import sys, cutrace; print('numpy' in sys.modules, 'assimp' in open('/proc/self/maps').read())"
    assert run_python(f"os.execv(sys.executable, [sys.executable, '-B', '-c', {code!r}])") == "False False\n"


def test_a_step_leaves_nothing_for_the_garbage_collector(cpu):
    """Arrays in a cycle would pile up between its runs."""

    def step():
        scene = ct.Scene(card({"image": np.ones((4, 4, 3))}))
        scene.update("card", positions=SQUARE * 2)
        shoot(
            cpu, scene, cameras=ct.Cameras(ct.orbit(0, 0, 2)), environment={"type": "image", "image": np.ones((2, 4))}
        )

    step()
    gc.collect()
    gc.disable()
    try:
        step()
        assert gc.collect() == 0
    finally:
        gc.enable()


def test_other_threads_run_and_progress_can_end_a_render(cpu):
    ticked, fractions = threading.Event(), []

    def progress(fraction):
        fractions.append(fraction)
        if len(fractions) == 1:
            threading.Timer(0.02, ticked.set).start()
        if ticked.is_set():
            raise LookupError

    scene = ct.Scene(card())
    with pytest.raises(LookupError):
        cpu.render(scene, progress=progress, **ENDLESS)
    assert fractions == sorted(fractions) and 0 < fractions[-1] < 1
    assert_allclose(shoot(cpu, scene, "depth", progress=fractions.append), 2)
    assert fractions[-1] == 1


def test_progress_cannot_deadlock_its_own_render(cpu):
    scene = ct.Scene(card())
    with pytest.raises(ct.Error, match="from `progress`"):
        cpu.render(scene, progress=lambda _: scene.update("card", positions=SQUARE), **ENDLESS)


def test_ctrl_c_from_another_thread_ends_a_render():
    code = f"""
import signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
renderer, scene = ct.Renderer("cpu"), ct.Scene(card())
threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    renderer.render(scene, **{ENDLESS})
except KeyboardInterrupt:
    print(shoot(renderer, scene, "depth").mean())
"""
    assert run_python(code) == "2.0\n"


def test_threads_share_a_renderer_and_a_scene_that_changes(cpu):
    scene, renderers = ct.Scene(card()), [cpu, cpu, ct.Renderer("cpu")]
    with ThreadPoolExecutor(3) as pool:
        pictures = [pool.submit(shoot, renderers[i % 3], scene, "depth") for i in range(150)]
        for i in range(150):
            scene.update("card", positions=SQUARE + np.array([0, 0, i % 2]))
    assert all(np.unique(picture.result()).tolist() in ([1], [2]) for picture in pictures)


def test_python_exits_while_a_daemon_thread_renders():
    code = f"""
import threading
began = threading.Event()
options = {ENDLESS} | {{"progress": lambda _: began.set()}}
threading.Thread(target=ct.Renderer("cpu").render, args=[ct.Scene(card())], kwargs=options, daemon=True).start()
print(began.wait(60))
"""
    assert run_python(code) == "True\n"


def test_a_forked_child_renders_the_same_on_all_threads():
    code = """
renderer, scene = ct.Renderer("cpu"), ct.load(ROCKET)
def picture():
    return shoot(renderer, scene, size=128, spp=16).tobytes()
def threads():
    return len(os.listdir("/proc/self/task"))
want = picture()
in_child(lambda: (picture() == want, threads() > 1 or len(os.sched_getaffinity(0)) == 1))
print(picture() == want)
"""
    assert run_python(IN_CHILD + code) == "(True, True)\nTrue\n"


def test_a_child_that_was_forked_during_a_render_says_so():
    code = f"""
renderer = ct.Renderer("cpu")
renderer.render(ct.Scene(card()), progress=lambda _: sys.exit(in_child(lambda: ct.Scene(card()))), **{ENDLESS})
"""
    assert "forked while cutrace was at work" in run_python(IN_CHILD + code)


@pytest.mark.gpu
def test_a_forked_child_is_told_why_it_has_no_gpu(gpu):
    code = """
held = {"renderer": ct.Renderer("cuda")}
held["color"] = held["renderer"].render(scene := ct.Scene(card()))["color"]
in_child(lambda: held["renderer"].render(scene))
in_child(lambda: np.asarray(held["color"]))
in_child(lambda: ct.Renderer("cuda"))
in_child(lambda: (held.clear(), shoot(ct.Renderer("cpu"), scene, "depth").mean())[1])
"""
    *refusals, on_cpu = run_python(IN_CHILD + code).splitlines()
    assert len(refusals) == 3 and all("forked" in line and "spawn" in line for line in refusals)
    assert on_cpu == "2.0"
