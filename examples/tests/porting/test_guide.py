"""The porting guide's listings, names and check values agree with the vectors and the module."""

import re

import pytest

from perceptron import seeded
from tests import oracle
from tests.porting.cases import CASES_BY_NAME, parametrize_cases
from tests.programs import EXAMPLES_DIRECTORY, MODULE_PATH, read_code_blocks

GUIDE_PATH = EXAMPLES_DIRECTORY / "porting" / "README.md"
GUIDE = GUIDE_PATH.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def port():
    """Return the names that the Python listings of levels 1 and 2 define."""
    namespace = {}
    for listing in read_code_blocks(GUIDE_PATH, "python"):
        exec(listing, namespace)
    return namespace


def evaluate_probes(port, w, b, classes, probes):
    return {
        "decisions": [port["decision"](w, b, x) for x in probes],
        "predictions": [port["predict"](w, b, classes, x) for x in probes],
    }


@parametrize_cases(lambda case: case["level"] == 1)
def test_level_1_listing_passes_vector(case, port):
    model = case["options"]["start"]
    w, b, classes = model["weights"], model["bias"], model["classes"]
    assert evaluate_probes(port, w, b, classes, case["probes"]) == case["expect"]


@parametrize_cases(lambda case: case["level"] == 2)
def test_level_2_listing_passes_vector(case, port):
    result = port[f"train_{case['form']}"](case["points"], case["labels"], **case["options"])
    if not result["converged"]:
        result["failure"] = "not_converged"
    if "probes" in case:
        classes = sorted(set(case["labels"]))
        result |= evaluate_probes(port, result["weights"], result["bias"], classes, case["probes"])
    assert result == case["expect"]


def test_guide_cites_only_existing_cases():
    cited_names = set(re.findall(r"`([a-z0-9]+(?:-[a-z0-9.]+)+)`", GUIDE))
    assert cited_names
    assert cited_names <= set(CASES_BY_NAME)


def test_guide_names_its_functions_after_those_of_the_module():
    guide_names = set(re.findall(r"^    (\w+)\([\w, ]*\)(?::| =)", GUIDE, re.MULTILINE))
    module_names = set(re.findall(r"def _?(\w+)", MODULE_PATH.read_text()))
    # In the module, choose is a parameter, and update is inlined in each training loop.
    assert guide_names - module_names == {"choose", "update"}


def test_guide_has_correct_check_values_for_seeded():
    rows = re.findall(r"^\| (\d+) \| (\d+) \| (\d+) \| ([\d ]+) \|$", GUIDE, re.MULTILINE)
    assert rows
    for *numbers, expected_order in rows:
        seed, initial_draw, next_draw = map(int, numbers)
        order = []
        seeded(seed)(lambda i, order=order: order.append(i) or 1, 8, -1)
        assert order == list(map(int, expected_order.split()))
        assert initial_draw * oracle.MINSTD_MULTIPLIER % oracle.MINSTD_MODULUS == next_draw
        assert next_draw % 8 == order[0]
