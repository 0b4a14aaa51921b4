"""Format the options that end a message, so that a user can paste one into the shell."""

import re
import shlex
import sys
from collections.abc import Sequence


def format_hint(*options: Sequence[str]) -> str:
    """Return "; pass A or B" for the non-empty options, each a flag and its values, or ""."""
    texts = [" ".join([flag, *map(quote_value, values)]) for flag, *values in filter(None, options)]
    return "; pass " + " or ".join(dict.fromkeys(texts)) if texts else ""


def collapse_whitespace(text: str) -> str:
    """Return text with one space for each run of whitespace or unprintable characters."""
    if not text.isprintable():
        text = "".join(character if character.isprintable() else " " for character in text)
    return " ".join(text.split())


def quote_value(value: str) -> str:
    """Return a column or class name as one argument, for cmd on Windows, and otherwise for sh."""
    value = collapse_whitespace(value)
    if value.startswith("-"):  # argparse would parse it as an option. Names are stripped on input.
        value = " " + value
    if sys.platform != "win32":
        return shlex.quote(value)
    if re.fullmatch(r"[\w./+-]+", value):
        return value
    # The C runtime halves the backslashes before a quote, and reads "" as one quote.
    return '"' + re.sub(r'(\\++)(?="|$)', r"\1\1", value).replace('"', '""') + '"'
