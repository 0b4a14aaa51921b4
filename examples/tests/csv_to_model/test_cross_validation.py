"""The held-out score estimates the score on a new recording."""

import random
import re
from collections import Counter
from contextlib import closing
from itertools import combinations
from statistics import NormalDist, mean

import pytest

from csv_to_model.evaluation import worker_pool
from csv_to_model.evaluation.cross_validation import Folds, assign_folds, assign_group_folds
from csv_to_model.evaluation.metrics import compute_effective_count
from csv_to_model.evaluation.report import format_held_out_report
from csv_to_model.evaluation.training import train_models
from multiclass import OneVsOne
from perceptron import fit
from tests.csv_to_model.helpers import (
    CLEAN_CSV,
    assert_rejected,
    format_csv,
    generate_clusters,
    load_module,
    make_dataset,
    parse_percentage,
    shuffle_values,
)

NAMES = list("abcdefghijkl")


def format_segment(rng, *label, row_count=30):
    """Return rows that share a random offset, which is unrelated to the class."""
    offset = [rng.gauss(0, 1) for _ in NAMES]
    rows = ([*(value + rng.gauss(0, 0.1) for value in offset), *label] for _ in range(row_count))
    return format_csv(rows)


def generate_file_per_segment(rng, classes="xyz", file_count=4):
    header = format_csv([NAMES])
    return {
        f"{c}.{n}.csv": header + format_segment(rng) for c in classes for n in range(file_count)
    }


def generate_file_per_day(rng):
    header, days = format_csv([[*NAMES, "fan"]]), ["xyz", "xy", "xyz", "yz", "xyz", "zx", "xyz"]
    segments = ("".join(format_segment(rng, label) for label in day) for day in days)
    return {f"{n}.csv": header + text for n, text in enumerate(segments)}


def generate_segmented_file(rng):
    segments = "\n".join(format_segment(rng, label) for label in "xyz" * 4)
    return {"log.csv": format_csv([[*NAMES, "fan"]]) + segments}


def test_contiguous_folds_keep_adjacent_rows_together(convert_csv):
    """Round-robin folds score 100% on these ten blocks of nearly equal rows."""
    rng, rows = random.Random(1), []
    for block in range(10):
        state = [rng.gauss(0, 1) for _ in NAMES]
        rows += [[*(v + rng.gauss(0, 0.01) for v in state), block % 2] for _ in range(20)]
    result = convert_csv(format_csv([[*NAMES, "fan"], *rows]))
    assert parse_percentage("accuracy", result) < 80
    assert re.search("may be far too high.*--group.*--test", result.stdout)
    assert "interval" not in result.stdout


@pytest.mark.parametrize(
    "generate_files, options, group, group_count",
    [
        (generate_file_per_segment, [], "files", 12),
        (generate_file_per_day, ["--label", "fan"], "files", 7),
        (generate_segmented_file, ["--label", "fan"], "segments", 12),
    ],
)
def test_group_kfold_keeps_each_segment_in_one_fold(
    generate_files, options, group, group_count, run_cli, write_files
):
    """The chance level is 33%. Folds that split the segments score far above it."""
    scores = []
    for seed in range(4):
        result = run_cli(*write_files(generate_files(random.Random(seed))), *options)
        assert f"Held out whole {group}.\n" in result.stdout and "--test" in result.stdout
        assert (f"from {group_count} {group}" in result.stdout) == (group == "files")
        assert ("may be far too high" in result.stdout) == (group == "segments")
        scores.append(parse_percentage("accuracy", result))
    assert mean(scores) < 45


def test_interval_includes_chance_if_only_the_offsets_differ(run_cli, write_files):
    all_files = (generate_file_per_segment(random.Random(seed), "xy", 3) for seed in range(10))
    results = [run_cli(*write_files(files)) for files in all_files]
    assert sum(parse_percentage("95% interval", result) < 50 for result in results) >= 9


def test_dropouts_do_not_count_as_independent_recordings(run_cli, write_files):
    rng = random.Random(0)
    files = {
        f"{label}.csv": "t,rh\n" + ",\n".join(f"{rng.gauss(offset)},1\n" * 3 for _ in range(40))
        for offset, label in [(0, "off"), (9, "on")]
    }
    output = run_cli(*write_files(files)).stdout
    assert "interval" not in output and "may be far too high" in output


def test_effective_count_matches_derived_examples():
    """Sizes 1 and 3 give 4**2 / 10. With one class per group, the balanced weights are equal."""
    assert compute_effective_count("abbb", None) == pytest.approx(1.6)
    assert compute_effective_count("abbb", "xyyy") == pytest.approx(2)
    assert compute_effective_count("aabbcc", None) == pytest.approx(3)


def test_interval_covers_the_true_accuracy_with_files_of_unequal_length():
    """Each file is entirely correct with probability 0.7, as if its offset decided the result."""
    rng, covered_count = random.Random(0), 0
    sizes = ([50] * 2 + [2] * 10) * 2
    files = [n for n, size in enumerate(sizes) for _ in range(size)]
    dataset = make_dataset("t", [], ["ab"[n // 12] for n in files])
    dataset.paths, dataset.file_indices = list(range(24)), files
    for _ in range(300):
        outcomes = ["ab"[(n // 12) ^ (rng.random() > 0.7)] for n in range(24)]
        predictions = [outcomes[n] for n in files]
        report = format_held_out_report(dataset, Folds(b"", "", True), predictions, False)
        low, high = re.search(r"interval: (\d+)% to (\d+)%", "".join(report)).groups()
        covered_count += int(low) <= 70 <= int(high)
    assert 0.93 <= covered_count / 300 < 1


def test_report_names_a_mislabeled_file_first(run_cli, write_files):
    rng = random.Random(0)
    centers = {f"{c}.{n}.csv": 4 * (c == "on") for c in ("off", "on") for n in range(6)}
    files = {
        path: format_csv([["t"], *([rng.gauss(center)] for _ in range(50))])
        for path, center in (centers | {"on.4.csv": 0}).items()
    }
    [line] = re.findall("Lowest-scoring files: (.*)", run_cli(*write_files(files)).stdout)
    assert re.match(r"'on.4.csv' \d+% \(\d of 50\)", line) and line.count(".csv") == 3


@pytest.mark.parametrize("file_count", [1, 2])
def test_group_option_holds_out_whole_subjects(file_count, run_cli, write_files):
    """Only each subject's offset predicts a row's class, so the chance level of 50% applies."""
    rng, scores = random.Random(0), {"--ignore": [], "--group": []}
    for seed in range(3):
        segments = (format_segment(rng, who, label) for who in range(6) for label in "xy")
        rows = shuffle_values("".join(segments).splitlines(keepends=True), seed)
        header = format_csv([[*NAMES, "who", "fan"]])
        files = {f"{n}.csv": header + "".join(rows[n::file_count]) for n in range(file_count)}
        for option in scores:
            result = run_cli(*write_files(files), "--label", "fan", option, "who")
            scores[option].append(parse_percentage("accuracy", result))
        assert "Held out whole groups" in result.stdout and "from 6 groups" in result.stdout
        assert "Lowest-scoring groups" in result.stdout and load_module()["COLUMNS"] == NAMES
    assert min(scores["--ignore"]) > 90 and mean(scores["--group"]) < 70


def test_group_option_needs_no_label_column_and_is_optional_in_test_files(run_cli, write_files):
    rows = {"off.csv": "1,1\n2,2\n,3\n1.0,2\n", "on.csv": "1,8\n2,9\n"}
    files = write_files({path: "who,t\n" + text for path, text in rows.items()})
    result = run_cli(*files, "--group", "who", "--test", *write_files({"on.2.csv": "t\n7\n"}))
    assert "1 in 'who'" in result.stdout and "from 2 groups" in result.stdout
    assert "Test accuracy: 100.0%" in result.stdout


def test_class_in_one_group_is_rejected(convert_csv):
    result = convert_csv("who,t,fan\nann,1,off\nbob,2,off\nann,8,on\nann,9,on\n", "--group", "who")
    assert_rejected(result, "every row of the class 'on' is in the group 'ann'")


def test_group_folds_keep_each_class_in_every_training_split():
    """In the first dataset, every two of six groups share a class, so five folds are too few."""
    rng = random.Random(0)
    datasets = [[(g, pair) for pair in combinations(range(6), 2) for g in pair]]
    for _ in range(200):
        group_count = rng.randint(2, 12)
        pairs = [(g, c) for c in range(8) for g in rng.sample(range(group_count), 2)]
        datasets.append([*[pair] * rng.randint(1, 30) for pair in pairs])
    for pairs in datasets:
        groups, labels = zip(*pairs, strict=True)
        folds = assign_group_folds(groups, labels)
        assert len({*zip(groups, folds, strict=True)}) == len({*groups})
        assert min(Counter(c for c, _ in {*zip(labels, folds, strict=True)}).values()) >= 2


def test_group_folds_are_stratified():
    labels = ["a"] * 10 + ["b"] * 5
    folds = assign_group_folds(range(15), labels)
    assert Counter(zip(labels, folds, strict=True)) == {
        (label, fold): count for label, count in [("a", 2), ("b", 1)] for fold in range(5)
    }


def test_fold_method_is_selected_per_class(run_cli, write_files):
    rng = random.Random(0)
    files = generate_file_per_segment(rng, "xy")
    files["z.csv"] = format_csv([NAMES]) + format_segment(rng, row_count=120)
    result = run_cli(*write_files(files))
    assert "whole files of 'x', 'y'; blocks of consecutive rows of 'z'" in result.stdout
    assert "interval" not in result.stdout and parse_percentage("accuracy", result) < 80


def test_folds_train_at_the_class_ratio_of_the_dataset(run_cli, write_files):
    """The optimal accuracy for unit normals whose means are 1.5 apart is Phi(0.75) = 77%."""
    rng, files = random.Random(0), {}
    for name, center, count in (
        ("a.1", 20, 500),
        ("a.2", 20, 100),
        ("b.1", 21.5, 100),
        ("b.2", 21.5, 500),
    ):
        files[name + ".csv"] = format_csv([["t"], *([rng.gauss(center, 1)] for _ in range(count))])
    score = parse_percentage("accuracy", run_cli(*write_files(files)))
    assert score == pytest.approx(100 * NormalDist().cdf(0.75), abs=4)


def test_blank_line_near_the_end_is_not_a_boundary(convert_csv):
    points, labels = generate_clusters(3, 2, 200)
    rows = shuffle_values([[*point, label] for point, label in zip(points, labels, strict=True)], 0)
    rows = [["a", "b", "fan"], *rows]
    expected = convert_csv(format_csv(rows)).stdout
    assert convert_csv(format_csv([*rows[:-6], [], *rows[-6:]])).stdout == expected != ""


def test_blank_line_after_every_row_does_not_change_the_segments(convert_csv):
    for content in CLEAN_CSV, generate_segmented_file(random.Random(0))["log.csv"]:
        expected = convert_csv(content).stdout
        assert convert_csv(re.sub("\r?\n", "\r\r\n", content)).stdout == expected != ""


@pytest.mark.parametrize(
    "files, expected",
    [
        ("aaaaa aaaaa bbbbb bbbbb", "00000 44444 00000 44444"),  # Two files give two folds.
        ("aaa aaaa aaa bbbbb", "000 2222 444 01234"),
        ("ab ab ab ab ab ab ab ab ab ab", "00 00 11 11 22 22 33 33 44 44"),
        ("abbb bbba bb", "0000 3333 44"),
        ("ac ac ab ab ab ab ab ab ab ab", "00 11 22 33 44 00 11 22 33 44"),  # c needs two folds.
        ("abbbbb aaaa", "001234 4444"),  # b is in one file, so that file must be split.
    ],
)
def test_assign_folds_matches_derived_examples(files, expected):
    """Each word is a file, and each letter is a row's class."""
    dataset = make_dataset("t", [], list(files.replace(" ", "")))
    dataset.file_indices = [n for n, file in enumerate(files.split()) for _ in file]
    dataset.segment_indices = dataset.file_indices
    folds = assign_folds(dataset)
    assert "".join(map(str, folds.indices)) == expected.replace(" ", "")
    has_whole_files = all(len(set(file)) == 1 for file in expected.split())
    assert (folds.description == "whole files") == has_whole_files


def train_dataset(dataset, balance, worker_count=1):
    with closing(worker_pool.WorkerPool(worker_count)) as pool:
        return train_models(pool, dataset, assign_folds(dataset).indices, balance)


@pytest.mark.parametrize("worker_count, balance", [(1, False), (1, True), (3, False), (3, True)])
def test_train_models_predicts_each_fold_from_the_others(worker_count, balance, monkeypatch):
    """The classes have equal sizes, so balance must have no effect."""
    monkeypatch.setattr(worker_pool, "PREDICTION_BATCH_SIZE", 7)
    points, labels = generate_clusters(4, 2, 20)
    labels, expected = list(map(str, labels)), {}
    for fold in range(5):
        kept = [i for i in range(80) if i % 20 // 4 != fold]
        model = OneVsOne([points[i] for i in kept], [labels[i] for i in kept])
        expected |= {i: model.predict(points[i]) for i in range(80) if i not in kept}
    models, predictions = train_dataset(make_dataset("uv", points, labels), balance, worker_count)
    assert dict(enumerate(predictions)) == expected
    assert repr(models) == repr(OneVsOne(points, labels).models)


@pytest.mark.parametrize("balance", [False, True])
def test_train_models_never_trains_on_a_held_out_point(balance):
    points, labels = [[1], [2], [3], [90]], ["a", "a", "a", "b"]
    [model], predictions = train_dataset(make_dataset("t", points, labels), balance)
    extra_count = 2 * balance
    assert repr(model) == repr(fit(points + [[90]] * extra_count, labels + ["b"] * extra_count))
    assert predictions == ["a"] * 4
