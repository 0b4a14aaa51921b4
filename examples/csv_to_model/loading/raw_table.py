"""Concatenate the cells of CSV files that have the same columns."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, batched, islice, pairwise
from statistics import mode

from .csv_parser import CsvFile
from .header_inference import HeaderOptions, normalize_name
from .input_files import InputFile

FILE_LABEL = "the file's name"  # Without --label, a column of this name is added for the class.

# One string per cell would use ten times the file's size. So a column is stored as batches of
# cells, each joined by a character that decode_text rejects.
BATCH_SIZE, CELL_SEPARATOR = 1000, "\0"


class ColumnIndex:
    """Looks up columns by name in constant time."""

    def __init__(self, header: Sequence[str]) -> None:
        self.names = [name for name in header if name != FILE_LABEL]
        self.exact: dict[str, list[int]] = {}
        self.casefolded: dict[str, list[int]] = {}
        for k, name in enumerate(header):
            if name:
                self.exact.setdefault(name, []).append(k)
                self.casefolded.setdefault(name.casefold(), []).append(k)

    def find_all(self, name: str) -> list[int]:
        """Return the indices of name, ignoring case only if it has no exact match."""
        name = normalize_name(name)
        if indices := self.exact.get(name) or self.casefolded.get(name.casefold()):
            return indices
        raise ValueError(f"there is no column {name!r}; the columns are {self.names}")

    def find_unique(self, name: str) -> int:
        """Return the index of name. Raise ValueError unless it has exactly one."""
        if len(indices := self.find_all(name)) > 1:
            raise ValueError(f"{len(indices)} columns are named {name!r}; rename all but one")
        return indices[0]


class RawTable:
    """The cells of files, as text. Rows are indexed from 0 across all the files.

    Training files must have the same columns, in any order. From test files, only the columns
    in options.expected_names are read, and then the label. notes describes what was skipped.
    """

    def __init__(
        self, files: Mapping[InputFile, bytes], options: HeaderOptions, is_test: bool = False
    ) -> None:
        self.label_name = FILE_LABEL if options.label is None else options.label
        self.options, self.is_test = options, is_test
        self.header: list[str] = []  # A column without a name has "".
        self.columns = ColumnIndex(self.header)
        self.paths = [file.path for file in files]
        self.row_numbers, self.file_indices = array("I"), array("I")
        self.notes: list[str] = []
        self.skipped_count, self.first_skipped_location = 0, ""
        for file_index, (file, data) in enumerate(files.items()):
            try:
                self.append_file(file_index, data, [file.label] if options.label is None else [])
            except ValueError as error:
                raise ValueError(f"{file.path}: {error}") from None
        self.notes = list(dict.fromkeys(self.notes))
        if self.skipped_count:
            summary = f"{self.skipped_count}, first {self.first_skipped_location}"
            self.notes.append(f"Skipped preamble or repeated header rows: {summary}")

    def append_file(self, file_index: int, data: bytes, extra_cells: list[str]) -> None:
        """Append the rows in data, each followed by extra_cells, which is [] or the class."""
        known_names = [] if self.is_test else self.columns.names
        options = self.options._replace(expected_names=known_names or self.options.expected_names)
        file = CsvFile(data, options, known_names, self.notes)
        header = file.header + [FILE_LABEL] * len(extra_cells)
        if not self.header:
            self.header = [*options.expected_names, self.label_name] if self.is_test else header
            self.columns, self.delimiter = ColumnIndex(self.header), file.delimiter
            self.batches: list[list[str]] = [[] for _ in self.header]
        if not self.is_test and sum(map(bool, header)) != sum(map(bool, self.header)):
            raise ValueError(f"its header is {file.header}, but the first file's is {known_names}")
        indices: Sequence[int] = range(len(header))
        if header != self.header or self.is_test:  # Index -1 selects a column of empty cells.
            columns = ColumnIndex(header)
            indices = [columns.find_unique(name) if name else -1 for name in self.header]

        for batch in batched(file.iterate_rows(), BATCH_SIZE, strict=False):
            self.row_numbers.extend(number for number, _ in batch)
            self.file_indices.extend([file_index] * len(batch))
            cells = [*zip(*(row + extra_cells for _, row in batch), strict=True), [""] * len(batch)]
            for column_batches, k in zip(self.batches, indices, strict=True):
                column_batches.append(CELL_SEPARATOR.join(cells[k]))
        if file.skipped_numbers and not self.skipped_count:
            first_number = min(file.skipped_numbers)
            self.first_skipped_location = self.format_location(first_number, file_index)
        self.skipped_count += len(file.skipped_numbers)

    def iterate_column(self, k: int) -> Iterator[str]:
        """Yield the cells of column k."""
        return (*batch.split(CELL_SEPARATOR) for batch in self.batches[k])

    def format_row(self, i: int) -> str:
        """Return row i, approximately as it appears in its file."""
        indices = range(len(self.columns.names))
        return self.delimiter.join(next(islice(self.iterate_column(k), i, None)) for k in indices)

    def locate_row(self, i: int) -> str:
        """Return the location of row i, for a message."""
        return self.format_location(self.row_numbers[i], self.file_indices[i])

    def format_location(self, number: int, file_index: int) -> str:
        """Return "row N", followed by the file's path if there are several files."""
        has_path = self.is_test or len(self.paths) > 1
        return f"row {number} of {self.paths[file_index]}" if has_path else f"row {number}"

    def find_segments(self) -> array[int]:
        """Return each row's segment index. A file, repeated header or blank line starts a segment.

        If most rows are followed by a blank line, only a longer interruption starts one.
        """
        steps = array("i", (after - before for before, after in pairwise(self.row_numbers)))
        typical_step, files = mode(steps or [1]), pairwise(self.file_indices)
        starts = (step > typical_step or a != b for step, (a, b) in zip(steps, files, strict=True))
        return array("I", accumulate(starts, initial=0))
