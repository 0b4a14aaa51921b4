"""Compute classification metrics."""

from collections import Counter
from collections.abc import Hashable, Sequence


def compute_balanced_accuracy(labels: Sequence[Hashable], predictions: Sequence[Hashable]) -> float:
    """Return the recall of each class in labels, averaged over those classes."""
    sizes, confusion = Counter(labels), Counter(zip(labels, predictions, strict=True))
    return sum(confusion[label, label] / size for label, size in sizes.items()) / len(sizes)


def compute_wilson_interval(proportion: float, sample_count: int) -> tuple[float, float]:
    """Return Wilson's 95% confidence interval for a proportion of sample_count samples."""
    ratio = 1.96**2 / sample_count
    center = proportion + ratio / 2
    radius = (ratio * proportion * (1 - proportion) + ratio**2 / 4) ** 0.5
    return max(0, (center - radius) / (1 + ratio)), min(1, (center + radius) / (1 + ratio))
