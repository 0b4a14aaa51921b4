"""The workloads in the heap table of boards.md run in their documented heap sizes.

The tests of porting/ cover the module without its last section, and those of csv_to_model/ cover
the generated modules.
"""

import shutil

import pytest

from tests.programs import EXAMPLES_DIRECTORY, TEXTBOOK_PROGRAM

FIT_PROGRAM = """
from array import array
from perceptron import fit
points, labels = [None] * 1000, [None] * 1000
for i in range(1000):
    points[i] = x = {empty_point}
    for k in range(9):
        x[k] = (i + k) * i * (7 + k) % 97
    labels[i] = (x[0] > x[1]) != (i % 5 == 0)
model = fit(points, labels)
print(sum(model.predict(x) == (x[0] > x[1]) for x in points))
"""

DUAL_PROLOGUE = """
from perceptron import dot, train_dual
points = [[(i + k) * i * (7 + k) % 997 / 100 for k in range(2)] for i in range({sample_count})]
labels = [(x[0] > x[1]) != (i % 5 == 0) for i, x in enumerate(points)]
"""
DUAL_PROGRAM = (
    DUAL_PROLOGUE.format(sample_count=300)
    + "print(train_dual(points, labels, kernel={kernel}, max_updates=600, best_effort=True))"
)

# This prints the growth of the live heap after the first update, in bytes.
HEAP_GROWTH_PROGRAM = f"""{DUAL_PROLOGUE.format(sample_count=100)}
import gc
heap_sizes = []

def record_heap_size(*step):
    gc.collect()
    heap_sizes.append(gc.mem_alloc())

train_dual(points, labels, max_updates=100, best_effort=True, on_step=record_heap_size)
print(max(heap_sizes) - heap_sizes[0])
"""


@pytest.mark.parametrize("file_type, heap_kib", [("py", 140), ("mpy", 30)])
def test_textbook_example_runs_in_the_documented_heap(
    file_type, heap_kib, run_with_heap, compile_module
):
    if file_type == "mpy":
        compile_module()
    assert run_with_heap(heap_kib, "-c", TEXTBOOK_PROGRAM) == "[1, 1]\n" * 2


def test_on_device_runs_in_the_documented_heap(run_with_heap, compile_module, tmp_path):
    """Its 8,000 points would not fit in this heap if they were retained."""
    compile_module()
    shutil.copy(EXAMPLES_DIRECTORY / "on_device.py", tmp_path)
    assert "Final Model(" in run_with_heap(40, "on_device.py")


@pytest.mark.parametrize("empty_point", ["[0] * 9", "bytearray(9)", "array('h', bytes(18))"])
def test_fit_runs_in_the_documented_heap(empty_point, run_with_heap, compile_module):
    compile_module()
    correct_count = int(run_with_heap(200, "-c", FIT_PROGRAM.format(empty_point=empty_point)))
    assert correct_count > 900


@pytest.mark.parametrize("kernel", ["dot", "lambda u, v: dot(u, v) ** 2"])
def test_train_dual_runs_in_the_documented_heap(kernel, run_with_heap, compile_module):
    compile_module()
    assert run_with_heap(200, "-c", DUAL_PROGRAM.format(kernel=kernel)).startswith("DualModel([[")


def test_train_dual_does_not_accumulate_gram_rows_in_a_large_heap(run_with_heap):
    row_bytes = 2000  # The approximate size of one row of 100 floats.
    assert int(run_with_heap(2000, "-c", HEAP_GROWTH_PROGRAM)) < 4 * row_bytes
