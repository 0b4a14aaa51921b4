"""Fit one model per pair of classes, for each fold and for the whole dataset."""

import re
from array import array
from collections.abc import Iterator
from heapq import merge
from itertools import combinations, islice
from math import comb

from perceptron import Model

from ..loading.dataset import Dataset
from .worker_pool import WorkerPool
from .worker_tasks import PairTask, fit_pair

# With few models, scoring one fold before fitting the next would leave workers idle. With many,
# fitting them all first would take too much memory.
MAX_PREFETCHED_MODELS = 40


def train_models(
    pool: WorkerPool, dataset: Dataset, folds: bytes, balance: bool
) -> tuple[list[Model], list[str]]:
    """Return the models of the whole dataset, and each point's prediction when it was held out.

    Every fold trains at the whole dataset's class ratio, or at 1:1 if balance is true. Otherwise,
    holding out a large group would bias the model against that group's class.
    """
    labels, class_indices = dataset.labels, dataset.class_indices
    target_counts = {
        label: 1 if balance else len(indices) for label, indices in class_indices.items()
    }
    label_fold_pairs = {*zip(labels, folds, strict=True)}
    training_classes = {  # The last key, None, is for the models of the whole dataset.
        held_out: sorted({label for label, fold in label_fold_pairs if fold != held_out})
        for held_out in [*sorted(set(folds)), None]
    }

    def generate_tasks() -> Iterator[PairTask]:
        for held_out, classes in training_classes.items():
            kept = [
                array("I", (i for i in class_indices[c] if folds[i] != held_out)) for c in classes
            ]
            for pair in combinations(kept, 2):
                indices = array("I", merge(*pair))
                yield indices, [labels[i] for i in indices], target_counts

    task_count = sum(comb(len(classes), 2) for classes in training_classes.values())
    results = name_columns_in_errors(
        pool.run_tasks("Training", fit_pair, dataset, generate_tasks(), task_count), dataset
    )
    if task_count <= MAX_PREFETCHED_MODELS:
        results = iter(list(results))
    predictions = [""] * len(labels)
    for held_out, classes in training_classes.items():
        models = list(islice(results, comb(len(classes), 2)))
        indices = array("I", (i for i, fold in enumerate(folds) if fold == held_out))
        if models and indices:
            fold_predictions = pool.predict_labels("Scoring a fold", dataset, models, indices)
        else:  # No point is held out, or at most one class remained to train on.
            fold_predictions = [min(classes or labels)] * len(indices)
        for i, prediction in zip(indices, fold_predictions, strict=True):
            predictions[i] = prediction
    return models, predictions


def name_columns_in_errors(models: Iterator[Model], dataset: Dataset) -> Iterator[Model]:
    """Yield models. In an error from fit, replace a feature's index with its column name."""
    try:
        yield from models
    except ValueError as error:
        names = dataset.feature_names
        message = re.sub(r"feature (\d+)", lambda k: f"column {names[int(k[1])]!r}", str(error))
        raise ValueError(message) from None
