"""Convert the contents of files to a Dataset of their complete rows."""

import math
from array import array
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, compress, count
from operator import not_

from ..hints import format_hint
from .dataset import Dataset
from .feature_selection import select_features
from .header_inference import check_replaced_headers
from .labels import check_classes, check_known_classes, read_groups, read_labels
from .options import Options
from .raw_table import Contents, RawTable


def load_training_set(contents: Contents, options: Options) -> tuple[Dataset, list[str]]:
    """Return the Dataset of the training files, and notes on its columns and skipped rows."""
    table = RawTable(contents, options)
    check_replaced_headers((file.header for file in table.files), options)
    labels, label_notes = read_labels(table, options)
    warnings = check_classes(table, labels, label_notes)
    dataset, notes = build_dataset(table, labels, options)
    used = "Used " + ", ".join(map(repr, dataset.feature_names))
    return dataset, [*table.describe_files(), *label_notes, *warnings, used, *notes]


def load_test_set(
    contents: Contents, options: Options, training: Dataset
) -> tuple[Dataset, list[str]]:
    """Return the Dataset of the test files, with the features of training, and notes."""
    options = options._replace(group=None, columns=training.feature_names, ignore=())
    table = RawTable(contents, options)
    check_replaced_headers([*training.headers, *(file.header for file in table.files)], options)
    labels, label_notes = read_labels(table, options)
    check_known_classes(table, labels, training.class_indices)
    dataset, notes = build_dataset(table, labels, options)
    for name, unit, other in zip(options.columns, training.units, dataset.units, strict=True):
        if unit != other:
            problem = f"has the unit {other!r} in column {name!r}, but training had {unit!r}"
            raise ValueError(f"{table.quote_row(0)}, {problem}{format_hint(['--ignore', name])}")
    return dataset, [f"Test files: {n}" for n in [*table.describe_files(), *label_notes, *notes]]


def build_dataset(
    table: RawTable, labels: list[str], options: Options
) -> tuple[Dataset, list[str]]:
    """Return the complete rows of table, and notes on its columns and missing values."""
    segment_indices = table.find_segments()
    features, notes = select_features(table, labels, segment_indices, options)
    groups = [] if options.group is None else read_groups(table, options.group)
    missing = {
        name: array("I", compress(count(), map(not_, cells)))
        for name, cells in [(options.label, labels), (options.group, groups)]
        if name is not None
    }
    for name, feature in features.items():
        missing[name] = array("I", compress(count(), map(math.isnan, feature.values)))
    is_complete = bytearray([True]) * len(labels)
    for i in chain(*missing.values()):
        is_complete[i] = False
    note = check_skipped_rows(table, labels, is_complete, missing, features)
    names, units = list(features), [feature.unit for feature in features.values()]
    values = array("d", [0]) * (is_complete.count(True) * len(names))
    for k, name in enumerate(names):
        values[k :: len(names)] = array("d", compress(features.pop(name).values, is_complete))
    dataset = Dataset(
        names,
        units,
        values,
        list(compress(labels, is_complete)),
        [file.source.path for file in table.files],
        array("I", compress(table.file_indices, is_complete)),
        array("I", compress(segment_indices, is_complete)),
        list(compress(groups, is_complete)),
        [file.header for file in table.files],
    )
    return dataset, [*notes, note]


def check_skipped_rows(
    table: RawTable,
    labels: list[str],
    is_complete: bytearray,
    missing: Mapping[str, Sequence[int]],
    feature_names: Collection[str],
) -> str:
    """Raise ValueError if half of the rows, or a whole class, are invalid or incomplete.

    missing has each column's row indices without a value. Return a note that counts them.
    """

    def make_error(problem: str, row_indices: Sequence[int]) -> ValueError:
        index_set = set(row_indices)
        name = max(missing, key=lambda name: len(index_set.intersection(missing[name])))
        location = table.quote_row(min(index_set.intersection(missing[name])))
        hint = format_hint(["--ignore", name] if name in feature_names else [])
        return ValueError(f"{problem}; {location}, has no value in column {name!r}{hint}")

    skipped = list(compress(count(), map(not_, is_complete)))
    invalid_count = sum(len(file.invalid_row_numbers) for file in table.files)
    if 2 * (lost_count := len(skipped) + invalid_count) >= len(labels) + invalid_count:
        problem = f"{lost_count} of {len(labels) + invalid_count} rows would be skipped"
        if len(skipped) > invalid_count:
            raise make_error(problem, skipped)
        file = max(table.files, key=lambda file: len(file.invalid_row_numbers))
        raise ValueError(f"{problem}, such as {file.source.quote_row(file.invalid_row_numbers[0])}")
    kept_labels = {"", *compress(labels, is_complete)}
    if label := min(set(labels) - kept_labels, default=None):
        row_indices = [i for i in skipped if labels[i] == label]
        raise make_error(f"every row of the class {label!r} would be skipped", row_indices)
    for file in table.files:
        for label, row_number in file.invalid_labels.items():
            if label not in kept_labels:
                problem = f"would be skipped, with every other row of the class {label!r}"
                raise file.source.make_error(row_number, problem)

    note = f"Skipped {len(skipped)} of {len(labels)} rows for a missing value"
    counts = ", ".join(f"{len(rows)} in {name!r}" for name, rows in missing.items() if rows)
    return f"{note}: {counts}; first {table.quote_row(skipped[0])}" if skipped else note
