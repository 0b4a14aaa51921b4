"""The module of --standalone behaves as model.py does, on each interpreter, without other files."""

import itertools
import math
import random
import sys
from pathlib import Path

import pytest

from csv_to_model.export.python_module import generate_module, generate_standalone_module
from perceptron import Model
from tests.csv_to_model.helpers import CLEAN_CSV, format_dataset, generate_clusters, make_dataset
from tests.programs import DEVICE_INTERPRETERS, FLOAT64_INTERPRETERS, find_program, get_output

with_each_interpreter = pytest.mark.parametrize(
    "name", [sys.executable, *FLOAT64_INTERPRETERS, *DEVICE_INTERPRETERS]
)

# This prints the results of model.py, and then those of standalone.py.
COMPARISON_PROGRAM = """
import model, standalone
nan, inf = float("nan"), float("inf")

def call(function, point):
    try:
        return function(point)
    except ValueError:
        return "ValueError"

points = %s
for module in model, standalone:
    print([(call(module.predict, p), call(module.familiar, p)) for p in points], module.COLUMNS)
"""


def write_modules(class_count, points, draw_number):
    """Write both modules for random models, whose votes are often tied or cyclic."""
    labels, width = [f"c{i}" for i in range(class_count)], len(points[0])
    models = [
        Model([draw_number() for _ in range(width)], draw_number(), pair)
        for pair in itertools.combinations(sorted(labels), 2)
    ]
    dataset = make_dataset([f"x{k}" for k in range(width)], points[:2], labels)
    Path("model.py").write_text(generate_module(dataset, models))
    Path("standalone.py").write_text(generate_standalone_module(dataset, models))
    return models


def compare_modules(run_interpreter, name, points):
    """Assert that both modules give the same results for points, and return those as text."""
    Path("main.py").write_text(COMPARISON_PROGRAM % points)
    expected, actual = run_interpreter(name, "main.py").splitlines()
    assert actual == expected
    return actual


@with_each_interpreter
@pytest.mark.parametrize("class_count", [2, 5, 12])
def test_ties_and_cyclic_votes_match(name, class_count, run_interpreter):
    rng = random.Random(class_count)
    points = [[rng.randint(-2, 2) for _ in range(3)] for _ in range(200)]
    write_modules(class_count, points, lambda: float(rng.randint(-2, 2)))
    results = compare_modules(run_interpreter, name, points)
    assert all(text in results for text in ("'c0'", "'c1'", "True", "False"))


@with_each_interpreter
def test_points_within_rounding_error_of_the_boundary_match(name, run_interpreter):
    """MicroPython does not round a float literal correctly, so binary weights would fail this."""
    rng = random.Random(0)
    [model] = write_modules(2, [[0] * 8, [1] * 8], rng.gauss)
    *weights, last_weight = model.weights
    points = [[rng.gauss() for _ in weights] for _ in range(300)]
    points = [[*x, -(math.sumprod(weights, x) + model.bias) / last_weight] for x in points]
    results = compare_modules(run_interpreter, name, points)
    assert "'c0'" in results and "'c1'" in results


@with_each_interpreter
def test_invalid_points_raise_alike(name, run_interpreter):
    write_modules(3, [[0, 0], [1, 1]], float)  # Even a weight of 0 must not hide infinity.
    points = [[math.nan, 0], [0, math.inf], [-math.inf, math.inf], [], [1], [1, 2, 3]]
    results = compare_modules(run_interpreter, name, points)
    assert results.count("('ValueError', False)") == 3
    assert results.count("('ValueError', 'ValueError')") == 3


@pytest.mark.parametrize("class_count, width", [(40, 2), (3, 1000)])
def test_large_models_match(class_count, width, run_interpreter):
    rng = random.Random(0)
    points = [[rng.gauss() for _ in range(width)] for _ in range(20)]
    write_modules(class_count, points, rng.gauss)
    assert "ValueError" not in compare_modules(run_interpreter, sys.executable, points)


def test_module_runs_alone_in_the_documented_heap(convert_csv, run_with_heap):
    points, labels = generate_clusters(6, 16, 20)
    convert_csv(format_dataset([f"channel{k}" for k in range(16)], points, labels), "--standalone")
    Path("perceptron.py").unlink()
    program = f"import model; print(model.predict({points[-1]}), hasattr(model, 'learn'))"
    assert run_with_heap(14, "-c", program) == "5 False\n"


def test_default_output_points_to_the_option(convert_csv):
    assert convert_csv(CLEAN_CSV).stdout.endswith("pass --standalone\n")


def test_module_passes_the_default_ruff_rules(convert_csv):
    convert_csv(CLEAN_CSV, "--standalone")
    assert "passed" in get_output(".", find_program("ruff"), "check", "--isolated", "model.py")
