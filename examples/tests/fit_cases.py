"""Datasets and streams with accuracy requirements. test_fit.py and test_float32.py share them."""

import itertools
import math
from fractions import Fraction
from functools import partial
from random import Random
from statistics import mean
from typing import NamedTuple

from iris_data import load_iris
from speed.accuracy import compute_accuracy
from speed.synthetic_datasets import (
    DATASETS,
    HUMIDITY,
    PRESSURE,
    ROOM_TEMPERATURE,
    STANDARD_NORMAL,
    STREAMS,
    TEMPERATURE,
    DatasetSpec,
    combine_features,
    draw_dataset,
    label_by_rule,
    label_by_threshold,
    make_gaussian,
    make_mixture,
    make_sensor_array,
    make_uniform,
)
from tests.oracle import compute_inner_product

TEST_SAMPLE_COUNT = 2000
UNIT_SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]


def draw_noisy_dataset(rng, sample_count):
    """Return three features of different scales, and labels whose Bayes accuracy is about 87%."""
    points, labels = [], []
    for _ in range(sample_count):
        u, v, noise = (rng.gauss(0, 1) for _ in range(3))
        points.append([1013 + 8 * u, 0.004 * v, rng.uniform(0, 500)])
        labels.append(int(2 * u - v + noise > 1))
    return points, labels


# ---- Separable datasets, on which fit must make no mistake


def draw_imbalanced_dataset(sample_count, period, draw_point):
    """Return points from draw_point(rng, label), where one label in each period is 1."""
    rng = Random(7)
    labels = [int(i % period == period - 1) for i in range(sample_count)]
    return [draw_point(rng, label) for label in labels], labels


SEPARABLE_IN_FLOAT32 = {
    "textbook": ([[3, 3], [4, 3], [1, 1]], [1, 1, -1]),
    "AND": (UNIT_SQUARE, [0, 0, 0, 1]),
    "OR": (UNIT_SQUARE, [0, 1, 1, 1]),
    "small margin": ([[0, 0], [-2, 2], [-2, 3], [3, -2]], [1, -1, 1, 1]),
    "two points": ([[10], [11]], [0, 1]),
    "one outlier": ([[1], [2], [3], [4], [500]], [0, 0, 1, 1, 1]),
    "timestamps": ([[1.7e9 + 60 * i, 5] for i in range(200)], [i > 120 for i in range(200)]),
    "class imbalance": draw_imbalanced_dataset(
        2000, 200, lambda rng, label: [rng.gauss(20 + 12 * label, 1)]
    ),
    "sparse binary feature": draw_imbalanced_dataset(
        20_000, 6500, lambda rng, label: [label, rng.random()]
    ),
    "powers of two": ([[2**i] for i in range(30)], [i > 20 for i in range(30)]),
    "large constant feature": ([[1.79e18, 0.2], [1.79e18, 9.8]], [0, 1]),
    "iris": load_iris("setosa", "versicolor", feature_count=2),
}

SEPARABLE_DATASETS = SEPARABLE_IN_FLOAT32 | {
    "fractions": ([[Fraction(i, 7)] for i in range(9)], ["no"] * 4 + ["yes"] * 5),
    "near overflow": ([[1e200], [2e200], [3e200]], [0, 0, 1]),
    "near underflow": ([[1e-306], [2e-306], [3e-306]], [0, 0, 1]),
}

# There are 14 threshold functions of 2 inputs and 104 of 3 inputs, of which two are constant.
THRESHOLD_FUNCTION_COUNTS = {2: 14 - 2, 3: 104 - 2}


def enumerate_threshold_functions(input_count):
    """Return the vertices of the unit cube, and each linearly separable labeling with 2 classes."""
    vertices = list(itertools.product([0, 1], repeat=input_count))
    truth_tables = {
        tuple(compute_inner_product(w, vertex) > threshold for vertex in vertices)
        for w in itertools.product(range(-2, 3), repeat=input_count)
        for threshold in range(-6, 6)
    }
    return vertices, sorted(labels for labels in truth_tables if len(set(labels)) == 2)


# ---- Datasets labeled by a linear rule, which fit must recover


class RuleCase(NamedTuple):
    """A dataset whose first feature may be corrupted after the labels are assigned."""

    sample_count: int
    distribution: object
    outlier_count: int = 0  # This many values are multiplied by 100.
    has_sentinels: bool = False  # Every twentieth value is replaced with -127.

    def draw_samples(self, seed):
        """Return the corrupted points, the labels, and the original points."""
        rng = Random(seed)
        points, labels = draw_dataset(rng, self.sample_count, self.distribution)
        corrupted_points = [list(point) for point in points]
        for point in rng.sample(corrupted_points, self.outlier_count):
            point[0] *= 100
        if self.has_sentinels:
            for point in corrupted_points[::20]:
                point[0] = -127
        return corrupted_points, labels, points


def draw_temperature_pair(rng):
    temperature = rng.gauss(20, 8)
    return [temperature, temperature + rng.gauss(0, 0.25)]


def draw_time_interval(rng):
    start_time = rng.uniform(0, 86400)
    return [start_time, start_time + rng.uniform(0, 1200)]


PERCENTAGE = make_uniform(0, 100)
MIN_BALANCED_ACCURACY = 0.9

RULE_CASES = {
    "5% positive": RuleCase(1000, label_by_threshold(95, PERCENTAGE, PERCENTAGE)),
    "2% positive": RuleCase(20_000, label_by_threshold(98, PERCENTAGE, PERCENTAGE)),
    "exponential feature": RuleCase(
        5000, label_by_threshold(300, lambda rng: rng.expovariate(1 / 50), *[STANDARD_NORMAL] * 3)
    ),
    "temperature difference": RuleCase(
        2000, label_by_rule(draw_temperature_pair, lambda point: point[1] > point[0])
    ),
    "interval length": RuleCase(
        2000, label_by_rule(draw_time_interval, lambda point: point[1] - point[0] > 600)
    ),
    "log-uniform feature": RuleCase(
        300, label_by_threshold(50, lambda rng: math.exp(rng.uniform(0, 10.8)), ROOM_TEMPERATURE)
    ),
    "2 outliers in 150 samples": RuleCase(
        150, label_by_threshold(25, make_gaussian(25, 4), HUMIDITY), outlier_count=2
    ),
    "1 outlier in 19 samples": RuleCase(
        19, label_by_threshold(25, make_gaussian(25, 4), HUMIDITY), outlier_count=1
    ),
    "sentinel values": RuleCase(
        400, label_by_threshold(22, TEMPERATURE, HUMIDITY), has_sentinels=True
    ),
}


# ---- Datasets on which fit must generalize


class HeldOutCase(NamedTuple):
    """A dataset, and the minimum test accuracy as a mean over trial_count draws of it."""

    spec: DatasetSpec
    min_accuracy: float
    trial_count: int

    def measure_accuracy(self, fit_and_predict, max_trial_count=math.inf):
        """Return the mean accuracy of fit_and_predict(training_set, test_points)."""
        trial_count, scores = min(self.trial_count, max_trial_count), []
        for rng in map(Random, range(trial_count)):
            training_set = self.spec.draw_training_set(rng)
            test_count = TEST_SAMPLE_COUNT // trial_count
            points, labels = draw_dataset(rng, test_count, self.spec.distribution)
            scores.append(compute_accuracy(labels, fit_and_predict(training_set, points)))
        return mean(scores)


HELD_OUT_CASES = {
    f"array of {k} sensors": HeldOutCase(DatasetSpec(10_000, make_sensor_array(k)), 0.98, 1)
    for k in (16, 33, 63)
} | {
    name: HeldOutCase(DATASETS[name], min_accuracy, trial_count)
    for name, min_accuracy, trial_count in [
        # About one draw in ten of the first dataset triggers no refit, and scores lower.
        ("wide, correlated features", 0.98, 4),
        ("wide, few informative features", 0.93, 20),
        ("sentinels in uninformative features", 0.97, 20),
        ("frequent sentinel", 0.99, 20),
        ("frequent sentinel in an ordinal feature", 0.99, 20),
        ("binary feature with outliers", 0.99, 20),
        ("uninformative bimodal features", 0.95, 20),
    ]
}


# ---- Streams for learn. Each case returns a training set for fit, or None, and a list of phases.


class Phase(NamedTuple):
    """A part of a stream, and the requirements on learn during and after it."""

    stream: tuple
    test_set: tuple
    eta: float = 1
    max_mistakes: float = math.inf
    min_accuracy: float = 0  # On test_set, at the end of the phase.


def draw_phase(rng, sample_count, distribution, label_noise=0, **options):
    stream = DatasetSpec(sample_count, distribution, label_noise).draw_training_set(rng)
    return Phase(stream, draw_dataset(rng, TEST_SAMPLE_COUNT, distribution), **options)


def draw_zero_inflated_case(rng):
    zero_inflated = make_mixture(0.4, make_uniform(0, 50000), lambda rng: 0)
    draw_point = combine_features(zero_inflated, make_uniform(0, 10))
    distribution = label_by_rule(draw_point, lambda point: point[1] > 5)
    training_set = draw_dataset(rng, 500, distribution)
    return training_set, [draw_phase(rng, 10_000, distribution, min_accuracy=0.98)]


def draw_outlier_case(rng):
    distribution = label_by_threshold(22, TEMPERATURE, HUMIDITY)
    training_set = draw_dataset(rng, 500, distribution)
    stream = [[20, 65535]] * 2, [False, True]  # With both labels, one must be a mistake.
    test_set = draw_dataset(rng, TEST_SAMPLE_COUNT, distribution)
    return training_set, [Phase(stream, test_set, min_accuracy=0.98)]


def draw_cold_start_case(rng):
    distribution = label_by_threshold(22, TEMPERATURE, PRESSURE)
    return None, [draw_phase(rng, 5000, distribution, min_accuracy=0.9)]


def draw_prolonged_noise_case(rng):
    def make_distribution(threshold):
        return label_by_rule(
            combine_features(TEMPERATURE, PRESSURE),
            lambda x: (x[0] - 22) / 3 + (x[1] - 1013) / 8 > threshold,
        )

    original, drifted = make_distribution(0), make_distribution(1)
    phases = [draw_phase(rng, 10_000, original, 0.05, min_accuracy=0.97) for _ in range(10)]
    training_set = draw_dataset(rng, 500, original)
    return training_set, [*phases, draw_phase(rng, 10_000, drifted, min_accuracy=0.97)]


def draw_drift_after_noisy_fit_case(rng):
    original, drifted = (label_by_threshold(k, STANDARD_NORMAL, STANDARD_NORMAL) for k in (0, 1))
    points, labels = DatasetSpec(30_000, original, 0.1).draw_training_set(rng)
    stream = points, [point[0] > 1 for point in points]
    test_set = draw_dataset(rng, TEST_SAMPLE_COUNT, drifted)
    return (points, labels), [Phase(stream, test_set, max_mistakes=499, min_accuracy=0.97)]


def draw_sentinel_case(rng):
    spec = DATASETS["sentinels in uninformative features"]
    training_set = spec.draw_training_set(rng)
    phase = draw_phase(rng, 10_000, spec.distribution, max_mistakes=499, min_accuracy=0.95)
    return training_set, [phase]


def draw_steady_state_case(name, warmup_count, sample_count, max_error_rate, eta, rng):
    """After warmup_count samples of STREAMS[name], the error rate must be below max_error_rate."""
    spec = STREAMS[name]
    distribution, max_mistakes = spec.get_distribution(1), max_error_rate * sample_count - 1
    return spec.initial_dataset.draw_training_set(rng), [
        draw_phase(rng, warmup_count, distribution, eta=eta),
        draw_phase(rng, sample_count, distribution, eta=eta, max_mistakes=max_mistakes),
    ]


STREAM_CASES = {
    "zero-inflated feature": draw_zero_inflated_case,
    "one outlier": draw_outlier_case,
    "cold start": draw_cold_start_case,
    "drift after prolonged label noise": draw_prolonged_noise_case,
    "drift after fit on a large noisy dataset": draw_drift_after_noisy_fit_case,
    "sentinels in uninformative features": draw_sentinel_case,
} | {
    f"{name}, eta {eta}": partial(draw_steady_state_case, name, *requirement, eta)
    for name, eta, *requirement in [
        ("stationary", 100, 2000, 1000, 0.01),
        ("stationary", 10**6, 2000, 1000, 0.01),
        ("label inversion", 10, 2000, 1000, 0.015),
        ("frequent sentinel, stationary", 1, 5000, 5000, 0.07),
        ("frequent sentinel, values tripled", 1, 5000, 5000, 0.07),
    ]
}


def run_phases(perceptron, training_set, phases):
    """Return the mistake count and test accuracy of each phase. MicroPython runs this too."""
    if training_set:
        model = perceptron.fit(*training_set)
    else:
        model = perceptron.Model([0, 0], 0, (False, True), [(22, 3), (1013, 8)])
    results = []
    for phase in phases:
        (points, labels), (test_points, test_labels), eta = phase[:3]
        mistake_count = sum(model.learn(x, labels[i], eta) for i, x in enumerate(points))
        correct_count = sum(model.predict(x) == test_labels[i] for i, x in enumerate(test_points))
        results.append((mistake_count, correct_count / len(test_labels)))
    return results


def find_failed_phases(phases, results):
    """Return the index, mistake count and accuracy of each phase that violates a requirement."""
    return [
        (i, mistake_count, accuracy)
        for i, (phase, (mistake_count, accuracy)) in enumerate(zip(phases, results, strict=True))
        if mistake_count > phase.max_mistakes
        or accuracy < phase.min_accuracy
        or (phase.min_accuracy and not mistake_count)  # With no update, learn was not tested.
    ]
