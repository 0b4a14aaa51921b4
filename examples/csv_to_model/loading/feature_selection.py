"""Select the columns of a RawTable that are features."""

import re
from array import array
from collections.abc import Sequence
from itertools import filterfalse
from typing import NamedTuple

from ..hints import format_hint
from .columns import Column, check_feature, check_separators, find_separators, parse_column
from .leakage import detect_leakage, find_calendar_names
from .log_syntax import BARE_TIMESTAMP
from .number_parser import is_missing
from .options import Options
from .raw_table import RawTable
from .rows import DATE

# The end of a cell such as "I (1000) main: 20.5" or "data:20.5", but not of a time or an address.
PREFIXED_NUMBER = re.compile(r"(?:[ \]>=(\[]|^[^:\d]++:)[-+]?\d[\d.,]*+(?:[eE][-+]?\d++)?$")


class Feature(NamedTuple):
    """A column that is used."""

    values: array[float]  # NaN is a missing value.
    unit: str


def select_features(
    table: RawTable, labels: list[str], segment_indices: Sequence[int], options: Options
) -> tuple[dict[str, Feature], list[str]]:
    """Return the features by name, and notes.

    The features are options.columns or, if that is empty, the columns of plain numbers that do not
    leak the label. Those in options.ignore are excluded.
    """
    included = dict.fromkeys(table.resolve_names(options.columns))
    ignored = set(table.resolve_names(options.ignore))
    reserved = set(table.resolve_names(options.reserved_names))
    if name := min(reserved & {*included, *ignored}, default=None):
        raise ValueError(f"{name!r} is --label or --group; remove it from --columns and --ignore")

    features, separators, notes = {}, [], describe_unnamed_columns(table)
    leaking_names, unit_notes = [], {}
    calendar_names = find_calendar_names(set(table.names) - reserved)
    for name in filterfalse(reserved.__contains__, dict.fromkeys([*included, *table.names])):
        prefix = f"Excluded {name!r}: "
        if name in ignored or (included and name not in included):
            notes.append(prefix + "as requested")
            continue
        column = parse_column(table, name)
        if not included:
            if reason := detect_non_numeric(table, column, options):
                notes.append(prefix + reason)
                continue
            values = column.values
            if reason := detect_leakage(name, values, labels, segment_indices, calendar_names):
                notes.append(prefix + reason)
                leaking_names += [name] * (len(table.files[0].column_index.find_indices(name)) < 2)
                continue
            if column.unit:
                unit_notes[name] = prefix + table.quote_cell(name, column.number_cells[0])
                continue
        notes += check_feature(table, column, options)
        separators.append(find_separators(table, column))
        features[name] = Feature(column.values, column.unit)

    if leaking_names:
        hint = format_hint(["--columns", *features, *leaking_names])
        notes.append(f"{', '.join(map(repr, leaking_names))} can be used anyway{hint}")
    if unit_notes:
        names = [name for name in table.names if name in features or name in unit_notes]
        hint = format_hint(["--columns", *names])
        notes += [f"{note}, with a unit that can be removed{hint}" for note in unit_notes.values()]
    if not features:
        problem = f"{table.quote_row(0)}, has no numeric column to use as a feature"
        raise ValueError(". ".join([problem, *notes]))
    return features, notes + check_separators(table, separators)


def describe_unnamed_columns(table: RawTable) -> list[str]:
    """Return a note for each column that has cells but no name."""
    numbers = {
        k + 1
        for file in table.files
        for k, name in enumerate(file.header.names)
        if not name and any(file.iterate_column(k))
    }
    return [
        f"Excluded column {number}: it has no name, like an index" for number in sorted(numbers)
    ]


def detect_non_numeric(table: RawTable, column: Column, options: Options) -> str:
    """Return why column is not a named column of numbers, or "" if it is one.

    Raise ValueError if it is a first column of text that may hide a sensor's values.
    """
    name = column.name
    if re.fullmatch(r"Unnamed: \d+", name):  # pandas writes this name.
        return "it has no name, like an index"
    if not column.cells_by_unit and not column.text_cells:
        return "it is empty"
    if column.cells_by_unit.keys() == {""} and not column.text_cells:
        return ""
    if any(f.numeric_indices.intersection(f.column_index.find_indices(name)) for f in table.files):
        return ""
    cell_count = sum(1 for _ in filterfalse(is_missing, table.iterate_column(name)))
    number_cells = set(column.number_cells)
    if 2 * sum(map(number_cells.__contains__, table.iterate_column(name))) >= cell_count:
        return ""

    example = next(cell for cell in table.iterate_column(name) if not is_missing(cell))
    if any(0 in file.column_index.find_indices(name) for file in table.files):
        matches = map(PREFIXED_NUMBER.search, table.iterate_column(name))
        if 2 * sum(map(bool, matches)) > cell_count:
            # With --names, a timestamp is removed even if the header has none.
            has_time = BARE_TIMESTAMP.match(example) and not options.names
            names = table.files[0].header.names
            hint = format_hint(["--names", *names] if has_time else [], ["--ignore", name])
            location = table.quote_cell(name, example)
            raise ValueError(f"{location}, which may be a prefix and a sensor's value{hint}")
    content = "dates or times" if DATE.match(example) else "text"
    return f"it contains {content}, such as {example[:40]!r}"
