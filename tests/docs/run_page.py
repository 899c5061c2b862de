"""Runs the commands and renders the scenes of one page of the manual, small, and follows its links.

Usage: run_page.py CUTRACE PAGE

An `sh` block holds commands, which run in order in a folder with a copy of scenes/. A `jsonc` block is a whole scene,
which is rendered from within scenes/. What cannot run in a test belongs in a `text` block.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
UNTESTED_SPELLINGS = {"bash", "shell", "console", "json"}
SMALL_CUTRACE = """
cutrace() {
  case " $* " in
    *" info "* | *" diff "* | *" sheet "* | *" devices "* | *" --help "* | *" --version "*) "$CUTRACE" "$@" ;;
    *" --region "*) "$CUTRACE" "$@" --spp 1 ;;
    *) "$CUTRACE" "$@" --spp 1 --size 32x18 ;;
  esac
}
"""


def faults(program, page, folder):
    text = page.read_text()
    for target in re.findall(r"\]\((?!\w+:)([^)#]+)", BLOCK.sub("", text)):
        if not (page.parent / target).exists():
            yield f"{page}: a link leads to {target}, which does not exist"
    for block in BLOCK.finditer(text):
        language, commands = block.groups()
        place = f"{page}:{len(text[: block.start()].splitlines()) + 1}"
        if language in UNTESTED_SPELLINGS:
            yield f"{place}: mark the block as sh, jsonc or text"
        if language == "jsonc":
            (folder / "scenes/example.json").write_text(commands)
            commands = "cutrace scenes/example.json"
        elif language != "sh":
            continue
        if re.search(r"^ *(?!cutrace\b|#)\S", commands.replace("\\\n", ""), re.MULTILINE):
            yield f"{place}: each command in an sh block must start with cutrace"
            continue
        result = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", SMALL_CUTRACE + commands],
            cwd=folder,
            env={**os.environ, "CUTRACE": str(program)},
            capture_output=True,
            text=True,
        )
        if result.returncode != 0:
            yield f"{place}: exit status {result.returncode}\n{result.stderr}"


def main():
    program, page = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "scenes", Path(folder, "scenes"))
        found = list(faults(program, page, Path(folder)))
    print(*found, f"{len(found)} faults", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
