"""Infer a file's format from its first rows, and explain why a row does not have that format."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ..hints import format_hint
from .header_inference import (
    Header,
    find_candidates,
    find_header,
    format_names_option,
    has_only_names,
)
from .leakage import has_leaking_name
from .number_parser import is_number, is_text
from .options import SKIP_INVALID, ColumnIndex, Options
from .pairs import find_pair_names, parse_pair_rows
from .rows import Layout, NumberedRows, Row, RowKind, classify_row, fold_row, parse_rows
from .sample import OTHER_DELIMITERS, Sample, read_sample, select_delimiter
from .source import Source


class FileFormat(NamedTuple):
    """How to read the rows of one file."""

    source: Source
    iterate_rows: Callable[[], NumberedRows]
    delimiter: str
    is_pairs: bool
    sample: Sample
    header: Header
    column_index: ColumnIndex
    layout: Layout


def infer_format(
    source: Source, text: str, options: Options, known_names: Sequence[str]
) -> FileFormat:
    """Return the format of text, the plain CSV of source. known_names are the first file's."""
    if pair_names := find_pair_names(text, options):
        delimiter = next((delimiter for delimiter in OTHER_DELIMITERS if delimiter in text), ",")
        iterate_rows = partial(parse_pair_rows, text, pair_names, options)
    else:
        delimiter = select_delimiter(text, options)
        iterate_rows = partial(parse_rows, text, delimiter)
    if not (sample := read_sample(iterate_rows())).data_rows:
        raise make_no_data_error(source, sample)
    if pair_names:
        header = Header(pair_names, {})
    else:
        header = find_header(source, text, delimiter, sample, options, known_names)
    index, is_pairs = ColumnIndex(header.names), bool(pair_names)
    layout = build_layout(source, sample, header, index, options)
    return FileFormat(source, iterate_rows, delimiter, is_pairs, sample, header, index, layout)


def build_layout(
    source: Source, sample: Sample, header: Header, index: ColumnIndex, options: Options
) -> Layout:
    """Return the layout of sample, given its header. Raise ValueError for an invalid name."""
    names, layout = header.names, sample.layout
    location = header.location or source.quote_row(min(sample.data_rows))
    for name in [*options.reserved_names, *options.columns]:
        if not index.find_indices(name):
            others = [n for k, n in enumerate(names) if n and k not in layout.numeric_indices]
            hints = [["--label", other] for other in others[-3:] if name == options.label]
            raise ValueError(f"{location}, has no column {name!r}{format_hint(*hints)}")

    reserved = set(index.find_indices(*options.reserved_names))
    used = set(index.find_indices(*options.columns)) or {
        k for k in layout.numeric_indices if names[k] and not has_leaking_name(names[k])
    }
    used -= {*reserved, *index.find_indices(*options.ignore)}
    for k in sorted(used | reserved):
        if len(index.find_indices(names[k])) > 1:
            hint = format_hint(["--ignore", names[k]] if k in used else [])
            raise ValueError(f"{location}, has several columns named {names[k]!r}{hint}")

    headers = [row for row in [names, *header.rows.values()] if any(map(is_text, row))]
    return Layout(
        width=len(names),
        value_indices=layout.value_indices,
        numeric_indices=sorted(used.intersection(layout.numeric_indices)),
        starts_with_number=layout.starts_with_number and 0 not in reserved,
        headers=headers,
        name_keys=frozenset(filter(is_text, {*fold_row(row) for row in headers})),
    )


def find_preamble(file_format: FileFormat, options: Options) -> tuple[set[int], set[int]]:
    """Return the row numbers of the header and preamble, and of discarded data above the header."""
    rows, layout = file_format.sample.rows, file_format.layout

    def get_kind(row_number: int) -> RowKind:
        return classify_row(rows[row_number], layout)

    def is_data_like(row_number: int) -> bool:
        row, is_data = rows[row_number], get_kind(row_number) is RowKind.DATA
        if file_format.is_pairs:  # The first line may be truncated.
            return bool(row) and (is_data or row_number > min(rows))
        if not row:  # Below a header, a line that cannot be split may be data.
            return bool(file_format.header.rows)
        return layout.has_value(row) if is_data else get_kind(row_number) is RowKind.INVALID_DATA

    header_end, discarded = file_format.header.row_number, set[int]()
    above = (n for n in rows if n < header_end and get_kind(n) is RowKind.DATA)
    early = [n for n in above if layout.has_value(rows[n]) and not layout.is_short(rows[n])]
    if len(early) > 1 and options.names:
        header_end = early[0] - 1
    elif len(early) > 1 and options.skip_invalid:
        discarded = set(early)
    elif len(early) > 1:
        problem = f"is a header below {len(early)} data rows, which these options keep or skip"
        names_option = format_names_option(rows[header_end], file_format.sample)
        raise file_format.source.make_error(header_end, problem, names_option, SKIP_INVALID)
    start = next((n for n in rows if n > header_end and is_data_like(n)), max(rows) + 1)
    preamble = {n for n in rows if n <= header_end or (n < start and get_kind(n) != RowKind.DATA)}
    return preamble - discarded, discarded


def make_no_data_error(source: Source, sample: Sample) -> ValueError:
    """Return the error for a file whose first rows have no data."""
    row_number = max(sample.rows, default=1)
    if "\0" in source.get_line(row_number):  # UTF-16 without a byte order mark is valid UTF-8.
        encodings = [["--encoding", "utf-16-le"], ["--encoding", "utf-16-be"]]
        return source.make_error(row_number, "has NUL characters", *encodings)
    return source.make_error(
        row_number,
        "is not data, and no row above it is. The formats are numbers between commas, semicolons,"
        " tabs, | or spaces; tuples, as in (20.5, 41); and pairs, as in t:20.5,rh:41",
    )


def make_row_error(
    file_format: FileFormat, row_number: int, row: Row, options: Options
) -> ValueError:
    """Return the error for a row below the preamble that is neither data nor the header."""
    source, is_pairs, sample = file_format.source, file_format.is_pairs, file_format.sample
    header, layout = file_format.header, file_format.layout
    kind, option = classify_row(row, layout), []
    if kind is RowKind.OTHER_HEADER:
        problem = f"has a column's name, so it may start a table that is not {header.names}"
        return source.make_error(row_number, problem)
    text_indices = [k for k in layout.numeric_indices if k < len(row) and is_text(row[k])]
    if not row:
        problem = "has no pair of the data" if is_pairs else "has an invalid quote or a NUL"
    elif is_pairs and row[layout.width :]:
        problem, option = "has names that most rows lack", ["--ignore", *row[layout.width :]]
    elif any(row[layout.width :]):
        problem = f"has {len(row)} cells, but the header has {layout.width} names"
    elif text_indices or layout.has_caption(row):
        k = 0 if layout.has_caption(row) else text_indices[0]
        problem = f"has {row[k][:40]!r} in column {header.names[k]!r}, which is not a number"
        is_other_valid = len(text_indices) == 1 and any(map(is_number, row))
        option = ["--ignore", header.names[k]] * (is_other_valid and not layout.has_caption(row))
    else:
        problem = "has no number"
    # The row may be the real header, if what precedes it is a title and a truncated row.
    candidates = find_candidates(sample)
    is_near_start = row_number in candidates.get(0, {}) | candidates.get(1, {})
    if is_near_start and has_only_names(row) and not (option or is_pairs or options.names):
        option = format_names_option(row, sample)
    return source.make_error(row_number, problem, option, SKIP_INVALID)
