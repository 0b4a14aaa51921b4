"""The command writes atomically, and overwrites only its own unedited output."""

import sys
from pathlib import Path

import pytest

from tests.csv_to_model.helpers import CLEAN_CSV, LAUNCHER_PATH, assert_rejected
from tests.programs import SAVED_DIRECTORY, run_process


def test_failed_write_leaves_the_previous_file_intact(convert_csv):
    convert_csv(CLEAN_CSV)
    expected = {path: path.read_bytes() for path in Path().iterdir()}
    command = sys.executable, "-B", LAUNCHER_PATH, "data.csv", "--label", "fan"
    result = run_process(".", "sh", "-c", 'ulimit -f 0; exec "$@"', "sh", *command)
    assert_rejected(result, "cannot write model.py")
    assert {path: path.read_bytes() for path in Path().iterdir()} == expected
    assert convert_csv(CLEAN_CSV).returncode == 0


@pytest.mark.parametrize(
    "stored, name",
    [
        ("1.1.0/iris_model.txt", "model.py"),
        ("2.0.0/iris_model.txt", "model.py"),
        ("2.0.0/iris_header.txt", "model.h"),
        ("2.1.0/iris_model.txt", "model.py"),
        ("2.1.0/iris_header.txt", "model.h"),
    ],
)
def test_output_of_an_earlier_release_is_overwritten(stored, name, convert_csv):
    (SAVED_DIRECTORY / stored).copy(name)
    assert convert_csv(CLEAN_CSV, "--out", name).stderr == "" and "'rh'" in Path(name).read_text()


@pytest.mark.parametrize("path", [Path("fan.py"), Path("fan.h")], ids=str)
def test_edited_or_unrelated_file_is_not_overwritten(path, convert_csv):
    assert [convert_csv(CLEAN_CSV, "--out", path).returncode for _ in range(2)] == [0, 0]
    for content in path.read_text() + "# A note.\n", "print('unrelated')\n":
        path.write_text(content)
        assert_rejected(convert_csv(CLEAN_CSV, "--out", path), "pass another --out")
        assert path.read_text() == content


@pytest.mark.parametrize(
    "name, message",
    [
        ("model.c", "must end in .py for Python, or .h"),
        ("model", "must end in .py for Python, or .h"),
        ("model.PY", "must end in .py for Python, or .h"),
        ("my-model.py", "must be an importable name"),
        ("model.v2.py", "must be an importable name"),
        ("class.py", "must be an importable name"),
        ("perceptron.py", "would shadow the module perceptron"),
        ("absent/model.py", "cannot write"),
    ],
)
def test_invalid_output_path_is_rejected(name, message, convert_csv):
    assert_rejected(convert_csv(CLEAN_CSV, "--out", name), message)
