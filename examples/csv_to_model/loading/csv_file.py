"""Read one file into columns of text. Every row is used, is skipped and counted, or is an error."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import batched, chain, zip_longest
from typing import NamedTuple

from .file_format import find_preamble, infer_format, make_row_error
from .header_inference import Header
from .log_syntax import remove_log_syntax
from .number_parser import is_text, normalize_label
from .options import ColumnIndex, Options
from .rows import Layout, Row, RowKind, classify_row
from .source import Source

# One string per cell would use ten times the file's size. So a column is stored as batches of
# cells, each joined by a character that no data row contains.
BATCH_SIZE, CELL_SEPARATOR = 1000, "\0"


class CsvFile(NamedTuple):
    """The data rows of one file, as text, and what was skipped."""

    source: Source
    delimiter: str
    header: Header
    column_index: ColumnIndex
    numeric_indices: set[int]  # The columns whose first rows are mostly numbers.
    row_numbers: array[int]
    batches: list[list[str]]  # For each column.
    preamble_row_numbers: list[int]  # This includes the repeated headers.
    invalid_row_numbers: list[int]
    invalid_labels: dict[str, int]  # The row number of a skipped row of each class of --label.
    notes: list[str]

    def iterate_column(self, k: int) -> Iterator[str]:
        """Yield the cells of column k."""
        return chain.from_iterable(batch.split(CELL_SEPARATOR) for batch in self.batches[k])


def parse_file(source: Source, options: Options, known_names: Sequence[str]) -> CsvFile:
    """Return the CsvFile of source. known_names are the first file's column names."""
    text, notes = remove_log_syntax(source, options)
    file_format = infer_format(source, text, options, known_names)
    header, layout = file_format.header, file_format.layout
    preamble, discarded = find_preamble(file_format, options)
    row_numbers, batches = array("I"), [list[str]() for _ in header.names]
    repeated_headers, invalid_rows = [], {}
    for batch in batched(file_format.iterate_rows(), BATCH_SIZE, strict=False):
        data_rows = []
        for row_number, row in batch:
            if row_number in preamble:
                continue
            kind = classify_row(row, layout)
            if kind is RowKind.DATA and row_number not in discarded:
                row_numbers.append(row_number)
                data_rows.append(row)
            elif kind is RowKind.HEADER:
                repeated_headers.append(row_number)
            elif options.skip_invalid and kind is not RowKind.OTHER_HEADER:
                invalid_rows[row_number] = row
            else:
                raise make_row_error(file_format, row_number, row, options)
        columns = zip_longest(header.names, *data_rows, fillvalue="") if data_rows else ()
        for column_batches, column in zip(batches, columns, strict=False):
            column_batches.append(CELL_SEPARATOR.join(column[1:]))
    if not row_numbers:
        raise source.make_error(max(file_format.sample.rows), "is not data, and no other row is")

    sample_rows = file_format.sample.rows
    below_header = {n: sample_rows[n] for n in sorted(preamble) if n > header.row_number}
    skipped_rows = below_header | invalid_rows
    label_indices = file_format.column_index.find_indices(options.label or "")
    return CsvFile(
        source,
        file_format.delimiter,
        header,
        file_format.column_index,
        set(file_format.sample.layout.numeric_indices),
        row_numbers,
        batches,
        sorted({*preamble, *repeated_headers} - {header.row_number}),
        list(invalid_rows),
        find_invalid_row_labels(skipped_rows, label_indices[0], layout) if label_indices else {},
        notes + ["Took the column names from the name:value pairs"] * file_format.is_pairs,
    )


def find_invalid_row_labels(
    invalid_rows: dict[int, Row], label_index: int, layout: Layout
) -> dict[str, int]:
    """Return a row number for each label in invalid_rows, but not for a message's or a total's.

    A sensor's error code is one text, in one or more of the numeric columns. Its row has a class if
    it also has a number and no extra cell, or if an earlier such row has the same label.
    """
    seen_labels, row_numbers = set(), {}
    for row_number, row in invalid_rows.items():
        texts = set(filter(is_text, layout.get_numeric_cells(row)))
        label = normalize_label(row[label_index]) if label_index < len(row) else ""
        if not label or len(texts) > 1 or (layout.has_caption(row) and not texts):
            continue
        is_aligned = not layout.has_caption(row) and not any(row[layout.width :])
        if label in seen_labels or (is_aligned and layout.has_value(row)):
            row_numbers[label] = row_number
        seen_labels.add(label)
    return row_numbers
