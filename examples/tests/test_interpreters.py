"""The module and the device examples give the same results on every supported interpreter."""

import functools
import inspect
import re
import shutil
import sys

import pytest

from perceptron import Model
from tests.invalid_inputs import INVALID_CALLS, INVALID_DATASET_CALLS, SETUP_SOURCE
from tests.oracle import record_steps
from tests.programs import (
    DEVICE_INTERPRETERS,
    EXAMPLES_DIRECTORY,
    FLOAT64_INTERPRETERS,
    MODULE_PATH,
    get_output,
)

THIS_INTERPRETER = pytest.param(sys.executable, id="python")

# oracle.quadratic is not portable: it uses sum(), ** and zip(strict=).
PROLOGUE = """
from perceptron import *

def quadratic(u, v):
    return (dot(u, v) + 1) * (dot(u, v) + 1)
"""

# This prints floats as their bit patterns, because their repr differs between interpreters.
BIT_PATTERN_PROGRAM = f"""{PROLOGUE}
import struct
{inspect.getsource(record_steps)}

def get_bits(numbers):
    return [struct.unpack("<Q", struct.pack("<d", number))[0] for number in numbers]

def get_parameter_bits(model):
    return get_bits((getattr(model, "alpha", None) or model.weights) + [model.bias])

points = [[(i * i * 37 + k * 11 * i + k) % 61 / 10 - 3 for k in range(3)] for i in range(24)]
separable_labels = ["a" if x[0] + 2 * x[1] - x[2] > 0.45 else "b" for x in points]
noisy_labels = [i % 3 == 0 for i in range(24)]
forms = (train_primal, dict()), (train_dual, dict()), (train_dual, dict(kernel=quadratic))
for labels in separable_labels, noisy_labels:
    for choose in cyclic, first, worst, seeded(1), seeded(10**20):
        for train, form_options in forms:
            options = dict(form_options, eta=1 / 10, max_updates=300, best_effort=True)
            model, steps = record_steps(train, points, labels, choose=choose, **options)
            indices = [step[1] for step in steps]
            replayed_model = train(points, labels, choose=scripted(indices), **options)
            print(indices, model.converged, get_parameter_bits(model))
            print(get_bits(map(model.decision, points)), list(map(replayed_model.predict, points)))

model = Model([0, 0, 0], 0, ("a", "b"))
print([model.learn(x, label, 1 / 3) for x, label in zip(points, separable_labels)])
print(get_parameter_bits(model))
print([get_bits(row) for row in gram_matrix(points[:5])])
print(train_primal([bytes([200, 100]), (True, 200)], [True, False]))
print(train_dual([[2**70], [-1]], [1, 0]))

for count in 5, 150, 1700:
    points = [[i * i % 97 / 7, i * 31 % 101 * 1000, i == 3, 1e9 + i / 3] for i in range(count)]
    model = fit(points, [(x[0] + x[1] / 9000 > 9) != (x[1] % 7 == 1) for x in points])
    print(get_parameter_bits(model), model.updates, model.converged)
    print([model.learn(x, x[0] > 7) for x in points[:20]], get_parameter_bits(model))

# With 70 features, the covariance has two blocks.
points = [[(i + k) * i * (7 + k) % 997 / 100 for k in range(70)] for i in range(90)]
print(get_parameter_bits(fit(points, [x[0] > x[33] for x in points])))

# Both of these datasets trigger a refit.
correlated_points = [
    [i * i % 31 + (i + k) * k * 7 % 11 / 9 + i % 2 * (k % 2 - 0.5) for k in range(150)]
    for i in range(20)
]
sentinel_points = [[65535 if i % 3 == 0 else i * 37 % 101 / 3, i * i % 13] for i in range(90)]
sentinel_labels = [x[0] > 20 for x in sentinel_points]
for points, labels in (correlated_points, [0, 1] * 10), (sentinel_points, sentinel_labels):
    model = fit(points, labels)
    print(get_parameter_bits(model), model.converged, list(map(get_bits, model.scales)))
    print([model.learn(x, labels[0], 100) for x in points], get_parameter_bits(model))
"""

INVALID_CALL_PROGRAM = f"""
from perceptron import fit, train_dual, train_primal
calls = {[(source, message) for source, _, message in INVALID_CALLS]!a}
for train in train_primal, train_dual, fit:
    namespace = dict(train=train)
    exec({SETUP_SOURCE!a}, namespace)
    for source, message in calls[: {len(INVALID_DATASET_CALLS)}] if train is fit else calls:
        try:
            print(source, "returned", eval(source, namespace))
        except Exception as error:
            print(source, type(error).__name__, message in str(error))
"""

# The output of this does not depend on the precision of floats.
PUBLIC_API_PROGRAM = f"""{PROLOGUE}
points, labels = [[3, 3], [4, 3], [1, 1]], ["yes", "yes", "no"]
print(validate_dataset(iter(points), iter(labels)), gram_matrix(points))
for choose in cyclic, first, worst, scripted([0, 2, 2, 2, 0, 2, 2]):
    for train in train_primal, train_dual:
        print(train(points, labels, choose=choose).weights)
try:
    train_primal(points, labels, max_updates=3)
except NotConverged as error:
    print(error, train_primal(points, labels, start=error.model))

points, labels = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
model = train_dual(points, labels, kernel=quadratic)
print(model.alpha, hasattr(model, "weights"), list(map(model.predict, points)))
print(train_primal(points, labels, best_effort=True, max_updates=4))

model = fit([[98000 + 90 * i, i % 7] for i in range(50)], [i > 30 for i in range(50)])
print(model.converged, model.predict([99000, 1]), model.learn([102000.0, 2], False))

from array import array
for convert in bytes, bytearray, lambda point: array("h", point):
    points, labels = list(map(convert, [[3, 3], [4, 3], [1, 1]])), [1, 1, 0]
    model = train_primal(points, labels)
    print(model, train_dual(points, labels), model.learn(points[0], 0), model.decision(points[1]))
    print(fit(points, labels).predict(points[0]), dot(points[0], points[1]), gram_matrix(points))
    print(validate_dataset(points, labels)[0][0] is points[0])
print(DualModel([[1, 2]], [3], 4, dot).weights, DualModel([[1]], [2], 0, quadratic).decision([3]))
"""

SEEDED_PROGRAM = """
from perceptron import seeded
try:
    seeded(1)
except NotImplementedError as error:
    print(error)
"""

# This prints the result of loading each prefix of a temporary file, and then the saved model. Its
# labels contain "}", so that some proper prefixes end as a complete JSON object does.
TRUNCATION_PROGRAM = """
import os
from on_device import MODEL_FILE, TEMPORARY_FILE, Model, load_model, save_model
model = Model([2.5, 0.125], -90.5, ("a}", "b}"), [(25.0, 7.0), (1177.0, 611.0)])
save_model(model)
with open(MODEL_FILE) as file:
    text = file.read()
os.remove(MODEL_FILE)
for length in range(len(text) + 1):
    with open(TEMPORARY_FILE, "w") as file:
        file.write(text[:length])
    print(load_model())
print(model)
"""


@functools.cache
def get_expected_output(*arguments):
    """Return the output of this Python, run with arguments in the module's directory."""
    return get_output(MODULE_PATH.parent, sys.executable, *arguments)


@pytest.mark.parametrize("interpreter", FLOAT64_INTERPRETERS)
@pytest.mark.parametrize(
    "program", [BIT_PATTERN_PROGRAM, INVALID_CALL_PROGRAM], ids=["results", "errors"]
)
def test_module_matches_cpython_exactly_on_float64_interpreters(
    interpreter, program, run_interpreter
):
    # In MicroPython's default heap, fragmentation would determine whether the program fits.
    options = ["-X", "heapsize=16M"] if interpreter == "micropython" else []
    output = run_interpreter(interpreter, *options, "-c", program)
    assert output == get_expected_output("-c", program) != ""


@pytest.mark.parametrize("interpreter", DEVICE_INTERPRETERS)
def test_public_api_matches_cpython_on_device_builds(interpreter, run_interpreter):
    output = run_interpreter(interpreter, "-c", PUBLIC_API_PROGRAM)
    assert output == get_expected_output("-c", PUBLIC_API_PROGRAM) != ""


def test_seeded_matches_cpython_on_a_reduced_build(run_interpreter):
    program = (
        PROLOGUE + "print(train_primal([[3, 3], [4, 3], [1, 1]], [1, 1, 0], choose=seeded(1)))"
    )
    output = run_interpreter("micropython-reduced", "-c", program)
    assert output == get_expected_output("-c", program) != ""


def test_seeded_reports_that_it_requires_long_ints(run_interpreter):
    assert "long ints" in run_interpreter("micropython-small", "-c", SEEDED_PROGRAM)


@pytest.mark.parametrize("interpreter", DEVICE_INTERPRETERS)
def test_multiclass_accuracy_matches_cpython_on_device_builds(interpreter, run_interpreter):
    path = EXAMPLES_DIRECTORY / "species.py"
    accuracy_line = run_interpreter(interpreter, path).splitlines()[0]
    assert accuracy_line == get_expected_output(path).splitlines()[0]


def parse_model(line, prefix):
    assert line.startswith(prefix)
    return eval(line.removeprefix(prefix), {"Model": Model})


@pytest.mark.parametrize(
    "interpreter", [THIS_INTERPRETER, *FLOAT64_INTERPRETERS, *DEVICE_INTERPRETERS]
)
def test_on_device_learns_and_resumes_from_the_saved_model(interpreter, run_interpreter):
    path = EXAMPLES_DIRECTORY / "on_device.py"
    first_output, second_output = (run_interpreter(interpreter, path) for _ in range(2))
    mistake_counts = list(map(int, re.findall(r"(\d+) mistakes", first_output + second_output)))
    assert mistake_counts[0] > 50
    assert max(mistake_counts[4:]) <= 10

    saved = parse_model(first_output.splitlines()[-1], "Final ")
    loaded = parse_model(second_output.splitlines()[0], "Loaded ")
    assert [*loaded.weights, loaded.bias] == pytest.approx([*saved.weights, saved.bias], rel=1e-5)
    assert loaded.scales == [(25, 7.7), (1240, 620)]


@pytest.mark.parametrize("interpreter", [THIS_INTERPRETER, "micropython", "micropython-32"])
def test_on_device_ignores_a_temporary_file_truncated_at_any_byte(
    interpreter, run_interpreter, tmp_path
):
    shutil.copy(EXAMPLES_DIRECTORY / "on_device.py", tmp_path)
    output = run_interpreter(interpreter, "-c", TRUNCATION_PROGRAM)
    *truncated_results, complete_result, saved_model = output.splitlines()
    assert len(truncated_results) > 100
    assert set(truncated_results) == {"None"}
    assert complete_result == saved_model
