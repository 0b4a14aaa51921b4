"""Read and validate the labels, and the groups of --group."""

from collections import Counter
from collections.abc import Collection, Iterable
from unicodedata import normalize

from .file_classes import MAX_CLASSES
from .number_parser import normalize_label, parse_number
from .options import Options
from .raw_table import RawTable


def sort_classes(labels: Iterable[str]) -> list[str]:
    """Return the distinct labels, in numeric order if all are numbers, and otherwise as text."""
    values = {label: parse_number(label) for label in sorted(set(labels))}
    return list(values) if None in values.values() else sorted(values, key=lambda c: values[c] or 0)


def fold_label(label: str) -> str | float:
    """Return a key that is equal for two spellings of one label, such as 1 and 1.0."""
    value = parse_number(label)
    text = " ".join(normalize("NFKC", label).casefold().split()).rstrip(".")
    return text if value is None else value


def read_labels(table: RawTable, options: Options) -> tuple[list[str], list[str]]:
    """Return each row's label, or "" if it is missing, and notes."""
    if options.label is None:
        return list(map(table.file_labels.__getitem__, table.file_indices)), []
    labels = {cell: normalize_label(cell) for cell in {*table.iterate_column(options.label)}}
    missing = sorted(cell for cell, label in labels.items() if cell and not label)
    notes = [
        f"Treated the label {cell!r} as missing; rename it if it is a class" for cell in missing
    ]
    return list(map(labels.__getitem__, table.iterate_column(options.label))), notes


def read_groups(table: RawTable, name: str) -> list[str]:
    """Return each row's value in the column name, in one spelling, or "" if it is missing."""
    spellings: dict[str | float, str] = {}
    groups = {}
    for cell in dict.fromkeys(table.iterate_column(name)):
        group = normalize_label(cell)
        groups[cell] = spellings.setdefault(fold_label(group), group)
    return list(map(groups.__getitem__, table.iterate_column(name)))


def check_classes(table: RawTable, labels: list[str], label_notes: list[str]) -> list[str]:
    """Reject too few or too many classes, and two spellings of one. Return warnings."""
    counts = Counter(filter(None, labels))
    class_count = len(counts.keys() | {*file.invalid_labels for file in table.files})
    if not 2 <= class_count <= MAX_CLASSES:
        location = table.quote_row(labels.index(next(reversed(counts), "")))
        problem = f"the label column must have 2 to {MAX_CLASSES} classes, got {class_count}"
        raise ValueError(". ".join([f"{problem} up to {location}", *label_notes]))
    spellings: dict[str | float, str] = {}
    for label in counts:
        if (earlier := spellings.setdefault(fold_label(label), label)) != label:
            raise ValueError(
                f"{table.quote_row(labels.index(label))}, has the class {label!r}, which appears to"
                f" be the earlier {earlier!r}; use one spelling"
            )
    return [
        f"Warning: only {table.quote_row(labels.index(label))}, has the class {label!r}"
        for label, count in counts.items()
        if count == 1
    ]


def check_known_classes(table: RawTable, labels: list[str], classes: Collection[str]) -> None:
    """Raise ValueError for a label that is not among the training classes."""
    for label in dict.fromkeys(labels):
        if label and label not in classes:
            raise ValueError(
                f"{table.quote_row(labels.index(label))}, has the class {label!r}, but the training"
                f" classes are {list(classes)}"
            )
