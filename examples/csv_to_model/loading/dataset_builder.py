"""Convert a RawTable to a Dataset of its complete rows."""

import math
import shlex
from array import array
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import compress

from .dataset import Dataset
from .feature_selection import select_features
from .labels import check_classes, read_labels
from .raw_table import RawTable


def build_dataset(
    table: RawTable,
    included_names: Sequence[str] = (),
    ignored_names: Sequence[str] = (),
    known_classes: Collection[str] = (),
) -> Dataset:
    """Return the complete rows of table. The arguments are as in select_features and read_labels.

    Append to table.notes which columns were used and excluded, and which rows were skipped.
    """
    labels, segment_indices = read_labels(table, known_classes), table.find_segments()
    if not known_classes:
        check_classes(table, labels)
    features = select_features(table, labels, segment_indices, included_names, ignored_names)
    names, is_complete = list(features), find_complete_rows(table, labels, features)
    values = array("d", [0]) * (is_complete.count(True) * len(names))
    for k, name in enumerate(names):
        values[k :: len(names)] = array("d", compress(features.pop(name), is_complete))
    groups = [
        array("I", compress(ids, is_complete)) for ids in (table.file_indices, segment_indices)
    ]
    return Dataset(names, values, list(compress(labels, is_complete)), table.paths, *groups)


def find_complete_rows(
    table: RawTable, labels: list[str], features: dict[str, array[float]]
) -> bytes:
    """Return whether each row is complete. Raise ValueError if half, or a whole class, are not."""

    def count_missing(row_indices: Sequence[int]) -> list[tuple[str, int]]:
        counts = Counter(table.label_name for i in row_indices if not labels[i])
        for name, values in features.items():
            counts.update(name for i in row_indices if labels[i] and math.isnan(values[i]))
        return counts.most_common()

    def make_error(row_indices: Sequence[int], total: str) -> ValueError:
        name, count = count_missing(row_indices)[0]
        hint = f" or pass --ignore {shlex.quote(name)}" if name in features else ""
        return ValueError(
            f"{len(row_indices)} of {total}{' in the test files' * table.is_test} have a missing"
            f" value, {count} of them in column {name!r}; fill them{hint}"
        )

    rows = zip(*features.values(), strict=True)
    is_complete = bytes(not any(map(math.isnan, row)) for row in rows)
    skipped = [i for i, is_kept in enumerate(is_complete) if not is_kept]
    if 2 * len(skipped) >= len(labels):
        raise make_error(skipped, f"{len(labels)} rows")
    if label := min(set(labels) - {"", *compress(labels, is_complete)}, default=None):
        row_indices = [i for i in skipped if labels[i] == label]
        raise make_error(row_indices, f"{len(row_indices)} rows of the class {label!r}")

    note = f"Skipped {len(skipped)} of {len(labels)} rows for a missing value"
    if skipped:
        counts = ", ".join(f"{count} in {name!r}" for name, count in count_missing(skipped))
        note += f", first {table.locate_row(skipped[0])}: {counts}"
    table.notes.append(note)
    return is_complete
