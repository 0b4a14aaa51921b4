"""The output and pictures of textbook.py, iris.py and xor.py, run as a user would run them."""

import functools
import re
import sys
from ast import literal_eval
from xml.etree import ElementTree

import pytest

from iris_data import load_iris
from perceptron import seeded, train_dual, train_primal
from tests.programs import EXAMPLES_DIRECTORY, get_output

PICTURES_DIRECTORY = EXAMPLES_DIRECTORY / "pictures"

# The textbook's tables 2.1 and 2.2. It numbers the points from 1.
POINTS, LABELS = {1: (3, 3), 2: (4, 3), 3: (1, 1)}, {1: 1, 2: 1, 3: -1}
SELECTED_POINTS = [1, 3, 3, 3, 1, 3, 3]
WEIGHTS = [(3, 3), (2, 2), (1, 1), (0, 0), (3, 3), (2, 2), (1, 1)]
ALPHAS = [(1, 0, 0), (1, 0, 1), (1, 0, 2), (1, 0, 3), (2, 0, 3), (2, 0, 4), (2, 0, 5)]
BIASES = [1, 0, -1, -2, -1, -2, -3]


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("examples")


@pytest.fixture(scope="module")
def run_example(output_directory):
    """Return a function that runs a program once, and returns its output with single spaces."""

    @functools.cache
    def run_example(name):  # -S hides the installed packages.
        output = get_output(output_directory, sys.executable, "-S", EXAMPLES_DIRECTORY / name)
        return re.sub(" +", " ", output)

    return run_example


def parse_table_columns(output, title):
    """Return the columns of the table of updates under title, as lists of numbers or tuples."""
    table = output.split(title)[1].split("\n\n")[0]
    rows = [re.findall(r"\(.*?\)|-?\d+", row) for row in re.findall(r"(?m)^ \d+ x(.*)", table)]
    return [list(map(literal_eval, column)) for column in zip(*rows, strict=True)]


# ---- textbook.py


def test_textbook_prints_the_primal_table(run_example):
    columns = parse_table_columns(run_example("textbook.py"), "Table 2.1")
    assert columns[:3] == [SELECTED_POINTS, WEIGHTS, BIASES]


def test_textbook_prints_the_loss_after_each_update(run_example):
    losses = parse_table_columns(run_example("textbook.py"), "Table 2.1")[3]
    # At w = 0 and b = -2, x1 and x2 each contribute 2. In every other state only x3 = (1, 1) can be
    # a mistake, and it contributes w1 + w2 + b.
    assert losses == [7, 4, 1, 4, 5, 2, 0]


def test_textbook_shows_that_each_update_is_the_negative_gradient(run_example):
    *_, gradients, changes = parse_table_columns(run_example("textbook.py"), "Table 2.1")
    # The gradient of -y (w.x + b) with respect to (w, b) is -y (x, 1).
    expected = [tuple(-LABELS[i] * value for value in (*POINTS[i], 1)) for i in SELECTED_POINTS]
    assert gradients == expected
    assert changes == [tuple(-value for value in gradient) for gradient in expected]


def test_textbook_prints_the_gram_matrix_and_the_dual_table(run_example):
    output = run_example("textbook.py")
    assert " 18 21 6\n 21 25 7\n 6 7 2\n" in output
    assert parse_table_columns(output, "Table 2.2") == [SELECTED_POINTS, ALPHAS, BIASES]


def test_textbook_shows_that_the_run_depends_on_order_and_initial_state(run_example):
    output = run_example("textbook.py")
    assert "w = [2, 1], b = -5 after 11 updates" in output
    assert "w = [1, 1], b = -3 after 9 updates" in output


def test_textbook_prints_the_novikoff_bound(run_example):
    # R^2 = |(4, 3, 1)|^2 = 26. For the separator (1, 1, -4), 1 / gamma^2 = 18 / 2^2.
    assert "26 x 4.5 = 117, actual 7" in run_example("textbook.py")


def test_textbook_draws_one_frame_per_update(run_example, output_directory):
    assert "Wrote textbook.svg" in run_example("textbook.py")
    picture = (output_directory / "textbook.svg").read_text()
    expected_captions = [f"w = {w}, b = {b}" for w, b in zip(WEIGHTS, BIASES, strict=True)]
    assert re.findall(r"w = \([^<]*", picture) == expected_captions
    root = ElementTree.fromstring(picture)
    assert len(root.findall("{*}line")) == 6  # After update 4, w is 0.
    assert len(root.findall("{*}circle")) == 6 + 1  # Updates 2 to 7, and the legend.


@pytest.mark.parametrize("name", ["textbook", "iris"])
def test_picture_in_the_manual_is_current(name, run_example, output_directory):
    file_name = f"{name}.svg"
    assert f"Wrote {file_name}" in run_example(f"{name}.py")
    expected = (PICTURES_DIRECTORY / file_name).read_text()
    assert (output_directory / file_name).read_text() == expected


# ---- iris.py


def test_iris_reports_updates_and_time_of_both_forms_for_each_seed(run_example):
    output = run_example("iris.py")
    dataset = load_iris("setosa", "versicolor", feature_count=2)
    assert re.findall(r"(?m)^ (\d) (primal|dual) (\d+) \d+\.\d ms$", output) == [
        (str(seed), form, str(train(*dataset, choose=seeded(seed)).updates))
        for seed in range(3)
        for form, train in [("primal", train_primal), ("dual", train_dual)]
    ]
    assert "the dual is\nfaster only if" in output


def test_iris_shows_that_the_forms_diverge_only_in_floats(run_example):
    assert re.findall(r"(\w+) (primal|dual) (\d+) .* 100 of 100", run_example("iris.py")) == [
        ("floats", "primal", "1562"),
        ("floats", "dual", "1518"),
        ("Fractions", "primal", "1518"),
        ("Fractions", "dual", "1518"),
    ]


def test_iris_shows_fit_on_separable_and_inseparable_species(run_example):
    separable, inseparable = run_example("iris.py").split("Versicolor against virginica")
    assert "converged=True" in separable
    assert "NotConverged: " in inseparable
    assert int(re.search(r"(\d+) of 50 held-out samples", inseparable)[1]) >= 45


# ---- xor.py


def test_xor_detects_a_cycle_in_the_primal_form(run_example):
    assert "The state after 4 updates is the state after 0." in run_example("xor.py")


def test_xor_finds_the_common_point_of_the_convex_hulls(run_example):
    output = run_example("xor.py").split("Exercise 2.3")[1]
    assert "alpha = [1, 1, 1, 1], w = [0, 0], b = 0" in output
    # The hulls are the two diagonals of the unit square.
    assert "class 0: (0.5, 0.5)\n class 1: (0.5, 0.5)\n" in output


def test_xor_is_separated_by_both_kernels(run_example):
    output = run_example("xor.py")
    assert "polynomial: alpha = [8, 6, 6, 5], b = -1" in output
    assert output.count("predicts [0, 1, 1, 0]") == 2


@pytest.mark.parametrize("file_name", ["xor_polynomial.svg", "xor_rbf.svg"])
def test_xor_draws_a_decision_region_for_each_class(file_name, run_example, output_directory):
    assert f"Wrote {file_name}" in run_example("xor.py")
    regions = ElementTree.parse(output_directory / file_name).findall("{*}path[@opacity]")
    assert [bool(region.get("d")) for region in regions] == [True, True]
