"""The functions that workers run. Each worker imports this file, so it has few imports.

values is Dataset.values in shared memory, and width is the number of features.
"""

from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice

from multiclass import predict_by_vote
from perceptron import Model, fit

type Values = memoryview[float]
type PairTask = tuple[Sequence[int], list[str], dict[str, int]]


def fit_pair(values: Values, width: int, task: PairTask) -> Model:
    """Fit a task's indices and labels of two classes, oversampling one to reach its class ratio."""
    indices, labels, ratio = task
    points = [array("d", values[i * width : (i + 1) * width].tolist()) for i in indices]
    sizes = Counter(labels)
    label, other = sorted(sizes, key=lambda label: sizes[label] / ratio[label])
    if (extra_count := sizes[other] * ratio[label] // ratio[other] - sizes[label]) > 0:
        class_points = [point for point, y in zip(points, labels, strict=True) if y == label]
        points += islice(cycle(class_points), extra_count)
        labels += [label] * extra_count
    return fit(points, labels)


def predict_batch(values: Values, width: int, task: tuple[list[Model], Sequence[int]]) -> list[str]:
    """Return the label that a task's models vote for, at each of its indices."""
    models, indices = task
    return [predict_by_vote(models, values[i * width : (i + 1) * width].tolist()) for i in indices]
