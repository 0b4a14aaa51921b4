"""Compute classification metrics."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence


def compute_balanced_accuracy(labels: Sequence[Hashable], predictions: Sequence[Hashable]) -> float:
    """Return the recall of each class in labels, averaged over those classes."""
    sizes, confusion = Counter(labels), Counter(zip(labels, predictions, strict=True))
    return sum(confusion[label, label] / size for label, size in sizes.items()) / len(sizes)


def compute_effective_count(groups: Sequence[Hashable], labels: Sequence[Hashable] | None) -> float:
    """Return the number of equal groups whose mean score would have the same variance.

    A group's weight is its size or, for the balanced accuracy of labels, its fractions of classes.
    """
    labels = labels or [None] * len(groups)
    class_sizes, weights = Counter(labels), defaultdict[Hashable, float](float)
    for (group, label), size in Counter(zip(groups, labels, strict=True)).items():
        weights[group] += size / class_sizes[label]
    return sum(weights.values()) ** 2 / sum(weight**2 for weight in weights.values())


def compute_wilson_interval(proportion: float, sample_count: float) -> tuple[float, float]:
    """Return Wilson's 95% confidence interval for a proportion of sample_count samples."""
    ratio = 1.96**2 / sample_count
    center = proportion + ratio / 2
    radius = (ratio * proportion * (1 - proportion) + ratio**2 / 4) ** 0.5
    return max(0, (center - radius) / (1 + ratio)), min(1, (center + radius) / (1 + ratio))
