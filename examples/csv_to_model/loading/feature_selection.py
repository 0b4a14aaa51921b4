"""Select the columns of a RawTable that are features, and parse them."""

import re
import shlex
from array import array
from collections.abc import Sequence

from .leakage import detect_leakage
from .number_parser import BOOLEANS, DATE, Column, SeparatorValidator, normalize_cell
from .preprocessing import DELETE_HINT, format_excerpt
from .raw_table import RawTable


def select_features(
    table: RawTable,
    labels: list[str],
    segment_indices: Sequence[int],
    included_names: Sequence[str],
    ignored_names: Sequence[str],
) -> dict[str, array[float]]:
    """Return the values of each feature by name, with NaN if missing. Append to table.notes.

    The features are included_names or, if that is empty, the numeric columns that do not leak the
    label. Those in ignored_names are excluded. A row without a label is NaN in every feature.
    """
    label_index = table.columns.find_unique(table.label_name)
    included = dict.fromkeys(map(table.columns.find_unique, included_names))
    ignored = {*table.columns.find_all(name) for name in ignored_names}
    if label_index in included or label_index in ignored:
        raise ValueError(
            f"{table.label_name!r} is the label; remove it from --columns and --ignore"
        )

    features, notes, leaking_names, separators = {}, [], [], SeparatorValidator(table.delimiter)
    for k in dict.fromkeys([*included, *range(len(table.header))]):
        name = table.header[k]
        if k == label_index or not (name or any(table.iterate_column(k))):  # A trailing delimiter.
            continue
        prefix = f"Excluded {repr(name) if name else f'column {k + 1}'}: "
        if k in ignored or (included and k not in included):
            notes.append(prefix + "as requested")
            continue
        pairs = zip(table.iterate_column(k), labels, strict=True)
        cells = [normalize_cell(cell) if label else "" for cell, label in pairs]
        column = Column(name, cells, table.locate_row)
        if not included and (reason := detect_non_numeric(column)):
            notes.append(prefix + reason)
        elif not included and (
            reason := detect_leakage(name, column.values, labels, segment_indices)
        ):
            notes.append(prefix + reason)
            leaking_names += [name] if len(table.columns.find_all(name)) == 1 else []
        else:
            check_feature(table, column)
            separators.add_column(column)
            features[name] = column.values
            if not BOOLEANS.keys().isdisjoint(map(str.lower, cells)):
                notes.append(f"Parsed True and False in {name!r} as 1 and 0")
        del column, cells  # Free them before the next column is read.

    if leaking_names:
        option = shlex.join(["--columns", *features, *leaking_names])
        notes.append(f"To use {', '.join(map(repr, leaking_names))} anyway, pass {option}")
    if not features:
        raise ValueError(". ".join(["there is no numeric column to use as a feature", *notes]))
    separators.check_consistency(notes)
    table.notes += notes if table.is_test else ["Used " + ", ".join(map(repr, features)), *notes]
    return features


def detect_non_numeric(column: Column) -> str:
    """Return why column is not a named, numeric column, or "" if it is one."""
    if not column.name or re.fullmatch(r"Unnamed: \d+", column.name):  # pandas writes this name.
        return "it has no name, like an index"
    if not (value_count := len(column.cells) - column.cells.count("")):
        return "it is empty"
    if 2 * len(column.text_cells) > value_count:
        example = column.text_cells[0]
        content = "dates or times" if DATE.match(example) else "text"
        return f"it contains {content}, such as {example[:40]!r}"
    return ""


def check_feature(table: RawTable, column: Column) -> None:
    """Raise ValueError if column shares its name with another, or has a cell of text."""
    table.columns.find_unique(column.name)
    if column.text_cells:
        cell = column.text_cells[0]
        raise ValueError(
            f"{column.describe_cell(cell)} is not a number; correct it, empty it to skip the row,"
            f" or pass --ignore {shlex.quote(column.name)}. The row is"
            f" {format_excerpt(table.format_row(column.cells.index(cell)))}; {DELETE_HINT}"
        )
