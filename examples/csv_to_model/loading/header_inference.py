"""Find the header in a sample by its structure and the options, never by its words."""

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import NamedTuple

from ..hints import format_hint
from .number_parser import has_text, is_number
from .options import SKIP_INVALID, Options, normalize_name
from .pairs import parse_pairs
from .rows import (
    Row,
    RowKind,
    classify_row,
    fold_row,
    get_used_width,
    is_interrupted_by,
    parse_rows,
)
from .sample import Sample
from .source import Source, iterate_lines

MAX_NAME_LENGTH = MAX_PLACEHOLDER_COUNT = 1000
MAX_CANDIDATE_COUNT = 10  # An error quotes at most this many rows.
NAMES_REQUIREMENT = "--names must give one name per cell"


class Header(NamedTuple):
    """A file's column names, and the rows that they come from or that --names replaces."""

    names: list[str]  # A column without a name has "".
    rows: dict[int, Row]  # By row number.
    is_replaced: bool = False
    location: str = ""  # The quoted last row, for a message.

    @property
    def row_number(self) -> int:
        """The number of the last of rows, or 0 if there is none."""
        return max(self.rows, default=0)


def find_header(
    source: Source,
    text: str,
    delimiter: str,
    sample: Sample,
    options: Options,
    known_names: Sequence[str],
) -> Header:
    """Return the header of text, the plain CSV of source. known_names are the first file's."""
    sample = add_row_names(mark_numeric_header(sample, options), text, delimiter)
    expected = options.names or [*options.reserved_names, *options.columns, *known_names]
    by_position = find_candidates(sample)
    if not by_position and any(len(row) > sample.width for row in sample.other_rows.values()):
        rows = (row for _, row in parse_rows(text, delimiter))  # A last column may be sparse.
        by_position = find_candidates(
            sample, (row for row in rows if classify_row(row, sample.layout) is RowKind.DATA)
        )
    candidates = select_candidates(by_position, expected, options)

    if options.names and not any(has_names(row, options.names) for row in candidates.values()):
        is_too_short = len(options.names) <= sample.layout.value_indices[-1]
        if is_too_short or len(options.names) not in find_widths(sample.data_rows.values()):
            raise make_width_error(source, sample, "--names", options.names)
        # A row of both numbers and text is more probably invalid data than a header.
        replaced = {n: r for n, r in candidates.items() if has_only_names(r) or not has_text(r)}
        location = source.quote_row(max(replaced, default=1))
        return Header(list(map(normalize_name, options.names)), replaced, True, location)
    if not candidates:
        raise make_no_header_error(source, sample, known_names, options)

    row_numbers = list({fold_row(row): n for n, row in candidates.items()}.values())
    row_number, names = row_numbers[-1], list(map(normalize_name, candidates[row_numbers[-1]]))
    if max(map(len, names)) > MAX_NAME_LENGTH:
        raise source.make_error(row_number, f"has a name of over {MAX_NAME_LENGTH} characters")
    row_numbers = row_numbers[-MAX_CANDIDATE_COUNT:]
    hints = [format_names_option(candidates[n], sample) for n in row_numbers]
    if len(row_numbers) > 1:  # They may also be titles above a truncated row and the header.
        later_rows = filter(has_only_names, by_position.get(1, {}).values())
        hints += [format_names_option(row, sample) for row in later_rows]
        others = ", or ".join(map(source.quote_row, row_numbers[1:]))
        raise source.make_error(row_numbers[0], f"could be the header, as could {others}", *hints)
    if delimiter == " " and not options.names:
        raise source.make_error(row_number, "could be a header or any other sentence", *hints)
    return Header(names, candidates, False, source.quote_row(row_number))


def find_widths(rows: Iterable[Row]) -> set[int]:
    """Return the length of each row, with and without its trailing empty cells."""
    return {*(len(row), get_used_width(row)) for row in rows}


def find_candidates(sample: Sample, data_rows: Iterable[Row] = ()) -> dict[int, dict[int, Row]]:
    """Return the non-data rows as wide as one of data_rows, by the count of data rows above them.

    The default for data_rows is those of sample.
    """
    widths = find_widths(data_rows or sample.data_rows.values())
    data_row_numbers = list(sample.data_rows)
    by_position: dict[int, dict[int, Row]] = {}
    for row_number, row in sample.other_rows.items():
        if widths & find_widths([row]) and get_used_width(row) > sample.layout.value_indices[-1]:
            by_position.setdefault(bisect(data_row_numbers, row_number), {})[row_number] = row
    return by_position


def select_candidates(
    by_position: dict[int, dict[int, Row]], expected: Sequence[str], options: Options
) -> dict[int, Row]:
    """Return the best rows of one position. expected are names that the header probably has."""
    keys, candidates = set(fold_row(expected)), by_position.get(0, {})

    def rank_row(row: Row) -> tuple[bool, int, bool]:
        is_exact = bool(options.names) and fold_row(row) == fold_row(options.names)
        return is_exact, len(keys.intersection(fold_row(row))), has_only_names(row)

    # A header may be below data, if the logging started before the device was reset.
    if not any(keys.intersection(fold_row(row)) for row in candidates.values()):
        positions = by_position.values()
        named = (rows for rows in positions if any(has_names(r, expected) for r in rows.values()))
        late = (rows for rows in positions if any(map(has_only_names, rows.values())))
        candidates = next(named, {}) or candidates or ({} if options.names else next(late, {}))
    best_rank = max(map(rank_row, candidates.values()), default=None)
    return {n: row for n, row in candidates.items() if rank_row(row) == best_rank}


def has_names(row: Row, names: Sequence[str]) -> bool:
    """Return whether there are names, and row contains each of them."""
    return bool(names) and {"", *fold_row(row)}.issuperset(fold_row(names))


def has_only_names(row: Row) -> bool:
    """Return whether row has no number, and has a cell that is not a name:value pair."""
    is_pairs = all(any(parse_pairs(cell).values()) for cell in filter(None, row))
    return not is_pairs and not any(map(is_number, row))


def mark_numeric_header(sample: Sample, options: Options) -> Sample:
    """Return sample, with a header that is also a valid data row moved to the other rows."""
    first_row_number, first_row = next(iter(sample.data_rows.items()))
    names, cells = options.names or options.reserved_names, list(filter(None, first_row))
    if any(has_names(row, names) for row in sample.other_rows.values()):
        return sample
    if options.names:  # 0 or 0,1 is then more probably data than pandas' numbering of columns.
        is_header, is_numbering_allowed = has_names(first_row, names), len(cells) > 2
    else:  # A label that is a number, or that recurs among numbers, is a value and not a name.
        is_header = has_names(first_row, names) and not any(map(is_number, names))
        rows = (row for row in sample.data_rows.values() if row != first_row)
        is_header = is_header and not any(has_names(row, names) for row in rows)
        is_numbering_allowed = not find_candidates(sample, [first_row])
    is_numbering = first_row_number == min(sample.rows) and is_numbering_allowed
    if not (is_header or (is_numbering and cells == list(map(str, range(len(cells)))))):
        return sample
    data_rows = {n: row for n, row in sample.data_rows.items() if n != first_row_number}
    other_rows = dict(sorted([*sample.other_rows.items(), (first_row_number, first_row)]))
    return sample._replace(data_rows=data_rows or sample.data_rows, other_rows=other_rows)


def add_row_names(sample: Sample, text: str, delimiter: str) -> Sample:
    """Return sample, with an empty name for R's row names. R quotes them and the header."""
    header_number = min(sample.data_rows) - 1
    row, widths = sample.other_rows.get(header_number, []), find_widths(sample.data_rows.values())
    if not row or len(row) in widths or len(row) + 1 not in widths:
        return sample
    lines = "".join(islice(iterate_lines(text), header_number - 1, header_number + 1))
    if not re.match(rf'".*\n".*"{re.escape(delimiter)}[-\d]', lines):
        return sample
    return sample._replace(other_rows=sample.other_rows | {header_number: ["", *row]})


def format_names_option(row: Row, sample: Sample) -> list[str]:
    """Return the option that selects row as the header, or [] if it would be too long."""
    names = list(map(normalize_name, row[: max(get_used_width(row), sample.width)]))
    return ["--names", *names] if max(map(len, names)) <= MAX_NAME_LENGTH else []


def check_replaced_headers(all_headers: Iterable[Header], options: Options) -> None:
    """Raise ValueError if --names replaces a header that differs from another file's."""
    headers = [header for header in all_headers if header.rows]
    if not (first := next((header for header in headers if header.is_replaced), None)):
        return

    def get_rows(header: Header) -> set[tuple[str, ...]]:
        rows = header.rows.values()
        return {fold_row(options.names if is_interrupted_by(r, options.names) else r) for r in rows}

    first_rows = get_rows(first)
    for header in headers:
        rows = get_rows(header)
        # Rows that share no name may be messages. Others have columns in a different order.
        is_unrelated = {*row for row in rows}.isdisjoint(chain(*first_rows))
        if rows.isdisjoint(first_rows) and not (is_unrelated and options.skip_invalid):
            raise ValueError(
                f"{header.location}, differs from {first.location}, so --names cannot replace both"
                f" as headers{format_hint(SKIP_INVALID * is_unrelated)}"
            )


def make_width_error(
    source: Source, sample: Sample, origin: str, names: Sequence[str]
) -> ValueError:
    """Return the error for names, from origin, whose count is not the data's width."""
    row_number = max(sample.data_rows, key=lambda n: len(sample.rows[n]) == sample.width)
    cell_count, name_count = get_used_width(sample.rows[row_number]), get_used_width(names)
    problem = (
        f"has {cell_count} cell{'s' * (cell_count > 1)}, but {origin} has {name_count}"
        f" name{'s' * (name_count > 1)}; {NAMES_REQUIREMENT}"
    )
    return source.make_error(row_number, problem)


def make_no_header_error(
    source: Source, sample: Sample, known_names: Sequence[str], options: Options
) -> ValueError:
    """Return the error for a file without a header of the data's width."""
    first_row_number = min(sample.data_rows)
    first_row, first_option = sample.rows[first_row_number], []
    above = [n for n, r in sample.other_rows.items() if n < first_row_number and has_only_names(r)]
    for row_number in reversed(above):  # Placeholders would hide a name such as "time" in a header.
        row = sample.rows[row_number]
        if get_used_width(re.split("[,;|\t]", ",".join(row))) > 1:
            return make_width_error(source, sample, source.quote_row(row_number) + ",", row)
    if above and is_number(source.get_line(first_row_number)):  # Its comma may be decimal.
        first_option = ["--names", sample.rows[above[-1]][0]]
    elif has_text(first_row) and options.label is None and not known_names:  # As in name,410,435.
        first_option = format_names_option(first_row, sample)

    width = min(sample.width, max(map(get_used_width, sample.data_rows.values())))
    names = list(known_names) if len(known_names) == width else [f"x{k + 1}" for k in range(width)]
    if options.label is not None and not has_names(names, [options.label]):
        text_indices = set(range(width)).difference(sample.layout.value_indices)
        names[max(text_indices, default=-1)] = options.label
        names *= len(text_indices) == 1  # Otherwise any column could be the label.
    problem = f"is data, and no header names its {width} columns"
    if not names or options.group is not None or width > MAX_PLACEHOLDER_COUNT:
        return source.make_error(first_row_number, f"{problem}; {NAMES_REQUIREMENT}")
    return source.make_error(first_row_number, problem, first_option, ["--names", *names])
