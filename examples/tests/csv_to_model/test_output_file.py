"""The command writes atomically, and overwrites only its own unedited output."""

import os
import stat
import sys
from pathlib import Path

import pytest

from tests.csv_to_model.helpers import CLEAN_CSV, LAUNCHER_PATH, assert_rejected
from tests.programs import SAVED_DIRECTORY, requires_posix, run_process


@requires_posix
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
        ("array.py", "would shadow the module array"),
        ("absent/model.py", "cannot write"),
    ],
)
def test_invalid_output_path_is_rejected(name, message, convert_csv):
    assert_rejected(convert_csv(CLEAN_CSV, "--out", name), message)


def test_one_training_writes_every_output(convert_csv):
    integers = CLEAN_CSV.replace(".5", "")
    options = {"a.py": "--standalone", "a.h": "--integers", "b.hpp": "--integers"}
    for name, option in options.items():
        convert_csv(integers, "--out", name, option)
    expected = {name: Path(name).move(name + ".old").read_text() for name in options}
    result = convert_csv(integers, *(f"--out={name}" for name in options), *options.values())
    assert {name: Path(name).read_text() for name in options} == expected
    assert result.stdout.count("Held-out accuracy") == 1 and result.stdout.count("Wrote") == 3


@pytest.mark.parametrize("second", ["absent/b.py", "data.csv/b.py", "my-model.py", "b.h"])
def test_no_output_is_written_if_one_is_invalid(second, convert_csv):
    """The header is invalid because float32 cannot represent the values."""
    assert_rejected(convert_csv("t,fan\n1e60,off\n2e60,on\n", "--out=a.py", f"--out={second}"), "")
    assert os.listdir() == ["data.csv"]


@requires_posix
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_existing_file_keeps_its_mode(mode, convert_csv):
    convert_csv(CLEAN_CSV)
    assert Path("model.py").stat().st_mode == Path("data.csv").stat().st_mode
    Path("model.py").chmod(mode)
    assert convert_csv(CLEAN_CSV).stderr == ""
    assert stat.S_IMODE(Path("model.py").stat().st_mode) == mode


@pytest.mark.parametrize("create", ["mkdir", pytest.param("mkfifo", marks=requires_posix)])
def test_output_that_is_not_a_regular_file_is_rejected(create, convert_csv):
    getattr(os, create)("model.py")
    assert_rejected(convert_csv(CLEAN_CSV), "model.py is not a regular file")
