"""Synthetic datasets for fit, and streams for learn. The benchmarks and the tests share them.

Each dataset is composed of samplers, which are functions that draw from a Random. The tests compare
checksums of models trained on these datasets, so the order of the draws must not change.
"""

import math
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

type Point = list[float]
type Dataset = tuple[list[Point], list[int]]  # The points and labels. Here the labels are bools.
type FeatureSampler = Callable[[Random], float]
type PointSampler = Callable[[Random], Point]
type Distribution = Callable[[Random], tuple[Point, bool]]  # Draws a point and its true label.


def draw_dataset(rng: Random, sample_count: int, distribution: Distribution) -> Dataset:
    """Return sample_count points from distribution, with their true labels."""
    samples = [distribution(rng) for _ in range(sample_count)]
    return [point for point, _ in samples], [label for _, label in samples]


def add_label_noise(rng: Random, probability: float, dataset: Dataset) -> Dataset:
    """Return dataset with each Boolean label inverted with the given probability."""
    points, labels = dataset
    return points, [label != (rng.random() < probability) for label in labels]


# ---- Feature samplers


def make_gaussian(mean: float, std: float) -> FeatureSampler:
    """Return a sampler of the normal distribution with this mean and standard deviation."""
    return lambda rng: rng.gauss(mean, std)


def make_uniform(low: float, high: float) -> FeatureSampler:
    """Return a sampler of floats that are uniform between low and high."""
    return lambda rng: rng.uniform(low, high)


def make_uniform_integer(low: int, high: int) -> FeatureSampler:
    """Return a sampler of integers that are uniform from low to high, inclusive."""
    return lambda rng: rng.randint(low, high)


def make_mixture(
    probability: float, minority: FeatureSampler, majority: FeatureSampler
) -> FeatureSampler:
    """Return a sampler that draws from minority with the given probability, else from majority."""
    return lambda rng: minority(rng) if rng.random() < probability else majority(rng)


def add_sentinel(probability: float, sentinel: float, feature: FeatureSampler) -> FeatureSampler:
    """Return a sampler that gives sentinel with the given probability, else draws from feature."""
    return make_mixture(probability, lambda rng: sentinel, feature)


def draw_sparse_count(rng: Random) -> float:
    """Return 0 with probability 0.9, and otherwise a small positive integer, like a word count."""
    return int(rng.expovariate(0.5)) + 1 if rng.random() < 0.1 else 0


def draw_cauchy(rng: Random) -> float:
    """Return a value from the standard Cauchy distribution."""
    return math.tan(math.pi * (rng.random() - 0.5))


def draw_lognormal(rng: Random) -> float:
    """Return a value whose logarithm is normal, with mean 0 and standard deviation 2."""
    return rng.lognormvariate(0, 2)


STANDARD_NORMAL = make_gaussian(0, 1)
ROOM_TEMPERATURE = make_gaussian(20, 3)
TEMPERATURE, HUMIDITY, PRESSURE = make_gaussian(22, 3), make_gaussian(50, 9), make_gaussian(1013, 8)
BIMODAL_VOLTAGE = make_mixture(0.3, make_gaussian(230, 0.2), make_gaussian(0, 0.2))


# ---- Point samplers


def combine_features(*features: FeatureSampler) -> PointSampler:
    """Return a sampler of points whose features are drawn independently."""
    return lambda rng: [feature(rng) for feature in features]


def make_normal_features(feature_count: int) -> PointSampler:
    """Return a sampler of points whose features are independent and standard normal."""
    return combine_features(*[STANDARD_NORMAL] * feature_count)


def make_correlated_features(
    feature_count: int, common_term: FeatureSampler, noise: FeatureSampler
) -> PointSampler:
    """Return a sampler of points whose features are one common term plus independent noise."""

    def draw_point(rng: Random) -> Point:
        common_value = common_term(rng)
        return [common_value + noise(rng) for _ in range(feature_count)]

    return draw_point


def make_random_walk(feature_count: int) -> PointSampler:
    """Return a sampler of points whose adjacent features are correlated, as in a spectrum."""

    def draw_point(rng: Random) -> Point:
        point = [rng.gauss(0, 3)]
        while len(point) < feature_count:
            point.append(point[-1] + rng.gauss(0, 0.3))
        return point

    return draw_point


# ---- Distributions of labeled points


def label_by_rule(draw_point: PointSampler, rule: Callable[[Point], bool]) -> Distribution:
    """Return the distribution in which the label is rule(point)."""
    return lambda rng: (point := draw_point(rng), rule(point))


def label_by_threshold(threshold: float, *features: FeatureSampler) -> Distribution:
    """Return a distribution of independent features, labeled by point[0] > threshold."""
    return label_by_rule(combine_features(*features), lambda point: point[0] > threshold)


def label_by_sum(threshold: float, draw_point: PointSampler, term_count: int) -> Distribution:
    """Return the distribution in which the label is sum(point[:term_count]) > threshold."""
    return label_by_rule(draw_point, lambda point: sum(point[:term_count]) > threshold)


def shift_positive_class(draw_point: PointSampler, offsets: Sequence[float]) -> Distribution:
    """Return a distribution of two equally likely classes, which differ by offsets.

    A point of the positive class has offsets added to its first len(offsets) features.
    """

    def draw_sample(rng: Random) -> tuple[Point, bool]:
        point, label = draw_point(rng), rng.random() < 0.5
        for k, offset in enumerate(offsets):
            point[k] += offset * label
        return point, label

    return draw_sample


def invert_labels(distribution: Distribution) -> Distribution:
    """Return distribution with its two classes swapped."""

    def draw_sample(rng: Random) -> tuple[Point, bool]:
        point, label = distribution(rng)
        return point, not label

    return draw_sample


def make_sensor_array(feature_count: int) -> Distribution:
    """Return a distribution of highly correlated features, labeled by point[0] > point[-1]."""
    draw_point = make_correlated_features(
        feature_count, make_gaussian(20, 5), make_gaussian(0, 0.25)
    )
    return label_by_rule(draw_point, lambda point: point[0] > point[-1])


def make_sentinel_distribution(scale: float = 1) -> Distribution:
    """Return a distribution labeled by a threshold on a feature that is 65535 a third of the time.

    scale multiplies the threshold and that feature's other values.
    """
    feature = add_sentinel(1 / 3, 65535, make_gaussian(400 * scale, 80 * scale))
    return label_by_threshold(380 * scale, feature, ROOM_TEMPERATURE)


def make_weather_distribution(threshold: float) -> Distribution:
    """Return a distribution of four raw features, labeled by temperature > threshold."""
    return label_by_threshold(threshold, TEMPERATURE, HUMIDITY, PRESSURE, STANDARD_NORMAL)


# ---- Datasets


class DatasetSpec(NamedTuple):
    """The parameters of a training set. Its test data comes from distribution, without noise."""

    sample_count: int
    distribution: Distribution
    label_noise: float = 0  # The probability that a training label is inverted.

    def draw_training_set(self, rng: Random) -> Dataset:
        """Return sample_count points, and their labels with label noise."""
        dataset = draw_dataset(rng, self.sample_count, self.distribution)
        return add_label_noise(rng, self.label_noise, dataset)


WIDE_CORRELATED = shift_positive_class(
    make_correlated_features(500, make_gaussian(0, 3), STANDARD_NORMAL), [-0.4, 0.4] * 250
)
WIDE_FEW_INFORMATIVE = shift_positive_class(make_normal_features(200), [2.4] * 3)
SEPARABLE = label_by_sum(0, make_normal_features(10), 10)

RATING_WITH_SENTINEL = add_sentinel(0.4, 99999, make_uniform_integer(0, 10))
NORMAL_WITH_SENTINEL = add_sentinel(0.15, -9999, make_gaussian(5, 1))
BINARY_WITH_OUTLIERS = make_mixture(0.02, make_uniform_integer(0, 4095), make_uniform_integer(0, 1))
HUMIDITY_WITH_OUTLIERS = make_mixture(0.03, make_uniform(0, 65535), HUMIDITY)
DISTANT_MODES = make_mixture(0.2, ROOM_TEMPERATURE, make_gaussian(5000, 500))

DATASETS = {
    "wide, correlated features": DatasetSpec(50, WIDE_CORRELATED),
    "wide, few informative features": DatasetSpec(60, WIDE_FEW_INFORMATIVE),
    "wide, many weak features": DatasetSpec(
        80, shift_positive_class(make_normal_features(300), [0.25] * 300)
    ),
    "wide, peak in a spectrum": DatasetSpec(
        80, shift_positive_class(make_random_walk(200), [0] * 90 + [1] * 10)
    ),
    "wide, correlated features, 10% label noise": DatasetSpec(50, WIDE_CORRELATED, 0.1),
    "wide, few informative features, 10% label noise": DatasetSpec(60, WIDE_FEW_INFORMATIVE, 0.1),
    "array of 16 sensors": DatasetSpec(2000, make_sensor_array(16)),
    "array of 100 sensors": DatasetSpec(1000, make_sensor_array(100)),
    "frequent sentinel": DatasetSpec(600, make_sentinel_distribution()),
    "frequent sentinel in an ordinal feature": DatasetSpec(
        600, label_by_threshold(4, RATING_WITH_SENTINEL, ROOM_TEMPERATURE)
    ),
    "frequent sentinel, 10% label noise": DatasetSpec(600, make_sentinel_distribution(), 0.1),
    "threshold within the minor mode": DatasetSpec(
        600, label_by_threshold(20, DISTANT_MODES, ROOM_TEMPERATURE)
    ),
    "binary feature with outliers": DatasetSpec(
        500, label_by_threshold(0, BINARY_WITH_OUTLIERS, ROOM_TEMPERATURE)
    ),
    "outliers in uninformative features": DatasetSpec(
        300, label_by_threshold(22, TEMPERATURE, *[HUMIDITY_WITH_OUTLIERS] * 8)
    ),
    "sentinels in uninformative features": DatasetSpec(
        1000, label_by_threshold(0, STANDARD_NORMAL, *[NORMAL_WITH_SENTINEL] * 5)
    ),
    "uninformative bimodal features": DatasetSpec(
        200,
        shift_positive_class(
            combine_features(*[STANDARD_NORMAL] * 40, *[BIMODAL_VOLTAGE] * 40), [0.7] * 40
        ),
    ),
    "sparse counts": DatasetSpec(
        400, label_by_sum(4, combine_features(*[draw_sparse_count] * 100), 20)
    ),
    "Cauchy features": DatasetSpec(500, label_by_sum(0, combine_features(*[draw_cauchy] * 8), 4)),
    "log-normal features": DatasetSpec(
        500, label_by_sum(8, combine_features(*[draw_lognormal] * 8), 3)
    ),
    "overlapping classes": DatasetSpec(
        500, shift_positive_class(make_normal_features(10), [0.5] * 10)
    ),
    "10% label noise": DatasetSpec(500, SEPARABLE, 0.1),
    "30% label noise": DatasetSpec(500, SEPARABLE, 0.3),
}


# ---- Streams


class StreamSpec(NamedTuple):
    """The parameters of an initial training set, and of a stream that may have concept drift."""

    initial_dataset: DatasetSpec
    get_distribution: Callable[[float], Distribution]  # Its argument is the time, from 0 to 1.
    label_noise: float = 0  # The probability that a label in the stream is inverted.
    sample_count: int = 3000

    def draw_stream(self, rng: Random) -> Dataset:
        """Return sample_count points in time order, and their labels with label noise."""
        times = (step / self.sample_count for step in range(1, self.sample_count + 1))
        stream = draw_dataset(
            rng, self.sample_count, lambda rng: self.get_distribution(next(times))(rng)
        )
        return add_label_noise(rng, self.label_noise, stream)


WEATHER = make_weather_distribution(22)
WEATHER_DATASET, SENTINEL_DATASET = DatasetSpec(400, WEATHER), DATASETS["frequent sentinel"]

STREAMS = {
    "stationary": StreamSpec(WEATHER_DATASET, lambda time: WEATHER),
    "gradual drift": StreamSpec(
        WEATHER_DATASET, lambda time: make_weather_distribution(22 + 3 * time)
    ),
    "periodic drift": StreamSpec(
        WEATHER_DATASET,
        lambda time: make_weather_distribution(22 + 3 * math.sin(6 * math.pi * time)),
    ),
    "abrupt drift": StreamSpec(WEATHER_DATASET, lambda time: make_weather_distribution(25)),
    "label inversion": StreamSpec(WEATHER_DATASET, lambda time: invert_labels(WEATHER)),
    "5% label noise": StreamSpec(WEATHER_DATASET, lambda time: WEATHER, 0.05),
    "20% label noise": StreamSpec(WEATHER_DATASET, lambda time: WEATHER, 0.2),
    "frequent sentinel, stationary": StreamSpec(
        SENTINEL_DATASET, lambda time: make_sentinel_distribution()
    ),
    "frequent sentinel, values tripled": StreamSpec(
        SENTINEL_DATASET, lambda time: make_sentinel_distribution(3)
    ),
}
