"""A file that copies the rows of other files is an error, but an independent recording is not."""

import random
from pathlib import Path

import pytest

from tests.csv_to_model.helpers import CLEAN_CSV, assert_rejected, format_csv, shuffle_values

HEADER = ["t", "rh", "fan"]


def generate_recordings(seed, digit_count, repeat_count=1):
    """Return the rows of four recordings by path. Each sample is logged repeat_count times."""
    rng, recordings = random.Random(seed), {}
    for n in range(4):
        points = [[round(rng.gauss(20, 2), digit_count) for _ in "ab"] for _ in range(30)]
        rows = [[*point, ["off", "on"][n % 2]] for point in points]
        recordings[f"logs/{n}.csv"] = rows * repeat_count
    return recordings


def format_files(recordings):
    return {path: format_csv([HEADER, *rows]) for path, rows in recordings.items()}


@pytest.mark.parametrize("digit_count, repeat_count", [(3, 1), (0, 1), (3, 4)])
def test_shuffled_concatenation_is_named(digit_count, repeat_count, run_cli, write_files):
    recordings = generate_recordings(0, digit_count, repeat_count)
    recordings["logs/0-all.csv"] = shuffle_values([*rows for rows in recordings.values()], 0)
    write_files(format_files(recordings))
    assert_rejected(run_cli("logs", "--label", "fan"), f"of {Path('logs/0-all.csv')} are copies")


def test_several_concatenations_are_detected(run_cli, write_files):
    recordings = generate_recordings(0, 3)
    rows = shuffle_values([*rows for rows in recordings.values()], 0)
    recordings |= {"logs/all.csv": rows, "logs/train.csv": rows[:90], "logs/test.csv": rows[90:]}
    write_files(format_files(recordings))
    result = run_cli("logs", "--label", "fan")
    assert_rejected(result, f"120 of the 120 rows of {Path('logs/all.csv')}, 90 of the 90 rows of")


def test_test_file_that_copies_training_rows_is_named(run_cli, write_files):
    recordings = generate_recordings(0, 3)
    write_files(format_files(recordings | {"later.csv": recordings["logs/1.csv"][:20]}))
    result = run_cli("logs", "--label", "fan", "--test", "later.csv")
    assert_rejected(result, "20 of the 20 rows of later.csv are copies")


@pytest.mark.parametrize(
    "copied_count, new_count, is_copy",
    [(30, 10, True), (29, 10, False), (20, 0, True), (19, 0, False)],
)
def test_copy_has_three_quarters_of_its_rows_and_20_points_elsewhere(
    copied_count, new_count, is_copy, run_cli, write_files
):
    recordings = generate_recordings(0, 3)
    new_rows = generate_recordings(1, 3)["logs/1.csv"]
    later = recordings["logs/1.csv"][:copied_count] + new_rows[:new_count]
    recordings["logs/1.csv"] += new_rows[10:]  # This file is then not a copy of later.csv.
    write_files(format_files(recordings | {"later.csv": later}))
    result = run_cli("logs", "--label", "fan", "--test", "later.csv")
    assert ("later.csv are copies" in result.stderr) == bool(result.returncode) == is_copy


@pytest.mark.parametrize("title", ["", "Copy\n"], ids=["identical", "same rows"])
def test_one_error_lists_every_copy(title, run_cli, write_files):
    files = format_files({f"{n}.csv": generate_recordings(n, 3)["logs/0.csv"] for n in range(7)})
    files |= {f"copy{path}": title + text for path, text in files.items()}
    files |= format_files({"on.csv": generate_recordings(9, 3)["logs/1.csv"]})
    result = run_cli(*write_files(files), "--label", "fan")
    assert result.returncode == 1 and all(f"copy{n}.csv" in result.stderr for n in range(7))


def test_two_empty_files_are_not_copies(run_cli, write_files):
    assert_rejected(run_cli(*write_files({"off.csv": "", "on.csv": ""})), "off.csv is empty")


@pytest.mark.parametrize("option", [[], ["--test"]])
def test_identical_file_is_named(option, run_cli, write_files):
    write_files({"may.csv": CLEAN_CSV[:60], "june.csv": CLEAN_CSV[:60]})
    result = run_cli("may.csv", *option, "june.csv", "--label", "fan")
    assert_rejected(result, "june.csv is a copy of may.csv")


@pytest.mark.parametrize("digit_count", [-1, 0, 1])
def test_independent_recordings_of_a_coarse_sensor_pass(digit_count, run_cli, write_files):
    for seed in range(3):
        recordings = generate_recordings(seed, digit_count)
        files = {path: f"Log of {path}\n{text}" for path, text in format_files(recordings).items()}
        result = run_cli(*write_files(files), "--label", "fan", "--columns", "t", "rh")
        assert (result.returncode, result.stderr) == (0, "")
