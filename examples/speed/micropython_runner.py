"""Measure the heap and the time that a Python model needs on a 32-bit MicroPython."""

import subprocess
from itertools import count
from pathlib import Path

INTERPRETER = "micropython-32"  # .ci/build-boards builds it.
CONFIRMATION_COUNT = 4  # Fragmentation can make a larger heap fail, so this many sizes must pass.
MAX_HEAP_KIB = 2000

TIMING_PROGRAM = """
import time
points, functions = %r, [__import__(name).predict for name in %r]
best_times = [1e9] * len(functions)
for _ in range(50):
    for k, predict in enumerate(functions):
        start_time = time.ticks_us()
        for point in points:
            predict(point)
        best_times[k] = min(best_times[k], time.ticks_diff(time.ticks_us(), start_time))
print(*[total / len(points) for total in best_times])
"""


def measure_heap(directory: Path, module_name: str, point: list[float]) -> int:
    """Return the KiB of heap in which a module in directory is imported, and predicts point."""
    program, passed_count = f"import {module_name}; {module_name}.predict({point})", 0
    for heap_kib in count(4):
        command = INTERPRETER, "-X", f"heapsize={heap_kib}K", "-c", program
        result = subprocess.run(command, cwd=directory, capture_output=True)
        passed_count = 0 if result.returncode else passed_count + 1
        if passed_count == CONFIRMATION_COUNT:
            break
        if heap_kib > MAX_HEAP_KIB:
            result.check_returncode()
    return heap_kib - CONFIRMATION_COUNT + 1


def measure_times(
    directory: Path, module_names: list[str], points: list[list[float]]
) -> list[float]:
    """Return each module's microseconds per prediction: the best of interleaved rounds."""
    (directory / "timing.py").write_text(TIMING_PROGRAM % (points, module_names))
    output = subprocess.check_output([INTERPRETER, "timing.py"], cwd=directory)
    return list(map(float, output.split()))
