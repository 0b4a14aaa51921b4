"""Decode a file, and quote its rows in error messages."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..hints import format_hint

# Excel on Windows writes cp1252, Windows PowerShell writes utf-16, and latin-1 accepts any bytes.
COMMON_ENCODINGS = "utf-8", "cp1252", "utf-16", "latin-1"


class Source(NamedTuple):
    """A file's path and decoded text. A row number is the number of the row's first line."""

    path: Path
    text: str

    def get_line(self, row_number: int) -> str:
        """Return the line at row_number, without its newline."""
        return next(islice(iterate_lines(self.text), row_number - 1, None)).rstrip("\n")

    def quote_row(self, row_number: int) -> str:
        """Return the location of a row and the start of its text."""
        line = self.get_line(row_number)
        return f"row {row_number} of {self.path}, {line[:60]!r}" + "..." * (len(line) > 60)

    def make_error(self, row_number: int, problem: str, *options: Sequence[str]) -> ValueError:
        """Return an error that quotes a row, states its problem, and ends with the options."""
        return ValueError(f"{self.quote_row(row_number)}, {problem}{format_hint(*options)}")


def decode_file(path: Path, data: bytes, encoding: str) -> Source:
    """Return the Source of data, with universal newlines and without byte order marks."""
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        prefix = normalize_text(data[: error.end].decode(encoding, "replace"))
        source = Source(path, normalize_text(data.decode(encoding, "replace")))
        options = [["--encoding", other] for other in COMMON_ENCODINGS if other != encoding]
        problem = f"is not {encoding} text"
        raise source.make_error(prefix.count("\n") + 1, problem, *options) from None
    if not (text := normalize_text(text)) or text.isspace():
        raise ValueError(f"{path} is empty; pass only the files that have data")
    return Source(path, text)


def normalize_text(text: str) -> str:
    """Return text without byte order marks, and with each line ending as one newline."""
    decoder = io.IncrementalNewlineDecoder(None, translate=True)
    return decoder.decode(text.replace("\ufeff", ""), final=True)


def iterate_lines(text: str) -> Iterator[str]:
    """Yield each line with its newline. A list of them would use several times the memory."""
    return map(re.Match.group, re.finditer(r".++\n?|\n", text))
