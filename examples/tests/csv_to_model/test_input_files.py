"""How paths map to files and classes."""

from functools import partial

import pytest

from tests.csv_to_model.helpers import (
    CLEAN_CSV,
    assert_model_equals_fit,
    assert_rejected,
    format_csv,
    load_module,
    parse_hints,
    paste_hint,
)
from tests.programs import requires_posix

CLASS_DIRECTORIES = {
    "off/log2.csv": "t\n1\n2\n",
    "off/log10.CSV": "t\n3\n4\n",
    "on.high/log2.csv": "t\n7\n8\n",
    "on.high/log10.CSV": "t\n9\n6\n",
}
FOUR_POINTS = ["t"], [[1], [2], [7], [8]], ["off", "off", "on", "on"]


def test_file_name_up_to_first_dot_is_the_class(run_cli, write_files):
    files = {"off.1.csv": "t\n1\n", "off.2.csv": "t\n2\n", "on.csv": "t\n7\n8\n"}
    result = run_cli(*write_files(files))
    assert "2 of 'off', 1 of 'on'" in result.stdout
    assert_model_equals_fit(result, *FOUR_POINTS)
    assert_rejected(
        run_cli("off.1.csv", "off.2.csv"), "got 1. If a column has the class, name it with --label"
    )


@pytest.mark.parametrize("repeated", [[], ["off"], ["off/log2.csv"], ["on.high/../off/"]])
def test_directory_is_a_class_and_each_file_is_read_once(repeated, run_cli, write_files):
    write_files(CLASS_DIRECTORIES)
    result = run_cli("off", "on.high", *repeated)
    assert "2 of 'off', 2 of 'on.high'" in result.stdout
    points = [[t] for t in (1, 2, 3, 4, 7, 8, 9, 6)]
    assert_model_equals_fit(result, ["t"], points, ["off"] * 4 + ["on.high"] * 4)


@requires_posix  # On Windows, creating a symbolic link needs a privilege.
def test_directory_listing_names_every_skipped_entry(run_cli, write_files, tmp_path):
    others = {"off/notes.txt": "dry", "off/._log2.csv": "\0", "off/old.csv/log.csv": "t\n5\n"}
    write_files(CLASS_DIRECTORIES | others)
    (tmp_path / "off" / "newest.csv").symlink_to("log2.csv")
    output = run_cli("off", "on.high").stdout
    assert "Skipped in off: '._log2.csv', 'notes.txt', 'old.csv'\n" in output
    assert "Skipped off/newest.csv, which is the same file as off/log2.csv" in output
    assert "all 8 rows" in output


@pytest.mark.parametrize("suffix", ["TXT", "tsv", "log"])
def test_directory_without_csv_files_uses_its_text_files(suffix, run_cli, write_files):
    write_files({f"off/LOG00001.{suffix}": "t\n1\n2\n", f"on/LOG00001.{suffix}": "t\n7\n8\n"})
    assert_model_equals_fit(run_cli("off", "on"), *FOUR_POINTS)
    write_files({"pictures/on.png": ""})
    assert_rejected(run_cli("pictures", "off"), "pictures has no .csv, .tsv, .txt or .log file")


def test_directories_are_the_classes_if_file_names_give_one_class(run_cli, write_files):
    files = write_files({"off/Accel.csv": "t\n1\n2\n", "on/Accel.csv": "t\n7\n8\n"})
    result = run_cli(*files, "--test", *write_files({"later/on/Accel.csv": "t\n9\n"}))
    assert "Test accuracy: 100.0% (1 of 1)" in result.stdout
    assert_model_equals_fit(result, *FOUR_POINTS)


@pytest.fixture
def convert_paths(run_cli, write_files):
    """Return a function that writes a different file at each of paths, and runs the command."""

    def convert_paths(paths, arguments, *options):
        files = write_files(
            {f"{path}.csv": f"t\n{i**3 % 467}\n" for i, path in enumerate(paths.split())}
        )
        return run_cli(*(arguments.split() or files), *options)

    return convert_paths


def assert_labels(result, labels):
    labels = labels.split()
    assert_model_equals_fit(result, ["t"], [[i**3 % 467] for i in range(len(labels))], labels)


NUMBERED_FILES = " ".join(f"{label}{n}" for label in ("off", "on") for n in range(21))


@pytest.mark.parametrize(
    "paths, arguments, labels",
    [
        ("off1 off2 on_1 on_2", "", "off off on on"),
        ("1_off 2_off 3_on", "", "off off on"),
        ("off1/a off2/a on1/a on2/a", "off1 off2 on1 on2", "off off on on"),
        ("off/log1 off/log2 on/log1 on/log2", "", "off off on on"),
        ("off/log1 on/log2", "", "off on"),
        ("off/may off/june on/may on/june", "", "off off on on"),
        ("may/off may/on june/off june/on", "", "off on off on"),
        ("s1_off_1 s1_on_1 s2_off_1", "", "off on off"),
        ("sit_down1 sit_down2 sit_up1 lie_down1", "", "sit_down sit_down sit_up lie_down"),
        ("logs/100_on_left logs/monday_off logs/monday_on", "logs", "on off on"),
        ("gear1.1 gear1.2 gear2.1", "", "gear1 gear1 gear2"),
        ("0.1 0.2 1.0", "", "0 0 1"),
        ("50hz_1 50hz_2 60hz_1", "", "50hz 50hz 60hz"),
        ("run run(1) walk walk(1)", "", "run run walk walk"),
        ("off/june/a off/may/a on/june/a", "off on", "off off on"),
        ("logs/off logs/on", "logs", "off on"),
        (NUMBERED_FILES, "", "off " * 21 + "on " * 21),
    ],
    ids=lambda value: value[:30],
)
def test_ambiguous_names_offer_the_classes(paths, arguments, labels, convert_paths):
    option = " ".join(["--classes", *sorted(set(labels.split()))])
    assert_labels(paste_hint(partial(convert_paths, paths, arguments), option), labels)


def test_names_that_differ_by_digits_offer_both_readings(convert_paths):
    run = partial(convert_paths, "co co2 no no2", "")
    assert parse_hints(run().stderr)[0] == ["--classes", "co", "no"]
    result = paste_hint(run, "--classes co co2 no no2")
    assert "1 of 'co', 1 of 'co2', 1 of 'no', 1 of 'no2'" in result.stdout


@pytest.mark.parametrize(
    "paths, arguments, labels",
    [
        ("0.5m 0.8m 1.5m", "", "0.5m 0.8m 1.5m"),
        ("gear1 gear2 gear3", "", "gear1 gear2 gear3"),
        ("gear1/a gear2/a", "gear1 gear2", "gear1 gear2"),
        ("data/off/a data/off/b data/on/a", "data", "off off on"),
        ("off.1 off.2 on.1", "*.csv", "off off on"),
        ("k\u0075\u0308hl/a warm/a", "k\u0075\u0308hl warm", "k\xfchl warm"),
    ],
)
def test_unambiguous_names_are_the_classes(paths, arguments, labels, convert_paths):
    assert_labels(convert_paths(paths, arguments), labels)


@pytest.mark.parametrize(
    "paths, classes, labels",
    [
        ("monday_on monday_off 100_ON_left", "on off", "on off on"),
        ("off/on on/log off/log", "on off", "on on off"),
        ("0.5m 5m 15m_2", "0.5m 5m 15m", "0.5m 5m 15m"),
    ],
)
def test_classes_option_matches_whole_words_and_numbers(paths, classes, labels, convert_paths):
    assert_labels(convert_paths(paths, "", "--classes", *classes.split()), labels)


@pytest.mark.parametrize("path, matches", [("monday", "[]"), ("on_off", "['on', 'off']")])
def test_classes_option_requires_one_class_per_file(path, matches, convert_paths):
    result = convert_paths(f"logs/on logs/off logs/{path}", "", "--classes", "on", "off")
    assert_rejected(result, f"{path}.csv or its directory must be named for one of the classes")
    assert result.stderr.endswith(f"got {matches}\n")


def test_number_in_a_file_name_does_not_override_its_directory(convert_paths):
    run = partial(convert_paths, "0/1 0/2 1/1 1/2")
    assert ["--classes", "0", "1"] not in parse_hints(run("").stderr)
    assert_rejected(run("", "--classes", "0", "1"), "got ['1', '0']")
    assert_labels(run("0 1"), "0 0 1 1")


def test_too_many_numbered_files_name_the_classes_option(convert_paths):
    result = convert_paths(" ".join(f"log{n}" for n in range(42)), "")
    assert_rejected(result, "2 to 40 classes, got 42")
    assert "--classes" in result.stderr


@pytest.mark.parametrize("paths", [["logs/1.csv", "logs/2.csv"], ["logs", "./logs/1.csv"]])
def test_label_option_concatenates_the_files(paths, run_cli, convert_csv, write_files, tmp_path):
    convert_csv(CLEAN_CSV)
    header, *lines = CLEAN_CSV.splitlines(keepends=True)
    write_files({"logs/1.csv": header + "".join(lines[:8])})
    write_files({"logs/2.csv": header + "".join(lines[8:])})
    assert run_cli(*paths, "--label", "fan", "--out", "both.py").stderr == ""
    assert (tmp_path / "both.py").read_text() == (tmp_path / "model.py").read_text()


def test_test_file_among_training_files_keeps_its_class(run_cli, write_files):
    values = {"off/1": "1\n2", "off/3": "3\n8\n4", "on/1": "7\n8", "later/on/a": "9"}
    write_files({f"{name}.csv": f"t\n{rows}\n" for name, rows in values.items()})
    result = run_cli("off", "on", "--test", "./off/3.csv", "later/on")
    assert "(3 of 4)" in result.stdout
    assert_model_equals_fit(result, *FOUR_POINTS)
    assert_rejected(run_cli("off", "on", "--test", "later/on/a.csv"), "; pass --classes off on\n")
    assert_rejected(run_cli("off", "--test", "off"), "another file to train on")


def test_unicode_normal_forms_of_a_label_are_one_class(convert_csv, write_files):
    composed, decomposed = "\xe9t\xe9", "e\u0301te\u0301"
    content = format_csv([["t", "fan"], [1, "off"], [2, "off"], [7, decomposed], [8, composed]])
    result = convert_csv(content, "--test", *write_files({"later.csv": f"t,fan\n9,{decomposed}"}))
    assert "Test accuracy: 100.0%" in result.stdout
    assert load_module()["MODELS"][0].classes == ("off", composed)


def test_file_name_is_never_a_missing_label(run_cli, write_files):
    result = run_cli(*write_files({"null.csv": "t\n1\n", "on.csv": "t\n7\n"}))
    assert_model_equals_fit(result, ["t"], [[1], [7]], ["null", "on"])


def test_file_above_the_size_limit_is_rejected(run_cli, tmp_path):
    with open(tmp_path / "data.csv", "wb") as file:
        file.truncate(100 * 10**6 + 1)
    assert_rejected(run_cli("data.csv", "--label", "fan"), "more than 100 MB")


def test_absent_file_is_named(run_cli):
    assert_rejected(run_cli("absent.csv", "--label", "fan"), "absent.csv")
