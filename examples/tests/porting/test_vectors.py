"""vectors.json agrees with the module and the oracle, and its level and exact32 fields are true."""

import math
import operator
import struct
from fractions import Fraction

import pytest

from porting import replay
from tests import oracle
from tests.porting.cases import CASES, CASES_BY_NAME, parametrize_cases

# The oracle's fit omits the guards against rounding error and overflow that these cases test.
FLOAT_GUARD_CASE_NAMES = {
    "fit-constant",
    "fit-nearly-constant",
    "fit-negative-constant",
    "fit-rounding-tolerance",
    "fit-indefinite-covariance",
    "fit-epoch-without-update",
    "refit-overflows",
    "refit-rounding-tolerance",
}


def get_start(case):
    return case["options"].get("start", {})


@parametrize_cases()
def test_module_passes_vector(case):
    assert replay.run_case(case) == case["expect"]


def test_levels_1_and_2_use_no_feature_of_a_higher_level():
    allowed = {1: ({"predict"}, {"start"}), 2: ({"primal", "dual"}, {"eta", "max_updates"})}
    assert {case["level"] for case in CASES} == {1, 2, 3}
    for case in CASES:
        if case["level"] in allowed:
            forms, options = allowed[case["level"]]
            assert case["form"] in forms
            assert set(case["options"]) <= options
            assert case["exact32"]
            assert case["expect"].get("failure") in (None, "not_converged")


# ---- Agreement with the oracle


def is_exact_training_run(case):
    """Return whether the case trains without rounding, except possibly in its average."""
    if case["form"] not in ("primal", "dual") or "picks" not in case["expect"]:
        return False
    numbers = [value for point in case["points"] for value in point]
    numbers += [case["options"].get("eta", 1), *get_start(case).get("weights", [])]
    return case["exact32"] or all(value * 4 % 1 == 0 and abs(value) <= 2**24 for value in numbers)


@parametrize_cases(is_exact_training_run)
def test_oracle_passes_training_vector(case):
    options, expected = dict(case["options"]), case["expect"]
    if "kernel" in options:
        options["kernel"] = oracle.quadratic
    if "start" in options:
        options["start"] = [options["start"][key] for key in ("weights", "bias", "classes")]
    indices, alpha, w, b, converged = oracle.train(case["points"], case["labels"], **options)
    assert (indices, converged) == (expected["picks"], expected["converged"])
    for key, value in ("alpha", alpha), ("weights", w), ("bias", b):
        if key in expected:
            assert expected[key] == (value if case["exact32"] else pytest.approx(value, rel=1e-14))


def assert_hyperplane_matches(expected, w, b):
    assert [*expected["weights"], expected["bias"]] == pytest.approx([*w, b], rel=1e-9)


def assert_oracle_fit_matches(case):
    w, b, scales, updates = oracle.fit(*replay.expand_dataset(case))
    expected = case["expect"]
    assert_hyperplane_matches(expected, w, b)
    assert list(map(tuple, expected["scales"])) == scales
    if not expected["converged"]:  # Near convergence, rounding decides if a margin is below 1.
        assert expected["updates"] == updates


@parametrize_cases(
    lambda case: "scales" in case["expect"] and case["name"] not in FLOAT_GUARD_CASE_NAMES
)
def test_oracle_passes_fit_vector(case):
    assert_oracle_fit_matches(case)


@pytest.mark.parametrize(
    "case_name, function_name, mutant",
    [
        ("refit-accepted", "is_refit_better", lambda *_: False),
        ("refit-rejected", "is_refit_better", lambda *_: True),
        ("refit-accepted", "select_stored_scale", lambda default, robust, *_: robust),
        ("refit-lower-median", "compute_lower_median", oracle.compute_upper_median),
    ],
    ids=["never refits", "always refits", "stores robust scales", "uses upper median"],
)
def test_fit_vector_detects_likely_porting_bug(case_name, function_name, mutant, monkeypatch):
    monkeypatch.setattr(oracle, function_name, mutant)
    with pytest.raises(AssertionError):
        assert_oracle_fit_matches(CASES_BY_NAME[case_name])


def is_valid_scaled_learn_case(case):
    """Return whether the case calls learn with positive spreads, and no call fails."""
    scales = get_start(case).get("scales")
    return scales and all(spread for _, spread in scales) and case["expect"].get("refused") == []


@parametrize_cases(is_valid_scaled_learn_case)
def test_oracle_passes_learn_vector(case):
    eta = case["options"].get("eta", 1)
    indices, w, b = oracle.learn(
        **get_start(case), points=case["points"], labels=case["labels"], eta=eta
    )
    assert case["expect"]["picks"] == indices
    assert_hyperplane_matches(case["expect"], w, b)


# ---- The exact32 field


class InexactError(Exception):
    """A value is not representable in float32."""


def make_exact_operators(operation):
    """Return the forward and the reflected method of ExactFloat32 for a binary operation."""

    def apply_operation(left, right):
        return ExactFloat32(operation(Fraction(left), Fraction(right)))

    return apply_operation, lambda right, left: apply_operation(left, right)


class ExactFloat32(float):
    """A float that raises InexactError wherever float32 would round or overflow."""

    def __new__(cls, value):
        if abs(value) > 2**127 or struct.unpack("f", struct.pack("f", value))[0] != value:
            raise InexactError
        return super().__new__(cls, value)

    __add__, __radd__ = make_exact_operators(operator.add)
    __sub__, __rsub__ = make_exact_operators(operator.sub)
    __mul__, __rmul__ = make_exact_operators(operator.mul)
    __truediv__, __rtruediv__ = make_exact_operators(operator.truediv)


NON_FLOAT_KEYS = {"seed", "script", "max_updates", "labels", "classes", "expect"}


def convert_to_exact_float32(value):
    """Return a copy of a case, or of part of one, with ExactFloat32 for its finite inputs."""
    match value:
        case dict():
            return {
                key: item if key in NON_FLOAT_KEYS else convert_to_exact_float32(item)
                for key, item in value.items()
            }
        case list():
            return list(map(convert_to_exact_float32, value))
    return ExactFloat32(value) if type(value) in (int, float) and math.isfinite(value) else value


def is_exact_in_float32(case):
    if case["form"] == "fit" or "scales" in get_start(case):  # Standardization divides.
        return case["expect"].get("failure") == "bad_input"
    if case["form"] != "predict":  # The default eta must be converted too.
        case = case | {"options": {"eta": 1} | case["options"]}
    try:
        assert replay.run_case(convert_to_exact_float32(case)) == case["expect"]
    except InexactError:
        return False
    return True


@parametrize_cases()
def test_exact32_is_true_only_for_cases_that_never_round(case):
    assert case["exact32"] == is_exact_in_float32(case)
