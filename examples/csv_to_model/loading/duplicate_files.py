"""Reject a file that copies the rows of other files, which would inflate a score."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

from .dataset import Dataset

MIN_COPIED_FRACTION, MIN_DISTINCT_COUNT = 0.75, 20


def check_duplicate_files(datasets: Sequence[Dataset]) -> None:
    """Raise ValueError that lists the files that consist mostly of the other files' points.

    If the other files contain m copies of a file, each of its points is m times as frequent there.
    However coarse the sensor, an independent point has a given ratio with probability at most 1/e.
    """
    if sum(len(dataset.paths) for dataset in datasets) < 2:
        return
    hashes: dict[str, array[int]] = defaultdict(lambda: array("q"))
    for dataset in datasets:
        paths = list(map(str, dataset.paths))
        for i, file_index in enumerate(dataset.file_indices):
            hashes[paths[file_index]].append(hash(dataset.get_point(i).tobytes()))
    totals, copies = Counter(chain(*hashes.values())), []
    # A concatenation and its parts all qualify, so start with the largest file.
    for path, file_hashes in sorted(hashes.items(), key=lambda item: len(item[1]))[::-1]:
        counts_by_ratio = defaultdict(list)
        for key, count in Counter(key for key in file_hashes if totals[key] > 1).items():
            if totals[key] > count:
                counts_by_ratio[totals[key] / count].append(count)
        copied = max(counts_by_ratio.values(), key=sum, default=[])
        is_mostly_copied = sum(copied) >= MIN_COPIED_FRACTION * len(file_hashes)
        if is_mostly_copied and len(copied) >= MIN_DISTINCT_COUNT:
            copies.append(f"{sum(copied)} of the {len(file_hashes)} rows of {path}")
            totals.subtract(file_hashes)
    if copies:
        raise ValueError(
            f"{', '.join(copies)} are copies of rows in other files, which would inflate the score;"
            " pass only the other files"
        )
