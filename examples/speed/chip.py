"""Measure the output of from_csv.py for microcontrollers, and compare m2cgen's.

The C headers run on a simulated Arduino Uno, and the Python modules on a 32-bit MicroPython. This
requires avr-gcc, avr-libc, simavr, the programs of .ci/build-boards on PATH, and the packages
scikit-learn and m2cgen.
"""

import csv
import shutil
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from statistics import mean

sys.path.insert(1, str(Path(__file__).resolve().parents[1]))
from speed.avr_simulator import measure_model
from speed.command import FROM_CSV_PATH
from speed.micropython_runner import measure_heap, measure_times

MAX_POINT_COUNT = 300  # The test points must fit in flash together with the model.

# m2cgen generates score(), which computes one score per class.
ARGMAX_SOURCE = """
static int model_predict(const double *point) {
    double scores[CLASS_COUNT];
    int best_class = 0;
    score((double *)point, scores);
    for (int k = 1; k < CLASS_COUNT; k++) if (scores[k] > scores[best_class]) best_class = k;
    return best_class;
}
"""
ARGMAX_PYTHON = """
def predict(point):
    scores = score(point)
    return scores.index(max(scores))
"""


def run_command(points: list[list[int]], labels: list[int], output: str, *options: str) -> str:
    """Return the file named output that from_csv.py writes for this dataset, with these options."""
    with tempfile.TemporaryDirectory() as directory:
        with Path(directory, "data.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow([*(f"x{k}" for k in range(len(points[0]))), "y"])
            writer.writerows([*point, label] for point, label in zip(points, labels, strict=True))
        arguments = "data.csv", "--label", "y", "--out", output, *options
        subprocess.check_output([sys.executable, FROM_CSV_PATH, *arguments], cwd=directory)
        return Path(directory, output).read_text()


def run_m2cgen(points: list[list[int]], labels: list[int], language: str) -> str:
    """Return m2cgen's source for logistic regression on this dataset."""
    estimator = import_module("sklearn.linear_model").LogisticRegression(max_iter=20_000)
    export = getattr(import_module("m2cgen"), "export_to_" + language)
    return str(export(estimator.fit(points, labels)))


def benchmark_headers(title: str, points: list[list[int]], labels: list[int]) -> None:
    """Print the flash, RAM, mean cycle count and correct predictions of each model."""
    test_points = points[:MAX_POINT_COUNT]
    m2cgen_source = run_m2cgen(points, labels, "c").replace("void", "static void")
    m2cgen_source += ARGMAX_SOURCE.replace("CLASS_COUNT", str(len(set(labels))))
    print(f"\n{title} | flash | RAM | cycles | correct of {len(test_points)}")
    for name, value_type, source in [
        ("--integers", "int16_t", run_command(points, labels, "model.h", "--integers")),
        ("float32", "float", run_command(points, labels, "model.h")),
        ("m2cgen", "double", m2cgen_source),
    ]:
        result = measure_model(source, value_type, test_points)
        ram_bytes = result.static_ram_bytes + result.stack_bytes
        mean_cycles = round(mean(result.cycle_counts))
        correct_count = sum(label == labels[i] for i, label in enumerate(result.predictions))
        print(name, result.flash_bytes, ram_bytes, mean_cycles, correct_count, sep=" | ")


def benchmark_modules(title: str, points: list[list[int]], labels: list[int]) -> None:
    """Print each Python module's heap, from source and compiled, and its time per prediction."""
    sources = {
        "model": run_command(points, labels, "model.py"),
        "standalone": run_command(points, labels, "model.py", "--standalone"),
        "m2cgen": run_m2cgen(points, labels, "python") + ARGMAX_PYTHON,
    }
    test_points = [list(map(float, point)) for point in points[:MAX_POINT_COUNT]]
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        shutil.copy(FROM_CSV_PATH.parents[1] / "perceptron.py", directory)
        for name, source in sources.items():
            (directory / f"{name}.py").write_text(source)
        source_heaps = [measure_heap(directory, name, test_points[0]) for name in sources]
        for path in list(directory.iterdir()):
            subprocess.check_call(["mpy-cross-32", path.name], cwd=directory)
            path.unlink()
        compiled_heaps = [measure_heap(directory, name, test_points[0]) for name in sources]
        times = measure_times(directory, list(sources), test_points)
    print(f"\n{title} | KiB from .py | KiB from .mpy | microseconds | relative time")
    for *cells, time in zip(sources, source_heaps, compiled_heaps, times, strict=True):
        print(*cells, f"{time:.1f}", f"{time / times[0]:.2f}", sep=" | ")


def main() -> None:
    """Benchmark the models on iris in millimeters, and on digits pooled to 4 by 4 pixels."""
    datasets = import_module("sklearn.datasets")
    iris, digits = datasets.load_iris(), datasets.load_digits()
    millimeters = (10 * iris.data).round()
    pooled_pixels = digits.images.reshape(-1, 4, 2, 4, 2).sum(axis=(2, 4)).reshape(-1, 16)
    is_low = digits.target < 6
    for title, features, target in [
        ("iris, 3 classes, 4 features", millimeters, iris.target),
        ("digits 0 to 5, 6 classes, 16 features", pooled_pixels[is_low], digits.target[is_low]),
        ("digits, 10 classes, 16 features", pooled_pixels, digits.target),
    ]:
        for benchmark in benchmark_headers, benchmark_modules:
            benchmark(title, features.astype(int).tolist(), target.tolist())


if __name__ == "__main__":
    main()
