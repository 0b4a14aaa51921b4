"""Split text into rows of cells, and classify a row by the layout of its file."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from .number_parser import NUMBER_START, has_text, is_missing, is_text, parse_cell
from .options import fold_name
from .source import iterate_lines

# The start of a date or a time of day, possibly after a word such as "Jan". The lookahead excludes
# MAC addresses.
DATE = re.compile(
    r"(?:[^\W\d].{0,20}? )?"
    r"(?:\d{1,4}([-/.])\w{1,3}\1\d{1,4}|\d++:\d\d(?::\d\d)?+)(?![-:a-fA-F\d])"
)

type Row = list[str]  # It is empty for a line that cannot be split into cells.
type NumberedRows = Iterator[tuple[int, Row]]  # Each row follows its row number.


class RowKind(Enum):
    """What a row is, regardless of its position in the file."""

    DATA = auto()
    HEADER = auto()
    OTHER_HEADER = auto()  # It is not data, and has a name of the header.
    INVALID_DATA = auto()  # It is not data, but has a value where the data has one.
    TEXT = auto()


class Layout(NamedTuple):
    """What the rows of one file look like."""

    width: int  # A data row has no cell beyond this count.
    value_indices: Sequence[int]  # The columns of numbers, with or without a unit.
    numeric_indices: Sequence[int]  # The columns without a unit that are used.
    starts_with_number: bool  # The first column is numbers or dates, and is not the label.
    headers: Collection[Row] = ()  # The rows that count as a repeated header.
    name_keys: frozenset[str] = frozenset()  # The folded names in them, except numbers.

    def has_value(self, row: Row) -> bool:
        """Return whether row has a number, with or without a unit, where the data has one."""
        return any(parse_cell(row[k]) for k in self.value_indices if k < len(row))

    def is_short(self, row: Row) -> bool:
        """Return whether row ends before the last column of numbers."""
        return len(row) <= self.value_indices[-1]

    def has_caption(self, row: Row) -> bool:
        """Return whether row starts with text, such as "Total", above or below numbers or dates."""
        if not self.starts_with_number or row[0][:1].isdigit():
            return False
        return is_text(row[0]) and not (NUMBER_START.match(row[0]) or DATE.match(row[0]))

    def get_numeric_cells(self, row: Row) -> Row:
        """Return the cells that row has in the columns of numeric_indices."""
        return [row[k] for k in self.numeric_indices if k < len(row)]


def classify_row(row: Row, layout: Layout) -> RowKind:
    """Return the kind of row. A short row is data if it has a value, or only missing values."""
    if not row:
        return RowKind.TEXT
    is_short = layout.is_short(row)
    if (
        not has_text(layout.get_numeric_cells(row))
        and not layout.has_caption(row)
        and not any(row[layout.width :])
        and row not in layout.headers
    ):
        has_numeric_cells = layout.numeric_indices and not is_short
        if has_numeric_cells or layout.has_value(row) or all(map(is_missing, row)):
            return RowKind.DATA
    if (keys := fold_row(row)) in map(fold_row, layout.headers):
        return RowKind.HEADER
    if any(is_interrupted_by(row, header) for header in layout.headers):
        return RowKind.TEXT
    if not layout.name_keys.isdisjoint(keys):
        return RowKind.OTHER_HEADER
    return RowKind.INVALID_DATA if layout.has_value(row) and not is_short else RowKind.TEXT


def is_interrupted_by(row: Sequence[str], header: Sequence[str]) -> bool:
    """Return whether row is header after a partial row or noise, as when a device is reset."""
    keys, header_keys = fold_row(row), fold_row(header)
    start = len(keys) - len(header_keys)
    if start < 0 or keys[start + 1 :] != header_keys[1:] or has_text(keys[:start]):
        return False
    return bool(header_keys) and keys[start].endswith(header_keys[0])


def get_used_width(row: Sequence[str]) -> int:
    """Return the length of row without its trailing empty cells."""
    width = len(row)
    while width and not row[width - 1]:
        width -= 1
    return width


def fold_row(row: Sequence[str]) -> tuple[str, ...]:
    """Return the folded names in row, without its trailing empty cells."""
    return tuple(map(fold_name, row[: get_used_width(row)]))


def parse_rows(text: str, delimiter: str) -> NumberedRows:
    """Yield each row that has a non-empty cell, and each line with invalid quotes or a NUL."""
    if delimiter == " ":  # A comment marker is not a cell.
        text = re.sub(r"(?m)^# +", "#", text)
    lines, trailing_lines, has_nul = iterate_lines(text), iterate_lines(text), "\0" in text
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line_count, numbered_lines = 0, enumerate(trailing_lines, 1)
    while True:
        try:
            for cells in reader:
                if any(row := list(map(str.strip, cells))):
                    yield line_count + 1, [] if has_nul and "\0" in "".join(row) else row
                line_count = reader.line_num
            return
        except csv.Error:  # An unclosed quote may have consumed valid lines, so parse each alone.
            is_one_line = reader.line_num == line_count + 1
            for row_number, line in numbered_lines:
                if row_number > line_count:
                    rows = [(1, [])] if is_one_line else parse_rows(line, delimiter)
                    yield from ((row_number, row) for _, row in rows)
                if row_number == reader.line_num:
                    break
            line_count = reader.line_num
