"""The generated model.py, on CPython and on the other interpreters."""

import math
import runpy
import sys
import textwrap

import pytest

from iris_data import SPECIES, load_iris
from tests.csv_to_model.helpers import format_csv, get_manual_snippet, load_module
from tests.programs import (
    DEVICE_INTERPRETERS,
    EXAMPLES_DIRECTORY,
    SAVED_DIRECTORY,
    find_program,
    get_output,
)


@pytest.fixture
def iris_module(run_cli):
    assert run_cli(EXAMPLES_DIRECTORY / "iris.csv", "--label", "species").stderr == ""


@pytest.mark.parametrize("name", ["python3.8", "pypy3", *DEVICE_INTERPRETERS])
def test_module_predicts_alike_on_other_interpreters(name, iris_module, run_interpreter):
    points, labels = load_iris(*SPECIES)
    program = f"""from model import *
for point in {points}: print(predict(point) if familiar(point) else "?")
print(familiar([5, 3, 1, -127]))"""
    *predictions, is_familiar = run_interpreter(name, "-c", program).split()
    assert predictions == list(map(load_module()["predict"], points))
    assert sum(map(str.__eq__, predictions, labels, strict=True)) >= 144 and is_familiar == "False"


@pytest.mark.parametrize("name", [sys.executable, "micropython-32"])
def test_module_learns_and_is_saved_by_the_manual_recipe(name, iris_module, run_interpreter):
    save, load = get_manual_snippet("json.dump"), get_manual_snippet("json.load")
    setup, query = "import model\npoint = [6, 2.7, 5.1, 1.6]\n", "print(model.predict(point))\n"
    for label in "versicolor", "virginica":
        update = f"while model.learn(point, {label!r}): pass\n"
        assert run_interpreter(name, "-c", setup + update + query + save) == label + "\n"
        assert run_interpreter(name, "-c", setup + load + query) == label + "\n"


@pytest.mark.parametrize("name", [sys.executable, "micropython", "micropython-32"])
def test_manual_recipe_rejects_every_truncation_of_its_file(name, iris_module, run_interpreter):
    load = textwrap.indent(get_manual_snippet("json.load"), " " * 8)
    program = f"""{get_manual_snippet("json.dump")}
with open("learnt.json") as file:
    saved = file.read()
for length in range(len(saved) + 1):
    with open("learnt.json", "w") as file:
        file.write(saved[:length])
    try:
{load}
        print(len(saved) - length)
    except ValueError:
        assert len(model.MODELS) == 3
"""
    assert run_interpreter(name, "-c", program) == "0\n"


@pytest.mark.parametrize("name", [sys.executable, "micropython-32"])
def test_module_in_a_package_imports_its_sibling(name, iris_module, run_interpreter, tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / "__init__.py").touch()
    for file in "model.py", "perceptron.py":
        (tmp_path / file).move_into(tmp_path / "app")
    program = "from app import model; print(model.predict(iter([5, 3, 1, 0.2])))"
    assert run_interpreter(name, "-c", program) == "setosa\n"


def test_manual_call_checks_familiar_first(convert_csv, run_interpreter):
    convert_csv("t,rh,fan\n15,30,off\n35,80,on\n")
    call = get_manual_snippet("model.familiar")
    assert run_interpreter("micropython-32", "-c", call) == "off\n"
    output = run_interpreter("micropython-32", "-c", call.replace("20.5", "-127"))
    assert output == "check the sensors\n"


def test_module_fits_the_documented_heap(iris_module, compile_module, run_with_heap):
    compile_module()
    program = "import model; print(model.predict([5, 3, 1, 0.2]))"
    assert run_with_heap(34, "-c", program) == "setosa\n"


@pytest.mark.parametrize("target", ["py38", "py315"])
def test_module_passes_the_default_ruff_rules(target, iris_module, tmp_path):
    command = find_program("ruff"), "check", "--isolated", "--ignore-noqa", "--target-version"
    assert "All checks passed" in get_output(tmp_path, *command, target, "model.py")


def test_familiar_accepts_half_of_the_range_on_each_side(convert_csv, tmp_path):
    convert_csv("t,volts,fan\n15,3.3,off\n20,3.3,off\n35,3.3,on\n")
    familiar = load_module()["familiar"]
    assert [t for t in (-127, 4.9, 5, 37, 45, 45.1, math.nan) if familiar([t, 3.3])] == [5, 37, 45]
    assert not familiar([20, 3.4])
    assert "'t': 15 to 35 in training" in (tmp_path / "model.py").read_text()
    for point in [20], [20, 3.3, 1]:
        with pytest.raises(ValueError, match="one value for each"):
            familiar(point)


@pytest.mark.parametrize("options", [[], ["--standalone"]])
def test_module_escapes_names_and_labels(options, convert_csv):
    name, labels = 'a "b "  #\n{c}$models\\', ["it's\n'''", '"""); raise SystemExit  # é']
    rows = [[name, "fan"], *([i, labels[i > 4]] for i in range(10))]
    assert convert_csv(format_csv(rows), *options).stderr == ""
    module = load_module()
    assert (module["COLUMNS"], [module["predict"]([i]) for i in (0, 9)]) == ([name], labels)


@pytest.mark.parametrize("release", ["1.1.0", "2.0.0", "2.1.0"])
def test_module_from_an_earlier_release_predicts(release):
    predict = runpy.run_path(SAVED_DIRECTORY / release / "iris_model.txt")["predict"]
    assert [predict(point) for point in load_iris(*SPECIES)[0][::50]] == list(SPECIES)
