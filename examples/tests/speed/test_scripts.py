"""Smoke tests of benchmark.py and accuracy.py, and the refit switch in benchmark.py."""

import re
import sys
from random import Random

import pytest

from perceptron import fit
from speed.benchmark import load_fit_without_refit
from speed.synthetic_datasets import DATASETS
from tests.programs import EXAMPLES_DIRECTORY, MODULE_PATH, get_output

CONSTANT_CLASSIFIER_SOURCE = """
from types import SimpleNamespace

def fit(points, labels):
    return SimpleNamespace(decision=lambda point: 1, learn=lambda point, label, eta: False)
"""


def run_without_packages(directory, script_name, *arguments):
    """Return the output of a script in speed/. The option -S hides the installed packages."""
    path = EXAMPLES_DIRECTORY / "speed" / script_name
    return get_output(directory, sys.executable, "-S", path, *arguments)


def test_benchmark_runs_without_third_party_baselines(tmp_path):
    # The script fails unless its inlined loop returns the same model as train_primal.
    output = run_without_packages(tmp_path, "benchmark.py", "--quick")
    assert "iris sepals, 100 x 2: 721 epochs, 1562 updates" in output
    assert len(re.findall(r"(?m)^ +inlined loop +\d", output)) == 5
    assert "scikit-learn" not in output
    assert "Peak memory" in output


def test_load_fit_without_refit_disables_the_refit_only_in_its_own_instance():
    dataset = DATASETS["frequent sentinel"].draw_training_set(Random(0))
    model = load_fit_without_refit(MODULE_PATH)(*dataset)
    # Only the refit estimates a spread that excludes the sentinel, 65535.
    assert model.scales[0][1] > 60_000
    assert fit(*dataset).scales[0][1] < 6000


def test_load_fit_without_refit_raises_if_the_function_was_renamed(tmp_path):
    path = tmp_path / MODULE_PATH.name
    path.write_text(MODULE_PATH.read_text().replace("_refit_if_better", "_renamed"))
    with pytest.raises(LookupError, match="has no _refit_if_better"):
        load_fit_without_refit(path)


def test_accuracy_scores_another_module_without_third_party_baselines(tmp_path):
    (tmp_path / "constant.py").write_text(CONSTANT_CLASSIFIER_SOURCE)
    output = run_without_packages(
        tmp_path, "accuracy.py", "--generated", "--seeds=1", "constant.py"
    )
    header, *rows = (line.split(" | ") for line in output.splitlines())
    assert header == ["synthetic dataset", "perceptron", "constant.py"]
    scores = {name: list(map(float, cells)) for name, *cells in rows}
    for name in "frequent sentinel", "learn, eta 100: abrupt drift":
        perceptron_accuracy, constant_accuracy = scores[name]
        assert perceptron_accuracy > 0.97
        assert constant_accuracy < 0.8
