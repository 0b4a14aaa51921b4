"""The accuracy of fit, learn and predict with the reduced float precision of devices."""

import ast
import inspect
import json
from functools import partial
from random import Random

import pytest

from csv_to_model.evaluation.metrics import compute_balanced_accuracy
from perceptron import fit
from tests import fit_cases

# The arguments are passed as JSON, since MicroPython compiles long literals slowly. Its json.load
# makes a system call for each byte, so the file is read in one call.
PROGRAM_TEMPLATE = """
import json, perceptron
from perceptron import Model, fit
with open("arguments.json", "rb") as file:
    arguments = json.loads(file.read({byte_count}))
{definitions}
print(({function})(*arguments))
"""
FIT_AND_PREDICT = "lambda dataset, points: list(map(fit(*dataset).predict, points))"


@pytest.fixture
def call_in_float32(run_with_heap, tmp_path):
    """Return a function that calls function, which is source code, on a 32-bit MicroPython."""

    def call_in_float32(function, *arguments, definitions=""):
        byte_count = (tmp_path / "arguments.json").write_text(json.dumps(arguments))
        program = PROGRAM_TEMPLATE.format(
            byte_count=byte_count, definitions=definitions, function=function
        )
        return ast.literal_eval(run_with_heap(64 * 1024, "-c", program))

    return call_in_float32


@pytest.mark.parametrize("interpreter, bit_count", [("micropython-32", 24), ("micropython-30", 22)])
def test_dot_is_exact_on_integers_up_to_the_float_precision(
    interpreter, bit_count, run_interpreter
):
    program = (
        f"from perceptron import dot\nn = 2**{bit_count}\n"
        "print([int(dot([k - 1, 1], [1.0, 1.0])) == k for k in (n - 1, n, n + 1)])"
    )
    assert run_interpreter(interpreter, "-c", program) == "[True, True, False]\n"


def test_float64_model_makes_the_same_predictions_in_float32(call_in_float32):
    rng = Random(1)
    points = [[rng.gauss(101_325, 800), rng.gauss(0, 1e-6), 60.0 * i] for i in range(400)]
    labels = [
        (pressure - 101_325) / 800 + 1e6 * current + rng.gauss(0, 1) > seconds / 9000
        for pressure, current, seconds in points
    ]
    model = fit(points, labels)
    predictions = call_in_float32(f"lambda points: list(map({model!r}.predict, points))", points)
    assert predictions == list(map(model.predict, points))


def test_float64_model_ignores_a_large_constant_feature_in_float32(call_in_float32):
    points, labels = fit_cases.SEPARABLE_IN_FLOAT32["large constant feature"]
    model = fit(points, labels)
    assert call_in_float32(f"lambda points: list(map({model!r}.predict, points))", points) == labels


@pytest.mark.parametrize("name", fit_cases.SEPARABLE_IN_FLOAT32)
def test_fit_separates_a_separable_dataset(name, call_in_float32):
    points, labels = fit_cases.SEPARABLE_IN_FLOAT32[name]
    allowed_errors = [[]]
    if name == "timestamps":
        # MicroPython parses ten-digit floats inexactly, so pass ints. Pairs of timestamps round to
        # one float32, and the pair on either side of the threshold may be misclassified.
        points = [list(map(int, point)) for point in points]
        allowed_errors += [119, 120], [121, 122]
    predictions = call_in_float32(FIT_AND_PREDICT, (points, labels), points)
    assert [i for i, label in enumerate(labels) if predictions[i] != label] in allowed_errors


@pytest.mark.parametrize("input_count, function_count", fit_cases.THRESHOLD_FUNCTION_COUNTS.items())
def test_fit_converges_on_every_threshold_function(input_count, function_count, call_in_float32):
    function = "lambda vertices, truth_tables: [fit(vertices, y).converged for y in truth_tables]"
    converged = call_in_float32(function, *fit_cases.enumerate_threshold_functions(input_count))
    assert converged == [True] * function_count


@pytest.mark.parametrize("name", fit_cases.RULE_CASES)
def test_fit_recovers_a_linear_rule(name, call_in_float32):
    corrupted_points, labels, points = fit_cases.RULE_CASES[name].draw_samples(seed=0)
    predictions = call_in_float32(FIT_AND_PREDICT, (corrupted_points, labels), points)
    assert compute_balanced_accuracy(labels, predictions) >= fit_cases.MIN_BALANCED_ACCURACY


@pytest.mark.parametrize("name", fit_cases.HELD_OUT_CASES)
def test_fit_generalizes_to_held_out_samples(name, call_in_float32):
    case = fit_cases.HELD_OUT_CASES[name]
    accuracy = case.measure_accuracy(partial(call_in_float32, FIT_AND_PREDICT), max_trial_count=2)
    assert accuracy >= case.min_accuracy


@pytest.mark.parametrize("name", fit_cases.STREAM_CASES)
def test_learn_tracks_a_stream_of_raw_features(name, call_in_float32):
    training_set, phases = fit_cases.STREAM_CASES[name](Random(0))
    results = call_in_float32(
        "lambda *arguments: run_phases(perceptron, *arguments)",
        training_set,
        [(phase.stream, phase.test_set, phase.eta) for phase in phases],
        definitions=inspect.getsource(fit_cases.run_phases),
    )
    assert fit_cases.find_failed_phases(phases, results) == []
