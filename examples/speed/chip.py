"""Measure the C headers of from_csv.py on a simulated Arduino Uno, and compare m2cgen's C.

This requires avr-gcc, avr-libc and simavr, and the packages scikit-learn and m2cgen.
"""

import csv
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from statistics import mean

sys.path.insert(1, str(Path(__file__).resolve().parents[1]))
from speed.avr_simulator import measure_model
from speed.command import FROM_CSV_PATH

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


def generate_header(points: list[list[int]], labels: list[int], *options: str) -> str:
    """Return the C header that from_csv.py writes for this dataset, with these extra options."""
    with tempfile.TemporaryDirectory() as directory:
        with Path(directory, "data.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow([*(f"x{k}" for k in range(len(points[0]))), "y"])
            writer.writerows([*point, label] for point, label in zip(points, labels, strict=True))
        arguments = "data.csv", "--label", "y", "--out", "model.h", *options
        subprocess.check_output([sys.executable, FROM_CSV_PATH, *arguments], cwd=directory)
        return Path(directory, "model.h").read_text()


def generate_m2cgen_source(points: list[list[int]], labels: list[int]) -> str:
    """Return m2cgen's C for logistic regression on this dataset, followed by model_predict."""
    estimator = import_module("sklearn.linear_model").LogisticRegression(max_iter=20_000)
    source: str = import_module("m2cgen").export_to_c(estimator.fit(points, labels))
    argmax_source = ARGMAX_SOURCE.replace("CLASS_COUNT", str(len(set(labels))))
    return source.replace("void", "static void") + argmax_source


def benchmark_models(title: str, points: list[list[int]], labels: list[int]) -> None:
    """Print the flash, RAM, mean cycle count and correct predictions of each model."""
    test_points = points[:MAX_POINT_COUNT]
    print(f"\n{title} | flash | RAM | cycles | correct of {len(test_points)}")
    for name, value_type, source in [
        ("--integers", "int16_t", generate_header(points, labels, "--integers")),
        ("float32", "float", generate_header(points, labels)),
        ("m2cgen", "double", generate_m2cgen_source(points, labels)),
    ]:
        result = measure_model(source, value_type, test_points)
        ram_bytes = result.static_ram_bytes + result.stack_bytes
        mean_cycles = round(mean(result.cycle_counts))
        correct_count = sum(label == labels[i] for i, label in enumerate(result.predictions))
        print(name, result.flash_bytes, ram_bytes, mean_cycles, correct_count, sep=" | ")


def main() -> None:
    """Benchmark the models on iris in millimeters, and on digits pooled to 4 by 4 pixels."""
    datasets = import_module("sklearn.datasets")
    iris, digits = datasets.load_iris(), datasets.load_digits()
    millimeters = (10 * iris.data).round()
    pooled_pixels = digits.images.reshape(-1, 4, 2, 4, 2).sum(axis=(2, 4)).reshape(-1, 16)
    for title, features, target in [
        ("iris, 3 classes, 4 features", millimeters, iris.target),
        ("digits, 10 classes, 16 features", pooled_pixels, digits.target),
    ]:
        benchmark_models(title, features.astype(int).tolist(), target.tolist())


if __name__ == "__main__":
    main()
