"""Runs `cutrace view` as a user would. CUTRACE_PROGRAM names the program."""

import http.client
import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from urllib.parse import quote, urlsplit

PROGRAM = Path(os.environ.get("CUTRACE_PROGRAM", "build/cutrace")).resolve()


def ball_scene(color=(0.8, 0.1, 0.1)):
    """A ball that rolls out of the middle of the picture within a second."""
    center = {"keys": [[0, [0, 0, 0]], [1, [9, 0, 0]]]}
    return {
        "film": {"width": 48, "height": 32, "spp": 16},
        "animation": {"duration": 1, "fps": 10},
        "camera": {"position": [0, 0, 5], "fov": 40},
        "environment": {"type": "constant", "color": 0.5},
        "objects": [{"type": "sphere", "center": center, "material": {"type": "diffuse", "color": color}}],
    }


def eventually(condition, seconds=60):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("the condition did not come true")
        time.sleep(0.01)
    return value


class Viewer:
    def __init__(self, *words, folder=None):
        self.process = subprocess.Popen([PROGRAM, "view", "-q", *map(str, words)], cwd=folder, stdout=subprocess.PIPE)
        self.url = self.process.stdout.readline().decode().strip()
        self.port, self.base = urlsplit(self.url).port, urlsplit(self.url).path
        assert self.port, "it printed no address"

    def close(self):
        self.process.kill()
        self.process.communicate()

    def get(self, path, method="GET"):
        """Returns the status and the body."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, path)
        response = connection.getresponse()
        answer = response.status, response.read()
        connection.close()
        return answer

    def scene(self):
        return json.loads(self.get(self.base + "scene")[1])

    def ask(self, **request):
        return self.get(f"{self.base}frame?request={quote(json.dumps(request))}")

    def frame(self, **request):
        """Returns the frame's status and its image file."""
        code, body = self.ask(**request)
        assert code == 200, (code, body)
        status, image = body.split(b"\n", 1)
        return json.loads(status), image


class ViewTest(unittest.TestCase):
    """Has a folder that holds ball.json."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.write(ball_scene())

    def write(self, scene):
        (self.folder / "ball.json").write_text(json.dumps(scene))

    def view(self, *words):
        viewer = Viewer(*words, "--device", "cpu", folder=self.folder)
        self.addCleanup(viewer.close)
        return viewer

    def run_program(self, *words):
        return subprocess.run([PROGRAM, *map(str, words)], cwd=self.folder, capture_output=True, text=True, timeout=60)

    def assert_rendered_as(self, image, *words):
        """An EXR's bytes hold the picture that the command line makes of the words."""
        (self.folder / "got.exr").write_bytes(image)
        self.assertEqual(self.run_program(*words, "--device", "cpu", "-o", "want.exr").returncode, 0)
        lines = self.run_program("diff", "got.exr", "want.exr").stdout.splitlines()
        [error] = [float(line.split()[2]) for line in lines if line.startswith("relative MSE")]
        self.assertLess(error, 1e-9)
