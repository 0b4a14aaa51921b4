"""The module agrees with the reference implementations in oracle.py on seeded random problems."""

from fractions import Fraction
from functools import partial
from random import Random

import pytest

import perceptron
from perceptron import Model, fit, scripted, seeded, train_dual, train_primal
from speed.synthetic_datasets import DatasetSpec, make_sentinel_distribution
from tests import oracle
from tests.fit_cases import draw_noisy_dataset
from tests.oracle import quadratic, record_steps

CHOOSER_NAMES = ["cyclic", "first", "worst", "seeded"]


def draw_small_dataset(rng, scale=1):
    """Return up to nine points with random labels, which may or may not be linearly separable."""
    sample_count, feature_count = rng.randint(2, 9), rng.randint(1, 4)
    points = [
        [scale * rng.randint(-6, 6) for _ in range(feature_count)] for _ in range(sample_count)
    ]
    labels = [1, -1, *rng.choices([1, -1], k=sample_count - 2)]
    return points, rng.sample(labels, sample_count)


def train_and_replay(train, dataset, chooser_name, seed, **options):
    """Return the model and the selected indices, and assert that scripted reproduces each step."""
    choose = seeded(seed) if chooser_name == "seeded" else getattr(perceptron, chooser_name)
    model, steps = record_steps(train, *dataset, choose=choose, **options)
    indices = [i for _, i, _, _ in steps]
    _, replayed_steps = record_steps(train, *dataset, choose=scripted(indices), **options)
    assert replayed_steps == steps
    return model, indices


@pytest.mark.parametrize("chooser_name", CHOOSER_NAMES)
def test_primal_and_dual_match_the_oracle_in_exact_arithmetic(chooser_name):
    rng, convergence_results = Random(1), set()
    for seed in range(0, 40 * 999_999_999, 999_999_999):
        dataset = draw_small_dataset(rng, rng.choice([1, Fraction(1, 3)]))
        options = {"eta": Fraction(rng.randint(1, 5), 3), "max_updates": 25, "best_effort": True}
        expected_indices, alpha, w, b, converged = oracle.train(
            *dataset, choose=chooser_name, seed=seed, **options
        )
        for train in train_primal, train_dual:
            model, indices = train_and_replay(train, dataset, chooser_name, seed, **options)
            assert indices == expected_indices
            assert (model.weights, model.bias, model.converged) == (w, b, converged)
        assert model.alpha == alpha
        convergence_results.add(converged)
    assert convergence_results == {True, False}


@pytest.mark.parametrize("chooser_name", CHOOSER_NAMES)
def test_kernel_and_warm_start_match_the_oracle(chooser_name):
    rng, options = Random(2), {"eta": Fraction(1, 2), "max_updates": 25, "best_effort": True}
    for seed in range(20):
        points, _ = dataset = draw_small_dataset(rng)
        train_oracle = partial(oracle.train, *dataset, choose=chooser_name, seed=seed, **options)
        arguments = dataset, chooser_name, seed

        expected_indices, alpha, _, b, _ = train_oracle(kernel=quadratic)
        model, indices = train_and_replay(train_dual, *arguments, kernel=quadratic, **options)
        assert (indices, model.alpha, model.bias) == (expected_indices, alpha, b)

        start = [rng.randint(-3, 3) for _ in points[0]], rng.randint(-3, 3), (-1, 1)
        expected_indices, _, w, b, _ = train_oracle(start=start)
        model, indices = train_and_replay(train_primal, *arguments, start=Model(*start), **options)
        assert (indices, model.weights, model.bias) == (expected_indices, w, b)


@pytest.mark.parametrize(
    "sample_count, extra_feature_count",
    [(12, 0), (250, 0), (1600, 0), (60, 30), (30, 61), (20, 127)],
)
def test_fit_matches_the_oracle(sample_count, extra_feature_count):
    rng = Random(sample_count)
    points, labels = draw_noisy_dataset(rng, sample_count)
    # These values are exact in binary and in decimal, so that both estimate the same scales.
    points = [[round(x[0] * 4) / 4, round(x[1] * 1000), int(x[2] > 497)] for x in points]
    points = [x + [rng.randrange(20) for _ in range(extra_feature_count)] for x in points]
    points[5][0] *= 100
    w, b, scales, updates = oracle.fit(points, labels)
    model = fit(points, labels)
    assert [*model.weights, model.bias] == pytest.approx([*w, b], rel=1e-9)
    assert model.scales == scales
    # At convergence many margins are near 1, where rounding error determines the update count.
    assert model.updates == updates or model.converged


@pytest.mark.parametrize("seed", range(6))
def test_refit_matches_the_oracle(seed):
    rng = Random(seed)
    spec = DatasetSpec(rng.choice([30, 300]), make_sentinel_distribution(), seed % 2 / 10)
    points, labels = spec.draw_training_set(rng)
    points = [list(map(round, point)) for point in points]
    w, b, scales, _ = oracle.fit(points, labels)
    model = fit(points, labels)
    assert [*model.weights, model.bias] == pytest.approx([*w, b], rel=1e-9)
    assert model.scales == scales


@pytest.mark.parametrize("norm_factor", [0, 0.1, 1, 50])
@pytest.mark.parametrize("eta", [1, 10])
def test_learn_with_scales_matches_the_oracle(norm_factor, eta):
    points, labels = draw_noisy_dataset(Random(14), 200)
    fitted_model = fit(points, labels)
    weights = [norm_factor * wk for wk in fitted_model.weights]
    arguments = weights, norm_factor * fitted_model.bias, (0, 1), fitted_model.scales
    expected_indices, w, b = oracle.learn(*arguments, points, labels, eta)
    model = Model(*arguments)
    updated_indices = [i for i, point in enumerate(points) if model.learn(point, labels[i], eta)]
    assert updated_indices == expected_indices != []
    assert [*model.weights, model.bias] == pytest.approx([*w, b], rel=1e-6)
