"""replay.py reports its results, and passes on other interpreters and on modified modules."""

import shutil
import sys
from pathlib import Path

import pytest

from porting import replay
from tests.porting.cases import CASES
from tests.programs import (
    DEVICE_INTERPRETERS,
    EXAMPLES_DIRECTORY,
    FLOAT64_INTERPRETERS,
    MODULE_PATH,
    TEXTBOOK_PROGRAM,
    find_program,
    run_process,
    skip_unless_required,
)

REPLAY_PATH = Path(replay.__file__)
EXACT32_COUNT = sum(case["exact32"] for case in CASES)
FLOAT64_SUMMARY = f"{len(CASES)} passed, 0 failed, 0 skipped"
FLOAT32_SUMMARY = f"{EXACT32_COUNT} passed, 0 failed, {len(CASES) - EXACT32_COUNT} skipped"
TEXTBOOK_OUTPUT = "[1, 1]\n" * 2


@pytest.fixture
def replay_copy(tmp_path):
    """Copy the replay to tmp_path, so that it imports the copy of the module there."""
    for name in "replay.py", "vectors.json":
        shutil.copy(REPLAY_PATH.with_name(name), tmp_path)


def test_replay_reports_failed_case_and_exits_with_status_1(monkeypatch, capsys):
    failing_case = CASES[0] | {"expect": {"predictions": [99]}}
    monkeypatch.setattr(replay, "load_cases", lambda: [failing_case, CASES[1]])
    with pytest.raises(SystemExit) as raised:
        replay.main()
    assert raised.value.code == 1
    output = capsys.readouterr().out
    assert f"FAILED {failing_case['name']}" in output
    assert "1 passed, 1 failed" in output


def test_replay_runs_only_exact32_cases_without_float64(monkeypatch, capsys):
    monkeypatch.setattr(replay, "HAS_FLOAT64", False)
    replay.main()
    assert capsys.readouterr().out.startswith(FLOAT32_SUMMARY)


@pytest.mark.parametrize("interpreter", FLOAT64_INTERPRETERS)
def test_replay_passes_every_case_with_float64(interpreter, run_interpreter):
    assert run_interpreter(interpreter, REPLAY_PATH).startswith(FLOAT64_SUMMARY)


@pytest.mark.usefixtures("replay_copy")
def test_replay_passes_every_case_on_pyodide(run_interpreter, tmp_path):
    if run_process(tmp_path, find_program("node"), "-e", "require('pyodide')").returncode:
        skip_unless_required("no pyodide in NODE_PATH")
    script_path = Path(__file__).with_name("run_pyodide.cjs")
    assert run_interpreter("node", script_path, tmp_path).startswith(FLOAT64_SUMMARY)


@pytest.mark.usefixtures("replay_copy")
@pytest.mark.parametrize("interpreter", ["micropython-32", "micropython-30", "micropython-reduced"])
def test_replay_fits_documented_heap_with_mpy(interpreter, run_interpreter, compile_module):
    compile_module()
    for arguments in ["replay.py"], ["-c", "import replay; replay.main()"]:
        output = run_interpreter(interpreter, "-X", "heapsize=192K", *arguments)
        assert output.startswith(FLOAT32_SUMMARY)


# ---- The module with its last section deleted

TRUNCATED_MODULE_PROGRAM = """
from perceptron import *
import replay
assert "fit" not in globals() and not hasattr(replay.perceptron, "fit")
for case in replay.load_cases():
    if case["form"] != "fit" and "scales" not in case["options"].get("start", {}):
        print(replay.run_case(case) == case["expect"])
assert Model([1], -2, (0, 1), [(2, 1)]).predict([3]) == 1
"""


@pytest.mark.usefixtures("truncated_path", "replay_copy")
@pytest.mark.parametrize(
    "interpreter", [pytest.param(sys.executable, id="python"), *FLOAT64_INTERPRETERS]
)
def test_truncated_module_passes_cases_that_need_no_scales(interpreter, run_interpreter):
    results = run_interpreter(interpreter, "-c", TRUNCATED_MODULE_PROGRAM).split()
    assert len(results) > 80
    assert set(results) == {"True"}


@pytest.mark.usefixtures("truncated_path")
def test_truncated_module_fits_documented_heap(compile_module, run_with_heap):
    assert run_with_heap(100, "-c", TEXTBOOK_PROGRAM) == TEXTBOOK_OUTPUT
    compile_module()
    assert run_with_heap(24, "-c", TEXTBOOK_PROGRAM) == TEXTBOOK_OUTPUT


# ---- The module in a project that targets Python 3.15


@pytest.mark.usefixtures("replay_copy")
@pytest.mark.parametrize(
    "ruff_options", [(), ("--select", "ALL", "--unsafe-fixes")], ids=["default rules", "all rules"]
)
def test_module_stays_portable_after_host_project_runs_ruff(
    ruff_options, run_interpreter, tmp_path
):
    (tmp_path / "pyproject.toml").write_text('[project]\nrequires-python = ">=3.15"\n')
    for name in "multiclass.py", "species.py", "iris_data.py", "iris.csv":
        shutil.copy(EXAMPLES_DIRECTORY / name, tmp_path)
    vendored_names = "perceptron.py", "multiclass.py"
    run_interpreter("ruff", "check", "--quiet", "--fix-only", *ruff_options, *vendored_names)
    run_interpreter("ruff", "format", *vendored_names)
    assert (tmp_path / MODULE_PATH.name).read_text() != MODULE_PATH.read_text()
    for interpreter in FLOAT64_INTERPRETERS + DEVICE_INTERPRETERS:
        output = run_interpreter(interpreter, "-c", TEXTBOOK_PROGRAM + "import species")
        assert output.startswith(TEXTBOOK_OUTPUT + "Held-out samples classified correctly:")
    assert run_interpreter("micropython", "replay.py").startswith(FLOAT64_SUMMARY)
