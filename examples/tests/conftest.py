"""Fixtures that run other interpreters on a copy of the module."""

import shutil

import pytest

from tests.programs import MODULE_PATH, find_program, get_output


@pytest.fixture
def run_interpreter(tmp_path):
    """Return a function that runs a named program in tmp_path, beside a copy of the module."""
    shutil.copy(MODULE_PATH, tmp_path)
    return lambda name, *arguments: get_output(tmp_path, find_program(name), *arguments)


@pytest.fixture
def truncated_path(run_interpreter, tmp_path):
    """Delete the last section from run_interpreter's copy of the module, and return its path."""
    source, _ = MODULE_PATH.read_text().split("\n# ---- fit")
    path = tmp_path / MODULE_PATH.name
    path.write_text(source.rstrip() + "\n")
    return path


@pytest.fixture
def compile_module(run_interpreter, tmp_path):
    """Return a function that replaces the copy of the module with perceptron.mpy."""

    def compile_module():
        run_interpreter("mpy-cross-32", "perceptron.py")
        (tmp_path / "perceptron.py").unlink()

    return compile_module


@pytest.fixture
def run_with_heap(run_interpreter):
    """Return a function that runs a 32-bit MicroPython with a heap of heap_kib KiB."""

    def run_with_heap(heap_kib, *arguments):
        return run_interpreter("micropython-32", "-X", f"heapsize={heap_kib}K", *arguments)

    return run_with_heap
