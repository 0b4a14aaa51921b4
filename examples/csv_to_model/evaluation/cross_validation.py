"""Assign points to folds, so that the held-out score estimates the score on a new recording.

The points of one recording share an offset, which a model can memorize. So where the data allows
it, the folds are group k-fold: all of a group, file or segment is in the same fold.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..loading.dataset import Dataset

FOLD_COUNT = 5
MIN_SPLIT_FRACTION = 0.1  # A split must leave this fraction of a class on each side.
FILES, SEGMENTS, BLOCKS = "whole files", "whole segments", "blocks of consecutive rows"


class Folds(NamedTuple):
    """A partition of a dataset for cross-validation."""

    indices: bytes  # The fold of each point.
    description: str  # What each fold consists of.
    are_independent: bool  # Whether every fold consists of whole groups or whole files.


def assign_folds(dataset: Dataset) -> Folds:
    """Return folds of whole groups, else of files, else of segments, else of consecutive rows."""
    if dataset.groups:
        return Folds(assign_group_folds(dataset.groups, dataset.labels), "whole groups", True)
    files, file_count = dataset.file_indices, len(set(dataset.file_indices))
    has_multiclass_file = len({*zip(files, dataset.labels, strict=True)}) > file_count
    if has_multiclass_file:
        for file_folds in generate_file_folds(files):
            if has_enough_training_points(file_folds, dataset.labels):
                return Folds(file_folds, FILES, True)

    # Each class is now split separately, so a file of several classes counts only as a segment.
    groupings = [
        (SEGMENTS if has_multiclass_file else FILES, files),
        (SEGMENTS, dataset.segment_indices),
    ]
    folds, classes_by_method = bytearray(len(files)), defaultdict(list)
    for label, indices in dataset.class_indices.items():
        method = BLOCKS
        for name, group_indices in groupings:
            if boundaries := find_boundaries([group_indices[i] for i in indices]):
                method = name
                break
        for i, fold in zip(indices, partition_in_order(len(indices), boundaries), strict=True):
            folds[i] = fold
        classes_by_method[method].append(repr(label))

    parts = [f"{method} of {', '.join(labels)}" for method, labels in classes_by_method.items()]
    description = "; ".join(parts) if len(parts) > 1 else method
    return Folds(bytes(folds), description, classes_by_method.keys() == {FILES})


def assign_group_folds(groups: Sequence[str], labels: Sequence[str]) -> bytes:
    """Return each point's fold. A group is in one fold, and each class is in at least two.

    From the largest group down, each goes to the fold that has the least of its classes so far.
    """
    class_sizes, counts_by_group = Counter(labels), defaultdict[str, Counter[str]](Counter)
    for (group, label), count in Counter(zip(groups, labels, strict=True)).items():
        counts_by_group[group][label] = count
    fold_counts, fold_by_group = [Counter[str]() for _ in range(FOLD_COUNT)], {}
    for group, counts in sorted(counts_by_group.items(), key=lambda item: -item[1].total()):
        if classes := [c for c in counts if counts[c] == class_sizes[c]]:
            raise ValueError(
                f"every row of the class {classes[0]!r} is in the group {group!r}, so no model"
                " could learn it while that group is held out; record it in another group, or name"
                " another column with --group"
            )
        costs = [
            (sum(totals[c] * counts[c] / class_sizes[c] ** 2 for c in counts), totals.total(), fold)
            for fold, totals in enumerate(fold_counts)
            if all(totals[c] + counts[c] < class_sizes[c] for c in counts)
        ]
        if not costs:  # Each fold would get all of some class, so add a fold.
            costs = [(0, 0, len(fold_counts))]
            fold_counts.append(Counter())
        *_, fold_by_group[group] = min(costs)
        fold_counts[fold_by_group[group]].update(counts)
    return bytes(map(fold_by_group.__getitem__, groups))


def find_boundaries(groups: Sequence[int]) -> list[int]:
    """Return each index at which a new group starts, except those near either end."""
    indices = (i for i, (before, after) in enumerate(pairwise(groups), 1) if before != after)
    return [i for i in indices if min(i, len(groups) - i) >= MIN_SPLIT_FRACTION * len(groups)]


def partition_in_order(count: int, boundaries: list[int]) -> bytes:
    """Return the folds of count points: equal runs, with each split at the nearest boundary."""
    splits = [math.ceil(fold * count / FOLD_COUNT) for fold in range(1, FOLD_COUNT)]
    if boundaries:
        splits = [min(boundaries, key=lambda index: abs(index - split)) for split in splits]
    blocks = enumerate(pairwise([0, *splits, count]))
    return b"".join(bytes([fold]) * (end - start) for fold, (start, end) in blocks)


def generate_file_folds(file_indices: Sequence[int]) -> Iterator[bytes]:
    """Yield folds that keep each file whole: first of adjacent files, and then round-robin."""
    if boundaries := find_boundaries(file_indices):
        yield partition_in_order(len(file_indices), boundaries)
    yield bytes(file_index % FOLD_COUNT for file_index in file_indices)


def has_enough_training_points(folds: bytes, labels: Sequence[str]) -> bool:
    """Return whether MIN_SPLIT_FRACTION of each class remains, whichever fold is held out."""
    sizes, held_out = Counter(labels), Counter(zip(labels, folds, strict=True))
    return all(sizes[c] - n >= MIN_SPLIT_FRACTION * sizes[c] for (c, _), n in held_out.items())
