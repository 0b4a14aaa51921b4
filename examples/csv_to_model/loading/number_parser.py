"""Parse numbers with either decimal separator, and reject the ambiguous ones."""

import math
import re
import unicodedata
from array import array
from collections.abc import Callable
from functools import lru_cache
from itertools import compress

BOOLEANS = {"true": 1.0, "false": 0.0}
MISSING_LABELS = {"", "?", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null"}
MISSING_NUMBERS = MISSING_LABELS | {"none"}  # As a label, "none" is a class.
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")
GROUPED_DECIMAL = re.compile(r"[-+]?\d{1,3}([,.])\d{3}(\1\d{3})*(?!\1)[,.]\d+")  # As in 1,013.2.
DATE = re.compile(r"\d+([-/.]\w+[-/.]|:)\d")  # The start of a date or a time.
BELOW_1000 = re.compile(r"[-+]?\d{1,3}")
FORMAT_HINT = "save each number with a decimal point and no thousands separator, as in 950.0"


def parse_number(cell: str) -> float | None:
    """Return the finite value of cell, whose decimal separator is a point or a comma, or None."""
    if not cell.isascii() or " " in cell:  # Typeset numbers have a minus sign, or grouped digits.
        cell = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")
        cell = re.sub(r"(?<=\d) (?=\d{3}\b)", "", cell)
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in cell and cell[-1] != "," else None


@lru_cache(maxsize=2**16)  # A sensor repeats its values.
def parse_cell(cell: str) -> float:
    """Return the value of cell: 1 for True, 0 for False, and NaN for a missing value or text."""
    value = BOOLEANS.get(cell.lower(), parse_number(cell))
    return math.nan if value is None else value


@lru_cache(maxsize=2**16)  # Equal cells then share one string, which saves memory.
def normalize_cell(cell: str) -> str:
    """Return "" for a missing value, and otherwise cell without unambiguous digit grouping."""
    if "," in cell and (match := GROUPED_DECIMAL.fullmatch(cell)):
        return cell.replace(match[1], "")
    return "" if cell.lower() in MISSING_NUMBERS else cell


class Column:
    """A column's cells, with "" for a missing value, and their values. locate_row names row i."""

    def __init__(self, name: str, cells: list[str], locate_row: Callable[[int], str]) -> None:
        self.name, self.cells, self.locate_row = name, cells, locate_row
        self.values = array("d", map(parse_cell, cells))
        self.text_cells = list(filter(None, compress(cells, map(math.isnan, self.values))))

    def describe_cell(self, cell: str) -> str:
        """Return the location of the first occurrence of cell, and its text."""
        return f"{self.locate_row(self.cells.index(cell))}, column {self.name!r}: {cell[:40]!r}"


class SeparatorValidator:
    """Checks that the decimal separator is consistent and unambiguous across columns."""

    def __init__(self, delimiter: str) -> None:
        self.delimiter = delimiter
        self.first_uses: dict[str, str] = {}  # The location of each separator's first use.
        self.comma_is_decimal = delimiter == ";"  # Locales that use semicolons have decimal commas.
        self.three_decimal_names: list[str] = []

    def add_column(self, column: Column) -> None:
        """Record the separators in column. Raise ValueError if they may separate thousands."""
        for separator in ",.":
            if not (cells := [cell for cell in column.cells if separator in cell]):
                continue
            location = column.describe_cell(cells[0])
            self.first_uses.setdefault(separator, location)
            if not all(map(THOUSANDS.fullmatch, cells)):
                self.comma_is_decimal |= separator == ","
                continue
            others = [c for c in column.cells if c and separator not in c and parse_cell(c)]
            if others and all(map(BELOW_1000.fullmatch, others)):  # As in 950 and 1.770.
                location += f", beside {others[0]!r},"
                raise ValueError(f"{location} may be a decimal or thousands; {FORMAT_HINT}")
            self.three_decimal_names.append(column.name)

    def check_consistency(self, notes: list[str]) -> None:
        """Raise ValueError if the columns disagree or leave a comma ambiguous. Append to notes."""
        comma, point = self.first_uses.get(","), self.first_uses.get(".")
        if comma and point:
            raise ValueError(f"{comma} has a comma, but {point} has a point; {FORMAT_HINT}")
        if comma and not self.comma_is_decimal:
            raise ValueError(f"{comma} may be a decimal or thousands; {FORMAT_HINT}")
        notes += ["Parsed commas as decimal separators"] if comma else []
        if self.three_decimal_names and self.delimiter != ",":
            names = ", ".join(map(repr, self.three_decimal_names))
            notes.append(f"Parsed the last three digits in {names} as decimals, not as thousands")
