"""Derive each file's class from its name, or from its directory's."""

import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from ..hints import collapse_whitespace, format_hint

MAX_CLASSES = 40  # The number of models is quadratic in this.
MAX_HINT_COUNT = 4
NUMBER, WORD = re.compile(r"[(\[]?\d+(?:\.\d+)?[)\]]?"), re.compile(r"[^\W\d_]+")


class NamedPath(NamedTuple):
    """A file, and how its argument named it."""

    path: Path
    depth: int  # 0 if the argument is the file, 1 if its directory, and 2 if the one above that.

    @property
    def directory(self) -> Path:
        """The absolute path of the file's directory."""
        return Path(os.path.abspath(self.path)).parent

    def get_name(self, of_directory: bool) -> str:
        """Return the directory's name, or the file's up to a dot that is not between digits."""
        file_name = re.split(r"(?<!\d)\.|\.(?!\d)", self.path.name.lstrip("."))[0]
        return normalize("NFC", self.directory.name if of_directory else file_name)


def assign_classes(
    training: list[NamedPath], test: list[NamedPath], classes: Sequence[str]
) -> tuple[list[str], str]:
    """Return the class of each training file and then of each test file, and a note."""
    if classes:
        classes = [normalize("NFC", name.strip()) for name in classes]
        labels = [select_class(file, classes) for file in training + test]
    else:
        labels = [file.get_name(file.depth > 0) for file in training + test]
        if len(set(labels[: len(training)])) == 1:  # As in off/log.csv and on/log.csv.
            labels = [file.get_name(of_directory=True) for file in training + test]
        if problem := find_ambiguity(training, labels[: len(training)]):
            hint = format_hint(*suggest_classes(training))
            raise ValueError(f"{problem}. Pass one directory per class, or list the classes{hint}")

    counts = Counter(labels[: len(training)])
    if not 2 <= len(counts) <= MAX_CLASSES:
        options = [] if classes else suggest_classes(training)
        raise ValueError(
            f"the names of {training[0].path} and any other files must give 2 to {MAX_CLASSES}"
            f" classes, got {len(counts)}. If a column has the class, name it with --label"
            + (format_hint(*options) or ". Otherwise name the files for their --classes")
        )
    for file, label in zip(test, labels[len(training) :], strict=True):
        if label not in counts:
            is_resolvable = all(len(match_classes(other, counts)) == 1 for other in training + test)
            hint = format_hint(["--classes", *sorted(counts)] * (is_resolvable and not classes))
            problem = f"has the class {label!r}, but the training classes are {sorted(counts)}"
            raise ValueError(f"{file.path} {problem}{hint}")
    summary = ", ".join(f"{count} of {label!r}" for label, count in counts.items())
    return labels, f"Took the classes from file or directory names: {summary}"


def match_classes(file: NamedPath, classes: Collection[str]) -> list[str]:
    """Return the classes in the file's name, or else in its directory's, that no other contains."""
    names = [file.path.stem, file.directory.name] + [file.directory.parent.name] * (file.depth > 1)
    matches, *others = (find_classes_in(name, classes) for name in names)
    if matches and matches[0].isdigit():  # It may instead number the recording, as in 0/1.csv.
        return list(dict.fromkeys(matches + others[0]))
    return next(filter(None, [matches, *others]), [])


def find_classes_in(text: str, classes: Collection[str]) -> list[str]:
    """Return the classes that are whole words or numbers in text, except parts of the longest."""

    def is_in_text(name: str) -> bool:
        before = r"(?<!\d)(?<!\d\.)" if name[0].isdigit() else r"(?<![^\W\d_])"
        # A final .2 may number the recording, as in gear1.2.csv.
        after = r"(?!\d|\.\d++.)" if name[-1].isdigit() else r"(?![^\W\d_])"
        return bool(re.search(before + re.escape(name) + after, text, re.IGNORECASE))

    text = collapse_whitespace(normalize("NFC", text))
    found = [name for name in dict.fromkeys(classes) if name and is_in_text(name)]
    longest = max(found, key=len, default="")
    return [name for name in found if name == longest or name.lower() not in longest.lower()]


def select_class(file: NamedPath, classes: Sequence[str]) -> str:
    """Return the one of classes that file is named for."""
    if len(matches := match_classes(file, classes)) != 1:
        raise ValueError(
            f"{file.path} or its directory must be named for one of the classes {list(classes)},"
            f" got {matches}"
        )
    return matches[0]


def find_ambiguity(files: list[NamedPath], labels: list[str]) -> str:
    """Return why labels may not be the classes of files, or ""."""
    stems = {label: NUMBER.sub("", label).strip(" _-").casefold() for label in labels}
    pairs = list(zip(files, labels, strict=True))
    parents = {f.directory.parent if y == f.directory.name else f.directory for f, y in pairs}
    has_one_number = all(re.fullmatch(r"\D*\d+(\.\d+\D)?\D*", label) for label in stems)
    is_series = len(set(stems.values())) == len(parents) == 1 and has_one_number  # As in gear1.
    first_by_stem: dict[str, tuple[NamedPath, str]] = {}
    for file, label in pairs:
        other_file, other_label = first_by_stem.setdefault(stems[label], (file, label))
        if other_label != label and not is_series:
            return f"{other_file.path} and {file.path} may be one class or two"
    # As in off/monday.csv and on/monday.csv, or monday/off.csv and monday/on.csv.
    directories = {(f.directory, y) for f, y in pairs if y != f.get_name(of_directory=True)}
    is_nested = len({file.directory.parent for file in files if file.depth > 1}) > 1
    if is_nested or len(directories) > len({directory for directory, _ in directories}) > 1:
        return f"more than one name in {files[0].path} may be its class"
    return ""


def suggest_classes(files: list[NamedPath]) -> list[list[str]]:
    """Return --classes options that give each of files exactly one class."""
    by_directory = len({file.directory for file in files if file.depth}) > 1
    names = [file.get_name(by_directory) for file in files]
    all_words = [WORD.findall(name.casefold()) for name in names]
    spellings = {word.casefold(): word for name in reversed(names) for word in WORD.findall(name)}
    directory_names = {file.get_name(of_directory=True) for file in files}
    suggestions = [
        {file.directory.parent.name for file in files if file.depth > 1},
        directory_names if not by_directory else set(),
        {re.sub(r"^[\W\d_]++|(?<![\W\d_])[\W\d_]++$", "", name) for name in names},
        {re.sub(r"[ _.(-]*\d+\)?$", "", name) for name in names},
        *({spellings[w] for w in find_cover(word, all_words)} for word in all_words[0]),
    ]
    valid = [
        classes
        for classes in dict.fromkeys(tuple(sorted(classes)) for classes in [*suggestions, {*names}])
        if 2 <= len({name.casefold() for name in classes}) == len(classes) <= MAX_CLASSES
        and {tuple(match_classes(file, classes)) for file in files} == {(c,) for c in classes}
    ]
    return [["--classes", *classes] for classes in valid[:-1][: MAX_HINT_COUNT - 1] + valid[-1:]]


def find_cover(first_word: str, all_words: list[list[str]]) -> set[str]:
    """Return first_word, and a word of each name that lacks it, such that no name has two."""
    cover: set[str] = set()
    excluded: set[str] = set()
    for words in [[first_word], *all_words]:
        if cover.isdisjoint(words) and (free := [word for word in words if word not in excluded]):
            cover.add(free[0])
            excluded.update(*(other for other in all_words if free[0] in other))
    return cover
