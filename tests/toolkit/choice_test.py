"""Runs cmake/Nvcc.cmake on mock machines, each with its own nvidia-smi, nvcc and installer.

Usage: choice_test.py CMAKE
"""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CMAKE = sys.argv.pop(1)
PROJECT = f"""
cmake_minimum_required(VERSION 3.25)
include("{ROOT}/cmake/Nvcc.cmake")
cutrace_choose_nvcc()
if(NOT CMAKE_CUDA_ARCHITECTURES)
  cutrace_default_architectures(CMAKE_CUDA_ARCHITECTURES)
endif()
cutrace_check_architectures()
cutrace_nvcc_version(version ${{CMAKE_CUDA_COMPILER}})
message("Chose ${{version}} for ${{CMAKE_CUDA_ARCHITECTURES}}.")
"""


def write_program(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)


def write_nvcc(folder, version):
    answers = f"echo 'Cuda compilation tools, release {version}, V{version}.1' || echo sm_70 sm_75 sm_80 sm_89 sm_90"
    write_program(folder / "bin/nvcc", f'[ "$1" = --version ] && {answers}')


def configure(driver=None, cards=("9.0",), nvccs=(), named=False, online=True, **variables):
    """What CMake says, on one line, where the driver runs CUDA `driver` and the PATH has these versions of nvcc."""
    with tempfile.TemporaryDirectory() as name:
        machine = Path(name)
        if driver:
            heading = f"| NVIDIA-SMI 999.99   Driver Version: 999.99   CUDA Version: {driver}   |"
            write_program(
                machine / "bin/nvidia-smi", f"[ $# = 0 ] && echo '{heading}' || printf '%s\\n' {' '.join(cards)}"
            )
        for version in nvccs:
            write_nvcc(machine / version, version)
        write_nvcc(machine / "download-12", "12.9")
        write_nvcc(machine / "download-13", "13.0")
        write_program(
            machine / "scripts/install-toolkit", f'/bin/cp -r "{machine}/download-$1" "$2"' if online else "false"
        )
        (machine / "project.cmake").write_text(PROJECT)

        environment = {"PATH": ":".join(str(machine / folder / "bin") for folder in (".", *nvccs))}
        if named:
            environment["CUDACXX"] = str(machine / nvccs[0] / "bin/nvcc")
        # The root path hides the toolkits of the machine that runs the test.
        settings = {"CMAKE_FIND_ROOT_PATH": machine, "CMAKE_FIND_ROOT_PATH_MODE_PROGRAM": "ONLY", "CUTRACE_CUDA": "ON"}
        settings |= {"PROJECT_SOURCE_DIR": machine, "PROJECT_BINARY_DIR": machine, **variables}
        command = [CMAKE, *(f"-D{key}={value}" for key, value in settings.items()), "-P", machine / "project.cmake"]
        return " ".join(subprocess.run(command, env=environment, capture_output=True, text=True).stderr.split())


class Choice(unittest.TestCase):
    def test_installs_what_the_driver_runs(self):
        for driver, toolkit in (("12.0", "12.9"), ("12.2", "12.9"), ("12.9", "12.9"), ("13.0", "13.0"), (None, "13.0")):
            self.assertEqual(configure(driver), f"Chose {toolkit} for 90.", driver)

    def test_takes_the_first_nvcc_that_suits(self):
        self.assertEqual(configure("12.2", nvccs=["11.8", "13.1", "12.6", "12.1"]), "Chose 12.6 for 90.")
        self.assertEqual(configure("13.0", nvccs=["11.8", "13.1", "12.6"]), "Chose 13.1 for 90.")
        self.assertEqual(configure("12.4", nvccs=["13.1"]), "Chose 12.9 for 90.")

    def test_builds_for_another_machine(self):
        self.assertEqual(configure(nvccs=["13.1"], CUTRACE_DRIVER_CUDA="12.2"), "Chose 12.9 for 90.")
        self.assertEqual(configure("12.2", nvccs=["13.1"], CUTRACE_DRIVER_CUDA="13.0"), "Chose 13.1 for 90.")
        self.assertRegex(configure(CUTRACE_DRIVER_CUDA="535"), "^CMake Error.*a CUDA version such as")

    def test_stops_where_the_gpu_could_not_run(self):
        self.assertRegex(configure("11.8"), "^CMake Error.*driver 525 or later.*-DCUTRACE_CUDA=OFF")
        self.assertRegex(configure("12.2", nvccs=["13.1"], named=True), "^CMake Error.*is CUDA 13.1.*Unset CUDACXX")
        self.assertRegex(configure("12.2", online=False), "^CMake Error.*Install a CUDA 12 Toolkit")

    def test_the_driver_does_not_limit_a_build_for_the_cpu(self):
        self.assertEqual(configure("11.8", nvccs=["13.1"], CUTRACE_CUDA="OFF"), "Chose 13.1 for 90.")

    def test_builds_machine_code_for_each_card(self):
        self.assertEqual(configure("12.2", cards=["8.0", "8.9", "8.0"]), "Chose 12.9 for 80;89.")
        self.assertEqual(configure("12.9", cards=["12.0"], nvccs=["12.4"]), "Chose 12.4 for 90.")
        self.assertRegex(configure("12.2", cards=["7.0", "8.0"]), "sm_70 card, which is too old.*for 80.$")

    def test_warns_of_architectures_that_the_card_cannot_run(self):
        def built_for(architectures, driver="12.2"):
            return configure(driver, cards=["8.9"], CMAKE_CUDA_ARCHITECTURES=architectures)

        for architectures in ("80", "75;89-real", "all"):
            self.assertEqual(built_for(architectures), f"Chose 12.9 for {architectures}.")
        self.assertEqual(built_for("75", driver="12.9"), "Chose 12.9 for 75.")
        for architectures in ("75", "89-virtual"):
            self.assertRegex(built_for(architectures), "only PTX from CUDA 12.9.*Add 89 to")
        for architectures in ("90", "75-real"):
            self.assertRegex(built_for(architectures, driver="12.9"), "has no code in this build. Add 89 to")


if __name__ == "__main__":
    unittest.main()
