"""Times drags in the page of `cutrace view`, and follows the memory of the server and the page.

Usage: time_drags.py SCENE [DRAGS]

The time runs from the mouse's event until the browser's next frame after the new picture is drawn. Every tenth drag
follows a rest, and so interrupts a refinement.
"""

import contextlib
import random
import re
import statistics
import sys
import time
from pathlib import Path

from browser import Browser
from viewer import Viewer

STOPWATCH = """
{
  const draw = CanvasRenderingContext2D.prototype.drawImage;
  let drawn = null;
  CanvasRenderingContext2D.prototype.drawImage = function (image, ...rest) {
    draw.call(this, image, ...rest);
    drawn?.(image.width);
  };
  addEventListener("pointermove", (event) => {
    if (event.buttons === 0) return;
    window.drag = new Promise((resolve) => {
      drawn = (width) => requestAnimationFrame(() => resolve([performance.now() - event.timeStamp, width]));
    });
  });
}
"""


def megabytes(pid):
    """The resident memory of a process and its descendants, without files that they have mapped."""
    process = Path(f"/proc/{pid}")
    own = sum(map(int, re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", (process / "status").read_text()))) / 1e3
    children = " ".join(file.read_text() for file in process.glob("task/*/children"))
    return own + sum(map(megabytes, children.split()))


def report_memory(viewer, browser, drags):
    browser.call("HeapProfiler.collectGarbage")
    heap = browser.call("Runtime.getHeapUsage")["usedSize"] / 1e6
    server, whole = megabytes(viewer.process.pid), megabytes(browser.process.pid)
    print(
        f"after {drags:4} drags: server {server:.1f} MB, browser {whole:.0f} MB, page's heap {heap:.2f} MB", flush=True
    )


def main(scene, drags="1000"):
    with contextlib.closing(Viewer(scene)) as viewer, contextlib.closing(Browser()) as browser:
        browser.open(viewer.url)
        browser.evaluate(STOPWATCH)
        results = []
        for drag in range(int(drags)):
            if drag % 10 == 0:
                time.sleep(random.uniform(0.3, 0.9))
            browser.drag(-25 if drag % 8 < 4 else 25, 0)
            results.append(browser.evaluate("window.drag"))
            if (drag + 1) % 100 == 0:
                report_memory(viewer, browser, drag + 1)
    for name, part in ("all drags", results), ("after a rest", results[::10]):
        times, widths = map(sorted, zip(*part, strict=True))
        print(
            f"{name}: median {statistics.median(times):.0f} ms, 99 in 100 within {times[len(times) * 99 // 100]:.0f},",
            f"slowest {times[-1]:.0f}; the median preview is {statistics.median(widths):.0f} pixels wide",
        )


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 1 else sys.exit(__doc__)
