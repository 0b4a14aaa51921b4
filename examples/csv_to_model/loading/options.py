"""The options that affect loading, and how the column names in them are matched."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from ..hints import collapse_whitespace

SKIP_INVALID = ["--skip-invalid"]  # The option, for a hint.
COMMENT_MARKER = re.compile(r"^#(?: +|(?=\D))")


class Options(NamedTuple):
    """The values of the command's options of the same names."""

    label: str | None = None
    group: str | None = None
    classes: Sequence[str] = ()
    names: Sequence[str] = ()
    columns: Sequence[str] = ()
    ignore: Sequence[str] = ()
    encoding: str = "utf-8"
    skip_invalid: bool = False

    @property
    def reserved_names(self) -> list[str]:
        """The columns that are read as text, and are never features."""
        return [name for name in (self.label, self.group) if name is not None]


def normalize_name(cell: str) -> str:
    """Return the column name in a header cell, without a comment marker or a trailing colon."""
    return COMMENT_MARKER.sub("", cell.strip()).rstrip(": ")


@lru_cache(maxsize=2**16)
def fold_name(cell: str) -> str:
    """Return a key that is equal for names that differ only in case, whitespace or normal form."""
    return normalize("NFC", normalize_name(collapse_whitespace(cell))).casefold()


class ColumnIndex:
    """Looks up columns by name in constant time."""

    def __init__(self, names: Iterable[str]) -> None:
        self.exact: dict[str, list[int]] = {}
        self.folded: dict[str, list[int]] = {}
        for k, name in enumerate(names):
            if name:
                self.exact.setdefault(name, []).append(k)
                self.folded.setdefault(fold_name(name), []).append(k)

    def find_indices(self, *names: str) -> list[int]:
        """Return the indices of names. A name is folded only if it has no exact match."""
        return [*(self.exact.get(n) or self.folded.get(fold_name(n)) or []) for n in names]
