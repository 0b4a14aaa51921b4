"""Convert models to a device's number types, and check that their predictions are preserved."""

import math
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import accumulate, chain, compress
from operator import eq, mul, ne
from typing import NamedTuple

from perceptron import Model

from ..loading.dataset import Dataset

MAX_MISMATCH_RATE = 0.01  # The fraction of all training predictions that may change.
MAX_CLASS_LOSS = 0.1  # A class may lose this fraction of its correct predictions, or else one.
INT32_MAX, FLOAT32_MAX = 2**31 - 1, (2 - 2**-23) * 2**127


class ValueType(NamedTuple):
    """The C type of a point's values, and its limits."""

    name: str
    min: float
    max: float

    @property
    def max_magnitude(self) -> float:
        """The largest absolute value of this type."""
        return max(-self.min, self.max)


FLOAT32 = ValueType("float", -FLOAT32_MAX, FLOAT32_MAX)
INT16 = ValueType("int16_t", -32768, 32767)
UINT16 = ValueType("uint16_t", 0, 65535)


def select_integer_type(training: Dataset, test: Dataset | None) -> ValueType:
    """Return the 16-bit type for training. Raise ValueError for a value outside that type."""
    (lowest, _), lowest_name = min(zip(training.ranges, training.feature_names, strict=True))
    highest = max(feature_range.max for feature_range in training.ranges)
    value_type = UINT16 if lowest >= 0 and highest > INT16.max else INT16
    for dataset in filter(None, [training, test]):
        for i, value in enumerate(dataset.values):
            if value % 1 or not value_type.min <= value <= value_type.max:
                name = dataset.feature_names[i % len(dataset.feature_names)]
                hint = "change its unit or origin"
                if lowest < 0 and value.is_integer() and 0 < value <= UINT16.max:
                    hint = f"as {lowest_name!r} contains {lowest:.15g}, fix that, or subtract 32768"
                raise ValueError(
                    f"column {name!r}{' of the test files' * (dataset is test)} contains"
                    f" {value:.15g}, but --integers requires integers, all from -32768 to 32767 or"
                    f" all from 0 to 65535; {hint}, here and on the device, or omit --integers"
                )
    return value_type


class Float32Model(Model):
    """A copy of a Model that rounds to float32 after every operation, as a device does."""

    def __init__(self, model: Model) -> None:
        self.weights, [self.bias] = list(array("f", model.weights)), array("f", [model.bias])
        self.classes = model.classes

    def decision(self, point: Iterable[float]) -> float:
        """Return w.x + b, which is NaN or infinite if float32 overflows."""
        total = array("f", [0])
        for term in array("f", map(mul, self.weights, array("f", point), strict=True)):
            total[0] += term
        total[0] += self.bias
        return total[0]


def quantize_model(model: Model, value_type: ValueType) -> Model:
    """Return model in float32, or with 16-bit weights whose 32-bit sum no point can overflow."""
    if value_type == FLOAT32:
        return Float32Model(model)
    max_input, magnitudes = value_type.max_magnitude, list(map(abs, model.weights))
    # Rounding a weight adds up to half an input to the sum, and as much again to the bias.
    max_sum = INT32_MAX - max_input * (len(magnitudes) + 1)
    if max_sum <= 0:
        raise ValueError(f"sums of {len(magnitudes)} columns could overflow; omit --integers")
    max_decision = max_input * sum(magnitudes) + abs(model.bias)
    step = max(max(magnitudes) / INT16.max, max_decision / max_sum) or 1
    weights = [round(weight / step) for weight in model.weights]
    center = [center for center, _ in model.scales]  # The two models will agree at this point.
    bias = math.floor(model.decision(center) / step - sum(map(mul, weights, center, strict=True)))
    return Model(weights, bias, model.classes)


def calibrate_bias(
    quantized: Model, model: Model, dataset: Dataset, value_type: ValueType
) -> Model:
    """Return quantized, with the bias that best agrees with model on their classes' points."""
    votes = Counter[int]()
    for i in chain(*(dataset.class_indices[label] for label in model.classes)):
        point = dataset.get_point(i).tolist()
        sign = 1 if model.decision(point) >= 0 else -1
        votes[int(math.sumprod(quantized.weights, point))] += sign
    # costs[j] is the mismatch count, minus a constant, if the j lowest sums predict negative.
    sums = sorted(votes)
    costs = list(accumulate((votes[total] for total in sums), initial=0))
    if min(costs) == costs[bisect_left(sums, -quantized.bias)]:
        return quantized
    j, edges = costs.index(min(costs)), [sums[0] - 1, *sums, sums[-1] + 1]
    limit = INT32_MAX - value_type.max_magnitude * sum(map(abs, quantized.weights))
    bias = max(-limit, min(limit, -((edges[j] + edges[j + 1] + 1) // 2)))
    return Model(quantized.weights, bias, quantized.classes)


def quantize_models(
    predict_labels: Callable[[list[Model]], list[str]],
    dataset: Dataset,
    models: list[Model],
    expected: list[str],
    value_type: ValueType,
) -> tuple[list[Model], str]:
    """Return the quantized models, and a description of their error if it is too large, or "".

    predict_labels returns the label that the given models vote for, at each point of dataset.
    expected is its result for models.
    """
    names = dataset.feature_names
    quantized = [quantize_model(model, value_type) for model in models]
    max_values = dataset.max_magnitudes
    max_weights = [max(abs(model.weights[k]) for model in models) for k in range(len(names))]
    for name, *magnitudes in zip(names, max_values, max_weights, strict=True):
        if value_type == FLOAT32 and max(magnitudes) > FLOAT32_MAX:
            return quantized, f"float32 cannot represent column {name!r} or its weight; rescale it"

    error = describe_quantization_error(dataset.labels, expected, predict_labels(quantized))
    if error and value_type != FLOAT32:
        # The bias was matched at the center, which may be far from the boundary.
        pairs = zip(quantized, models, strict=True)
        quantized = [calibrate_bias(*pair, dataset, value_type) for pair in pairs]
        error = describe_quantization_error(dataset.labels, expected, predict_labels(quantized))
    if not error:
        return quantized, ""

    if value_type == FLOAT32:  # The largest term of the sum has the largest rounding error.
        type_name, error_scales = "float32", list(map(mul, max_values, max_weights, strict=True))
        cause = "is far from 0 for its range; subtract an offset from it, here and on the device"
    else:  # The widest feature has the smallest weight, which has the largest relative error.
        type_name, error_scales = "16-bit weights", [high - low for low, high in dataset.ranges]
        cause = "has too wide a range; give it a coarser unit, or omit --integers"
    name = names[error_scales.index(max(error_scales))]
    return quantized, f"{type_name} would {error}, likely because column {name!r} {cause}"


def describe_quantization_error(labels: list[str], expected: list[str], actual: list[str]) -> str:
    """Return how the actual predictions differ too much from the expected ones, or ""."""
    mismatch_count = sum(map(ne, expected, actual, strict=True))
    if mismatch_count > MAX_MISMATCH_RATE * len(labels):
        return f"change {mismatch_count} of {len(labels)} predictions"
    before = Counter(compress(labels, map(eq, labels, expected, strict=True)))
    after = Counter(compress(labels, map(eq, labels, actual, strict=True)))
    for label, loss in (before - after).items():
        if loss > max(1, MAX_CLASS_LOSS * before[label]):
            return f"lose {loss} of the {before[label]} correct predictions of {label!r}"
    return ""
