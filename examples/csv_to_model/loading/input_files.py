"""Resolve the command line's paths to files, derive each file's class, and read its bytes."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

MAX_MEGABYTES = 100  # The limit applies to all the files together.


class InputFile(NamedTuple):
    """A file, and the class of its rows, which is unused if a column contains the labels."""

    path: Path
    label: str


def find_input_files(
    training_paths: list[Path], test_paths: list[Path], has_label_column: bool, notes: list[str]
) -> tuple[list[InputFile], list[InputFile]]:
    """Return the training files and the test files, with no file twice. Append to notes."""
    training, test = expand_paths(training_paths, notes), expand_paths(test_paths, notes)
    if len({file.label for file in training.values()}) == 1:  # As in off/log.csv and on/log.csv.
        for files in training, test:
            files |= {key: label_by_directory(file.path) for key, file in files.items()}
    for key in [key for key in test if key in training]:
        test[key] = training.pop(key)  # It keeps the class that it has among the training files.
        notes.append(f"Excluded {test[key].path} from training, since it is a test file")
    if not training:
        raise ValueError("every file is passed to --test; pass another file to train on")

    if not has_label_column:
        counts = Counter(file.label for file in training.values())
        if len(counts) < 2:
            raise ValueError(
                "name the column to predict with --label, or pass files or directories that are"
                " named for two or more classes, such as off.csv and on.csv"
            )
        summary = ", ".join(f"{count} of {label!r}" for label, count in counts.items())
        notes.append(f"Took the classes from file or directory names: {summary}")
        misnamed = [file for file in training.values() if file != label_by_directory(file.path)]
        if len({file.path.parent for file in misnamed}) > 1:
            notes.append("If each directory is a class, pass the directories instead of the files")
    return list(training.values()), list(test.values())


def label_by_directory(path: Path) -> InputFile:
    """Return the InputFile whose class is the name of the directory that contains path."""
    return InputFile(path, Path(os.path.abspath(path)).parent.name)


def expand_paths(paths: list[Path], notes: list[str]) -> dict[Path, InputFile]:
    """Return the files that paths name or contain, by resolved path. Append to notes."""
    files: dict[Path, InputFile] = {}
    for path in paths:
        is_directory = path.is_dir()
        for file in list_directory(path, notes) if is_directory else [path]:
            key = file.resolve()
            if key in files and os.path.abspath(files[key].path) != os.path.abspath(file):
                notes.append(f"Skipped {file}, which is the same file as {files[key].path}")
            elif is_directory:
                files[key] = label_by_directory(file)
            else:
                files.setdefault(key, InputFile(file, file.name.partition(".")[0]))
    return files


def list_directory(directory: Path, notes: list[str]) -> list[Path]:
    """Return the data files in directory, with 2.csv before 10.csv. List the rest in notes."""
    entries = sorted(
        directory.iterdir(), key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.name)
    )
    visible = [path for path in entries if not path.name.startswith(".") and not path.is_dir()]
    for suffixes in [".csv"], [".tsv", ".txt", ".log"]:
        if files := dict.fromkeys(path for path in visible if path.suffix.lower() in suffixes):
            if skipped := [repr(path.name) for path in entries if path not in files]:
                notes.append(f"Skipped in {directory}: {', '.join(skipped)}")
            return list(files)
    raise ValueError(f"{directory} has no .csv, .tsv, .txt or .log file; pass a directory that has")


def read_files(files: list[InputFile]) -> dict[InputFile, bytes]:
    """Return each file's bytes. Raise ValueError for identical files, or above MAX_MEGABYTES."""
    contents: dict[bytes, InputFile] = {}
    remaining_bytes = MAX_MEGABYTES * 10**6
    for file in files:
        with file.path.open("rb") as stream:
            data = stream.read(remaining_bytes + 1)  # A pipe has no size to check in advance.
        remaining_bytes -= len(data)
        if remaining_bytes < 0:
            raise ValueError(f"the files total more than {MAX_MEGABYTES} MB; use fewer rows")
        if contents.setdefault(data, file) != file:
            raise ValueError(f"{file.path} is a copy of {contents[data].path}; remove one of them")
    return {file: data for data, file in contents.items()}
