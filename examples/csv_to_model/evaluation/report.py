"""Print the scores and the confusion matrix."""

from collections import Counter

from ..loading.dataset import Dataset
from ..loading.labels import sort_classes
from .metrics import compute_balanced_accuracy, compute_wilson_interval


def print_report(
    title: str,
    labels: list[str],
    predictions: list[str],
    training: Dataset,
    balance: bool,
    group_count: int = 0,
) -> None:
    """Print the score of predictions, with an interval if they come from group_count groups."""
    confusion, sizes = Counter(zip(labels, predictions, strict=True)), Counter(labels)
    classes = sort_classes(sizes)
    correct_count = sum(confusion[label, label] for label in classes)
    majority = max(classes, key=sizes.__getitem__)
    score, baseline = correct_count / len(labels), sizes[majority] / len(labels)
    print(f"{title}: {score:.1%} ({correct_count} of {len(labels)})")
    if balance:
        score, baseline = compute_balanced_accuracy(labels, predictions), 1 / len(classes)
        print(f"Balanced accuracy (the mean recall of the classes): {score:.1%}")
    if group_count:
        low, high = compute_wilson_interval(score, group_count)
        print(f"95% interval: {low:.0%} to {high:.0%}, from {group_count} groups")

    if len(classes) > 1:  # Test files may contain only one.
        print(f"Always predicting {majority!r}: {baseline:.1%}" + " balanced accuracy" * balance)
        if score <= baseline:
            print("Warning: the model is no better than always predicting the majority class.")
    if absent := sort_classes(set(classes) - set(predictions)):
        counts = {label: len(indices) for label, indices in training.class_indices.items()}
        has_minority = 2 * min(counts[label] for label in absent) <= max(counts.values())
        hint = " To detect a minority class, try --balance." * (has_minority and not balance)
        print(f"Warning: on these rows, the model never predicts {str(absent)[1:-1]}.{hint}")

    columns = sort_classes([*classes, *set(predictions)])
    rows = [["true \\ predicted", *map(repr, columns)]]
    rows += [[repr(label), *(str(confusion[label, c]) for c in columns)] for label in classes]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.rjust, row, widths, strict=True)) for row in rows)
    print("", *lines, "", sep="\n")


def print_unfamiliar_count(training: Dataset, test: Dataset) -> None:
    """Print how many test points familiar would reject, and for which features."""
    is_outside, details = bytearray(len(test.labels)), []
    for k, name in enumerate(training.feature_names):
        low, high = training.ranges[k].get_bounds()
        indices = [i for i, value in enumerate(test.get_feature(k)) if not low <= value <= high]
        for i in indices:
            is_outside[i] = True
        details += [f"{len(indices)} in {name!r} ({training.ranges[k]})"] if indices else []
    summary = f"{sum(is_outside)} of {len(is_outside)} test rows are outside familiar's range"
    print(f"Warning: {summary}: {', '.join(details)}" if details else summary)
