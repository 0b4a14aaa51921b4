"""The command as a process: its launcher, workers, pipes, signals and memory."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from csv_to_model.evaluation.worker_pool import compute_worker_count
from speed.command import measure_command
from tests.csv_to_model.helpers import (
    CLEAN_CSV,
    LAUNCHER_PATH,
    assert_rejected,
    format_dataset,
    generate_clusters,
    make_dataset,
)
from tests.programs import EXAMPLES_DIRECTORY, MODULE_PATH, get_output, requires_posix, run_process

ARGUMENTS = "data.csv", "--label", "fan"
COMMAND = sys.executable, LAUNCHER_PATH, *ARGUMENTS


@pytest.fixture
def parallel_job(write_files, monkeypatch):
    """Write a data.csv that is large enough for two workers."""
    monkeypatch.setenv("PYTHON_CPU_COUNT", "2")
    write_files({"data.csv": format_dataset("abcdefgh", *generate_clusters(2, 8, 1000))})


@pytest.mark.parametrize("flag", ["-I", "-S"])
def test_launcher_runs_without_site_packages_or_script_path(flag, parallel_job):
    command = sys.executable, flag, "-Xcpu_count=2", LAUNCHER_PATH, *ARGUMENTS
    assert "Wrote model.py" in get_output(".", *command)


def test_workers_ignore_models_named_like_modules(parallel_job, convert_csv):
    content = Path("data.csv").read_text()
    for name in "signal.py", "heapq.py", "multiclass.py":
        assert convert_csv(CLEAN_CSV, "--out", name).stderr == ""
    Path("data.csv").write_text(content)
    assert "Wrote signal.py" in get_output(".", *COMMAND, "--out", "signal.py")


def test_copied_command_runs_and_protects_its_module_path(parallel_job):
    for name in "from_csv.py", "multiclass.py", "csv_to_model":
        (EXAMPLES_DIRECTORY / name).copy_into(".")
    MODULE_PATH.copy_into(".")
    command = sys.executable, "-S", "from_csv.py", *ARGUMENTS
    assert_rejected(run_process(".", *command, "--out", "signal.py"), "another --out")
    assert "Wrote model.py" in get_output(".", *command)


def test_worker_error_is_one_line_that_names_the_column(convert_csv, monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    points, labels = generate_clusters(2, 8, 1000)
    points = [[*point, point[0] * 1e-320] for point in points]
    result = convert_csv(format_dataset("abcdefghi", points, labels))
    assert_rejected(result, "error: column 'i' is too large or small")


@requires_posix
def test_input_pipe_is_read_up_to_the_size_limit():
    command = sys.executable, LAUNCHER_PATH, "/dev/stdin", "--label", "fan"
    for content, message in (CLEAN_CSV, "all 30 rows"), (CLEAN_CSV * 300_000, "more than 100 MB"):
        result = subprocess.run(command, input=content.encode(), capture_output=True)
        assert message.encode() in result.stdout + result.stderr


def test_closed_output_pipe_ends_the_command_quietly(write_files):
    write_files({"data.csv": CLEAN_CSV})
    with subprocess.Popen(COMMAND, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


@requires_posix
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_signal_ends_a_long_run_without_traceback_or_files(signal_number, write_files, tmp_path):
    write_files({"data.csv": format_dataset("abcdefgh", *generate_clusters(40, 8, 10))})
    reader, terminal = os.openpty()
    environment = os.environ | {"TMPDIR": str(tmp_path), "PYTHON_CPU_COUNT": "4"}
    process = subprocess.Popen(
        COMMAND, env=environment, stdout=subprocess.PIPE, stderr=terminal, process_group=0
    )
    os.close(terminal)
    later_lines = []
    with open(reader) as lines, contextlib.suppress(OSError):  # A closed terminal raises OSError.
        assert any(line.startswith("Training: 1%") for line in lines)
        os.killpg(process.pid, signal_number)  # Ctrl-C signals the process group too.
        output, _ = process.communicate(timeout=20)
        later_lines.extend(lines)
    assert process.returncode == -signal_number
    assert b"Used" in output and b"Training" not in output
    assert all(line.startswith("Training") or line.isspace() for line in later_lines)
    assert os.listdir() == ["data.csv"]


@requires_posix
def test_many_cores_stay_within_the_memory_budget(write_files, tmp_path):
    write_files({"data.csv": format_dataset("abcd", *generate_clusters(12, 4, 60))})
    usage = measure_command(tmp_path / "data.csv", "fan", PYTHON_CPU_COUNT="256")
    assert 20 < usage.peak_megabytes < 600


def test_large_dataset_gets_fewer_workers(monkeypatch):
    """A worker's copy of these points takes over 130 MB, at about 130 bytes each."""
    monkeypatch.setattr(os, "process_cpu_count", lambda: 16)
    dataset = make_dataset("t", [[1]] * 10**6, ["off", "on"] * 500_000)
    assert compute_worker_count(dataset, 10**7) < compute_worker_count(dataset, 10**8) < 1500 / 130
