#!/usr/bin/env python3
"""Installs packages of conda-forge by conda's library rattler. It needs pip, and neither root nor conda."""

import argparse
import asyncio
import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def pip_install(package: str, folder: Path) -> None:
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--target", str(folder), package]
    if subprocess.run(command, env={**os.environ, "PIP_ROOT_USER_ACTION": "ignore"}).returncode != 0:
        sys.exit(f"pip could not install {package}. Is pip (python3-pip) installed, and can it reach PyPI?")


async def install(packages: list[str], folder: Path, scratch: Path) -> None:
    pip_install("py-rattler==0.30.*", scratch / "python")
    sys.path.insert(0, str(scratch / "python"))
    rattler = importlib.import_module("rattler")
    gateway = rattler.Gateway(cache_dir=scratch / "index")
    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, gateway, virtual_packages=system)
    await rattler.install(records, folder, cache_dir=scratch / "packages", show_progress=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("packages", nargs="+")
    arguments = parser.parse_args()
    folder = arguments.folder.absolute()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        asyncio.run(install(arguments.packages, folder, Path(scratch)))


if __name__ == "__main__":
    main()
