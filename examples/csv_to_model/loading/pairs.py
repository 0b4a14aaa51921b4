"""Parse lines of name:value or name=value pairs, as for Arduino's serial plotter."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from .options import ColumnIndex, Options
from .rows import NumberedRows
from .source import iterate_lines

PAIR = re.compile(
    r"""([\d.]*+ [^\W\d] [^:=,;|\t"]*+) [:=] \ *+  # The name.
    (
        [^\s:=,;|"\0]*+ (?: :[\d.]++ )*+  # A word, a number or a time of day.
        (?: ,\d++ (?= [^:=,;|\t]*+ (?:[;|\t]|$) ) )?+  # A decimal comma.
        (?: \ [^:=,;|\t"\0]*+ (?= [,;|\t]|$ ) )?+  # A unit, or more words.
    )
    (?:[\s,;|]++|$)
    """,
    re.VERBOSE,
)
PAIRS = re.compile(rf"(?:{PAIR.pattern})++", re.VERBOSE)
DIGIT = re.compile(r"\d")
PAIR_SAMPLE_SIZE = 100  # The names are inferred from this many lines.


def parse_pairs(line: str) -> dict[str, str]:
    """Return the values by name if line consists of pairs with distinct names, and otherwise {}."""
    pairs = PAIR.findall(line) if PAIRS.fullmatch(line := line.strip()) else []
    cells = {name.strip(): value.strip() for name, value in pairs}
    # Without another delimiter, "t:20,41" may be two values rather than one with a decimal comma.
    is_ambiguous = "," in "".join(cells.values()) and not re.search("[;|\t]", line)
    return cells if len(cells) == len(pairs) and not is_ambiguous else {}


def find_pair_names(text: str, options: Options) -> list[str]:
    """Return the column names if the data in text is pairs, and otherwise [].

    A column is a name that options mention, or that is over half as frequent as any other.
    """
    lines = list(islice(filter(str.strip, iterate_lines(text)), PAIR_SAMPLE_SIZE))
    sample = [parse_pairs(line) if ":" in line or "=" in line else {} for line in lines]
    counts = Counter(name for cells in sample for name in cells)
    other_lines = (line for line, cells in zip(lines, sample, strict=True) if not cells)
    max_count = max(counts.values(), default=0)
    if max_count == 1 and sum(map(bool, sample)) > 1:  # No name recurs, so these are messages.
        return []
    if not counts or max_count <= sum(map(bool, map(DIGIT.search, other_lines))):
        return []
    # The first lines may be truncated, so the most frequent line gives the order.
    [(typical_names, _)] = Counter(map(tuple, filter(None, reversed(sample)))).most_common(1)
    ordered_names = dict.fromkeys([*typical_names, *counts])
    names = [name for name in ordered_names if 2 * counts[name] > max_count]
    index, mentioned = ColumnIndex(names), [*options.reserved_names, *options.columns]
    for name in dict.fromkeys([*mentioned, *options.ignore]):
        match = not index.find_indices(name) and re.search(f"(?i)({re.escape(name)}) *+[:=]", text)
        names += [match[1]] if match else []
    return names


def parse_pair_rows(text: str, names: Sequence[str], options: Options) -> NumberedRows:
    """Yield the values of names in each non-empty line, or [] for a line that has none of them.

    Unless options.columns is set, any other names in the line follow as extra cells.
    """
    for row_number, line in enumerate(iterate_lines(text), 1):
        cells = parse_pairs(line)
        if not cells.keys().isdisjoint(names):
            row = [cells.pop(name, "") for name in names]
            yield row_number, row if options.columns else [*row, *cells]
        elif not line.isspace():
            yield row_number, []
