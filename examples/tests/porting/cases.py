"""The cases of vectors.json, for use in parametrized tests."""

import pytest

from porting import replay

CASES = list(replay.load_cases())
CASES_BY_NAME = {case["name"]: case for case in CASES}


def parametrize_cases(predicate=None):
    """Return a decorator that runs a test on each case, or on those that satisfy predicate."""
    cases = list(filter(predicate, CASES))
    assert cases
    return pytest.mark.parametrize("case", cases, ids=[case["name"] for case in cases])
