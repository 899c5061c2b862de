"""Uses the page of `cutrace view` in headless Chromium. Without Chromium the exit status is 77."""

import json
import math
import sys
import unittest

from browser import CHROMIUM, Browser
from viewer import ViewTest, ball_scene, eventually


class PageTest(ViewTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)
        cls.browser.call("Network.enable")
        cls.browser.call("Runtime.enable")

    def setUp(self):
        super().setUp()
        self.viewer = self.view("ball.json", "--spp", 16)
        self.browser.events.clear()
        self.browser.open(self.viewer.url)

    def tearDown(self):
        self.assertEqual(self.on("failure", "textContent"), "")
        self.browser.call("Page.navigate", url="about:blank")
        for event in self.browser.events:
            self.assertNotEqual(event["method"], "Runtime.exceptionThrown", event)
            if event["method"] == "Network.requestWillBeSent":
                url = event["params"]["request"]["url"]
                self.assertTrue(url.startswith((self.viewer.url, "data:", "blob:")), url)

    def on(self, name, code):
        return self.browser.evaluate(f"document.getElementById('{name}').{code}")

    def choose(self, name, value):
        self.on(name, f"value = {json.dumps(value)}")
        self.on(name, "dispatchEvent(new Event('input'))")

    def await_middle(self, condition):
        """Waits until the red, green and blue in the middle of the picture meet the condition."""
        code = "getContext('2d').getImageData(24, 16, 1, 1).data.slice(0, 3).join()"
        eventually(lambda: condition(*map(int, self.on("picture", code).split(","))))

    def camera(self):
        return json.loads("{" + self.on("camera", "value") + "}")["camera"]

    def camera_after(self, action):
        before = self.camera()
        action()
        eventually(lambda: self.camera() != before)
        return self.camera()

    def test_the_mouse_moves_the_camera_that_a_scene_file_takes(self):
        camera = self.camera_after(lambda: self.browser.drag(100, 50))
        x, y, z = camera["position"]
        self.assertTrue(x < 0 < y and math.isclose(math.hypot(x, y, z), 5, rel_tol=1e-5), camera)
        self.assertEqual(camera["look_at"], [0, 0, 0])

        camera = self.camera_after(lambda: self.browser.mouse("mouseWheel", 640, 400, "none", deltaX=0, deltaY=-100))
        distance = math.hypot(*camera["position"])
        self.assertLess(distance, 4.9)

        camera = self.camera_after(lambda: self.browser.drag(0, 80, "right"))
        self.assertGreater(camera["look_at"][1], 0.1)
        self.assertAlmostEqual(math.dist(camera["position"], camera["look_at"]), distance, 4)

        eventually(lambda: self.on("status", "value").startswith("16 of 16 samples"))
        self.browser.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(self.folder))
        self.on("save-exr", "click()")
        eventually((self.folder / "ball.exr").exists)
        (self.folder / "moved.json").write_text(json.dumps(ball_scene() | {"camera": camera}))
        self.assert_rendered_as((self.folder / "ball.exr").read_bytes(), "moved.json")

        self.assertEqual(self.camera_after(lambda: self.on("reset", "click()"))["position"], [0, 0, 5])

    def test_the_controls_change_the_picture(self):
        self.await_middle(lambda r, g, b: 140 < r < 190 and g < 70)
        self.choose("exposure", -3)
        self.await_middle(lambda r, g, b: g < r < 80)
        self.choose("pass", "normal")
        self.await_middle(lambda r, g, b: 110 < r < 145 and b > 240)
        self.choose("time", 9)
        self.await_middle(lambda r, g, b: r + g + b < 10)

    def test_follows_the_file_and_shows_a_mistake_as_text(self):
        moved = self.camera_after(lambda: self.browser.drag(30, 0))
        markup = "<b id=bold>a</b>"
        self.write({markup: 1})
        eventually(lambda: markup in self.on("error", "innerText"))
        self.assertEqual(self.browser.evaluate("document.querySelectorAll('#bold').length"), 0)

        self.write(ball_scene((0.1, 0.8, 0.1)))
        self.await_middle(lambda r, g, b: g > 2 * r)
        self.assertEqual((self.on("error", "textContent"), self.camera()), ("", moved))
        camera = self.camera_after(lambda: self.write(ball_scene() | {"camera": {"position": [1, 2, 3]}}))
        self.assertEqual(camera["position"], [1, 2, 3])


if __name__ == "__main__":
    if not CHROMIUM:
        print("skipped: there is no Chromium")
        sys.exit(77)
    unittest.main()
