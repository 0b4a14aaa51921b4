"""Paths in the project, and functions that read its pages and run programs as a user would.

A test is skipped if its interpreter or compiler is not on PATH. .ci/run installs them all, and sets
REQUIRE_INTERPRETERS=1, which turns such a skip into a failure.
"""

import functools
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

EXAMPLES_DIRECTORY = Path(__file__).resolve().parents[1]
MODULE_PATH = EXAMPLES_DIRECTORY.parent / "perceptron.py"
SAVED_DIRECTORY = EXAMPLES_DIRECTORY / "tests" / "saved"

FLOAT64_INTERPRETERS = ["python3.8", "pypy3", "micropython"]
DEVICE_INTERPRETERS = [
    "micropython-32",
    "micropython-30",
    "micropython-reduced",
    "micropython-small",
]
TEXTBOOK_PROGRAM = """
from perceptron import train_dual, train_primal
for train in train_primal, train_dual:
    print(train([[3, 3], [4, 3], [1, 1]], [1, 1, -1]).weights)
"""
requires_posix = pytest.mark.skipif(os.name != "posix", reason="requires POSIX")
COMMAND_NOT_FOUND = 127  # The exit status of a shim, such as pyenv's, for a missing program.


@functools.cache
def find_program(name):
    """Return the path of the program, or skip the test if it is not installed."""
    path = shutil.which(name)
    if path and run_process(".", path, "--version").returncode != COMMAND_NOT_FOUND:
        return path
    skip_unless_required(f"no {name} on PATH")


def skip_unless_required(reason):
    """Skip the test because something is not installed, or fail it if everything must be."""
    (pytest.fail if os.environ.get("REQUIRE_INTERPRETERS") else pytest.skip)(reason)


def read_code_blocks(page_path, language_pattern):
    """Return the fenced code blocks of a Markdown page whose language matches language_pattern."""
    page = page_path.read_text(encoding="utf-8")
    return re.findall(rf"(?ms)^```{language_pattern}\n(.*?)^```$", page)


def run_process(directory, *command):
    """Run command in directory, and return the CompletedProcess."""
    return subprocess.run(command, cwd=directory, capture_output=True, text=True, timeout=300)


def get_output(directory, *command):
    """Run command in directory, and return its stdout. It must succeed with an empty stderr."""
    result = run_process(directory, *command)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout + result.stderr
    return result.stdout
