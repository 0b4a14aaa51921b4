"""How paths map to files and classes."""

import pytest

from tests.csv_to_model.helpers import (
    CLEAN_CSV,
    assert_model_equals_fit,
    assert_rejected,
    format_csv,
    load_module,
)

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
    assert_rejected(run_cli("off.1.csv", "off.2.csv"), "--label, or pass files")


@pytest.mark.parametrize("repeated", [[], ["off"], ["off/log2.csv"], ["on.high/../off/"]])
def test_directory_is_a_class_and_each_file_is_read_once(repeated, run_cli, write_files):
    write_files(CLASS_DIRECTORIES)
    result = run_cli("off", "on.high", *repeated)
    assert "2 of 'off', 2 of 'on.high'" in result.stdout
    assert "pass the directories" not in result.stdout
    points = [[t] for t in (1, 2, 3, 4, 7, 8, 9, 6)]
    assert_model_equals_fit(result, ["t"], points, ["off"] * 4 + ["on.high"] * 4)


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
    assert_rejected(run_cli(".", "off"), ". has no .csv, .tsv, .txt or .log file")


def test_directories_are_the_classes_if_file_names_give_one_class(run_cli, write_files):
    files = write_files({"off/Accel.csv": "t\n1\n2\n", "on/Accel.csv": "t\n7\n8\n"})
    result = run_cli(*files, "--test", *write_files({"later/on/Accel.csv": "t\n9\n"}))
    assert "Test accuracy: 100.0% (1 of 1)" in result.stdout
    assert_model_equals_fit(result, *FOUR_POINTS)


def test_files_in_several_directories_get_a_hint(run_cli, write_files):
    output = run_cli(*write_files(CLASS_DIRECTORIES)).stdout
    assert "2 of 'log2', 2 of 'log10'" in output and "pass the directories" in output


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
    assert_rejected(run_cli("off", "on", "--test", "later/on/a.csv"), "if its directory is")
    assert_rejected(run_cli("off", "--test", "off"), "another file to train on")


def test_unicode_normal_forms_of_a_label_are_one_class(convert_csv, write_files):
    composed, decomposed = "\xe9t\xe9", "e\u0301te\u0301"
    content = format_csv([["t", "fan"], [1, "off"], [2, "off"], [7, composed], [8, decomposed]])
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
