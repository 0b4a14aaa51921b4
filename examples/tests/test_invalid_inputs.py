"""Each call in invalid_inputs.py raises its error, and modifies neither data nor model."""

import re

import pytest

from perceptron import fit, train_dual, train_primal
from tests.invalid_inputs import INVALID_CALLS, INVALID_DATASET_CALLS, SETUP_SOURCE

CALLS_BY_TRAINER = {
    train_primal: INVALID_CALLS,
    train_dual: INVALID_CALLS,
    fit: INVALID_DATASET_CALLS,
}


@pytest.mark.parametrize(
    "train, source, error_type, message",
    [
        pytest.param(train, source, error_type, message, id=f"{train.__name__}: {source}")
        for train, calls in CALLS_BY_TRAINER.items()
        for source, error_type, message in calls
    ],
)
def test_invalid_call_raises_without_side_effects(train, source, error_type, message):
    namespace = {"train": train}
    exec(SETUP_SOURCE, namespace)
    state = namespace["X"], namespace["Y"], namespace["model"]
    initial_repr = repr(state)
    with pytest.raises(error_type, match=re.escape(message)):
        eval(source, namespace)
    assert repr(state) == initial_repr
