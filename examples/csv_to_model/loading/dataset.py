"""The Dataset, which is the output of loading and the input of the later stages."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from pathlib import Path
from typing import NamedTuple

from .header_inference import Header


class FeatureRange(NamedTuple):
    """The minimum and maximum of a feature."""

    min: float
    max: float

    def get_bounds(self, lowest: float = -inf, highest: float = inf) -> tuple[float, float]:
        """Return familiar's bounds: the range plus half of it on each side, within the limits."""
        half = self.max / 2 - self.min / 2
        return max(self.min - half, lowest), min(self.max + half, highest)

    def __str__(self) -> str:
        return f"{self.min:.15g} to {self.max:.15g} in training"


@dataclass
class Dataset:
    """Labeled points with no missing values, and the file and segment of each."""

    feature_names: list[str]
    units: list[str]  # The suffix that was removed from each feature's cells, or "".
    values: array[float]  # In row-major order.
    labels: list[str]
    paths: list[Path]
    file_indices: Sequence[int]  # Indices into paths.
    segment_indices: Sequence[int]
    groups: Sequence[str] = ()  # Each point's value in the column of --group, if there is one.
    headers: Sequence[Header] = ()  # Of each file.

    def get_point(self, i: int) -> array[float]:
        """Return the values of point i."""
        width = len(self.feature_names)
        return self.values[i * width : (i + 1) * width]

    def get_feature(self, k: int) -> array[float]:
        """Return the values of feature k."""
        return self.values[k :: len(self.feature_names)]

    @cached_property
    def ranges(self) -> list[FeatureRange]:
        """The range of each feature."""
        features = map(self.get_feature, range(len(self.feature_names)))
        return [FeatureRange(min(values), max(values)) for values in features]

    @cached_property
    def max_magnitudes(self) -> list[float]:
        """The largest absolute value of each feature."""
        return [max(map(abs, feature_range)) for feature_range in self.ranges]

    @cached_property
    def class_indices(self) -> dict[str, array[int]]:
        """The indices of each class's points, with the classes sorted as text."""
        indices = {label: array("I") for label in sorted(set(self.labels))}
        for i, label in enumerate(self.labels):
            indices[label].append(i)
        return indices
