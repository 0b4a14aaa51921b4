"""The printed report: scores, warnings, and the results on test files."""

import contextlib
import io
import math
import random
import re

import pytest

from csv_to_model.evaluation.metrics import compute_balanced_accuracy, compute_wilson_interval
from tests.csv_to_model.helpers import (
    CLEAN_CSV,
    assert_rejected,
    format_csv,
    format_dataset,
    get_manual_snippet,
    load_module,
    parse_percentage,
)
from tests.programs import EXAMPLES_DIRECTORY


def parse_confusion_matrix(result):
    rows = re.findall(r"(?m)^ *'\w+'([ \d]+)$", result.stdout)
    return [list(map(int, row.split())) for row in rows]


def test_balanced_accuracy_is_the_mean_recall():
    assert compute_balanced_accuracy("aaaab", "aaacb") == (3 / 4 + 1) / 2


@pytest.mark.parametrize("proportion, count", [(1, 4), (0, 6), (0.5, 10), (0.9, 100)])
def test_wilson_bounds_are_1_96_standard_errors_from_the_proportion(proportion, count):
    low, high = compute_wilson_interval(proportion, count)
    assert 0 <= low < high <= 1
    for bound in low, high:
        assert (proportion - bound) ** 2 == pytest.approx(1.96**2 * bound * (1 - bound) / count)


def test_report_on_iris_agrees_with_its_confusion_matrix(convert_csv):
    lines = (EXAMPLES_DIRECTORY / "iris.csv").read_text().splitlines()
    content = "\n".join(f"{i or 'n'},{line}" for i, line in enumerate(lines))
    result = convert_csv(content, label="species")
    matrix = parse_confusion_matrix(result)
    correct_count = sum(matrix[k][k] for k in range(3))
    assert list(map(sum, matrix)) == [50, 50, 50] and correct_count >= 140
    assert f"({correct_count} of 150)" in result.stdout and "'setosa': 33.3%" in result.stdout
    assert "Warning" not in result.stdout
    module = load_module()
    assert module["COLUMNS"] == ["sepal_length", "sepal_width", "petal_length", "petal_width"]
    assert module["predict"]([6.5, 3.0, 5.8, 2.2]) == "virginica"


def generate_imbalanced_dataset():
    rng = random.Random(0)
    labels = ["failed" if i % 33 == 0 else "normal" for i in range(2000)]
    return [[rng.gauss(65 if label == "failed" else 50, 10)] for label in labels], labels


def test_report_advises_balance_for_an_unpredicted_minority_class(convert_csv):
    output = convert_csv(format_dataset("t", *generate_imbalanced_dataset())).stdout
    assert "no better than always predicting the majority class" in output
    assert re.search(r"never predicts 'failed'\. .*--balance", output)


def test_report_does_not_advise_balance_for_a_majority_class(convert_csv, write_files):
    later = write_files({"later.csv": "t,fan\n90,off\n91,on\n"})
    output = convert_csv("t,fan\n1,off\n2,off\n3,off\n9,on\n8,on\n", "--test", *later).stdout
    assert "never predicts 'off'.\n" in output and "--balance" not in output


def test_balance_detects_a_minority_class_and_scores_each_row_once(convert_csv):
    points, labels = generate_imbalanced_dataset()
    result = convert_csv(format_dataset("t", points, labels), "--balance")
    failed_row, normal_row = parse_confusion_matrix(result)
    assert (sum(failed_row), sum(normal_row)) == (61, 1939) and failed_row[0] > 40
    expected = round(50 * (failed_row[0] / 61 + normal_row[1] / 1939), 1)
    assert parse_percentage("Balanced accuracy", result) == expected
    assert parse_percentage("Always", result) == 50 and "Warning" not in result.stdout
    assert list(map(load_module()["predict"], points[::33])).count("failed") > 40


@pytest.mark.parametrize("classes", [("off", "on"), ("on",)])
def test_test_score_is_that_of_the_written_model(classes, convert_csv, write_files, tmp_path):
    rows = [[20 + i * i % 17, 25 + i * 7 % 60, "on" if i % 3 else "off"] for i in range(40)]
    rows = [row for row in rows if row[2] in classes]
    reordered = [["fan", "RH", "note", "t"], *([fan, rh, "x", t] for t, rh, fan in rows[9:])]
    incomplete = [["t", "rh", "fan"], *rows[:9], [20, "", "on"]]
    files = {"a.csv": format_csv(reordered), "b.csv": format_csv(incomplete, delimiter=";")}
    convert_csv(CLEAN_CSV)
    expected_source = (tmp_path / "model.py").read_text()
    output = convert_csv(CLEAN_CSV, "--test", *write_files(files)).stdout
    predict, report = load_module()["predict"], output.partition("Test accuracy")[2]
    correct_count = sum(predict(row[:2]) == row[2] for row in rows)
    assert 0 < correct_count < len(rows) and f"({correct_count} of {len(rows)})" in report
    assert "'off'" in report and ("Always" in report) == (len(classes) == 2)
    assert "Skipped 1 of" in output and (tmp_path / "model.py").read_text() == expected_source
    assert f"\n0 of {len(rows)} test rows are outside familiar's range\n" in output


def test_report_counts_the_test_rows_that_familiar_rejects(convert_csv, write_files):
    rng, labels = random.Random(0), ["off", "on"] * 100
    points = [[rng.gauss(20 + 9 * (i % 2), 1), rng.uniform(1012, 1015)] for i in range(200)]
    test_points = [[99 if i < 3 else t, 1007] for i, (t, _) in enumerate(points)]
    later = write_files({"later.csv": format_dataset(["t", "hpa"], test_points, labels)})
    output = convert_csv(format_dataset(["t", "hpa"], points, labels), "--test", *later).stdout
    assert re.search(r"Warning: 200 of 200 .* familiar's .*: 3 in 't' .*, 200 in 'hpa'", output)
    assert not any(map(load_module()["familiar"], test_points))


@pytest.mark.parametrize(
    "content, message",
    [
        ("t,fan\n20,on\n", "row 1 of later.csv, 't,fan', has no column 'rh'"),
        ("t,rh\n20,40\n", "row 1 of later.csv, 't,rh', has no column 'fan'"),
        ("t,rh,fan\n20,40,slow\n", "row 2 of later.csv, '20,40,slow', has the class 'slow'"),
        ("t,rh,fan\n20,wet,on\n", "row 2 of later.csv, '20,wet,on', has 'wet' in column 'rh'"),
        ("t,rh,fan\n20,,on\n", "1 of 1 rows would be skipped; row 2 of later.csv"),
    ],
)
def test_invalid_test_file_is_rejected_before_training(content, message, convert_csv, write_files):
    result = convert_csv(CLEAN_CSV, "--test", *write_files({"later.csv": content}))
    assert_rejected(result, message)
    assert "accuracy" not in result.stdout


def test_window_recipe_classifies_motion_that_single_rows_cannot(run_cli, write_files):
    """Both classes oscillate around the same point, so no hyperplane separates their samples."""
    rng, recipe, raw_files, window_files = random.Random(0), {}, {}, {}
    exec(get_manual_snippet("def summarize_window"), recipe)
    assert recipe["summarize_window"]([(1, 0), (5, 0)]) == [3, 2, 1, 5, 0, 0, 0, 0]
    for name, amplitude in ("slow.1", 1), ("slow.2", 1.1), ("fast.1", 2), ("fast.2", 2.2):
        samples = [
            [amplitude * math.sin(i + k) + rng.gauss(0, 0.3) for k in range(3)] for i in range(500)
        ]
        with contextlib.redirect_stdout(io.StringIO()) as log:
            recipe["log_windows"](iter(samples).__next__, 10)
        raw_files[f"{name}.raw.csv"] = format_csv(["xyz", *samples])
        window_files[f"{name}.csv"] = log.getvalue()
    assert parse_percentage("accuracy", run_cli(*write_files(raw_files))) < 60
    assert parse_percentage("accuracy", run_cli(*write_files(window_files))) > 95
    assert len(load_module()["COLUMNS"]) == 12
