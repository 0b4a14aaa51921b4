"""Infer what a data row looks like from a sample of rows, and then find the header above them."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from .number_parser import DATE, normalize_cell, parse_cell
from .preprocessing import format_excerpt

NAMES_HINT = "pass --names with one name per column"
TIME_OF_DAY = re.compile(r"[-\d/. T]*\d:\d\d:\d\d.*")  # A logger timestamps the header line too.
# One word that does not resemble a unit, and optionally a unit in brackets.
SINGLE_WORD = re.compile(r"(?!deg[CF]|percent|pct|\w+/)[\d.]*[^\W\d]\S*(\s*[(\[].*[)\]])?")
ANNOTATION = re.compile(
    r"^#|: *\d|(\.\.\.|!)$"  # A comment, a setting or a message.
    r"|\b(?i:ready|please|start(ed|ing)|initiali[sz]\w+|warming)\b"  # A status.
    r"|^(%|°\w?|[(\[].*[)\]])$"  # A unit.
)

type Row = list[str]


class HeaderOptions(NamedTuple):
    """What is known about a file's header before it is read."""

    label: str | None  # The value of --label.
    names: Sequence[str]  # The value of --names.
    expected_names: Sequence[str]  # Names that the header probably contains.


def count_numbers(cells: Sequence[str]) -> int:
    """Return the number of numeric cells."""
    return len(cells) - sum(map(math.isnan, map(parse_cell, map(normalize_cell, cells))))


def get_used_width(row: Row) -> int:
    """Return the length of row without its trailing empty cells."""
    return next((k for k in range(len(row), 0, -1) if row[k - 1]), 0)


def normalize_name(cell: str) -> str:
    """Return the column name for a header cell, which may end in a colon."""
    return cell.strip().rstrip(": ")


def normalize_header(row: Row) -> Row:
    """Return the column names for row. A time of day in the first cell is not a name."""
    names = list(map(normalize_name, row))
    return ["", *names[1:]] if TIME_OF_DAY.fullmatch(row[0]) else names


def has_names(row: Row, names: Sequence[str]) -> bool:
    """Return whether row contains each of names, ignoring case."""
    cells = {normalize_name(cell).casefold() for cell in row}
    return all(normalize_name(name).casefold() in cells for name in names)


def is_label_header(row: Row, label: str | None) -> bool:
    """Return whether row contains label and another name."""
    return label is not None and has_names(row, [label]) and sum(map(bool, row)) > 1


class DataPattern:
    """The most frequent width and the numeric columns of rows, and the first row that has them."""

    def __init__(self, rows: list[Row]) -> None:
        numeric_rows = list(filter(count_numbers, rows))
        widths = Counter(map(len, numeric_rows))
        self.width = max(widths, key=lambda width: (widths[width], width), default=0)
        typical_rows = [row for row in numeric_rows if len(row) == self.width]
        self.used_width = max(map(get_used_width, typical_rows), default=0)
        columns = list(zip(*typical_rows, strict=True))
        counts = list(map(count_numbers, columns))
        threshold = max(counts, default=0) / 2
        self.numeric_indices = [k for k, count in enumerate(counts) if count > threshold]
        self.date_indices = [k for k, cells in enumerate(columns) if DATE.match(cells[-1])]

        # The data starts at the first row that is complete, and is not followed by a header.
        self.start_index, best_count = 0, 0
        for i, (row, next_row) in enumerate(pairwise([*rows, []])):
            count = count_numbers([row[k] for k in self.numeric_indices if k < len(row)])
            if count > best_count and self.matches_row(row):
                if not self.matches_width(next_row) or self.is_data(next_row):
                    self.start_index, best_count = i, count
            if best_count == len(self.numeric_indices):
                break

    def matches_row(self, row: Row) -> bool:
        """Return whether row has the data's width or a number, and no text in a typed column."""
        if len(row) != self.width and not count_numbers(row):
            return False
        numbers, dates = (
            [row[k] for k in indices if k < len(row) and normalize_cell(row[k])]
            for indices in (self.numeric_indices, self.date_indices)
        )
        return count_numbers(numbers) == len(numbers) and all(map(DATE.match, dates))

    def matches_width(self, row: Row) -> bool:
        """Return whether row has the data's width, and a cell for the last numeric column."""
        is_as_wide = len(row) == self.width or get_used_width(row) == self.used_width
        return is_as_wide and get_used_width(row) > max(self.numeric_indices, default=0)

    def is_data(self, row: Row) -> bool:
        """Return whether row is a data row, although possibly an invalid one."""
        return self.matches_row(row) or (len(row) >= self.width and count_numbers(row) > 0)


def find_header(rows: list[Row], pattern: DataPattern, options: HeaderOptions) -> int | None:
    """Return the index of the header in rows, or None if options.names substitutes for it."""
    label, names, expected_names = options
    # pandas numbers the columns that have no name. With --names, 0 or 0,1 is more probably data.
    cells = list(filter(None, rows[0] if rows else []))
    if len(cells) > (2 if names else 0) and cells == list(map(str, range(len(cells)))):
        return 0
    if names:  # A header with the same names takes precedence, since its order may differ.
        candidates = filter(pattern.matches_width, rows[: pattern.start_index + 1])
        return next((rows.index(row) for row in candidates if has_names(row, names)), None)

    if label is not None:
        indices = [i for i, row in enumerate(rows) if is_label_header(row, label)]
        indices.sort(key=lambda i: (i > pattern.start_index, not pattern.matches_width(rows[i])))
        # A numeric label, or one that recurs among numbers, is a value rather than a column name.
        data_rows = {tuple(rows[i]) for i in indices if pattern.matches_row(rows[i])}
        if indices and not (
            tuple(rows[indices[0]]) in data_rows and (len(data_rows) > 1 or count_numbers([label]))
        ):
            return indices[0]
        raise ValueError(
            f"no header has a column {label!r} and another; fix --label, or {NAMES_HINT}"
        )

    if not pattern.width:
        raise ValueError(
            "no row has a number; add rows, with commas, semicolons, tabs or | between cells"
        )
    text_rows = [row for row in rows[: pattern.start_index] if not pattern.matches_row(row)]
    return rows.index(select_header(text_rows, pattern, expected_names))


def is_annotation(row: Row) -> bool:
    """Return whether row looks like a message, a comment, a setting or a row of units."""
    first, *rest = names = normalize_header(row)
    is_sentence = " " in first and first[0].isupper() and "".join(n[:1] for n in rest).islower()
    return is_sentence or count_numbers(row) > 0 or any(map(ANNOTATION.search, names))


def select_header(rows: list[Row], pattern: DataPattern, expected_names: Sequence[str]) -> Row:
    """Return the header among rows, which are the non-data rows above the data."""

    def count_words(row: Row) -> int:
        return sum(bool(SINGLE_WORD.fullmatch(name)) for name in normalize_header(row))

    same_width = list(filter(pattern.matches_width, rows))
    other_width = [row for row in rows if len(row) != pattern.width]
    word_rows = [row for row in other_width if count_words(row) == len(row)]
    candidates = (
        [row for row in same_width if expected_names and has_names(row, expected_names)]
        or [row for row in same_width if not is_annotation(row)]
        # The caller rejects a header of another width, unless rows may omit cells or have names.
        or [row for row in word_rows if not is_annotation(row)][-1:]
        or same_width
        or other_width[-1:]
    )
    if not candidates:
        raise ValueError(f"no header names the columns; add one, or {NAMES_HINT}")
    header = candidates[-1]
    word_count = 0 if is_annotation(header) else count_words(header)
    for row in candidates:  # An earlier row is a title only if it has fewer single-word names.
        is_title = word_count > max(count_words(row), len(header) / 2)
        if not is_title and normalize_header(row) != normalize_header(header):
            excerpts = " or ".join(format_excerpt(",".join(cells)) for cells in (row, header))
            raise ValueError(f"the header may be {excerpts}; delete one, or {NAMES_HINT}")
    return header
