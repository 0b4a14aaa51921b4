"""Resolve the command line's paths to files, and read their bytes."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .file_classes import NamedPath, assign_classes
from .options import Options

MAX_MEGABYTES = 100  # The limit applies to all the files together.


class InputFile(NamedTuple):
    """A file, and the class of its rows, which is "" if a column contains the labels."""

    path: Path
    label: str


def find_input_files(
    training_paths: Sequence[Path], test_paths: Sequence[Path], options: Options
) -> tuple[list[InputFile], list[InputFile], list[str]]:
    """Return the training files, the test files and notes. No file is returned twice."""
    training, notes = expand_paths(training_paths)
    test, test_notes = expand_paths(test_paths)
    notes += test_notes
    for key in [key for key in test if key in training]:
        test[key] = training.pop(key)  # It keeps the class that it has among the training files.
        notes.append(f"Excluded {test[key].path} from training, since it is a test file")
    if not training:
        raise ValueError("every file is passed to --test; pass another file to train on")
    named_paths, labels = [*training.values(), *test.values()], [""] * (len(training) + len(test))
    if options.label is None:
        labels, note = assign_classes(list(training.values()), list(test.values()), options.classes)
        notes.append(note)
    files = [InputFile(path, label) for (path, _), label in zip(named_paths, labels, strict=True)]
    return files[: len(training)], files[len(training) :], notes


def expand_paths(paths: Sequence[Path]) -> tuple[dict[Path, NamedPath], list[str]]:
    """Return the files that paths name or contain, by resolved path, and notes."""
    files: dict[Path, NamedPath] = {}
    notes = []
    for path in [*expand_wildcards(path) for path in paths]:
        is_directory = path.is_dir()
        contents, directory_notes = list_directory(path) if is_directory else ([path], [])
        notes += directory_notes
        for file in contents:
            key = file.resolve()
            if key in files and os.path.abspath(files[key].path) != os.path.abspath(file):
                notes.append(f"Skipped {file}, which is the same file as {files[key].path}")
            elif is_directory or key not in files:
                files[key] = NamedPath(file, len(file.parts) - len(path.parts))
    return files, notes


def expand_wildcards(path: Path) -> list[Path]:
    """Return the matches of a pattern that the shell did not expand, as on Windows, or [path]."""
    matches = [] if path.exists() else glob.glob(str(path).replace("[", "[[]"))
    return list(map(Path, sorted(matches))) or [path]


def list_directory(directory: Path) -> tuple[list[Path], list[str]]:
    """Return the data files in directory, or else in its subdirectories, and notes on the rest."""
    entries = list_entries(directory)
    if not (files := select_data_files(entries)):
        subdirectories = (p for p in entries if p.is_dir() and not p.name.startswith("."))
        listings = {path: list_entries(path) for path in subdirectories}
        entries = [*listings.get(path, [path]) for path in entries]
        files = [*select_data_files(listing) for listing in listings.values()]
    if not files:
        raise ValueError(f"{directory} has no .csv, .tsv, .txt or .log file; pass one that has")
    used = set(files)
    skipped = [repr(str(path.relative_to(directory))) for path in entries if path not in used]
    return files, [f"Skipped in {directory}: {', '.join(skipped)}"] if skipped else []


def list_entries(directory: Path) -> list[Path]:
    """Return the entries of directory, with 2.csv before 10.csv."""
    return sorted(
        directory.iterdir(), key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.name)
    )


def select_data_files(entries: list[Path]) -> list[Path]:
    """Return the visible .csv files among entries or, if there are none, the other text files."""
    visible = [path for path in entries if not path.name.startswith(".") and not path.is_dir()]
    csv_files = [path for path in visible if path.suffix.lower() == ".csv"]
    return csv_files or [p for p in visible if p.suffix.lower() in (".tsv", ".txt", ".log")]


def read_files(files: list[InputFile]) -> dict[InputFile, bytes]:
    """Return each file's bytes. Raise ValueError for identical files, or above MAX_MEGABYTES."""
    contents, remaining_bytes = {}, MAX_MEGABYTES * 10**6
    for file in files:
        with file.path.open("rb") as stream:
            contents[file] = stream.read(remaining_bytes + 1)  # A pipe has no size to check first.
        remaining_bytes -= len(contents[file])
        if remaining_bytes < 0:
            problem = f"the files up to {file.path} total more than {MAX_MEGABYTES} MB"
            raise ValueError(f"{problem}; use fewer rows")
    originals = {data: file for file, data in reversed(contents.items())}
    if copies := [
        f"{file.path} is a copy of {originals[data].path}"
        for file, data in contents.items()
        if originals[data] != file and data.strip()  # An empty file has its own error.
    ]:
        raise ValueError(f"{', '.join(copies)}; pass only the originals")
    return contents
