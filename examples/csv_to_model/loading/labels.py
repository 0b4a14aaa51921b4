"""Read and validate the label column."""

from collections import Counter
from collections.abc import Collection, Iterable
from unicodedata import normalize

from .number_parser import MISSING_LABELS, parse_number
from .raw_table import FILE_LABEL, RawTable

MAX_CLASSES = 40  # The number of models is quadratic in this.


def sort_classes(labels: Iterable[str]) -> list[str]:
    """Return the distinct labels, in numeric order if all are numbers, and otherwise as text."""
    values = {label: parse_number(label) for label in sorted(set(labels))}
    return list(values) if None in values.values() else sorted(values, key=lambda c: values[c] or 0)


def read_labels(table: RawTable, known_classes: Collection[str] = ()) -> list[str]:
    """Return each row's label, or "" if it is missing. Append to table.notes.

    Labels that differ only in Unicode normal form are merged. If there are known_classes, any other
    class raises ValueError.
    """
    k = table.columns.find_unique(table.label_name)
    spellings = {normalize("NFC", label): label for label in known_classes}
    label_by_cell = {"": ""}
    for i, cell in enumerate(table.iterate_column(k)):
        if cell in label_by_cell:
            continue
        if cell.lower() in MISSING_LABELS and table.label_name != FILE_LABEL:
            label_by_cell[cell] = ""
            table.notes.append(f"Treated the label {cell!r} as missing; rename it if it is a class")
            continue
        label_by_cell[cell] = spellings.setdefault(normalize("NFC", cell), cell)
        if known_classes and label_by_cell[cell] not in known_classes:
            hint = "; if its directory is the class, pass that" * (table.label_name == FILE_LABEL)
            raise ValueError(
                f"{table.locate_row(i)} has the class {cell!r}, but the training classes are"
                f" {list(known_classes)}{hint}"
            )
    return list(map(label_by_cell.__getitem__, table.iterate_column(k)))


def check_classes(table: RawTable, labels: list[str]) -> None:
    """Reject too few or too many classes, and two spellings of one, such as 1 and 1.0.

    Append a warning to table.notes for each class that has one row.
    """
    name, counts = table.label_name, Counter(filter(None, labels))
    if not 2 <= len(counts) <= MAX_CLASSES:
        message = f"column {name!r} must have 2 to {MAX_CLASSES} classes, got {len(counts)}"
        raise ValueError(". ".join([f"{message}; change --label, or its values", *table.notes]))
    spellings: dict[object, str] = {}
    for label, count in counts.items():
        value = parse_number(label)
        text = " ".join(normalize("NFKC", label).casefold().split()).rstrip(".")
        if (earlier := spellings.setdefault(text if value is None else value, label)) != label:
            location = table.locate_row(labels.index(label))
            raise ValueError(
                f"{location}, column {name!r}: {label!r} and the earlier {earlier!r} appear to be"
                " one class; use one spelling"
            )
        if count == 1:
            location = table.locate_row(labels.index(label))
            note = f"Warning: only {location} has the class {label!r}; remove it if it is an error"
            table.notes.append(note)
