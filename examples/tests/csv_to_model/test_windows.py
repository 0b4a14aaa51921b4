"""The causes of the command's differences on Windows, simulated on any platform."""

import errno
import os
import sys

import pytest

from csv_to_model import cli
from csv_to_model.hints import format_hint
from tests.csv_to_model.helpers import CLEAN_CSV, assert_rejected


@pytest.fixture(autouse=True)
def simulate_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")


@pytest.mark.parametrize(
    "name, expected",
    [
        ("temp", "temp"),
        ("Time (s)", '"Time (s)"'),
        ("a&b", '"a&b"'),
        ("it's", '"it\'s"'),
        ("", '""'),
        ('5" disk', '"5"" disk"'),
        ("a\\b c\\", '"a\\b c\\\\"'),
    ],
)
def test_hint_is_quoted_for_cmd(name, expected):
    assert format_hint(["--names", name]) == "; pass --names " + expected


def test_unexpanded_wildcards_are_expanded(run_cli, write_files):
    write_files({"a[1]/off.csv": "t\n1\n", "a[1]/on.csv": "t\n7\n", "later/on.csv": "t\n9\n"})
    assert "Test accuracy: 100.0%" in run_cli("a[1]/*.csv", "--test", "later/o?.csv").stdout
    assert_rejected(run_cli("*.tsv", "--label", "fan"), "*.tsv")


@pytest.mark.parametrize("file_name, is_quiet", [(None, True), ("*.csv", False)])
def test_einval_is_a_closed_pipe_unless_it_names_a_file(file_name, is_quiet, monkeypatch, capfd):
    def raise_error(arguments):
        raise OSError(errno.EINVAL, "Invalid argument", file_name)

    monkeypatch.setattr(cli, "run_command", raise_error)
    assert cli.main(["data.csv"]) == 1
    assert (capfd.readouterr().err == "") == is_quiet


@pytest.mark.parametrize("name", ["aux.h", "CON.py", "com1.hpp"])
def test_device_name_is_not_an_output(name, convert_csv):
    assert_rejected(convert_csv(CLEAN_CSV, "--out", name), "is not a regular file")


def test_output_is_created_directly_in_its_directory(convert_csv, monkeypatch):
    """A file then inherits the directory's permissions. One from mkdtemp would be private."""
    parents, replace = [], os.replace

    def record_parent(source, target):
        parents.extend(os.path.dirname(path) for path in (source, target))
        replace(source, target)

    monkeypatch.setattr(os, "replace", record_parent)
    assert convert_csv(CLEAN_CSV).stderr == "" and parents == [os.getcwd()] * 2
