"""Runs `cutrace dataset`, and answers its questions for each model's plan."""

from __future__ import annotations

import collections
import contextlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from . import _core
from ._cameras import Cameras
from ._messages import warn
from ._plans import answer
from ._program import program
from ._renderer import sides_of

if TYPE_CHECKING:
    from numpy.random import Generator

    AnyPath = str | os.PathLike[str]
    Plan = Callable[[str, Generator], Mapping[str, Any]]

EXIT_FAILED, EXIT_USAGE = 1, 2
SEPARATORS = {"shard": "/", "elevation": ":", "distance": ":", "fov": ":", "splits": ":"}
WARNING = "cutrace: warning: "


def _words(options: Mapping[str, Any]) -> list[str]:
    words = []
    for name, value in options.items():
        if value is None or value is False:
            continue
        if isinstance(value, Mapping):
            value = [f"{key}={item}" for key, item in value.items()]
        if name == "size" and not isinstance(value, str):
            value = "{}x{}".format(*sides_of(value))
        elif isinstance(value, Iterable) and not isinstance(value, str):
            value = SEPARATORS.get(name, ",").join(map(str, value))
        words.append(f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}"))
    return words


def _list_text(models: AnyPath | Iterable[AnyPath] | Mapping[str, AnyPath]) -> bytes:
    """The models as a file for --list. Its quotes keep the blanks at the ends of a name."""
    if isinstance(models, str | os.PathLike):
        models = [models]
    rows: list[tuple[AnyPath, ...]] = (
        [(path, name) for name, path in models.items()] if isinstance(models, Mapping) else [(path,) for path in models]
    )
    if not rows:
        raise ValueError("there are no models")
    if isinstance(models, Mapping) and len({Path(path) for path in models.values()}) < len(models):
        raise ValueError("a data set holds each file once, so two names cannot have the same path")
    lines = []
    for row in rows:
        cells = [os.fsencode(cell) for cell in row]
        if not all(cells) or any(character in cell for cell in cells for character in b"\t\r\n\0"):
            raise ValueError(f"a model's path and name must not be empty, or hold a tab or a line break: {row}")
        cells[0] = b"./" + cells[0] if cells[0].startswith(b"#") else cells[0]
        lines.append(b"\t".join(b'"%s"' % cell for cell in cells) + b"\n")
    return b"".join(lines)


def _listen(stream: IO[bytes], heard: collections.deque[str], show: bool) -> None:
    for line in stream:
        heard.append(line.decode(errors="backslashreplace").rstrip())
        if show:
            print(heard[-1], file=sys.stderr)


def _run(words: list[str], plan: Plan | None, show: bool) -> tuple[int, list[str]]:
    """Returns the program's exit status, and the last lines that it said."""
    import subprocess
    import threading

    pipe = subprocess.PIPE
    heard: collections.deque[str] = collections.deque(maxlen=100)
    with subprocess.Popen([program(), "dataset", *words], stdin=pipe, stdout=pipe, stderr=pipe) as process:
        assert process.stdin and process.stdout and process.stderr
        listener = threading.Thread(target=_listen, args=(process.stderr, heard, show), daemon=True)
        listener.start()
        try:
            for question in process.stdout:
                if plan is None:
                    continue
                reply = answer(question, plan)
                with contextlib.suppress(BrokenPipeError):
                    process.stdin.write(reply)
                    process.stdin.flush()
        except BaseException:
            # It then ends the views that are under way, and the same call can go on from there.
            process.terminate()
            raise
        finally:
            with contextlib.suppress(BrokenPipeError):
                process.stdin.close()
            process.wait()
            listener.join()
    return process.returncode, list(heard)


def dataset(
    models: AnyPath | Iterable[AnyPath] | Mapping[str, AnyPath],
    folder: AnyPath,
    *,
    plan: Plan | None = None,
    quiet: bool = True,
    **options: Any,
) -> list[dict[str, Any]]:
    """Renders many views of many models into a folder, as `cutrace dataset` does, and returns its report's lines.

    Each model is read in a process of its own. One that fails gets a line with the status "failed", and raises nothing.
    The same call again keeps the models that are finished, and renders the rest.

    Args:
        models: Files and folders, or a dict from the name of each model's folder to its file.
        folder: The data set.
        plan: Is given a model's name and a random generator that depends only on that name. It returns a dict with the
            model's `cameras`, and perhaps its `time` and `environment`, as for `Renderer.render`.
        quiet: If false, the command's messages go to standard error as they come.
        options: Those of the command, such as `size=(256, 256)`, `aov=["depth"]`, `shard=(0, 8)` or `mesh=True`.
    """
    import tempfile

    if plan is not None and not callable(plan):
        raise TypeError(f"plan must be a function of a name and a random generator, not {plan!r:.60}")
    if plan is None and isinstance(options.get("cameras"), Cameras):
        for_all = {"cameras": options.pop("cameras")}
        return dataset(models, folder, plan=lambda name, rng: for_all, quiet=quiet, **options)
    with tempfile.NamedTemporaryFile(prefix="cutrace-", suffix=".txt") as listing:
        listing.write(_list_text(models))
        listing.flush()
        own = {"list": listing.name, "output": os.fspath(folder), "quiet": quiet, "ask_plans": plan is not None}
        status, heard = _run(_words(options) + _words(own), plan, not quiet)

    errors = [line.removeprefix("cutrace: ") for line in heard if line.startswith("cutrace: ") and WARNING not in line]
    only_models_failed = status == EXIT_FAILED and errors and " failed: see " in errors[-1]
    if status != 0 and not only_models_failed:
        message = errors[-1] if errors and status > 0 else f"cutrace dataset ended with status {status}"
        raise ValueError(message) if status == EXIT_USAGE else _core.Error(message)
    lines = []
    for text in Path(folder, "report.jsonl").read_bytes().splitlines():
        with contextlib.suppress(ValueError):  # Another shard may be writing this line.
            lines.append(json.loads(text))
    # The report has the models' warnings. The others are about the run, such as a GPU that cannot be used.
    files = tuple(f"{WARNING}{line['model']}:" for line in lines if line["warnings"])
    warn(
        line.removeprefix(WARNING)
        for line in heard
        if quiet and line.startswith(WARNING) and not line.startswith(files)
    )
    return lines
