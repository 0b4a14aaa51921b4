"""Fixtures that call the CSV command in this process, in a temporary directory."""

from subprocess import CompletedProcess

import pytest

from csv_to_model import cli
from tests.csv_to_model.helpers import CLASS_POINTS


@pytest.fixture(autouse=True)
def change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run_cli(capsys):
    """Return a function that calls cli.main, and returns its exit status and output."""

    def run_cli(*arguments):
        exit_status = cli.main(list(map(str, arguments)))
        return CompletedProcess(arguments, exit_status, *capsys.readouterr())

    return run_cli


@pytest.fixture
def write_files(tmp_path):
    """Return a function that writes a dict of contents by path, and returns the paths."""

    def write_files(contents):
        for name, content in contents.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if type(content) is str else content)
        return list(contents)

    return write_files


@pytest.fixture
def convert_csv(run_cli, write_files):
    """Return a function that runs the command on one file that has a label column."""

    def convert_csv(content, *arguments, label="fan"):
        return run_cli(*write_files({"data.csv": content}), "--label", label, *arguments)

    return convert_csv


@pytest.fixture
def convert_logs(run_cli, write_files):
    """Return a function that runs the command on off.csv and on.csv.

    In each file, preamble precedes the formatted points, and message precedes the last of them.
    """

    def convert_logs(preamble, row_format, *arguments, message=""):
        contents = {}
        for i, (label, points) in enumerate(CLASS_POINTS.items()):
            *rows, last_row = (row_format.format(*point) + "\n" for point in points)
            contents[f"{label}.csv"] = "".join([preamble.format(i=i), *rows, message, last_row])
        return run_cli(*write_files(contents), *arguments)

    return convert_logs
