"""Other implementations that the benchmarks compare the module with.

All take lists of floats, and labels of -1 and +1. Each make_..._job function returns a function of
no arguments to be timed, or None if the package that it requires is not installed.
"""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from random import Random
from typing import Any

from speed.synthetic_datasets import Point

type Job = Callable[[], Any]


def train_inlined(points: list[Point], labels: list[int]) -> tuple[list[float], float, int]:
    """Run Algorithm 2.1 without validation or a chooser, and return w, b and the epoch count."""
    w, b, epoch_count, converged = [0.0] * len(points[0]), 0.0, 0, False
    feature_indices = list(range(len(w)))  # As in the module. With few features, zip is slower.
    while not converged:
        epoch_count, converged = epoch_count + 1, True
        for x, y in zip(points, labels):
            total = 0.0
            for k in feature_indices:
                total += w[k] * x[k]
            if y * (total + b) <= 0:
                w = [wk + y * xk for wk, xk in zip(w, x)]
                b, converged = b + y, False
    return w, b, epoch_count


def create_logistic_pipeline(scaler_name: str = "StandardScaler") -> Any:
    """Return an unfitted scikit-learn pipeline of the named scaler and logistic regression."""
    return import_module("sklearn.pipeline").make_pipeline(
        getattr(import_module("sklearn.preprocessing"), scaler_name)(),
        import_module("sklearn.linear_model").LogisticRegression(max_iter=1000),
    )


def make_logistic_job(points: list[Point], labels: list[int]) -> Job | None:
    """Return a job that fits scikit-learn's StandardScaler and LogisticRegression."""
    if not find_spec("sklearn"):
        return None
    return lambda: create_logistic_pipeline().fit(points, labels)


def make_sklearn_job(points: list[Point], labels: list[int], epoch_count: int) -> Job | None:
    """Return a job that trains scikit-learn's Perceptron for epoch_count epochs, and returns it."""
    if not find_spec("sklearn"):
        return None
    estimator = import_module("sklearn.linear_model").Perceptron
    return lambda: estimator(max_iter=epoch_count, tol=None, shuffle=False).fit(points, labels)


def make_river_job(
    points: list[Point], labels: list[int], epoch_count: int, standardize: bool = False
) -> Job | None:
    """Return a job that trains river's Perceptron, after its StandardScaler if standardize."""
    if not find_spec("river"):
        return None
    estimator = import_module("river.linear_model").Perceptron
    scaler = import_module("river.preprocessing").StandardScaler
    samples = [(dict(enumerate(x)), y > 0) for x, y in zip(points, labels)]

    def run_epochs() -> Any:
        model = scaler() | estimator() if standardize else estimator()
        for _ in range(epoch_count):
            for x, y in samples:
                model.learn_one(x, y)
        return model

    return run_epochs


def make_numpy_primal_job(points: list[Point], labels: list[int], epoch_count: int) -> Job | None:
    """Return a job that runs Algorithm 2.1 for epoch_count epochs, with NumPy vectors."""
    if not find_spec("numpy"):
        return None
    np = import_module("numpy")

    def run_epochs() -> Any:
        vectors, w, b = list(np.array(points, float)), np.zeros(len(points[0])), 0
        for _ in range(epoch_count):
            for x, y in zip(vectors, labels):
                if y * (x.dot(w) + b) <= 0:
                    w += y * x
                    b += y
        return w, b

    return run_epochs


def make_numpy_dual_job(points: list[Point], labels: list[int], seeds: range) -> Job | None:
    """Return a job that runs Algorithm 2.2 once per seed, and returns the total update count.

    This is the direct NumPy translation. For each update, it sums every margin from the Gram
    matrix, and selects a random mistake.
    """
    if not find_spec("numpy"):
        return None
    np = import_module("numpy")

    def count_updates(rng: Random) -> int:
        x, y = np.array(points), np.array(labels)
        gram, alpha, b, indices = x @ x.T, np.zeros(len(x)), 0, range(len(x))
        while mistakes := [i for i in indices if y[i] * (np.sum(alpha * y * gram[i]) + b) <= 0]:
            i = rng.choice(mistakes)
            alpha[i] += 1
            b += y[i]
        return int(alpha.sum())

    return lambda: sum(count_updates(Random(seed)) for seed in seeds)
