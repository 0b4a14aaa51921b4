"""Format the scores and the confusion matrix, as lists of lines."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from operator import eq

from ..loading.dataset import Dataset
from ..loading.labels import sort_classes
from .cross_validation import Folds
from .metrics import compute_balanced_accuracy, compute_effective_count, compute_wilson_interval

MAX_LOWEST_COUNT = 3


def format_held_out_report(
    dataset: Dataset, folds: Folds, predictions: list[str], balance: bool
) -> list[str]:
    """Return the report of a cross-validation, whose predictions are for the points of dataset."""
    labels, paths = dataset.labels, list(map(str, dataset.paths))
    groups = dataset.groups or [paths[k] for k in dataset.file_indices]
    kind = "groups" if dataset.groups else "files"
    score, lines = format_score("Held-out accuracy", labels, predictions, balance)
    if folds.are_independent:
        caution = "A new recording may score lower. To measure that, pass one with --test."
        count = compute_effective_count(groups, labels if balance else None)
        low, high = compute_wilson_interval(score, count)
        basis = f"{len(set(groups))} {kind}, which count as {count:.1f} of equal size"
        lines.append(f"95% interval: {low:.0%} to {high:.0%}, from {basis}")
    else:
        caution = (
            "The score may be far too high, since the rows of one recording are alike. Name a"
            " column of recordings or subjects with --group, or pass a new recording with --test."
        )
    if lowest := format_lowest_scores(groups, labels, predictions):
        lines.append(f"Lowest-scoring {kind}: {lowest}")
    details = format_details(labels, predictions, dataset, score, balance)
    return [f"Held out {folds.description}.", caution, *lines, *details]


def format_test_report(
    training: Dataset, test: Dataset, predictions: list[str], balance: bool
) -> list[str]:
    """Return the report of predictions for the points of test."""
    score, lines = format_score("Test accuracy", test.labels, predictions, balance)
    details = format_details(test.labels, predictions, training, score, balance)
    return [format_unfamiliar_count(training, test), *lines, *details]


def format_score(
    title: str, labels: list[str], predictions: list[str], balance: bool
) -> tuple[float, list[str]]:
    """Return the accuracy, or the balanced accuracy if balance is true, and the lines for it."""
    correct_count = sum(map(eq, labels, predictions, strict=True))
    score = correct_count / len(labels)
    lines = [f"{title}: {score:.1%} ({correct_count} of {len(labels)})"]
    if balance:
        score = compute_balanced_accuracy(labels, predictions)
        lines.append(f"Balanced accuracy (the mean recall of the classes): {score:.1%}")
    return score, lines


def format_lowest_scores(groups: Sequence[str], labels: list[str], predictions: list[str]) -> str:
    """Return the least accurate groups that have an error, or "" if there is only one group."""
    sizes = Counter(groups)
    correct = Counter(compress(groups, map(eq, labels, predictions, strict=True)))
    scores = sorted((correct[group] / size, group) for group, size in sizes.items())
    return ", ".join(
        f"{group!r} {score:.0%} ({correct[group]} of {sizes[group]})"
        for score, group in scores[:MAX_LOWEST_COUNT]
        if score < 1 and len(sizes) > 1
    )


def format_details(
    labels: list[str], predictions: list[str], training: Dataset, score: float, balance: bool
) -> list[str]:
    """Return the baseline for score, any warnings, and the confusion matrix."""
    confusion, sizes = Counter(zip(labels, predictions, strict=True)), Counter(labels)
    classes, lines = sort_classes(sizes), []
    if len(classes) > 1:  # Test files may contain only one.
        majority = max(classes, key=sizes.__getitem__)
        baseline = 1 / len(classes) if balance else sizes[majority] / len(labels)
        lines += [f"Always predicting {majority!r}: {baseline:.1%}{' balanced accuracy' * balance}"]
        if score <= baseline:
            lines += ["Warning: the model is no better than always predicting the majority class."]
    if absent := sort_classes(set(classes) - set(predictions)):
        counts = {label: len(indices) for label, indices in training.class_indices.items()}
        has_minority = 2 * min(counts[label] for label in absent) <= max(counts.values())
        hint = " To detect a minority class, try --balance." * (has_minority and not balance)
        lines += [f"Warning: on these rows, the model never predicts {str(absent)[1:-1]}.{hint}"]

    columns = sort_classes([*classes, *set(predictions)])
    rows = [["true \\ predicted", *map(repr, columns)]]
    rows += [[repr(label), *(str(confusion[label, c]) for c in columns)] for label in classes]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    return [*lines, "", *("  ".join(map(str.rjust, row, widths, strict=True)) for row in rows), ""]


def format_unfamiliar_count(training: Dataset, test: Dataset) -> str:
    """Return how many test points familiar would reject, and for which features."""
    is_outside, details = bytearray(len(test.labels)), []
    for k, name in enumerate(training.feature_names):
        low, high = training.ranges[k].get_bounds()
        indices = [i for i, value in enumerate(test.get_feature(k)) if not low <= value <= high]
        for i in indices:
            is_outside[i] = True
        details += [f"{len(indices)} in {name!r} ({training.ranges[k]})"] if indices else []
    summary = f"{sum(is_outside)} of {len(is_outside)} test rows are outside familiar's range"
    return f"Warning: {summary}: {', '.join(details)}" if details else summary
