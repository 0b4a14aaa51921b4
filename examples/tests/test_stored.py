"""Backward compatibility with the files in saved/. Each directory was written by that release."""

import json
import pickle
import zlib
from random import Random

import pytest

from perceptron import DualModel, Model, dot, fit
from speed.synthetic_datasets import DATASETS
from tests import oracle
from tests.fit_cases import UNIT_SQUARE
from tests.oracle import quadratic
from tests.programs import SAVED_DIRECTORY

KERNELS = {"dual": dot, "kernel": quadratic}  # By file name. Other files store a Model.

# The name of each dataset in 2.1.0/results.txt that has since been renamed, and its current name.
RENAMED_DATASETS = {
    "wide: few columns matter": "wide, few informative features",
    "a sensor array of 16": "array of 16 sensors",
    "a flag with varied glitches": "binary feature with outliers",
    "glitches in idle columns": "outliers in uninformative features",
    "codes in idle columns": "sentinels in uninformative features",
    "idle on/off loads": "uninformative bimodal features",
    "classes that overlap": "overlapping classes",
    "10% wrong labels": "10% label noise",
    "30% wrong labels": "30% label noise",
    "heavy tails": "Cauchy features",
    "skewed amounts": "log-normal features",
}


class OracleUnpickler(pickle.Unpickler):
    """Resolves the top-level module oracle, which the stored pickles name, to tests.oracle."""

    def find_class(self, module, name):
        return super().find_class(oracle.__name__ if module == "oracle" else module, name)


@pytest.mark.parametrize(
    "path",
    sorted(SAVED_DIRECTORY.glob("*/*.json")),
    ids=lambda path: f"{path.parent.name} {path.stem}",
)
def test_stored_model_loads_from_json_repr_and_pickle_with_the_same_behavior(path):
    stored = json.loads(path.read_text())
    arguments, kernel = stored["arguments"], KERNELS.get(path.stem)
    json_model = DualModel(**arguments, kernel=kernel) if kernel else Model(**arguments)
    repr_model = eval(stored["repr"])
    with path.with_suffix(".pickle").open("rb") as file:
        pickle_model = OracleUnpickler(file).load()
    assert {name: getattr(pickle_model, name) for name in stored["training"]} == stored["training"]

    samples = stored.get("lessons", [])
    for model in json_model, repr_model, pickle_model:
        assert repr(model) == stored["repr"]
        assert list(map(model.decision, UNIT_SQUARE)) == stored["decisions"]
        assert getattr(model, "weights", None) == stored["weights"]
        for point, label in samples:
            model.learn(point, label)
        if "scales" in arguments:  # The update with scales has changed since the file was written.
            points, labels = zip(*samples, strict=True)
            _, w, b = oracle.learn(**arguments, points=points, labels=labels)
            assert [*model.weights, model.bias] == pytest.approx([*w, b], rel=1e-12)
        else:
            assert repr(model) == stored.get("after the lessons", stored["repr"])


def draw_rounded_dataset(rng, spec):
    """Return a training set rounded to two decimals, since C libraries differ in the last bit."""
    points, labels = spec.draw_training_set(rng)
    return [[round(xk, 2) for xk in point] for point in points], labels


def compute_checksum(model):
    return zlib.crc32(repr(model).encode())


@pytest.mark.parametrize(
    "row", (SAVED_DIRECTORY / "2.1.0" / "results.txt").read_text().splitlines()
)
def test_fit_and_learn_are_bit_identical_to_release_2_1_0(row):
    *numbers, name = row.split(maxsplit=3)
    expected_updates, fit_checksum, learn_checksum = map(int, numbers)
    rng, spec = Random(0), DATASETS[RENAMED_DATASETS.get(name, name)]
    model = fit(*draw_rounded_dataset(rng, spec))
    assert (model.updates, compute_checksum(model)) == (expected_updates, fit_checksum)

    points, labels = draw_rounded_dataset(rng, spec._replace(sample_count=200, label_noise=0.1))
    assert sum(map(model.learn, points, labels, strict=True)) > 0
    assert compute_checksum(model) == learn_checksum
