"""The functions that workers run. Each worker imports this file, so it has few imports.

values is Dataset.values in shared memory, and width is the number of features.
"""

from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice
from math import inf, sumprod
lazy from typing import Any

from multiclass import predict_by_vote
from perceptron import Model, fit

MAX_LIST_VALUES = 500_000  # fit is faster on lists than on arrays, but a value takes 32 bytes.

type Values = memoryview[float]
type PairTask = tuple[Sequence[int], list[str], dict[str, int]]


class FastModel:
    """Predicts exactly as model does, for points whose magnitudes are at most max_values.

    math.sumprod is several times as fast as model.decision, but rounds differently. So it decides
    only if its result is further from 0 than any rounding error, even of a model in float32.
    """

    def __init__(self, model: Model, max_values: Sequence[float]) -> None:
        self.model, self.classes = model, model.classes
        self.weights, self.bias = list(map(float, model.weights)), model.bias
        magnitudes = list(map(abs, self.weights))
        max_sum = sumprod(magnitudes, max_values) + abs(self.bias)
        # A term is rounded at most len(weights) + 2 times, each time by a relative error of 2**-24
        # or, if it underflows, by 2**-150. The tolerance is twice that bound.
        error = (len(magnitudes) + 2) * (max_sum * 2**-23 + (1 + sum(magnitudes)) * 2**-149)
        self.tolerance = error if max(max_sum, *max_values) < 2**127 else inf

    def predict(self, point: list[float]) -> Any:
        """Return model.predict(point)."""
        decision = sumprod(self.weights, point) + self.bias
        if abs(decision) > self.tolerance:
            return self.classes[decision > 0]
        return self.model.predict(point)


def fit_pair(values: Values, width: int, task: PairTask) -> Model:
    """Fit a task's indices and labels of two classes, oversampled to its ratio of class counts."""
    indices, labels, target_counts = task
    rows = (values[i * width : (i + 1) * width].tolist() for i in indices)
    is_small = len(indices) * width <= MAX_LIST_VALUES
    points = [row if is_small else array("d", row) for row in rows]
    sizes = Counter(labels)
    label, other = sorted(sizes, key=lambda label: sizes[label] / target_counts[label])
    extra_count = sizes[other] * target_counts[label] // target_counts[other] - sizes[label]
    if extra_count <= 0:
        return fit(points, labels)
    class_points = [point for point, y in zip(points, labels, strict=True) if y == label]
    return fit([*points, *islice(cycle(class_points), extra_count)], labels + [label] * extra_count)


def predict_batch(values: Values, width: int, task: tuple[list[Any], Sequence[int]]) -> list[str]:
    """Return the label that a task's FastModels vote for, at each of its indices."""
    models, indices = task
    return [predict_by_vote(models, values[i * width : (i + 1) * width].tolist()) for i in indices]
