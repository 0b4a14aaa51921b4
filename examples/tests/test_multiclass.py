"""OneVsOne, and species.py, which demonstrates it."""

import itertools
import math
import random
import re
import sys
from decimal import Decimal

import pytest

from iris_data import SPECIES, load_iris
from multiclass import OneVsOne, predict_by_vote
from perceptron import Model
from tests.programs import EXAMPLES_DIRECTORY, get_output

CORNERS, CORNER_LABELS = [[-1, -1], [-1, 1], [1, -1], [1, 1]], ["sw", "nw", "se", "ne"]


def create_untrained_classifier():
    """Return a OneVsOne with one feature, whose models each predict their smaller class."""
    return OneVsOne(models=[Model([0], -1, pair) for pair in itertools.combinations("abc", 2)])


# ---- Training


def test_one_vs_one_separates_four_classes():
    assert list(map(OneVsOne(CORNERS, CORNER_LABELS).predict, CORNERS)) == CORNER_LABELS


def test_one_vs_one_accepts_iterators_of_points_and_labels():
    points, labels = load_iris(*SPECIES)
    assert repr(OneVsOne(map(iter, points), iter(labels))) == repr(OneVsOne(points, labels))


@pytest.mark.parametrize(
    "labels, error_type, message",
    [
        (["a", "b"], ValueError, "labels must have 3 items, one per point, got 2"),
        (["a", "a", "a"], ValueError, "labels must contain two or more classes, got only ['a']"),
        ([0, 1, math.nan], ValueError, "labels[2] must not be a missing value, got nan"),
        ([[0], [1], [2]], TypeError, "labels[0] must be a single value, got [0]"),
        ([1, "a", 2], ValueError, "labels[1] must sort together with 1, got 'a'"),
    ],
    ids=["too few", "one class", "missing", "column vector", "unsortable"],
)
def test_one_vs_one_rejects_invalid_labels(labels, error_type, message):
    with pytest.raises(error_type, match=re.escape(message)):
        OneVsOne([[1], [2], [3]], labels)


def test_species_reports_held_out_accuracy_and_an_equivalent_repr(tmp_path):
    output = get_output(tmp_path, sys.executable, "-S", EXAMPLES_DIRECTORY / "species.py")
    assert int(re.search(r"correctly: (\d+) of 75", output)[1]) >= 70
    points, labels = load_iris(*SPECIES)
    restored = eval(output.splitlines()[-1], {"OneVsOne": OneVsOne, "Model": Model})
    trained = OneVsOne(points[::2], labels[::2])
    assert list(map(restored.predict, points)) == list(map(trained.predict, points))


# ---- Prediction


def test_vote_breaks_a_tie_with_the_smallest_label():
    models = [Model([0], 1, ("b", "c")), Model([0], 1, ("a", "b")), Model([0], -1, ("a", "c"))]
    assert [model.predict([0]) for model in models] == ["c", "b", "a"]
    assert predict_by_vote(models, [0]) == "a"
    assert predict_by_vote(models + models[:1], [0]) == "c"


def test_vote_equals_a_full_count_for_every_outcome_of_five_classes():
    rng, pairs = random.Random(0), list(itertools.combinations("abcde", 2))
    models_by_outcome = [(Model([0], -1, pair), Model([0], 1, pair)) for pair in pairs]
    for outcome in itertools.product(*models_by_outcome):
        models = rng.sample(outcome, len(outcome))
        predictions = [model.predict([0]) for model in models]
        assert predict_by_vote(models, [0]) == max("abcde", key=predictions.count)


def test_predict_accepts_an_iterator_as_the_point():
    classifier = OneVsOne(CORNERS, CORNER_LABELS)
    assert [classifier.predict(iter(point)) for point in CORNERS] == CORNER_LABELS


def test_predict_rejects_an_infinite_iterator():
    with pytest.raises(ValueError, match="point must have length 1"):
        create_untrained_classifier().predict(itertools.count())


# ---- Online learning


@pytest.mark.parametrize("convert", [list, iter])
def test_learn_updates_only_the_models_that_have_the_label(convert):
    classifier = create_untrained_classifier()
    assert classifier.predict([2]) == "a"
    assert classifier.learn(convert([2]), "c", eta=3) is True
    # w = 0 + 3 * 2 and b = -1 + 3, for the pairs (a, c) and (b, c).
    states = [(model.weights, model.bias) for model in classifier.models]
    assert states == [([0], -1), ([6], 2), ([6], 2)]
    assert classifier.predict([2]) == "c"
    assert classifier.learn(convert([2]), "c") is False


@pytest.mark.parametrize(
    "point, label, message",
    [
        ([1], "d", "label must be one of ['a', 'b', 'c'], got 'd'"),
        ([1, 2], "c", "point must have length 1, got 2"),
        ([1e9], "c", "overflow"),  # The first model is updated before the second overflows.
    ],
    ids=["unknown label", "wrong length", "overflow"],
)
def test_learn_modifies_no_model_if_it_raises(point, label, message):
    classifier = OneVsOne(models=[Model([0], -1, ("a", "c")), Model([1e300], 0, ("b", "c"))])
    expected_states = [dict(vars(model)) for model in classifier.models]
    with pytest.raises(ValueError, match=re.escape(message)):
        classifier.learn(point, label)
    assert list(map(vars, classifier.models)) == expected_states


def test_decimal_nan_label_is_rejected():
    with pytest.raises(ValueError, match="must not be a missing value"):
        OneVsOne([[1], [2], [3]], [Decimal(1), Decimal(2), Decimal("NaN")])
