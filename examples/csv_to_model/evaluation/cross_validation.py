"""Assign points to folds, so that the held-out score estimates the score on a new recording.

The points of one recording share an offset, which a model can memorize. So where the data allows
it, the folds are group k-fold: all of a file or segment is in the same fold.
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
    group_count: int  # The number of files or segments, or 0 if a class is split into blocks.


def assign_folds(dataset: Dataset) -> Folds:
    """Return folds of whole files if possible, else of segments, else of consecutive rows."""
    files, file_count = dataset.file_indices, len(set(dataset.file_indices))
    has_multiclass_file = len({*zip(files, dataset.labels, strict=True)}) > file_count
    if has_multiclass_file:
        for file_folds in generate_file_folds(files):
            if has_enough_training_points(file_folds, dataset.labels):
                return Folds(file_folds, FILES, file_count)

    # Each class is now split separately, so a file of several classes counts only as a segment.
    groupings = [
        (SEGMENTS if has_multiclass_file else FILES, files),
        (SEGMENTS, dataset.segment_indices),
    ]
    folds, classes_by_method, group_count = bytearray(len(files)), defaultdict(list), 0
    for label, indices in dataset.class_indices.items():
        method = BLOCKS
        for name, group_indices in groupings:
            groups = [group_indices[i] for i in indices]
            if boundaries := find_boundaries(groups):
                method = name
                break
        for i, fold in zip(indices, split_into_blocks(len(indices), boundaries), strict=True):
            folds[i] = fold
        classes_by_method[method].append(repr(label))
        group_count += len(set(groups))

    parts = [f"{method} of {', '.join(labels)}" for method, labels in classes_by_method.items()]
    description = "; ".join(parts) if len(parts) > 1 else method
    return Folds(bytes(folds), description, 0 if BLOCKS in classes_by_method else group_count)


def find_boundaries(groups: Sequence[int]) -> list[int]:
    """Return each index at which a new group starts, except those near either end."""
    indices = (i for i, (before, after) in enumerate(pairwise(groups), 1) if before != after)
    return [i for i in indices if min(i, len(groups) - i) >= MIN_SPLIT_FRACTION * len(groups)]


def split_into_blocks(count: int, boundaries: list[int]) -> bytes:
    """Return the fold of count points: equal blocks, with each split at the nearest boundary."""
    splits = [math.ceil(fold * count / FOLD_COUNT) for fold in range(1, FOLD_COUNT)]
    if boundaries:
        splits = [min(boundaries, key=lambda index: abs(index - split)) for split in splits]
    blocks = enumerate(pairwise([0, *splits, count]))
    return b"".join(bytes([fold]) * (end - start) for fold, (start, end) in blocks)


def generate_file_folds(file_indices: Sequence[int]) -> Iterator[bytes]:
    """Yield folds that keep each file whole: first of adjacent files, and then round-robin."""
    if boundaries := find_boundaries(file_indices):
        yield split_into_blocks(len(file_indices), boundaries)
    yield bytes(file_index % FOLD_COUNT for file_index in file_indices)


def has_enough_training_points(folds: bytes, labels: Sequence[str]) -> bool:
    """Return whether MIN_SPLIT_FRACTION of each class remains, whichever fold is held out."""
    sizes, held_out = Counter(labels), Counter(zip(labels, folds, strict=True))
    return all(sizes[c] - n >= MIN_SPLIT_FRACTION * sizes[c] for (c, _), n in held_out.items())
