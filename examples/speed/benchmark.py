"""Time every public call, and compare it with an inlined loop and the installed baselines.

The baselines are scikit-learn, river, NumPy, and this module under pypy3. A full run takes a few
minutes. --quick runs the same code on small inputs, as a smoke test; its figures are unreliable.
"""

import json
import math
import shutil
import subprocess
import sys
import tracemalloc
from collections.abc import Mapping
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from random import Random
from statistics import geometric_mean
from timeit import timeit
from typing import Any

PROJECT_DIRECTORY = Path(__file__).resolve().parents[2]
sys.path[1:1] = str(PROJECT_DIRECTORY), str(PROJECT_DIRECTORY / "examples")
import perceptron
from iris_data import load_iris
from perceptron import Model, dot, fit, gram_matrix, scripted, seeded, train_dual, train_primal
from speed import baselines
from speed.baselines import Job
from speed.public_datasets import load_sklearn_datasets
from speed.synthetic_datasets import (
    WIDE_CORRELATED,
    Dataset,
    DatasetSpec,
    Point,
    make_sentinel_distribution,
)

type Timings = dict[str, float]  # The seconds that each job takes, by name.

IS_QUICK = "--quick" in sys.argv
ROUND_COUNT = 1 if IS_QUICK else 7
BATCH_SECONDS = 0.0 if IS_QUICK else 0.03  # A job is repeated for this long in each round.

# These programs read their arguments from stdin. The first two must also run on PyPy.
PERCEPTRON_PROGRAM = """
import json, sys, perceptron
function_name, x, y = json.load(sys.stdin)
job = lambda: getattr(perceptron, function_name)(x, y)
job()
"""
TIMING_EPILOGUE = """
from timeit import repeat
print(min(repeat(job, number={call_count}, repeat={repeat_count})) / {call_count})
"""
SKLEARN_PROGRAM = """
import json, sys
from sklearn.linear_model import Perceptron
epoch_count, x, y = json.load(sys.stdin)
Perceptron(max_iter=epoch_count, tol=None, shuffle=False).fit(x, y)
"""


# ---- Datasets


def scale_sample_count(sample_count: int) -> int:
    """Return sample_count, or about a thirtieth of it with --quick."""
    return max(sample_count // 30, 12) if IS_QUICK else sample_count


def generate_separable(sample_count: int, feature_count: int, margin: float = 0.05) -> Dataset:
    """Return uniform points in a cube, labeled by a hyperplane that is over margin from each."""
    rng = Random(feature_count)
    normal = [rng.gauss(0, 1) for _ in range(feature_count)]
    points: list[Point] = []
    labels = []
    while len(points) < scale_sample_count(sample_count):
        point = [rng.uniform(-1, 1) for _ in range(feature_count)]
        distance = dot(normal, point) / math.hypot(*normal) + 0.1
        if abs(distance) > margin:
            points.append(point)
            labels.append(1 if distance > 0 else -1)
    return points, labels


def generate_noisy(sample_count: int, feature_count: int) -> Dataset:
    """Return points whose features differ in scale and origin, with every tenth label inverted."""
    points, labels = generate_separable(sample_count, feature_count, margin=0)
    raw_points = [[(xk + k) * 10 ** (k % 5) for k, xk in enumerate(point)] for point in points]
    return raw_points, [-label if i % 10 == 0 else label for i, label in enumerate(labels)]


def format_shape(points: list[Point]) -> str:
    """Return the sample and feature counts, as in "150 x 4"."""
    return f"{len(points)} x {len(points[0])}"


# ---- Timing


def time_jobs(jobs: Mapping[str, Job | None]) -> Timings:
    """Return the best time of each job that is not None. Interleaving them equalizes the noise."""
    available_jobs = {name: job for name, job in jobs.items() if job}
    timings = {name: timeit(job, number=1) for name, job in available_jobs.items()}
    for round_index in range(ROUND_COUNT):
        for name, job in available_jobs.items():
            if round_index < 2 or timings[name] < 1:  # A job of over a second runs fewer rounds.
                call_count = int(BATCH_SECONDS / timings[name]) + 1
                timings[name] = min(timings[name], timeit(job, number=call_count) / call_count)
    return timings


def time_updates(jobs: Mapping[str, Job | None]) -> Timings:
    """Return each job's best time per update. Each job must return its number of updates."""
    timings = time_jobs(jobs)
    return {name: timings[name] / job() for name, job in jobs.items() if job}


def time_on_pypy(function_name: str, dataset: Dataset, cpython_seconds: float) -> Timings:
    """Return the time of a training function on PyPy after warm-up, or {} without pypy3."""
    if not shutil.which("pypy3"):
        return {}
    call_count = int(10 * BATCH_SECONDS / cpython_seconds) + 1
    epilogue = TIMING_EPILOGUE.format(call_count=call_count, repeat_count=1 if IS_QUICK else 20)
    seconds = float(run_program("pypy3", PERCEPTRON_PROGRAM + epilogue, function_name, *dataset))
    return {f"{function_name} on PyPy, warm": seconds}


def run_program(interpreter: str, program: str, *arguments: object) -> str:
    """Run the source code program with arguments as a JSON array on stdin, and return stdout."""
    return subprocess.check_output(
        [interpreter, "-c", program], input=json.dumps(arguments), text=True, cwd=PROJECT_DIRECTORY
    )


def print_figure(name: str, value: float) -> None:
    """Print one row of a table."""
    print(f"  {name:34}{value:9.2f}", flush=True)


def print_timings(title: str, timings: Timings) -> None:
    """Print the first time in ms, and then each time as a multiple of the first."""
    reference_seconds = next(iter(timings.values()))
    print(f"\n{title} (1 = {reference_seconds * 1000:.3g} ms)")
    for name, seconds in timings.items():
        print_figure(name, seconds / reference_seconds)


# ---- fit


def benchmark_fit() -> None:
    """Print the time of fit and its baselines on each dataset, and the geometric means."""
    datasets = load_sklearn_datasets() if find_spec("sklearn") else {}
    datasets |= {"noisy": generate_noisy(1000, 4), "large noisy": generate_noisy(10_000, 10)}
    results = []
    for name, (x, y) in datasets.items():
        jobs = {
            "fit": partial(fit, x, y),
            "river, standardized, 3 epochs": baselines.make_river_job(x, y, 3, standardize=True),
            "logistic regression": baselines.make_logistic_job(x, y),
        }
        timings = time_jobs(jobs)
        timings |= time_on_pypy("fit", (x, y), timings["fit"])
        print_timings(f"fit on {name}, {format_shape(x)}", timings)
        results.append(timings)
    means = {name: geometric_mean(timings[name] for timings in results) for name in results[0]}
    print_timings("fit, geometric mean", means)


def benchmark_fit_scaling() -> None:
    """Print how the time of fit grows with the sample count and with the feature count."""
    jobs = {}
    for sample_count in 10_000, 100_000:
        x, y = generate_separable(sample_count, 10)
        y[5] = -y[5]
        jobs[f"{len(x)} samples"] = partial(fit, x, y)
    print_timings("fit by sample count, with one mislabeled sample", time_jobs(jobs))
    jobs = {f"{k} features": partial(fit, *generate_noisy(1000, k)) for k in (50, 500)}
    print_timings("fit by feature count", time_jobs(jobs))


def load_fit_without_refit(module_path: Path) -> Any:
    """Return fit from a separate instance of the module at module_path, with its refit disabled.

    Raise LookupError if the module lacks the private function that this replaces.
    """
    namespace: dict[str, Any] = {"__name__": "perceptron_without_refit"}
    exec(compile(module_path.read_text(), module_path, "exec"), namespace)
    if "_refit_if_better" not in namespace:
        raise LookupError(f"cannot disable the refit: {module_path} has no _refit_if_better")
    namespace["_refit_if_better"] = lambda model, *arguments: model
    return namespace["fit"]


def benchmark_refit() -> None:
    """Print the time of fit with and without its refit, on datasets that trigger one."""
    fit_without_refit = load_fit_without_refit(Path(perceptron.__file__))
    for name, distribution, sample_counts in [
        ("frequent sentinel", make_sentinel_distribution(), [60, 60_000]),
        ("wide, correlated features", WIDE_CORRELATED, [50, 150]),
    ]:
        for sample_count in sorted(set(map(scale_sample_count, sample_counts))):
            spec = DatasetSpec(sample_count, distribution, label_noise=0.05)
            x, y = spec.draw_training_set(Random(0))
            jobs = {
                "fit without the refit": partial(fit_without_refit, x, y),
                "fit": partial(fit, x, y),
            }
            print_timings(f"Refit on {name}, {format_shape(x)}", time_jobs(jobs))


# ---- The textbook's algorithms


def benchmark_training(name: str, dataset: Dataset) -> float:
    """Print the time of both forms and their baselines, and return that of train_primal."""
    x, y = dataset
    w, b, epoch_count = baselines.train_inlined(x, y)
    model = train_primal(x, y)
    if (model.weights, model.bias) != (w, b):
        raise RuntimeError(f"train_inlined and train_primal return different models on {name}")
    jobs: dict[str, Job | None] = {
        "train_primal": partial(train_primal, x, y),
        "train_dual": partial(train_dual, x, y),
        "inlined loop": partial(baselines.train_inlined, x, y),
        "river": baselines.make_river_job(x, y, epoch_count),
        "NumPy, per sample": baselines.make_numpy_primal_job(x, y, epoch_count),
        "scikit-learn": baselines.make_sklearn_job(x, y, epoch_count),
    }
    timings = time_jobs(jobs)
    timings |= time_on_pypy("train_primal", dataset, timings["train_primal"])
    counts = f"{epoch_count} epochs, {model.updates} updates"
    print_timings(f"Training on {name}, {format_shape(x)}: {counts}", timings)
    return timings["train_primal"]


def benchmark_options(name: str, dataset: Dataset) -> None:
    """Print the time of each training option per update, since the update counts differ."""

    def count_updates(train: Any, **options: Any) -> Any:
        return train(*dataset, **options).updates

    def record_indices(train: Any) -> list[int]:
        indices = []
        train(*dataset, on_step=lambda number, i, vector, bias: indices.append(i))
        return indices

    jobs = {}
    for train in train_primal, train_dual:
        variants: dict[str, dict[str, Any]] = {
            "cyclic": {},
            "first": {"choose": perceptron.first},
            "worst": {"choose": perceptron.worst},
            "seeded": {"choose": seeded(1)},
            "scripted": {"choose": scripted(record_indices(train))},
            "best_effort": {"best_effort": True},
            "on_step": {"on_step": lambda *step: None},
        }
        for variant, options in variants.items():
            jobs[f"{train.__name__}, {variant}"] = partial(count_updates, train, **options)
    jobs["train_dual, quadratic kernel"] = partial(
        count_updates, train_dual, kernel=lambda u, v: (dot(u, v) + 1) ** 2, best_effort=True
    )
    print_timings(f"One update on {name}", time_updates(jobs))


def benchmark_random_dual(name: str, dataset: Dataset) -> None:
    """Print the time per update of the dual form with random selection, and of NumPy's."""
    seeds = range(1 if IS_QUICK else 5)
    jobs = {
        "train_dual": lambda: sum(
            train_dual(*dataset, choose=seeded(seed)).updates for seed in seeds
        ),
        "NumPy dual": baselines.make_numpy_dual_job(*dataset, seeds),
    }
    title = f"One update with random selection on {name}, over {len(seeds)} seeds"
    print_timings(title, time_updates(jobs))


def benchmark_single_calls(feature_count: int) -> None:
    """Print the time of each call that takes one point, and of one Gram matrix entry."""
    x, y = generate_separable(100, feature_count)
    primal, dual, point = train_primal(x, y), train_dual(x, y), x[0]
    unscaled_model = Model(primal.weights, primal.bias)
    scaled_model = Model([0] * feature_count, 0, scales=[(0, 1)] * feature_count)

    def learn_both_labels(model: Model) -> None:  # Alternating labels makes each call a mistake.
        model.learn(point, 1)
        model.learn(point, -1)

    train_sklearn = baselines.make_sklearn_job(x, y, 5)
    jobs = {
        "Model.predict": partial(primal.predict, point),
        "DualModel.predict": partial(dual.predict, point),
        "learn, no mistake": partial(primal.learn, point, y[0]),
        "learn, two mistakes": partial(learn_both_labels, unscaled_model),
        "learn with scales, two mistakes": partial(learn_both_labels, scaled_model),
        "dot": partial(dot, point, x[1]),
        "gram_matrix, one entry": partial(gram_matrix, x),
        "scikit-learn predict": train_sklearn and partial(train_sklearn().predict, [point]),
    }
    timings = time_jobs(jobs)
    timings["gram_matrix, one entry"] /= len(x) ** 2
    print_timings(f"One call on {feature_count} features", timings)


def benchmark_process() -> None:
    """Print the time of a whole process that starts, imports a library and trains."""
    x, y = generate_separable(3000, 8)
    run_python = partial(run_program, sys.executable)
    jobs = {"perceptron": partial(run_python, PERCEPTRON_PROGRAM, "train_primal", x, y)}
    if find_spec("sklearn"):
        _, _, epoch_count = baselines.train_inlined(x, y)
        jobs["scikit-learn"] = partial(run_python, SKLEARN_PROGRAM, epoch_count, x, y)
    print_timings(f"A process that imports and trains on {format_shape(x)}", time_jobs(jobs))


def benchmark_memory() -> None:
    """Print the peak memory that each training function allocates."""
    x, y = generate_separable(20_000, 10)
    print(f"\nPeak memory allocated on {format_shape(x)}, in MB")
    jobs: dict[str, Job] = {
        "train_primal": partial(train_primal, x, y),
        "train_primal, seeded": partial(train_primal, x, y, choose=seeded(1)),
        "train_dual": partial(train_dual, x, y),
        "fit": partial(fit, x, y),
    }
    for name, job in jobs.items():
        tracemalloc.start()
        job()
        _, peak_bytes = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        print_figure(name, peak_bytes / 1e6)


def main() -> None:
    """Run every benchmark, and print a table for each."""
    print("Each time is a multiple of the first in its table, so a larger number is slower.")
    benchmark_fit()
    benchmark_fit_scaling()
    benchmark_refit()

    sepals, species = load_iris("setosa", "versicolor", feature_count=2)
    datasets: dict[str, Dataset] = {
        "textbook": ([[3, 3], [4, 3], [1, 1]], [1, 1, -1]),
        "iris sepals": (sepals, [1 if name == "versicolor" else -1 for name in species]),
        "wide": generate_separable(150, 600),
        "medium": generate_separable(3000, 10),
        "large": generate_separable(30_000, 10),
    }
    timings = {name: benchmark_training(name, dataset) for name, dataset in datasets.items()}
    print_timings("train_primal by size", {name: timings[name] for name in ("medium", "large")})
    for name in "iris sepals", "medium":
        benchmark_options(name, datasets[name])
    benchmark_random_dual("iris sepals", datasets["iris sepals"])
    for feature_count in 2, 64:
        benchmark_single_calls(feature_count)
    benchmark_process()
    benchmark_memory()


if __name__ == "__main__":
    main()
