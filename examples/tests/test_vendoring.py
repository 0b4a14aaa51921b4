"""The files that users copy into their own projects work there, away from this repository."""

import shutil
import sys

import pytest

from tests.programs import (
    DEVICE_INTERPRETERS,
    EXAMPLES_DIRECTORY,
    FLOAT64_INTERPRETERS,
    MODULE_PATH,
    find_program,
    get_output,
)

# Each template takes the package's prefix, and prints True if the file works with its sibling.
PROGRAM_TEMPLATES = {
    "multiclass": """
from {0}multiclass import OneVsOne
from {0}perceptron import Model
classifier = OneVsOne([[12], [21], [30]], ["cold", "mild", "hot"])
print(type(classifier.models[0]) is Model and classifier.predict(iter([21])) == "mild")
""",
    "plot": """
from {0}perceptron import Model
from {0}plot import svg
print("<line" in svg([[0, 0], [2, 2]], ["a", "b"], line=Model([1, 1], -2)))
""",
}


@pytest.fixture
def host_directory(tmp_path):
    """Return a project that has the library in its package app._vendor."""
    vendor_directory = tmp_path / "app" / "_vendor"
    vendor_directory.mkdir(parents=True)
    for directory in vendor_directory, vendor_directory.parent:
        (directory / "__init__.py").touch()
    for path in MODULE_PATH, EXAMPLES_DIRECTORY / "multiclass.py", EXAMPLES_DIRECTORY / "plot.py":
        shutil.copy(path, vendor_directory)
    return tmp_path


def test_module_tests_are_collected_with_only_the_module(tmp_path):
    for path in MODULE_PATH, MODULE_PATH.with_name("test_perceptron.py"):
        shutil.copy(path, tmp_path)
    output = get_output(tmp_path, sys.executable, "-m", "pytest", "--collect-only", "-q")
    assert " tests collected" in output


@pytest.mark.parametrize("name", PROGRAM_TEMPLATES)
def test_top_level_copy_needs_only_the_module(name, tmp_path):
    for path in MODULE_PATH, EXAMPLES_DIRECTORY / f"{name}.py":
        shutil.copy(path, tmp_path)
    program = PROGRAM_TEMPLATES[name].format("")
    assert get_output(tmp_path, sys.executable, "-S", "-c", program) == "True\n"


@pytest.mark.parametrize(
    "name, interpreter",
    [
        pytest.param("plot", sys.executable, id="plot-python"),
        pytest.param("multiclass", sys.executable, id="multiclass-python"),
        *(("multiclass", name) for name in FLOAT64_INTERPRETERS + DEVICE_INTERPRETERS),
    ],
)
def test_copy_in_a_package_imports_the_sibling_module(name, interpreter, host_directory):
    (host_directory / "perceptron.py").write_text("print('imported the top-level decoy')\n")
    program = PROGRAM_TEMPLATES[name].format("app._vendor.")
    assert get_output(host_directory, find_program(interpreter), "-c", program) == "True\n"


def test_copy_in_a_package_passes_mypy(host_directory):
    assert get_output(host_directory, find_program("mypy"), "--strict", "app").startswith("Success")


# ---- The module with its last section deleted


@pytest.fixture
def truncated_module(truncated_path):
    """Return the names that the truncated module defines."""
    namespace = {"__name__": "perceptron"}
    exec(truncated_path.read_text(), namespace)
    return namespace


def test_truncated_module_passes_ruff(truncated_path):
    command = find_program("ruff"), "check", "--ignore-noqa"
    shutil.copy(MODULE_PATH.with_name("pyproject.toml"), truncated_path.parent)
    assert get_output(truncated_path.parent, *command, truncated_path) == "All checks passed!\n"


def test_truncated_module_passes_mypy(truncated_path):
    output = get_output(truncated_path.parent, find_program("mypy"), "--strict", truncated_path)
    assert output.startswith("Success")


def test_truncated_module_exports_only_names_that_it_defines(truncated_module):
    assert "fit" not in truncated_module
    assert set(truncated_module["__all__"]) <= set(truncated_module)


def test_truncated_module_predicts_with_scales_but_raises_in_learn(truncated_module):
    model = truncated_module["Model"]([1], -2, ("off", "on"), [(2, 1)])
    assert model.predict([3]) == "on"
    with pytest.raises(NotImplementedError, match="learn with scales requires .* last section"):
        model.learn([3], "off")


@pytest.mark.parametrize("name", ["train_primal", "train_dual"])
def test_truncated_module_does_not_recommend_fit(name, truncated_module):
    with pytest.raises(truncated_module["NotConverged"], match="increase max_updates") as error:
        truncated_module[name]([[0], [1], [2]], [0, 1, 0], max_updates=4)
    assert "fit" not in str(error.value)
