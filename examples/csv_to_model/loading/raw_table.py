"""Concatenate the cells of several files, and match their columns by name."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise, repeat, starmap
from operator import ne, or_, sub

from .csv_file import CsvFile, parse_file
from .input_files import InputFile
from .options import ColumnIndex, Options, fold_name
from .rows import fold_row
from .source import decode_file

type Contents = Iterable[tuple[InputFile, bytes]]


class RawTable:
    """The cells of files, as text. Rows are indexed from 0 across all the files."""

    def __init__(self, contents: Contents, options: Options) -> None:
        self.file_labels: list[str] = []
        self.files: list[CsvFile] = []
        self.row_numbers, self.file_indices = array("I"), array("I")
        for file, data in contents:
            self.file_labels.append(file.label)
            source = decode_file(file.path, data, options.encoding)
            csv_file = parse_file(source, options, self.files[0].header.names if self.files else [])
            self.row_numbers += csv_file.row_numbers
            self.file_indices += array("I", [len(self.files)]) * len(csv_file.row_numbers)
            self.files.append(csv_file)
        # A name is spelled as in the first file that has it.
        self.names: list[str] = []
        keys: set[str] = set()
        for names in dict.fromkeys(tuple(file.header.names) for file in self.files):
            self.names += [n for n in dict.fromkeys(names) if n and fold_name(n) not in keys]
            keys.update(fold_row(names))
        self.column_index = ColumnIndex(self.names)

    def resolve_names(self, names: Sequence[str]) -> list[str]:
        """Return the table's spelling of names. Raise ValueError for one that no file has."""
        for name in names:
            if not self.column_index.find_indices(name):
                path = self.files[0].source.path
                raise ValueError(f"{path} has no column {name!r}; its columns are {self.names}")
        return [self.names[k] for k in self.column_index.find_indices(*names)]

    def iterate_column(self, name: str) -> Iterator[str]:
        """Yield the cells of a column. They are empty in a file that lacks it."""
        return chain.from_iterable(
            file.iterate_column(indices[0])
            if (indices := file.column_index.find_indices(name))
            else repeat("", len(file.row_numbers))
            for file in self.files
        )

    def quote_row(self, i: int) -> str:
        """Return the location and the text of row i, for a message."""
        return self.files[self.file_indices[i]].source.quote_row(self.row_numbers[i])

    def quote_cell(self, name: str, cell: str) -> str:
        """Return the first row that has cell in a column, and then that cell, for a message."""
        i = next(i for i, other in enumerate(self.iterate_column(name)) if other == cell)
        return f"{self.quote_row(i)}, has {cell[:40]!r} in column {name!r}"

    def describe_files(self) -> list[str]:
        """Return notes on how the files were read, and on the rows that were skipped."""
        notes = list(dict.fromkeys([*file.notes for file in self.files]))
        for description, row_numbers in [
            ("preamble or repeated header", [file.preamble_row_numbers for file in self.files]),
            ("invalid", [file.invalid_row_numbers for file in self.files]),
        ]:
            if count := sum(map(len, row_numbers)):
                k = next(k for k, numbers in enumerate(row_numbers) if numbers)
                first_row = self.files[k].source.quote_row(row_numbers[k][0])
                notes.append(f"Skipped {description} rows: {count}, first {first_row}")
        return notes

    def find_segments(self) -> array[int]:
        """Return each row's segment index. A file, or any row that is not data, starts a segment.

        If most rows are followed by a blank line, only a longer interruption starts one.
        """
        steps = array("i", map(sub, self.row_numbers[1:], self.row_numbers[:-1], strict=True))
        [(typical_step, _)] = Counter(steps or [1]).most_common(1)
        is_new_file = starmap(ne, pairwise(self.file_indices))
        starts = map(or_, map(typical_step.__lt__, steps), is_new_file, strict=True)
        return array("I", accumulate(starts, initial=0))
