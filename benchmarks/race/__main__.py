"""Races cutrace against Mitsuba 3, and prints how long each takes to reach the same error."""

import argparse
import os
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from . import RaceError, renderers
from .measure import Result, race
from .plot import plot
from .scene import read_scene
from .table import table

SCENES = ["cornell", "sphere-room", "solar-system", "showroom:clay"]
PIXELS = {"cpu": 50_000, "cuda": 1_000_000}
# Mitsuba's sampler takes only squares.
SAMPLE_COUNTS = [4, 16, 64, 256, 1024, 4096]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("benchmarks/race/run", description=__doc__)
    parser.add_argument("cutrace", type=Path, help="the program")
    parser.add_argument(
        "scenes",
        nargs="*",
        default=SCENES,
        help=f"files, or names in scenes/; with :clay, every surface is flat and grey ({' '.join(SCENES)})",
    )
    parser.add_argument("--device", choices=PIXELS, default="cpu", help="for both renderers (cpu)")
    parser.add_argument("--pixels", type=int, help="in a picture (50000, or 1000000 with cuda)")
    parser.add_argument("--spp", type=int, choices=SAMPLE_COUNTS[1:], default=1024, help="of the longest render (1024)")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="a .png or .svg of error against time")
    arguments = parser.parse_intermixed_args()
    if not arguments.cutrace.is_file():
        parser.error(f"there is no program {arguments.cutrace}")
    if arguments.pixels is not None and arguments.pixels < 4096:
        parser.error("--pixels must be at least 4096")
    if arguments.plot and not (arguments.plot.parent.is_dir() and arguments.plot.suffix in (".png", ".svg")):
        parser.error("--plot must name a .png or .svg in a folder that exists")
    return arguments


def race_scene(word: str, arguments: argparse.Namespace, scratch: Path) -> Result:
    print(f"Racing {word}", file=sys.stderr)
    scene = read_scene(word, arguments.pixels or PIXELS[arguments.device], scratch)
    cutrace = renderers.cutrace(arguments.cutrace.resolve(), scene, arguments.device)
    cutrace(1, 0)  # It reports a mistake in the file better than the translation would.
    return race(scene.name, cutrace, renderers.mitsuba(scene), [spp for spp in SAMPLE_COUNTS if spp <= arguments.spp])


def main() -> None:
    arguments = parse_arguments()
    renderers.start_mitsuba(arguments.device)
    with tempfile.TemporaryDirectory() as scratch:
        results = [race_scene(word, arguments, Path(scratch)) for word in arguments.scenes]
    print(table(results))
    if arguments.plot:
        machine = "one GPU" if arguments.device == "cuda" else f"{len(os.sched_getaffinity(0))} CPU cores"
        plot(results, f"Mitsuba {version('mitsuba')}", machine, arguments.plot)


if __name__ == "__main__":
    try:
        main()
    except RaceError as error:
        sys.exit(f"race: {error}")
