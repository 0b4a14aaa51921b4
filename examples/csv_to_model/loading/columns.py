"""Parse a column of a RawTable, and reject units and decimal separators that are ambiguous."""

import math
import re
from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..hints import format_hint
from .number_parser import BOOLEANS, is_missing, parse_cell, remove_grouping
from .options import SKIP_INVALID, Options
from .raw_table import RawTable

THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")
BELOW_1000 = re.compile(r"[-+]?\d{1,3}")
FORMAT_HINT = "save each number with a decimal point and no thousands separator, as in 950.0"


class Column(NamedTuple):
    """A column's values, and its distinct cells."""

    name: str
    values: array[float]  # NaN is a missing value or text.
    cells_by_unit: dict[str, list[str]]  # The unit of a plain number is "".
    text_cells: list[str]

    @property
    def unit(self) -> str:
        """The unit that all of the numbers share, or "" if they differ, as in 1st and 2nd."""
        return next(iter(self.cells_by_unit)) if len(self.cells_by_unit) == 1 else ""

    @property
    def number_cells(self) -> list[str]:
        """The distinct cells that are a number followed by unit."""
        return self.cells_by_unit.get(self.unit, [])


class SeparatorUse(NamedTuple):
    """The first cell of a column that has a decimal separator."""

    name: str
    cell: str
    may_be_thousands: bool  # Whether three digits follow the separator in every cell.


def parse_column(table: RawTable, name: str) -> Column:
    """Return the Column of a name in table."""
    value_by_cell, text_cells = dict.fromkeys(table.iterate_column(name), math.nan), []
    cells_by_unit: dict[str, list[str]] = {}
    for cell in value_by_cell:
        if quantity := parse_cell(cell):
            value_by_cell[cell], unit = quantity
            cells_by_unit.setdefault(unit, []).append(cell)
        elif not is_missing(cell):
            text_cells.append(cell)
    values = array("d", map(value_by_cell.__getitem__, table.iterate_column(name)))
    return Column(name, values, cells_by_unit, text_cells)


def check_feature(table: RawTable, column: Column, options: Options) -> list[str]:
    """Raise ValueError unless every file has column, with numbers of one unit. Return notes."""
    name, ignore_option = column.name, ["--ignore", column.name]
    for file in table.files:
        if not file.column_index.find_indices(name):
            problem = f"has no column {name!r}, which another file has"
            row_number = file.header.row_number or file.row_numbers[0]
            raise file.source.make_error(row_number, problem, ignore_option)
    if len(column.cells_by_unit) > 1:
        [first, *_], [second, *_], *_ = column.cells_by_unit.values()
        problem = f"whose unit is not that of {first[:40]!r}"
        raise ValueError(f"{table.quote_cell(name, second)}, {problem}{format_hint(ignore_option)}")
    if column.text_cells and not (options.skip_invalid and column.cells_by_unit):
        hint = format_hint(ignore_option, SKIP_INVALID if column.cells_by_unit else [])
        location = table.quote_cell(name, column.text_cells[0])
        raise ValueError(f"{location}, which is not a number{hint}")
    notes = [f"Removed the unit {column.unit!r} from {name!r}"] if column.unit else []
    if not BOOLEANS.keys().isdisjoint(map(str.lower, column.cells_by_unit.get("", ()))):
        notes.append(f"Parsed True and False in {name!r} as 1 and 0")
    return notes


def find_separators(table: RawTable, column: Column) -> dict[str, SeparatorUse]:
    """Return how column uses "," and ".". Raise ValueError if one may separate thousands."""
    cells, unit, uses = column.number_cells, column.unit, {}
    numbers = [remove_grouping(cell.removesuffix(unit).rstrip()) for cell in cells]
    for separator in ",.":
        if not (decimals := [number for number in numbers if separator in number]):
            continue
        cell = cells[numbers.index(decimals[0])]
        may_be_thousands = is_nonempty_and_matched(THOUSANDS, decimals)
        uses[separator] = SeparatorUse(column.name, cell, may_be_thousands)
        others = (n for n in numbers if separator not in n and parse_cell(n) != (0, ""))
        if may_be_thousands and is_nonempty_and_matched(BELOW_1000, others):
            raise make_thousands_error(table, uses[separator])  # As in 950 and 1.770.
    return uses


def is_nonempty_and_matched(pattern: re.Pattern[str], cells: Iterable[str]) -> bool:
    """Return whether there are cells, and pattern matches each."""
    matches = map(pattern.fullmatch, cells)
    return bool(next(matches, None)) and all(matches)


def make_thousands_error(table: RawTable, use: SeparatorUse) -> ValueError:
    """Return the error for a separator that may be decimal or may separate thousands."""
    location = table.quote_cell(use.name, use.cell)
    return ValueError(f"{location}, which may be a decimal or thousands; {FORMAT_HINT}")


def check_separators(table: RawTable, uses: Sequence[dict[str, SeparatorUse]]) -> list[str]:
    """Raise ValueError if the columns' uses disagree, or leave a comma ambiguous. Return notes."""
    commas, points = ([use[separator] for use in uses if separator in use] for separator in ",.")
    if commas and points:
        comma, point = (table.quote_cell(use.name, use.cell) for use in (commas[0], points[0]))
        raise ValueError(f"{comma}, with a comma, but {point}, with a point; {FORMAT_HINT}")
    delimiter = table.files[0].delimiter  # Locales that use semicolons have decimal commas.
    if commas and delimiter != ";" and all(use.may_be_thousands for use in commas):
        raise make_thousands_error(table, commas[0])
    notes = ["Parsed commas as decimal separators"] if commas else []
    names = ", ".join(repr(use.name) for use in commas + points if use.may_be_thousands)
    if names and delimiter != ",":
        notes.append(f"Parsed the last three digits in {names} as decimals, not as thousands")
    return notes
