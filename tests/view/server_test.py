"""Asks the server of `cutrace view` what its page would, and what it must refuse."""

import json
import os
import signal
import socket
import struct
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from viewer import ViewTest, ball_scene, eventually


def png_size(image):
    return struct.unpack(">II", image[16:24])


class ServerTest(ViewTest):
    def finished(self, viewer, **request):
        """Returns the EXR that has all of its samples."""
        eventually(lambda: viewer.frame(seconds=0.01, **request)[0]["done"])
        return viewer.frame(format="exr", **request)[1]

    def test_steps_add_up_to_the_picture_of_the_command_line(self):
        viewer = self.view("ball.json", "--spp", 40, "--seed", 3)
        words = ["ball.json", "--spp", 40, "--seed", 3]
        self.assert_rendered_as(self.finished(viewer), *words)
        self.assert_rendered_as(self.finished(viewer, time=0.1), *words, "--time", 0.1)
        camera = {"position": [3, 2, 1], "height": 4}
        image = self.finished(viewer, camera=json.dumps(camera))
        self.write(ball_scene() | {"camera": camera})
        self.assert_rendered_as(image, *words)

    def test_a_preview_is_small_and_leaves_the_samples(self):
        viewer = self.view("ball.json", "--size", "400x200", "--spp", 2)
        self.finished(viewer)
        status, image = viewer.frame(preview=True, format="png", camera='{"position": [1, 1, 1]}')
        self.assertEqual((status["samples"], status["done"]), (1, False))
        self.assertLess(png_size(image)[0], 400)
        status, image = viewer.frame(format="png", exposure=1)
        self.assertEqual((status["samples"], png_size(image)), (2, (400, 200)))

    def test_each_pass_has_a_picture(self):
        viewer = self.view("ball.json", "--spp", 2)
        images = {name: viewer.frame(seconds=60, **{"pass": name})[1] for name in viewer.scene()["passes"]}
        self.assertEqual(images.pop("metallic"), images["emission"], "both are black")
        self.assertEqual(len(set(images.values())), 8)

    def test_a_change_ends_the_refinement(self):
        viewer = self.view("ball.json", "--spp", 1_000_000_000)
        epoch = viewer.frame()[0]["epoch"]
        with ThreadPoolExecutor() as pool:
            long_step = pool.submit(viewer.ask, epoch=epoch, seconds=50)
            self.assertRaises(TimeoutError, eventually, long_step.done, 0.2)
            viewer.frame(preview=True)
            self.assertEqual(long_step.result(30), (204, b""))

    @unittest.skipUnless(os.environ.get("CUTRACE_OIDN"), "CUTRACE_OIDN names no denoiser")
    def test_denoises_as_the_command_line_does(self):
        viewer = self.view("ball.json", "--spp", 16)
        image = viewer.frame(seconds=60, denoise=True, format="exr")[1]
        self.assert_rendered_as(image, "ball.json", "--denoise", "--time-limit", 60)

    def test_reloads_and_outlives_mistakes(self):
        (self.folder / "ball.json").write_bytes(b'{"film": \xff}')
        viewer = self.view("ball.json", "--spp", 16)
        self.assertIn("ball.json:1:", viewer.scene()["error"])
        self.assertEqual(viewer.ask()[0], 400)

        self.write(ball_scene() | {"objects": [{"type": "mesh", "file": "part.obj"}]})
        self.assertIn("part.obj", viewer.scene()["error"])
        for version, corner in enumerate(("1", "1.5"), 1):
            (self.folder / "part.obj").write_text(f"v 0 0 0\nv {corner} 0 0\nv 0 1 0\nf 1 2 3\n")
            eventually(lambda version=version: viewer.scene()["version"] == version)
            self.assert_rendered_as(image := self.finished(viewer), "ball.json")
        self.assertEqual([viewer.scene()[key] for key in ("version", "error")], [2, ""])

        (self.folder / "ball.json").unlink()
        self.assertIn("ball.json", viewer.scene()["error"])
        self.assertEqual(self.finished(viewer), image)

    def test_every_request_needs_the_token(self):
        viewer, other = self.view("ball.json"), self.view("ball.json")
        self.assertRegex(viewer.url, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        for name in ("", "page.js", "page.css", "scene", "frame?request={}"):
            self.assertEqual(viewer.get(viewer.base + name)[0], 200)
            for base in ("/", other.base, viewer.base[:-2] + "/", viewer.base[:-2] + "x/"):
                status, body = viewer.get(base + name)
                self.assertEqual(status, 403)
                self.assertNotIn(viewer.base.encode(), body)

    def test_serves_no_file(self):
        viewer = self.view("ball.json")
        for name in ("ball.json", "../ball.json", "%2e%2e/ball.json", f"{self.folder}/ball.json"):
            self.assertEqual(viewer.get(viewer.base + name)[0], 404)
        self.assertEqual(viewer.get(viewer.base, "DELETE")[0], 405)

    def test_listens_on_the_loopback_interface_only(self):
        viewer = self.view("ball.json")
        tables = Path(f"/proc/{viewer.process.pid}/net").glob("tcp*")
        addresses = [line.split()[1] for table in tables for line in table.read_text().splitlines() if " 0A " in line]
        port = f":{viewer.port:04X}"
        self.assertEqual([address for address in addresses if address.endswith(port)], ["0100007F" + port])

    def test_a_wrong_request_is_told_why(self):
        viewer = self.view("ball.json")
        for request, cause in (
            ({"camera": '{"position": [0, 0, 0]}'}, b"camera:1:"),
            ({"time": -1}, b"the time must be"),
            ({"time": "noon"}, b"number"),
            ({"pass": "z"}, b"no pass 'z'"),
            ({"format": "mp4"}, b"video"),
        ):
            status, body = viewer.ask(**request)
            self.assertEqual(status, 400)
            self.assertIn(cause, body)
            viewer.frame()

    def test_a_wrong_command_ends_at_once(self):
        port = self.view("ball.json").port
        for words, status, cause in (
            (["ball.json", "--port", port], 1, f"cannot listen on port {port}: Address already in use"),
            (["ball.json", "--port", 65536], 2, "--port takes"),
            (["bal.json"], 1, "bal.json: cannot read"),
            (["ball.json", "a.obj"], 2, "must be the only input"),
        ):
            outcome = self.run_program("view", *words, "--device", "cpu")
            self.assertEqual((outcome.returncode, outcome.stdout), (status, ""))
            self.assertIn(cause, outcome.stderr)

    def test_ends_at_an_interrupt_and_frees_its_port(self):
        viewer = self.view("ball.json")
        with socket.create_connection(("127.0.0.1", viewer.port)):
            viewer.process.send_signal(signal.SIGINT)
            self.assertEqual(viewer.process.wait(30), 130)
        self.assertEqual(self.view("ball.json", "--port", viewer.port).port, viewer.port)


if __name__ == "__main__":
    unittest.main()
