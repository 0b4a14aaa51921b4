"""Parse a cell as a number with either decimal separator, as a missing value, or with a unit."""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

BOOLEANS = {"true": 1.0, "false": 0.0}
MISSING_LABELS = {"", "?", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null"}
MISSING_NUMBERS = MISSING_LABELS | {"none"}  # As a label, "none" is a class.
GROUPED_DECIMAL = re.compile(r"[-+]?\d{1,3}([,.])\d{3}(\1\d{3})*(?!\1)[,.]\d+")  # As in 1,013.2.
NUMBER_START = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d")
NUMBER_AND_UNIT = re.compile(
    rf"({NUMBER_START.pattern}[\d.,]*+(?<=\d)(?:[eE][-+]?\d++)?+)"
    r"""[^\S\t]*+([^-+\d.,:;|\t)\]}"'][^,;|\t]*+|[;|])"""  # A line may end in a terminator.
)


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


def remove_grouping(cell: str) -> str:
    """Return cell without thousands separators, if a decimal separator follows them."""
    match = "," in cell and GROUPED_DECIMAL.fullmatch(cell)
    return cell.replace(match[1], "") if match else cell


@lru_cache(maxsize=2**16)  # A sensor repeats its values.
def parse_cell(cell: str) -> tuple[float, str] | None:
    """Return the value and the unit, which may be "", of cell. Return None if it has no value."""
    if (value := parse_number(remove_grouping(cell))) is not None:
        return value, ""
    if match := NUMBER_AND_UNIT.fullmatch(cell):
        value = parse_number(remove_grouping(match[1]))
        return None if value is None else (value, match[2])
    return (BOOLEANS[cell.lower()], "") if cell.lower() in BOOLEANS else None


def is_number(cell: str) -> bool:
    """Return whether cell is a number without a unit, or a boolean."""
    return (quantity := parse_cell(cell)) is not None and not quantity[1]


def is_missing(cell: str) -> bool:
    """Return whether cell is a missing value."""
    return cell.lower() in MISSING_NUMBERS


def normalize_label(cell: str) -> str:
    """Return cell in the normal form that a keyboard produces, or "" for a missing label."""
    return "" if cell.lower() in MISSING_LABELS else unicodedata.normalize("NFC", cell)


@lru_cache(maxsize=2**16)
def is_text(cell: str) -> bool:
    """Return whether cell is neither a number without a unit nor a missing value."""
    return not (is_number(cell) or is_missing(cell))


def has_text(cells: Sequence[str]) -> bool:
    """Return whether is_text is true for any of cells."""
    try:  # This is a fast path.
        if math.isfinite(sum(map(float, cells))) and "_" not in "".join(cells):
            return False
    except ValueError:
        pass
    return any(map(is_text, cells))
