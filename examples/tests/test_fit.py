"""The accuracy of fit and learn in float64, and the invariances of fit."""

import copy
from fractions import Fraction
from random import Random

import pytest

import perceptron
from csv_to_model.evaluation.metrics import compute_balanced_accuracy
from perceptron import Model, fit
from speed.accuracy import compute_accuracy
from tests import fit_cases
from tests.fit_cases import draw_noisy_dataset


def evaluate_model(model, points, labels):
    return compute_accuracy(labels, map(model.predict, points))


@pytest.mark.parametrize("name", fit_cases.SEPARABLE_DATASETS)
def test_fit_separates_a_separable_dataset_without_modifying_it(name):
    dataset = fit_cases.SEPARABLE_DATASETS[name]
    original_dataset = copy.deepcopy(dataset)
    model = fit(*dataset)
    assert dataset == original_dataset
    assert model.converged
    assert evaluate_model(eval(repr(model)), *dataset) == 1


@pytest.mark.parametrize("input_count, function_count", fit_cases.THRESHOLD_FUNCTION_COUNTS.items())
def test_fit_converges_on_every_threshold_function(input_count, function_count):
    vertices, truth_tables = fit_cases.enumerate_threshold_functions(input_count)
    assert [fit(vertices, labels).converged for labels in truth_tables] == [True] * function_count


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", fit_cases.RULE_CASES)
def test_fit_recovers_a_linear_rule(name, seed):
    corrupted_points, labels, points = fit_cases.RULE_CASES[name].draw_samples(seed)
    predictions = list(map(fit(corrupted_points, labels).predict, points))
    assert compute_balanced_accuracy(labels, predictions) >= fit_cases.MIN_BALANCED_ACCURACY


@pytest.mark.parametrize("name", fit_cases.HELD_OUT_CASES)
def test_fit_generalizes_to_held_out_samples(name):
    case = fit_cases.HELD_OUT_CASES[name]
    accuracy = case.measure_accuracy(lambda dataset, points: map(fit(*dataset).predict, points))
    assert accuracy >= case.min_accuracy


def test_fit_uses_a_sparse_binary_feature_under_label_noise():
    points, labels = draw_noisy_dataset(Random(13), 10_000)
    for i, point in enumerate(points):
        point.append(i % 400 == 7)
    labels[7::400] = [1] * 25
    assert evaluate_model(fit(points, labels), points[7::400], labels[7::400]) >= 0.9


@pytest.mark.parametrize("variant", ["unmodified", "sorted by class", "outliers"])
def test_fit_is_within_one_percent_of_the_bayes_classifier(variant):
    rng = Random(8)
    (points, labels), test_set = draw_noisy_dataset(rng, 1000), draw_noisy_dataset(rng, 4000)
    if variant == "sorted by class":
        labels, points = zip(*sorted(zip(labels, points, strict=True)), strict=True)
    if variant == "outliers":
        for k in range(3):
            points[k][k] *= 100
    bayes_model = Model([2 / 8, -1 / 0.004, 0], -1 - 2 * 1013 / 8, (0, 1))
    model = fit(points, labels)
    assert evaluate_model(model, *test_set) > evaluate_model(bayes_model, *test_set) - 0.01
    assert not model.converged


def test_fit_predictions_are_invariant_to_feature_scale_and_offset():
    rng = Random(9)
    points, labels = draw_noisy_dataset(rng, 300)
    expected = list(map(fit(points, labels).predict, points))
    for _ in range(8):
        factors = [10 ** rng.uniform(-9, 9) for _ in range(3)]
        offsets = [rng.uniform(-1e4, 1e4) for _ in range(3)]
        transformed_points = [[(x[k] + offsets[k]) * factors[k] for k in range(3)] for x in points]
        assert list(map(fit(transformed_points, labels).predict, transformed_points)) == expected


def test_fit_returns_the_same_model_for_ints_floats_and_fractions():
    points, labels = draw_noisy_dataset(Random(10), 50)
    from_ints, from_floats, from_fractions = (
        repr(fit([[number_type(round(1000 * xk)) for xk in x] for x in points], labels))
        for number_type in (int, float, Fraction)
    )
    assert from_ints == from_floats == from_fractions


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", fit_cases.STREAM_CASES)
def test_learn_tracks_a_stream_of_raw_features(name, seed):
    training_set, phases = fit_cases.STREAM_CASES[name](Random(seed))
    results = fit_cases.run_phases(perceptron, training_set, phases)
    assert fit_cases.find_failed_phases(phases, results) == []


def test_learn_on_noisy_training_data_preserves_the_accuracy_of_fit():
    rng = Random(11)
    (points, labels), test_set = draw_noisy_dataset(rng, 1000), draw_noisy_dataset(rng, 4000)
    model = fit(points, labels)
    initial_accuracy = evaluate_model(model, *test_set)
    assert sum(map(model.learn, points, labels, strict=True)) > 50
    assert evaluate_model(model, *test_set) >= initial_accuracy - 0.005
