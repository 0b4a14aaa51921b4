"""Measure the time and peak memory of from_csv.py on generated CSV files of several sizes.

This requires Linux, pandas and scikit-learn, and takes about half an hour.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from typing import NamedTuple

FROM_CSV_PATH = Path(__file__).resolve().parents[1] / "from_csv.py"
BASELINE_PATH = Path(__file__).resolve().with_name("sklearn_command.py")

# The sample, feature and class counts of each file. Each cell, with its comma, is 5 bytes.
DATASET_SHAPES = [
    (150, 4, 3),
    (6000, 16, 6),
    (7000, 12, 14),
    (40_000, 50, 2),
    (390_000, 50, 2),
    (4_000_000, 2, 2),
    (100_000, 20, 40),
]
LARGE_CPU_COUNT = 16


class ResourceUsage(NamedTuple):
    """The time and memory that one process used."""

    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float  # Resident memory. It includes the workers, which share the process.


def measure_command(csv_path: Path, label_column: str, **variables: str) -> ResourceUsage:
    """Run from_csv.py on csv_path, with these extra environment variables."""
    arguments = FROM_CSV_PATH, csv_path.name, "--label", label_column
    return measure_python(csv_path.parent, *arguments, **variables)


def measure_python(directory: Path, *arguments: str | Path, **variables: str) -> ResourceUsage:
    """Run Python in directory. Raise CalledProcessError if it fails."""
    command, start_time = [sys.executable, *arguments], time.perf_counter()
    with subprocess.Popen(
        command, cwd=directory, env=os.environ | variables, stdout=subprocess.DEVNULL
    ) as process:
        _, wait_status, usage = os.wait4(process.pid, 0)
    wall_seconds = time.perf_counter() - start_time
    if wait_status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(wait_status), command)
    peak_megabytes = usage.ru_maxrss * 1024 / 1e6
    return ResourceUsage(wall_seconds, usage.ru_utime + usage.ru_stime, peak_megabytes)


def write_dataset(csv_path: Path, sample_count: int, feature_count: int, class_count: int) -> None:
    """Write a CSV file of overlapping Gaussian classes, with the label in column y."""
    rng, center_std = Random(0), 2 / feature_count**0.5
    centers = [[rng.gauss(5, center_std) for _ in range(feature_count)] for _ in range(class_count)]
    with csv_path.open("w") as file:
        print(*(f"x{k}" for k in range(feature_count)), "y", sep=",", file=file)
        for label in rng.choices(range(class_count), k=sample_count):
            cells = (f"{rng.gauss(center, 1):.2f}" for center in centers[label])
            print(*cells, label, sep=",", file=file)


def main() -> None:
    """Print each file's resource usage with this machine's CPUs, and its memory with more CPUs.

    The last two columns are the wall time relative to the baseline's, and with the JIT compiler.
    """
    print(
        "samples x features | classes | file MB | wall seconds | CPU seconds | peak MB"
        f" | peak MB with {LARGE_CPU_COUNT} CPUs | time / scikit-learn's | time with JIT / time"
    )
    with tempfile.TemporaryDirectory() as directory:
        csv_path = Path(directory, "data.csv")
        for sample_count, feature_count, class_count in DATASET_SHAPES:
            write_dataset(csv_path, sample_count, feature_count, class_count)
            usage = measure_command(csv_path, "y")
            jit_usage = measure_command(csv_path, "y", PYTHON_JIT="1")
            baseline = measure_python(csv_path.parent, BASELINE_PATH, csv_path, "y")
            large_usage = measure_command(csv_path, "y", PYTHON_CPU_COUNT=str(LARGE_CPU_COUNT))
            figures = [csv_path.stat().st_size / 1e6, *usage, large_usage.peak_megabytes]
            figures.append(usage.wall_seconds / baseline.wall_seconds)
            figures.append(jit_usage.wall_seconds / usage.wall_seconds)
            cells = (f"{figure:.3g}" for figure in figures)
            print(f"{sample_count} x {feature_count}", class_count, *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
