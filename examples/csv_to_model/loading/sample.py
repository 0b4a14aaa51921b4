"""Infer a file's delimiter, and the layout of its data, from its first rows."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import filterfalse, islice
from typing import NamedTuple

from .number_parser import NUMBER_START, has_text, is_missing, is_number, parse_cell
from .options import Options, fold_name
from .pairs import DIGIT, parse_pairs
from .rows import DATE, Layout, NumberedRows, Row, RowKind, classify_row, get_used_width, parse_rows
from .source import iterate_lines

MAX_SAMPLE_ROWS, MAX_SAMPLE_CELLS = 300, 100_000
OTHER_DELIMITERS = ";\t|"  # The default is a comma.


class Sample(NamedTuple):
    """The first rows of a file by row number, and what they show without a header."""

    rows: dict[int, Row]
    layout: Layout  # Its width is unlimited. It has no value_indices if no row has a number.
    width: int  # The most frequent length of the rows that have a number.
    data_rows: dict[int, Row]  # The data rows that have a number.
    other_rows: dict[int, Row]  # The rows that are not data.


def read_first_rows(all_rows: NumberedRows) -> dict[int, Row]:
    """Return as many of all_rows as a sample may have, by row number."""
    rows, value_row_count, cell_count = {}, 0, 0
    for row_number, row in all_rows:
        rows[row_number] = row
        value_row_count += any(map(parse_cell, row))
        cell_count += min(len(row) or 1, MAX_SAMPLE_CELLS // 10)  # Allow 10 rows of any width.
        if value_row_count == MAX_SAMPLE_ROWS or cell_count > MAX_SAMPLE_CELLS:
            break
    return rows


def read_sample(all_rows: NumberedRows) -> Sample:
    """Return the Sample of all_rows."""
    rows = read_first_rows(all_rows)
    value_rows = {n: row for n, row in rows.items() if any(map(parse_cell, row))}
    widths = Counter(map(len, value_rows.values()))
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    columns = list(zip(*(row for row in value_rows.values() if len(row) == width), strict=True))
    counts = [sum(map(bool, map(parse_cell, cells))) for cells in columns]
    min_count = max(counts, default=0) / 2  # A sparse column, such as of remarks, proves nothing.
    dense_indices = [k for k, count in enumerate(counts) if count >= min_count]
    value_indices = [k for k in dense_indices if is_column_of(columns[k], parse_cell)]
    if not value_indices:
        return Sample(rows, Layout(0, [], [], False), 0, {}, rows)
    numeric_indices = [k for k in value_indices if is_column_of(columns[k], is_number)]
    starts_with_number = 0 in numeric_indices or is_column_of(columns[0], DATE.match)
    layout = Layout(sys.maxsize, value_indices, numeric_indices, starts_with_number)
    other_rows = {n: r for n, r in rows.items() if classify_row(r, layout) is not RowKind.DATA}
    data_rows = {n: row for n, row in value_rows.items() if n not in other_rows}
    return Sample(rows, layout, width, data_rows, other_rows)


def is_column_of(cells: Sequence[str], predicate: Callable[[str], object]) -> bool:
    """Return whether predicate is true for a cell, and for half of those that are not missing."""
    others = list(filterfalse(predicate, cells))
    return len(cells) - len(others) >= max(1, len(others) - sum(map(is_missing, others)))


def select_delimiter(text: str, options: Options) -> str:
    """Return the delimiter that gives a header with the label, or else the most numbers."""
    head = "".join(islice(filter(str.strip, iterate_lines(text)), MAX_SAMPLE_ROWS))
    if " " in head and len(options.names) != 1 and is_space_delimited(head, options):
        return " "
    if len(options.names) == 1 and fold_name(options.names[0]) in map(fold_name, head.split("\n")):
        if is_column_of(head.split(), is_number):  # Under that header, a comma is decimal.
            return ";"

    def rank_delimiter(delimiter: str) -> tuple[bool, int, bool]:
        rows = read_first_rows(parse_rows(head, delimiter)).values()
        split_rows = [row for row in rows if get_used_width(row) > 1]
        names = (fold_name(cell) for row in split_rows if has_text(row) for cell in row)
        has_label = options.label is not None and fold_name(options.label) in names
        # On a tie, a comma is a decimal separator if another delimiter splits the data rows.
        splits_data = delimiter != "," and any(any(map(parse_cell, row)) for row in split_rows)
        return has_label, sum(bool(parse_cell(cell)) for row in rows for cell in row), splits_data

    delimiters = [delimiter for delimiter in OTHER_DELIMITERS if delimiter in head]
    return max(",", *delimiters, key=rank_delimiter) if delimiters else ","


def is_space_delimited(text: str, options: Options) -> bool:
    """Return whether most lines that have a digit are numbers that only spaces separate."""

    def is_spaced(line: str) -> bool:
        if re.search("[,;|\t]", line) or len(cells := line.split()) < 2 or parse_pairs(line):
            return False
        # Unless an option shows that there are several columns, "20.5 C" is one cell.
        has_unit = parse_cell(line) and not (is_number(line) or options.names or options.label)
        return not has_unit and 2 * sum(bool(NUMBER_START.match(c)) for c in cells) >= len(cells)

    lines = [line.strip() for line in iterate_lines(text) if DIGIT.search(line)]
    return 2 * sum(map(is_spaced, lines)) > len(lines)
