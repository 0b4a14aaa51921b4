"""Tests that need only perceptron.py and pytest. They run on CPython 3.8+ and PyPy.

Expected values come from the textbook, a derivation, or the reference implementation in the
project's examples/tests/oracle.py. That directory has more tests, also on other interpreters.
"""

import contextlib
import copy
import doctest
import gc
import itertools
import json
import math
import pickle
import random
import re
import sqlite3
import threading
from array import array
from collections import Counter, namedtuple
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

import perceptron
from perceptron import (
    DualModel,
    Model,
    NotConverged,
    cyclic,
    dot,
    first,
    fit,
    gram_matrix,
    scripted,
    seeded,
    train_dual,
    train_primal,
    validate_dataset,
    worst,
)

# The textbook's Example 2.1, the update order of its Table 2.1, and the other order that it gives.
X, Y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
TEXTBOOK_ORDER = [0, 2, 2, 2, 0, 2, 2]
ALTERNATIVE_ORDER = [0, 2, 2, 2, 1, 2, 2, 2, 0, 2, 2]

GATE_INPUTS = [[0, 0], [0, 1], [1, 0], [1, 1]]
AND, OR, XOR = [0, 0, 0, 1], [0, 1, 1, 1], [0, 1, 1, 0]

# The geometric margin is small relative to the points' norms, so training takes 445 updates.
SMALL_MARGIN_DATASET = [[10], [11]], [-1, 1]

parametrize_form = pytest.mark.parametrize("train", [train_primal, train_dual])


def quadratic_kernel(u, v):
    return (dot(u, v) + 1) ** 2


def record_steps(train, points, labels, **options):
    """Return the model that train returns, and the arguments of each call of on_step."""
    steps = []
    return train(points, labels, on_step=lambda *step: steps.append(step), **options), steps


def get_indices(steps):
    return [index for _, index, _, _ in steps]


def get_hyperplane(model):
    return model.weights, model.bias


def get_result(model):
    return model.weights, model.bias, model.updates, model.converged


def compute_accuracy(model, points, labels):
    return sum(model.predict(x) == y for x, y in zip(points, labels)) / len(points)


def generate_imbalanced_dataset():
    """Return 1,000 samples of one feature. The classes overlap, and about 10% are positive."""
    rng = random.Random(0)
    labels = [int(rng.random() < 0.1) for _ in range(1000)]
    return [[rng.gauss(50 + 15 * label, 10)] for label in labels], labels


def generate_dataset(rng, *, separable, divisor=None):
    """Return 2 to 9 points, their labels, and w + [b] of a hyperplane with integer coefficients.

    The points are integers, divided by divisor if it is given. If separable is true, the hyperplane
    separates those integers. Otherwise the labels are random.
    """
    while True:
        feature_count = rng.randint(1, 4)
        hyperplane = [rng.randint(-3, 3) for _ in range(feature_count + 1)]
        sample_count = rng.randint(2, 9)
        points = [[rng.randint(-6, 6) for _ in range(feature_count)] for _ in range(sample_count)]
        decisions = [sum(wk * xk for wk, xk in zip(hyperplane, x + [1])) for x in points]
        labels = [1 if (f > 0 if separable else rng.random() < 0.5) else -1 for f in decisions]
        if all(decisions) and len(set(labels)) == 2:
            break
    if divisor:
        points = [[value / divisor for value in point] for point in points]
    return points, labels, hyperplane


# ---- The textbook's examples


def test_train_primal_reproduces_table_2_1():
    model, steps = record_steps(train_primal, X, Y)
    assert steps == [
        (1, 0, [3, 3], 1),
        (2, 2, [2, 2], 0),
        (3, 2, [1, 1], -1),
        (4, 2, [0, 0], -2),
        (5, 0, [3, 3], -1),
        (6, 2, [2, 2], -2),
        (7, 2, [1, 1], -3),
    ]
    assert get_result(model) == ([1, 1], -3, 7, True)


def test_train_dual_reproduces_table_2_2():
    model, steps = record_steps(train_dual, X, Y)
    assert steps == [
        (1, 0, [1, 0, 0], 1),
        (2, 2, [1, 0, 1], 0),
        (3, 2, [1, 0, 2], -1),
        (4, 2, [1, 0, 3], -2),  # At least one printing has the misprint (2, 0, 2), 0 here.
        (5, 0, [2, 0, 3], -1),
        (6, 2, [2, 0, 4], -2),
        (7, 2, [2, 0, 5], -3),
    ]
    assert get_result(model) == ([1, 1], -3, 7, True)
    assert model.alpha == [2, 0, 5]
    assert (model.support, model.coefficients) == (((3, 3), (1, 1)), (2, -5))


def test_scripted_reproduces_alternative_textbook_solution():
    choose = scripted(ALTERNATIVE_ORDER)
    assert get_hyperplane(train_primal(X, Y, choose=choose)) == ([2, 1], -5)
    model = train_dual(X, Y, choose=choose)
    assert (get_hyperplane(model), model.alpha) == (([2, 1], -5), [2, 1, 8])


def test_gram_matrix_reproduces_example_2_2():
    assert gram_matrix(X) == [[18, 21, 6], [21, 25, 7], [6, 7, 2]]


# ---- dot and gram_matrix


def test_dot_sums_from_left_to_right():
    assert dot([1e16, 1.0, -1e16], [1, 1, 1]) == 0  # Compensated summation gives 1.
    assert dot([1.0, 1e16, -1e16], [1, 1, 1]) == 0  # Summation from right to left gives 1.


def test_gram_matrix_passes_point_i_then_point_j_to_kernel():
    assert gram_matrix([[1], [2]], lambda u, v: 10 * u[0] + v[0]) == [[11, 12], [21, 22]]


def test_gram_matrix_rejects_infinite_iterator():
    with pytest.raises(ValueError, match="points must have at most 10000 items"):
        gram_matrix(itertools.repeat([1]))


# ---- train_primal and train_dual


@parametrize_form
@pytest.mark.parametrize(
    "dataset, options, weights, bias, updates",
    [
        (SMALL_MARGIN_DATASET, {}, [2], -21, 445),
        (SMALL_MARGIN_DATASET, {"max_updates": 445}, [2], -21, 445),
        (SMALL_MARGIN_DATASET, {"max_updates": 445, "best_effort": True}, [2], -21, 445),
        (SMALL_MARGIN_DATASET, {"max_updates": 445.0}, [2], -21, 445),
        ((GATE_INPUTS, AND), {}, [3, 2], -4, 18),
        ((GATE_INPUTS, OR), {"best_effort": True}, [2, 2], -1, 9),
        ((GATE_INPUTS, AND), {"eta": 0.5}, [1.5, 1.0], -2.0, 18),
        (
            (GATE_INPUTS, AND),
            {"eta": Fraction(1, 10)},
            [Fraction(3, 10), Fraction(1, 5)],
            Fraction(-2, 5),
            18,
        ),
        (([[2, 0], [1, 0]], [1, -1]), {}, [2, 0], -3, 13),
        (([[10**400], [-(10**400)]], [1, -1]), {}, [10**400], 1, 1),
        # A dual form that folded the bias into the Gram matrix G would round G + 1 to 1.
        (([[1e-10], [-1e-10]], [1, -1]), {}, [2e-10], 0, 2),
    ],
)
def test_training_converges_to_known_hyperplane(train, dataset, options, weights, bias, updates):
    points, labels = dataset
    model = train(points, labels, **options)
    assert repr(get_result(model)) == repr((weights, bias, updates, True))  # Compares types too.
    assert [model.predict(point) for point in points] == labels


@parametrize_form
@pytest.mark.parametrize(
    "positive, negative",
    [(7, 3), (1, 0), (True, False), ("spam", "ham"), (0.5, -2), ((1, 0), (0, 1))],
)
def test_training_makes_larger_label_positive_in_any_sample_order(train, positive, negative):
    for samples in itertools.permutations(zip(X, [positive, positive, negative])):
        points, labels = zip(*samples)
        model = train(points, labels)
        assert model.classes == (negative, positive)
        assert repr(tuple(map(model.predict, points))) == repr(labels)


parametrize_chooser_factory = pytest.mark.parametrize(
    "create_chooser",
    [lambda seed: cyclic, lambda seed: first, lambda seed: worst, seeded],
    ids=["cyclic", "first", "worst", "seeded"],
)


@parametrize_form
@parametrize_chooser_factory
def test_training_satisfies_novikoff_bound(train, create_chooser):
    """Theorem 2.1 bounds the number of updates by (R / gamma)^2."""
    rng = random.Random(3)
    for seed in range(60):
        points, labels, hyperplane = generate_dataset(rng, separable=True)
        radius_squared = max(dot(x, x) + 1 for x in points)
        min_margin = min(abs(dot(hyperplane, x + [1])) for x in points)
        gamma_squared = Fraction(min_margin**2, dot(hyperplane, hyperplane))
        model = train(points, labels, choose=create_chooser(seed))
        assert 1 <= model.updates <= radius_squared / gamma_squared


@parametrize_form
@parametrize_chooser_factory
def test_training_on_floats_ends_with_positive_margins_and_is_replayable(train, create_chooser):
    rng = random.Random(4)
    for seed in range(150):
        points, labels, _ = generate_dataset(rng, separable=True, divisor=10)
        model, steps = record_steps(train, points, labels, choose=create_chooser(seed), eta=0.1)
        assert model.converged
        assert all(y * model.decision(x) > 0 for x, y in zip(points, labels))
        replayed_model = train(points, labels, choose=scripted(get_indices(steps)), eta=0.1)
        assert get_hyperplane(replayed_model) == get_hyperplane(model)


def test_train_dual_continues_when_rounding_error_hides_mistake():
    """After updates on points 0 and 1, w = (-2, 2) and b = 0, so point 1 has a margin of 0.

    Its margin according to the running sums is slightly positive.
    """
    points, labels = [[-2.4, 1.6], [-0.4, -0.4]], [1, -1]
    assert dot(points[0], points[1]) - dot(points[1], points[1]) < 0
    for choose in cyclic, scripted([0, 1, 1]), lambda *arguments: first(*arguments):
        model, steps = record_steps(train_dual, points, labels, choose=choose)
        assert (get_indices(steps), model.converged) == ([0, 1, 1], True)
    with pytest.raises(NotConverged):
        train_dual(points, labels, max_updates=2)


def test_train_dual_separates_xor_with_quadratic_kernel():
    model = train_dual(GATE_INPUTS, XOR, kernel=quadratic_kernel)
    assert (model.alpha, model.bias, model.converged) == ([8, 6, 6, 5], -1, True)
    assert [model.predict(point) for point in GATE_INPUTS] == XOR


def test_train_dual_accepts_kernel_that_cancels_bias():
    points = [[-1, -1], [1, 0], [-1, 1.5]]
    model = train_dual(points, [1, -1, 1], kernel=lambda u, v: dot(u, v) - 1)
    assert (model.alpha, model.decision([0, 0])) == ([1, 0, 1], 0)


def test_train_dual_raises_before_second_update_when_running_sum_overflows():
    """The Gram matrix is finite, but its product with eta is not."""
    on_step = Mock()
    with pytest.raises(ValueError, match="overflow"):
        train_dual([[1e150], [1e150]], [1, -1], eta=1e10, on_step=on_step)
    assert on_step.call_count == 1


@parametrize_form
def test_training_shares_no_list_with_caller_or_on_step(train):
    points, labels = copy.deepcopy(X), list(Y)
    model = train(points, labels, on_step=lambda number, index, vector, bias: vector.clear())
    assert (points, labels) == (X, Y)
    points[0].clear()
    assert get_hyperplane(model) == ([1, 1], -3)
    if train is train_dual:
        assert model.support[0] == (3, 3)


@parametrize_form
@pytest.mark.parametrize("best_effort", [False, True])
@pytest.mark.parametrize("callback", ["on_step", "choose"])
def test_training_propagates_overflow_error_from_callback(train, callback, best_effort):
    call_numbers = itertools.count(1)

    def raise_on_third_call(*arguments):
        if next(call_numbers) == 3:
            raise OverflowError("from the callback")
        return cyclic(*arguments) if callback == "choose" else None

    with pytest.raises(OverflowError, match="^from the callback$"):
        train(X, Y, best_effort=best_effort, **{callback: raise_on_third_call})


# ---- NotConverged


@parametrize_form
@pytest.mark.parametrize("max_updates", [0, 100, 444])
def test_training_raises_not_converged_at_max_updates(train, max_updates):
    message = f"of 2 points have margin <= 0 after {max_updates} updates"
    with pytest.raises(NotConverged, match=message):
        train(*SMALL_MARGIN_DATASET, max_updates=max_updates)


@parametrize_form
def test_not_converged_on_xor_counts_mistakes_and_gives_hints(train):
    with pytest.raises(NotConverged) as raised:
        train(GATE_INPUTS, XOR)
    message = str(pickle.loads(pickle.dumps(raised.value)))
    assert message.startswith("4 of 4 points have margin <= 0 after 100000 updates")
    for hint in "max_updates", "best_effort=True", "kernel", "start=error.model", "use fit":
        assert hint in message

    # Reaching max_updates does not prove inseparability, and predict is correct on two points.
    assert not re.search("separable|misclassified", message)
    assert compute_accuracy(raised.value.model, GATE_INPUTS, XOR) == 0.5


def test_not_converged_with_kernel_omits_hints_for_linear_models():
    with pytest.raises(NotConverged, match="max_updates") as raised:
        train_dual(GATE_INPUTS, XOR, kernel=quadratic_kernel, max_updates=5)
    assert not re.search("fit|start", str(raised.value))


@parametrize_form
def test_not_converged_holds_model_that_resumes_training(train):
    with pytest.raises(NotConverged) as raised:
        train(X, Y, max_updates=3)
    for error in raised.value, pickle.loads(pickle.dumps(raised.value)):
        assert get_result(error.model) == ([1, 1], -1, 3, False)
        assert get_result(train_primal(X, Y, start=error.model)) == ([1, 1], -3, 4, True)


# ---- Averaging (best_effort)


@parametrize_form
@pytest.mark.parametrize("max_updates, weights", [(4, [0.25, 0.5]), (0, [0, 0])])
def test_averaging_returns_mean_state_without_raising(train, max_updates, weights):
    model = train(GATE_INPUTS, XOR, best_effort=True, max_updates=max_updates)
    assert get_result(model) == (weights, 0, max_updates, False)


@parametrize_form
@pytest.mark.parametrize("max_updates, expected", [(5, [13 / 6, -7 / 6]), (4, [2, -13 / 11])])
def test_averaging_weights_states_by_survival_count(train, max_updates, expected):
    """With max_updates=5, the survival counts are 4, 1, 5, 1 and 1."""

    def evaluate_margins_twice(margin, count, last):  # A point must still count only once.
        return cyclic(lambda i: min(margin(i), margin(i)), count, last)

    points, labels = [[-2], [-1], [1], [2], [3], [4]], [-1, -1, 1, 1, -1, 1]
    for choose in cyclic, evaluate_margins_twice:
        model = train(points, labels, choose=choose, best_effort=True, max_updates=max_updates)
        assert [*model.weights, model.bias] == pytest.approx(expected, rel=1e-15)


def test_averaging_is_not_biased_toward_minority_class():
    """An unweighted mean of the states would have an accuracy of 0.124."""
    points, labels = generate_imbalanced_dataset()
    model = train_primal(points, labels, choose=seeded(1), max_updates=5000, best_effort=True)
    accuracy = compute_accuracy(model, points, labels)
    assert accuracy == pytest.approx(0.886, abs=0.005)
    assert accuracy >= labels.count(0) / len(labels) - 0.02


@parametrize_form
def test_averaging_is_exact_for_fractions(train):
    """The states (w, b) are ((0, 0), -1), ((0, 1), 0) and ((1, 1), 1)."""
    points = [[Fraction(value) for value in point] for point in GATE_INPUTS]
    model = train(points, XOR, best_effort=True, max_updates=3)
    assert repr(get_hyperplane(model)) == repr(([Fraction(1, 3), Fraction(2, 3)], Fraction(0)))


# ---- Warm starts


def test_warm_start_continues_from_start_without_modifying_it():
    start = Model([2, 2], 2)
    assert get_result(train_primal(X, Y, choose=first, start=start)) == ([1, 1], -3, 9, True)
    assert get_result(start) == ([2, 2], 2, 0, False)


@parametrize_form
@pytest.mark.parametrize("max_updates", [0, 9])
def test_warm_start_returns_copy_of_converged_model(train, max_updates):
    start = train(X, Y)
    model = train_primal(X, Y, start=start, max_updates=max_updates)
    assert get_result(model) == ([1, 1], -3, 0, True)
    assert model.weights is not start.weights


def test_warm_start_accepts_labels_of_one_class():
    model = train_primal([[2, 2]], ["no"], start=Model([1, 1], -3, ("no", "yes")))
    assert (get_hyperplane(model), model.classes) == (([-1, -1], -4), ("no", "yes"))


def test_warm_start_keeps_scales_but_uses_textbook_update():
    scales = [(2, 1), (2, 5)]
    model = train_primal(X, Y, start=Model([0, 0], 0, scales=scales))
    assert (get_hyperplane(model), model.scales) == (([1, 1], -3), scales)
    assert train_primal(X, Y).scales is None


# ---- Choosers


@parametrize_form
@pytest.mark.parametrize(
    "choose, indices, hyperplane",
    [
        (cyclic, [0, 1, 2, 3], ([3, -3], 0)),
        (first, [0, 1, 2, 0, 2, 3], ([5, -4], 0)),
        (worst, [0, 2, 3, 2, 0], ([3, -4], -1)),
    ],
)
def test_chooser_determines_update_order_and_hyperplane(train, choose, indices, hyperplane):
    points = [[-1, -3], [2, 0], [-3, -2], [1, 2]]
    model, steps = record_steps(train, points, [1, 1, -1, -1], choose=choose)
    assert (get_indices(steps), get_hyperplane(model)) == (indices, hyperplane)


@parametrize_form
def test_custom_chooser_receives_margin_count_and_last(train):
    calls = []

    def choose(margin, count, last):
        calls.append(([margin(i) for i in range(count)], last))
        return first(margin, count, last)

    train(X, Y, choose=choose)
    assert calls[:3] == [([0, 0, 0], -1), ([19, 22, -7], 0), ([12, 14, -4], 2)]
    assert calls[7:] == [([3, 4, 1], 2)]


@parametrize_form
def test_chooser_result_is_converted_to_int(train):
    _, steps = record_steps(train, X, Y, choose=scripted([0.0, 2.0, 2, 2, 0, 2, 2]))
    assert repr(get_indices(steps)) == repr(TEXTBOOK_ORDER)


@pytest.mark.parametrize("choose", [cyclic, first, seeded(1)])
def test_chooser_stops_evaluating_margins_at_first_mistake(choose):
    margin = Mock(wraps=lambda i: i % 2)
    choose(margin, 10_000, -1)
    assert 1 <= margin.call_count < 20


def record_indices(choose, train=train_primal, points=X, labels=Y):
    """Return the indices that choose selects in one training run."""
    return get_indices(record_steps(train, points, labels, choose=choose)[1])


@pytest.mark.parametrize("choose", [cyclic, first, worst, seeded(3), scripted(TEXTBOOK_ORDER)])
def test_chooser_survives_pickling(choose):
    assert record_indices(pickle.loads(pickle.dumps(choose))) == record_indices(choose)


def test_scripted_copies_indices():
    indices = list(TEXTBOOK_ORDER)
    choose = scripted(indices)
    indices.clear()
    assert record_indices(choose) == TEXTBOOK_ORDER


def test_seeded_uses_minstd_generator():
    """The C++ standard requires the 10,000th value of minstd_rand from state 1 to be 399268537.

    The generator is multiplicative, so that is the ratio of any two states 10,000 steps apart.
    """
    choose, states = seeded(5), []
    for _ in range(10_001):
        choose(lambda i: 0, 1, 0)
        states.append(choose.state)
    assert states[-1] == states[0] * 399268537 % (2**31 - 1)


def compute_chi_squared(counts):
    """Return Pearson's statistic for the hypothesis that the keys of counts are equally likely."""
    expected = sum(counts.values()) / len(counts)
    return sum((count - expected) ** 2 / expected for count in counts.values())


def test_seeded_selects_uniformly_among_mistakes():
    margin, choose = [1, 0, -5, 1, 1, 1, -1, 0, 1, -9].__getitem__, seeded(0)
    counts_within_run = Counter(choose(margin, 10, 0) for _ in range(5000))
    counts_across_seeds = Counter(seeded(seed)(margin, 10, -1) for seed in range(5000))
    for counts in counts_within_run, counts_across_seeds:
        assert set(counts) == {1, 2, 6, 7, 9}
        assert compute_chi_squared(counts) < 18.5  # The 0.999 quantile for 4 degrees of freedom.


@pytest.mark.parametrize("multiplier, offset", [(1, 1), (2, 0)])
def test_seeded_is_uncorrelated_between_related_seeds(multiplier, offset):
    def select_index(seed):
        return seeded(seed)(lambda i: 0, 4, -1)

    counts = Counter(
        (select_index(seed), select_index(multiplier * seed + offset)) for seed in range(1, 4000, 2)
    )
    assert len(counts) == 16
    assert compute_chi_squared(counts) < 37.7  # The 0.999 quantile for 15 degrees of freedom.


def test_seeded_is_reusable_for_any_sample_count():
    choose = seeded(3)
    indices = record_indices(choose, train_primal, GATE_INPUTS, AND)
    assert record_indices(choose, train_primal, GATE_INPUTS, AND) == indices
    assert choose(lambda i: 0, 1000, -1) > 1
    assert choose(lambda i: 0, 1, 0) == 0  # Another chooser selected this run's first index.


@parametrize_form
def test_chooser_subclass_behaves_like_base_class(train):
    class FixedSeed(seeded):
        def __init__(self):
            super().__init__(7)

    class FixedScript(scripted):
        def __init__(self):
            super().__init__(ALTERNATIVE_ORDER)

    choose, expected = FixedSeed(), record_indices(seeded(7), train, GATE_INPUTS, AND)
    for _ in range(2):
        assert record_indices(choose, train, GATE_INPUTS, AND) == expected
    assert get_hyperplane(train(X, Y, choose=FixedScript())) == ([2, 1], -5)


@pytest.fixture(params=[(seeded, 3), (scripted, ALTERNATIVE_ORDER)], ids=["seeded", "scripted"])
def stateful_chooser(request):
    chooser_class, argument = request.param
    return chooser_class(argument)


@parametrize_form
def test_stateful_chooser_can_be_shared_by_nested_runs(train, stateful_chooser):
    expected, outer_indices = record_indices(copy.deepcopy(stateful_chooser), train), []

    def run_nested_training(number, index, vector, bias):
        outer_indices.append(index)
        assert record_indices(stateful_chooser, train) == expected

    train(X, Y, choose=stateful_chooser, on_step=run_nested_training)
    assert outer_indices == expected


def test_stateful_chooser_can_be_shared_by_threads(stateful_chooser):
    expected = record_indices(copy.deepcopy(stateful_chooser))
    barrier = threading.Barrier(2, timeout=5)

    def train_in_lockstep(points, labels, choose, on_step):
        def record_and_wait(*step):
            on_step(*step)
            barrier.wait()

        return train_primal(points, labels, choose=choose, on_step=record_and_wait)

    with ThreadPoolExecutor(2) as executor:
        runs = executor.map(record_indices, [stateful_chooser] * 2, [train_in_lockstep] * 2)
        assert list(runs) == [expected] * 2


def test_stateful_chooser_resets_when_wrapped_by_custom_chooser(stateful_chooser):
    expected = record_indices(copy.deepcopy(stateful_chooser))

    def choose(margin, count, last):
        return stateful_chooser(lambda i: margin(i), count, last)

    for _ in range(2):
        assert record_indices(choose) == expected


# ---- Model and DualModel


@parametrize_form
def test_predict_returns_positive_class_on_decision_boundary(train):
    model = train(X, Y)
    assert (model.decision([1, 2]), model.predict([1, 2])) == (0, 1)
    assert model.predict([1, 1.999]) == -1


def test_decision_adds_bias_last():
    assert Model([1e16, -1e16], 1.0).decision([1, 1]) == 1  # Adding the bias first gives 0.


def test_decision_accepts_finite_features_whose_sum_overflows():
    assert Model([1, -1], 0).decision([1e308, 1e308]) == 0


def test_model_classes_default_to_minus_one_and_one():
    assert Model([1], 0).classes == DualModel([[1]], [1], 0, dot).classes == (-1, 1)


def test_model_rejects_descending_classes():
    with pytest.raises(ValueError, match="classes must be two labels in ascending order"):
        Model([1], 0, ("on", "off"))


def test_model_rejects_negative_spread_but_accepts_zero():
    assert Model([1], 0, scales=[(5, 0)]).scales == [(5, 0)]
    with pytest.raises(ValueError, match="spread >= 0"):
        Model([1], 0, scales=[(5, -1)])


def test_model_constructors_copy_arguments():
    values, support = [1, 1], [[3, 3], [1, 1]]
    primal, dual = Model(values, 0), DualModel(support, values, 0, dot)
    for vector in values, support[0], dual.weights:
        vector.clear()
    assert (primal.weights, dual.coefficients, dual.weights) == ([1, 1], (1, 1), [4, 4])
    assert dual.support == ((3, 3), (1, 1))


def test_dual_model_requires_kernel():
    with pytest.raises(TypeError, match="kernel"):
        DualModel(X, Y, 0)


def test_dual_model_has_weights_only_if_kernel_is_dot():
    assert hasattr(train_dual(X, Y), "weights")
    assert not hasattr(train_dual(X, Y, kernel=quadratic_kernel), "weights")


def test_dual_model_has_no_learn_method():
    assert not hasattr(train_dual(X, Y), "learn")


@pytest.mark.parametrize("kernel", [dot, quadratic_kernel])
@pytest.mark.parametrize(
    "assignment",
    [
        "model.coefficients = [-2, 5]",
        "model.coefficients[0] = -2",
        "model.support = [[1, 1], [3, 3]]",
        "model.support[0][0] = 9",
        "model.kernel = quadratic_kernel",
        "model.kernel = dot",
        "model.weights = [9, 9]",
        "model.weights[0] = 9",
        "model.bias = 9",
    ],
)
def test_dual_model_rejects_assignment_or_stays_consistent(kernel, assignment):
    model = DualModel([[3, 3], [1, 1]], [2, -5], -3, kernel)
    with contextlib.suppress(AttributeError, TypeError):
        exec(assignment, globals(), {"model": model})
    rebuilt_model = eval(repr(model))
    assert model.decision([5, 5]) == rebuilt_model.decision([5, 5])
    assert getattr(model, "weights", None) == getattr(rebuilt_model, "weights", None)


def test_dual_model_rejects_changing_kernel_to_dot():
    model = train_dual(X, Y, kernel=quadratic_kernel)
    with pytest.raises(AttributeError, match="kernel cannot be set"):
        model.kernel = dot
    assert model.kernel is quadratic_kernel


# ---- Serialization


def round_trip_json(model):
    """Return a copy of model, loaded from the JSON of its documented attributes."""
    if isinstance(model, Model):
        names, extra_arguments = ["weights", "bias", "classes", "scales"], {}
    else:
        names = ["support", "coefficients", "bias", "classes"]
        extra_arguments = {"kernel": model.kernel}
    text = json.dumps({name: getattr(model, name) for name in names})
    return type(model)(**json.loads(text), **extra_arguments)


AVERAGING_OPTIONS = {"eta": 0.1, "max_updates": 30, "best_effort": True}


@pytest.mark.parametrize(
    "train, options",
    [
        (train_primal, AVERAGING_OPTIONS),
        (train_dual, AVERAGING_OPTIONS),
        (train_dual, {"kernel": quadratic_kernel, **AVERAGING_OPTIONS}),
        (fit, {}),
    ],
    ids=["primal", "dual", "kernel", "fit"],
)
def test_model_round_trips_through_json_pickle_and_repr(train, options):
    rng = random.Random(5)
    for _ in range(20):
        points, signs, _ = generate_dataset(rng, separable=False, divisor=10)
        model = train(points, ["it's" if sign > 0 else '"é"' for sign in signs], **options)
        json_model = round_trip_json(model)
        for loaded in json_model, pickle.loads(pickle.dumps(model)), eval(repr(model)):
            assert repr(loaded) == repr(model)
            assert list(map(loaded.decision, points)) == list(map(model.decision, points))
        assert (json_model.updates, json_model.converged) == (0, False)


@pytest.mark.parametrize("train", [train_primal, train_dual, fit])
@pytest.mark.parametrize("positive, negative", [((1, 0), (0, 1)), ((1, (2, 3)), (1, (2, 0)))])
def test_tuple_labels_round_trip_through_json(train, positive, negative):
    labels = [positive, positive, negative]
    model = round_trip_json(train(X, labels))
    assert [model.predict(point) for point in X] == labels
    if train is not train_dual:
        assert model.learn(X[0], positive) is False
        assert model.learn(X[0], negative) is True


@parametrize_form
def test_model_repr_preserves_fractions(train):
    model = train(GATE_INPUTS, AND, eta=Fraction(1, 10))
    assert get_hyperplane(eval(repr(model))) == get_hyperplane(model)


# ---- Model.learn

# In the derivations, z is the standardized point and v the standardized weights. Element 0 of each
# is for the bias. The target L1 norm of v is 10 times its length.


def test_learn_reproduces_table_2_1():
    model = Model([0, 0], 0)
    assert [i for i in [0, 1, 2] * 7 if model.learn(X[i], Y[i])] == TEXTBOOK_ORDER
    assert (get_hyperplane(model), model.updates) == (([1, 1], -3), 7)


def test_learn_updates_on_zero_margin_and_clears_converged():
    model = train_primal(X, Y)
    assert model.learn([3, 3], 1) is False
    assert model.converged
    assert model.learn([1, 2], 1, eta=0.5) is True
    assert (get_hyperplane(model), model.converged) == (([1.5, 2], -2.5), False)


def test_learn_with_scales_increases_norm_from_zero():
    """z = (1, 1, -1) and the hinge loss is 1, so v = z / (1 + 1 + 3). Its norm is below 30."""
    model = Model([0, 0], 0, scales=[(20, 4), (1000, 8)])
    assert model.learn([24, 992], 1)
    assert not model.learn([24, 992], 1)
    assert [*model.weights, model.bias] == pytest.approx([1 / 20, -1 / 40, 1 / 5 - 1 + 25])


@pytest.mark.parametrize("number_type", [int, float, Fraction])
@pytest.mark.parametrize("factor", [1, 1000])
def test_learn_with_scales_preserves_norm_at_or_above_target(number_type, factor):
    """With factor=1, v = (-28, 2, 0) has the target norm, 30. At z = (1, 15, 0) the margin is -2.

    The hinge loss is 3 and eta is 5/226, so the step is -3 eta z / (1 + 9 + 226 eta) = -z / 226.
    That reduces the norm to 30 - 14/226, and v is then rescaled to 30. Feature 1 has a spread of 0,
    so its weight stays 0.
    """
    scales = [(number_type(10), number_type(2)), (number_type(7), number_type(0))]
    model = Model([factor, 0], -38 * factor, scales=scales)
    assert model.learn([number_type(40), number_type(9)], -1, eta=Fraction(5, 226))
    v0, v1 = -28 - 1 / 226, 2 - 15 / 226
    expected = [factor * 30 / (30 - 14 / 226) * value for value in (v1 / 2, 0, v0 - v1 * 5)]
    assert [*model.weights, model.bias] == pytest.approx(expected)


def test_learn_with_scales_accepts_step_that_cancels_weights():
    """v = z = (1, 0), so the hinge loss is 2, and the step is -5 * 2 z / (1 + 4 + 5) = -v."""
    model = Model([0], 1, scales=[(0, 1)])
    assert model.learn([0], -1, eta=5)
    assert get_hyperplane(model) == ([0], 0)


@pytest.mark.parametrize("eta", [10**6, 1e300])
def test_learn_with_scales_does_not_overshoot_at_large_eta(eta):
    """v = (0, 1) and z = (1, 2), so the hinge loss is 3. The step tends to -3/5 z, for margin 1."""
    model = Model([1], 0, scales=[(0, 1)])
    assert model.learn([2], -1, eta)
    assert model.weights[0] / model.bias == pytest.approx((1 - 6 / 5) / (-3 / 5), rel=1e-4)


@pytest.mark.parametrize(
    "weights, spreads, point",
    [
        pytest.param([1e308, 1e308], [1, 1], [0, 0], id="L1 norm"),
        pytest.param([0, 0], [1e-300, 1], [1e100, 0], id="standardized point"),
        pytest.param([0, 0], [1, 1], [1e200, 0], id="margin variance"),
        pytest.param([0, 0], [1e-320, 1], [1e-320, 0], id="raw weight"),
    ],
)
def test_learn_with_scales_raises_on_overflow(weights, spreads, point):
    model = Model(weights, 0, scales=[(0, spread) for spread in spreads])
    with pytest.raises(ValueError, match="overflow"):
        model.learn(point, -1)
    assert get_result(model) == (weights, 0, 0, False)


@pytest.mark.parametrize("scales", [None, [(0, 1e-200), (0, 1)]])
@pytest.mark.parametrize(
    "arguments, error_type, message",
    [
        (([1], -1), ValueError, "point must have length 2, got 1"),
        (([5, math.nan], -1), ValueError, "point[1] must be finite, got nan"),
        ((X, -1), TypeError, "point must be one point"),
        (([5, 5], 0), ValueError, "label must be one of the classes"),
        (([5, 5], -1, 0), ValueError, "eta must be positive, got 0"),
        (([1e200, 5], -1), ValueError, "overflow"),
        (([10**400, 5], -1, 0.5), ValueError, "overflow"),
    ],
)
def test_learn_leaves_model_unchanged_when_it_raises(arguments, error_type, message, scales):
    model = Model([1, 1], -3, scales=scales)
    initial_attributes = copy.deepcopy(vars(model))
    with pytest.raises(error_type, match=re.escape(message)):
        model.learn(*arguments)
    assert vars(model) == initial_attributes


@pytest.mark.parametrize("noise_scale", [0, 1])
def test_learn_tracks_concept_drift_faster_with_larger_eta(noise_scale):
    """The threshold on feature 0 moves from 25 to 28. Feature 1 is uninformative."""
    points = [[15 + i * 37 % 200 / 10, noise_scale * (100_000 + i * 53 % 700)] for i in range(200)]
    old_labels, new_labels = ([x[0] > threshold for x in points] for threshold in (25, 28))

    def count_updates(model, eta):
        return sum(model.learn(x, y, eta) for x, y in zip(points, new_labels))

    model = fit(points, old_labels)
    assert count_updates(fit(points, old_labels), eta=10) < count_updates(model, eta=1)
    assert sum(count_updates(model, eta=1) for _ in range(100)) > 0
    assert compute_accuracy(model, points, new_labels) >= 0.99


def test_learn_restores_held_out_accuracy_after_concept_drift():
    rng = random.Random(12)

    def generate_samples(sample_count, threshold):
        points = [[rng.uniform(15, 35), rng.uniform(20, 90)] for _ in range(sample_count)]
        return points, [temperature + humidity / 5 > threshold for temperature, humidity in points]

    model, held_out = fit(*generate_samples(500, 36)), generate_samples(2000, 40)
    assert compute_accuracy(model, *held_out) < 0.85
    assert sum(map(model.learn, *generate_samples(10_000, 40))) < 700
    assert compute_accuracy(model, *held_out) > 0.95


# ---- fit


def test_fit_matches_reference_implementation():
    """The expected values are oracle.fit's. They need the permutation, downdates and inflation."""
    model = fit([[i * i % 7, i * 5 % 11] for i in range(13)], [0] * 6 + [1] * 7)
    assert model.weights == pytest.approx([-3.0955227020826723, -2.848156082498212], rel=1e-9)
    assert (model.bias, model.scales, model.updates) == (pytest.approx(30), [(2, 2), (5, 5)], 208)


def test_fit_estimates_scales_from_all_parts_of_sorted_data():
    """The expected scale is oracle.fit's. The first 200 points would give (100, 75)."""
    assert fit([[i] for i in range(600)], [i >= 400 for i in range(600)]).scales == [(299, 225)]


def test_fit_is_as_accurate_as_majority_class_baseline():
    points, labels = generate_imbalanced_dataset()
    baseline = labels.count(0) / len(labels)
    assert compute_accuracy(fit(points, labels), points, labels) >= baseline
    points.reverse()  # The feature is now independent of the label.
    assert compute_accuracy(fit(points, labels), points, labels) >= baseline - 0.01


def test_fit_separates_classes_when_outlier_determines_default_spread():
    """The default spread is 497, and the refit's is 8. Their geometric mean is about 64."""
    model = fit([[1], [2], [3], [4], [500]], [0, 0, 1, 1, 1])
    assert (model.converged, model.scales) == (True, [(3, 64)])


def test_fit_ignores_feature_that_varies_only_by_rounding_error():
    points = [[i, 0.3 if i % 3 else 0.1 + 0.2] for i in range(30)]
    model = fit(points, [i > 10 for i in range(30)])
    assert (model.converged, model.weights[1]) == (True, 0)


@pytest.mark.parametrize("points, labels", [(GATE_INPUTS, XOR), ([[1], [1]], [0, 1])])
def test_fit_returns_unconverged_model_for_inseparable_data(points, labels):
    model = fit(points, labels)
    assert not model.converged
    assert compute_accuracy(model, points, labels) < 1


@pytest.mark.parametrize(
    "low, high",
    [
        pytest.param(-1e308, 1e308, id="range overflows"),
        pytest.param(10**400, 10**401, id="ints overflow"),
        pytest.param(0.0, 5e-324, id="smallest subnormal range"),
        pytest.param(1e-310, 2e-310, id="subnormal values"),
        pytest.param(0.0, 5e-308, id="weight overflows"),
        pytest.param(2**60, 2**60 + 1, id="ints round to one float"),
        pytest.param(1e16, 1e16 + 2, id="adjacent floats"),
        pytest.param(1, 1 + Fraction(1, 10**20), id="fractions round to one float"),
        pytest.param(0, Fraction(1, 10**400), id="fraction underflows"),
    ],
)
def test_fit_rejects_feature_that_floats_cannot_scale(low, high):
    with pytest.raises(ValueError, match="overflow in fit|feature 0 is too large or small"):
        fit([[low], [high]], [0, 1])


# ---- Input types


class FakeUint8:
    """An imitation of numpy.uint8: its arithmetic is modulo 256, and tolist returns an int."""

    def __init__(self, value):
        self.value = value % 256

    def __mul__(self, other):
        return FakeUint8(self.value * getattr(other, "value", other))

    def __add__(self, other):
        return FakeUint8(self.value + int(getattr(other, "value", other)))

    __rmul__, __radd__ = __mul__, __add__

    def __eq__(self, other):
        return self.value == other

    def tolist(self):
        return self.value


class FakeDataFrame:
    """An imitation of a data frame: iteration yields the columns, and __array__ gives the rows."""

    def __init__(self, rows):
        self.rows = rows

    def __array__(self):
        return SimpleNamespace(tolist=lambda: self.rows)

    def __iter__(self):
        return zip(*self.rows)


def generate_rows_in_one_buffer(rows):
    buffer = []
    for row in rows:
        buffer[:] = row
        yield buffer


def fetch_sqlite_rows(rows):
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        connection.row_factory = sqlite3.Row
        return [connection.execute("select ?, ?", row).fetchone() for row in rows]


POINT_CONVERTERS = {
    "tuples": lambda rows: tuple(map(tuple, rows)),
    "bytes": lambda rows: map(bytes, rows),
    "arrays": lambda rows: [array("B", row) for row in rows],
    "iterators": lambda rows: (iter(row) for row in rows),
    "named tuples": lambda rows: [namedtuple("Order", "items price")(*row) for row in rows],
    "uint8 scalars": lambda rows: [list(map(FakeUint8, row)) for row in rows],
    "data frame": FakeDataFrame,
    "reused buffer": generate_rows_in_one_buffer,
    "sqlite rows": fetch_sqlite_rows,
}
parametrize_container = pytest.mark.parametrize(
    "convert_points", POINT_CONVERTERS.values(), ids=list(POINT_CONVERTERS)
)
UINT8_POINTS = [[200, 100], [100, 200]]  # Their products overflow 8 bits.


@parametrize_form
@parametrize_container
def test_training_accepts_container(train, convert_points):
    model = train(convert_points(UINT8_POINTS), iter([1, -1]))
    assert repr(get_hyperplane(model)) == "([100, -100], 0)"


@parametrize_container
def test_gram_matrix_accepts_container(convert_points):
    assert gram_matrix(convert_points(UINT8_POINTS)) == [[50000, 40000], [40000, 50000]]


@parametrize_container
def test_fit_accepts_container(convert_points):
    points = UINT8_POINTS + [[150, 90]]
    assert repr(fit(convert_points(points), iter(Y))) == repr(fit(points, Y))


@parametrize_form
def test_training_reads_square_data_frame_by_row(train):
    model = train(FakeDataFrame([[3, 0], [1, 1]]), FakeDataFrame([1, -1]))
    assert get_hyperplane(model) == ([1, -2], -1)


@parametrize_form
def test_training_rejects_missing_value_in_data_frame(train):
    with pytest.raises(TypeError, match=r"points\[1\]\[0\] must be .*, got None"):
        train(FakeDataFrame([[3, 0], [None, 1]]), [1, -1])


@parametrize_form
def test_training_rejects_masked_label(train):
    labels = FakeDataFrame([1, 1, -1])
    labels.tolist = lambda: [1, None, -1]  # As in numpy.ma, tolist applies the mask.
    with pytest.raises(ValueError, match=r"labels\[1\] must not be a missing value"):
        train(X, labels)


def test_train_dual_converts_mixed_point_types_without_modifying_points():
    points, argument_types = [[3, 3], bytes([4, 3]), (1, 1)], set()
    model = train_dual(points, Y, kernel=lambda u, v: argument_types.add(type(v)) or dot(u, v))
    assert model.alpha == [2, 0, 5]
    assert argument_types == {list, tuple}
    assert points == [[3, 3], bytes([4, 3]), (1, 1)]


@parametrize_form
def test_uint8_arguments_do_not_wrap_around(train):
    point = [FakeUint8(200), FakeUint8(100)]
    assert dot(point, point) == 50000
    assert get_hyperplane(train(X, Y, eta=FakeUint8(100))) == ([100, 100], -300)
    assert train(X, Y).decision(point) == 297
    assert Model(point, FakeUint8(1), [FakeUint8(0), FakeUint8(1)]).decision(point) == 50001


# ---- validate_dataset


@parametrize_container
def test_validate_dataset_returns_indexable_builtin_values(convert_points):
    points, labels = validate_dataset(convert_points(UINT8_POINTS), map(FakeUint8, [7, 3]))
    assert len(points) == 2
    assert repr([list(points[0]), list(points[1])]) == repr(UINT8_POINTS)
    assert repr(labels) == "[7, 3]"


@pytest.mark.parametrize("labels", [["a", "a", "a"], [1, 0, 1], [2, 0.5, 1], [(1,), (0,), (2,)]])
def test_validate_dataset_accepts_any_number_of_classes(labels):
    assert validate_dataset(X, labels) == (X, labels)


def test_validate_dataset_does_not_modify_arguments():
    points, labels = [[3, 3], range(2)], [FakeUint8(1), 0]
    assert validate_dataset(points, labels) == ([[3, 3], [0, 1]], [1, 0])
    assert (type(points[1]), type(labels[0])) == (range, FakeUint8)


@pytest.mark.parametrize(
    "points, labels, error_type, message",
    [
        ([], [], ValueError, "points must not be empty"),
        ([[3, 3], [4]], [0, 1], ValueError, "points[1] must have length 2, got 1"),
        ([[3], [math.inf]], [0, 1], ValueError, "points[1][0] must be finite, got inf"),
        ([[3], ["4"]], [0, 1], TypeError, "points[1][0] must be an int, float or Fraction"),
        (X, [0, 1], ValueError, "labels must have 3 items, one per point, got 2"),
        (X, itertools.count(), ValueError, "labels must have at most 3 items"),
        (X, [None, 0, 1], ValueError, "labels[0] must not be a missing value, got None"),
        (X, [0, 1, None], ValueError, "labels[2] must not be a missing value, got None"),
        (X, [0, 1, math.nan], ValueError, "labels[2] must not be a missing value, got nan"),
        (X, [1, "a", 2], ValueError, "labels[1] must sort together with 1, got 'a'"),
        (X, [0, 1, [2]], TypeError, "labels[2] must be a single value, got [2]"),
    ],
)
def test_validate_dataset_rejects_invalid_input(points, labels, error_type, message):
    with pytest.raises(error_type, match=re.escape(message)):
        validate_dataset(points, labels)


@pytest.mark.parametrize("function", [validate_dataset, train_primal, fit])
@pytest.mark.parametrize("text", ["NaN", "sNaN"])
@pytest.mark.parametrize("i", range(3))
def test_decimal_nan_is_missing_label(function, text, i):
    labels = [Decimal(0), Decimal(1)]
    labels.insert(i, Decimal(text))
    with pytest.raises(ValueError, match=re.escape(f"labels[{i}] must not be a missing value")):
        function(X, labels)


# ---- Error messages


def get_error_message(error_type, function, *arguments, **options):
    """Return the message of the error_type that the call must raise."""
    with pytest.raises(error_type) as raised:
        function(*arguments, **options)
    return str(raised.value)


@parametrize_form
@pytest.mark.parametrize(
    "options, expected",
    [
        ({"eta": 0}, "eta must be positive, got 0"),
        ({"max_updates": 2.5}, "max_updates must be a non-negative integer, got 2.5"),
        ({"max_updates": -1}, "max_updates must be a non-negative integer, got -1"),
        (
            {"choose": lambda *_: None},
            "choose must return an index while mistakes remain, got None",
        ),
        ({"choose": lambda *_: 7}, "choose must return an index from 0 to 2, got 7"),
    ],
)
def test_option_error_names_parameter_requirement_and_value(train, options, expected):
    assert get_error_message(ValueError, train, X, Y, **options) == expected


def exponential_kernel(u, v):
    return math.exp(100 * dot(u, v))


@pytest.mark.parametrize(
    "source, operation, parameters",
    [
        ("dot([1e200], [1e200])", "dot(u, v)", "u v"),
        ("gram_matrix([[1e200]])", "Gram matrix", "points"),
        ("gram_matrix(X, exponential_kernel)", "kernel", "kernel points"),
        ("train_primal([[1e200], [-1e200]], [1, 0])", "w.x + b", "points eta"),
        ("train_primal([[10**400], [1]], [1, 0], eta=0.5)", "updating", "points eta"),
        # The mean of ints is a float.
        (
            "train_primal([[10**400], [10**400]], [1, 0], best_effort=True, max_updates=3)",
            "averaging",
            "points eta",
        ),
        ("train_dual([[1e200], [-1e200]], [1, 0])", "Gram matrix", "points"),
        ("train_dual(X, Y, kernel=exponential_kernel)", "kernel", "kernel points"),
        ("Model([1], 0).learn([10**400], -1, eta=0.5)", "updating", "points eta"),
        ("fit([[10**400], [10**401]], [1, 0])", "fit", "points"),
    ],
)
def test_overflow_error_names_operation_and_parameters(source, operation, parameters):
    description, hint = get_error_message(ValueError, eval, source, globals()).split(";")
    assert description.startswith("overflow")
    assert operation in description
    assert set(parameters.split()) <= set(hint.split())


def test_unknown_label_error_lists_model_classes_without_multiclass_hint():
    message = get_error_message(ValueError, Model([0, 0], 0).learn, [1, 2], 0)
    assert message == "label must be one of the classes (-1, 1), got 0"


def test_warm_start_error_reports_kernel_other_than_dot():
    start = train_dual(X, Y, kernel=quadratic_kernel)
    assert "kernel is not dot" in get_error_message(ValueError, train_primal, X, Y, start=start)


@parametrize_form
@pytest.mark.parametrize("matrix", [X, X[:2], X * 100, FakeDataFrame(X)])
def test_predict_error_for_matrix_shows_loop_and_omits_values(train, matrix):
    message = get_error_message(TypeError, train(X, Y).predict, matrix)
    assert "one point" in message
    assert "[model.predict(point) for point in points]" in message
    assert "3" not in message


def test_decimal_error_lists_supported_number_types():
    message = get_error_message(TypeError, train_primal, [[Decimal("1.5")], [1]], [0, 1])
    assert message == "points[0][0] must be an int, float or Fraction, got Decimal('1.5')"


def test_error_message_truncates_long_value():
    assert len(get_error_message(TypeError, train_primal, "3,3\n" * 1000, Y)) < 150


# ---- Memory and time


@pytest.mark.parametrize("train, max_bytes", [(train_primal, 1e6), (fit, 1e6), (train_dual, 1e7)])
def test_training_on_20000_points_has_bounded_peak_memory(train, max_bytes):
    tracemalloc = pytest.importorskip("_tracemalloc")  # PyPy does not have it.
    points = [[i % 7 + 1.0, (-1.0) ** i * 9] for i in range(20_000)]
    labels = [i % 2 for i in range(20_000)]
    tracemalloc.start()
    try:
        model = train(points, labels)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert model.converged
    assert peak_bytes < max_bytes


def test_train_dual_caches_kernel_values():
    kernel = Mock(wraps=dot)
    assert train_dual(*SMALL_MARGIN_DATASET, kernel=kernel).updates == 445
    assert kernel.call_count < 20


def test_train_dual_limits_cache_to_about_two_million_kernel_values():
    """Training uses 1,500 Gram rows of length 2,500. An unbounded cache would hold 3.75 million."""
    sample_count, counts = 2500, Counter()

    class CountedZero(int):
        def __del__(self):
            counts["rows"] -= 1

    def zero_kernel(u, v):  # To save time, only the first value of each row is counted.
        if v[0]:
            return 0
        counts["rows"] += 1
        return CountedZero()

    def stop_training(number, *_):
        if number == 1500:
            gc.collect()
            raise StopIteration(counts["rows"] * sample_count)

    points = [[i] for i in range(sample_count)]
    with pytest.raises(StopIteration) as raised:
        train_dual(points, [0, 1] * (sample_count // 2), kernel=zero_kernel, on_step=stop_training)
    assert 1e6 < raised.value.value < 2.1e6


# ---- The module


def test_module_exports_and_documents_every_public_name():
    public_names = {name for name in vars(perceptron) if name[0] != "_"} - {"TYPE_CHECKING"}
    assert public_names == set(perceptron.__all__)
    assert len(public_names) == 14
    assert all(getattr(perceptron, name).__doc__ for name in public_names)


def test_module_passes_doctests():
    result = doctest.testmod(perceptron)
    assert result.attempted > 0
    assert result.failed == 0
