"""How on_device.py loads and saves a model. test_interpreters.py runs it on MicroPython."""

import errno
import json
import os
import shutil

import pytest

import on_device
from on_device import MODEL_FILE, TEMPORARY_FILE, create_default_model, load_model, save_model
from perceptron import Model
from tests.programs import SAVED_DIRECTORY


@pytest.fixture(autouse=True)
def enter_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "release, expected_arguments",
    [
        ("1.1.0", "[19, 37], 65, ('off', 'on')"),
        ("2.0.0", "[28.084, 0.15668], -926.66, ('off', 'on'), [(25.9, 7.3), (1177.0, 611.0)]"),
    ],
)
def test_load_model_restores_every_field_saved_by_an_earlier_release(release, expected_arguments):
    shutil.copy(SAVED_DIRECTORY / release / "device.txt", MODEL_FILE)
    assert repr(load_model()) == f"Model({expected_arguments})"


@pytest.mark.parametrize("file_name", [MODEL_FILE, TEMPORARY_FILE])
def test_main_loads_and_continues_on_a_read_only_drive(file_name, monkeypatch, capsys):
    def raise_read_only_error(*arguments):
        raise OSError(errno.EROFS, "Read-only filesystem")

    def open_read_only(path, mode="r"):
        return open(path) if mode == "r" else raise_read_only_error()

    save_model(create_default_model())
    os.rename(MODEL_FILE, file_name)
    monkeypatch.setattr(on_device, "open", open_read_only, raising=False)
    monkeypatch.setattr(on_device, "rename", raise_read_only_error)
    on_device.main()
    output = capsys.readouterr().out
    assert output.startswith("Loaded")
    assert "storage.remount" in output
    assert "day 8" in output


class PowerFailure(Exception):
    """Aborts save_model, which then leaves the files as a power failure would."""


def interrupt_save(model, stage):
    """Call save_model(model), and simulate a power failure at the given stage."""

    def dump_partially(value, file):
        file.write(json.dumps(value)[:15])
        raise PowerFailure

    def interrupt_rename(source, destination):
        if stage == "during FAT rename":
            os.remove(destination)
        raise PowerFailure

    with pytest.MonkeyPatch.context() as patch, pytest.raises(PowerFailure):
        if stage == "during write":
            patch.setattr(json, "dump", dump_partially)
        else:
            patch.setattr(on_device, "rename", interrupt_rename)
        save_model(model)


def test_interrupted_first_save_leaves_no_model_and_does_not_block_the_next():
    interrupt_save(Model([1], 0), "during write")
    assert load_model() is None
    save_model(Model([1], 1))
    assert load_model().bias == 1


@pytest.mark.parametrize(
    "stage, expected_bias", [("during write", 1), ("before rename", 1), ("during FAT rename", 2)]
)
def test_interrupted_save_leaves_the_old_or_the_new_model(stage, expected_bias):
    save_model(Model([1], 1))
    interrupt_save(Model([1], 2), stage)
    assert load_model().bias == expected_bias
    # The temporary file may now be the only copy, so a second failure must not truncate it.
    interrupt_save(Model([1], 3), "during write")
    assert load_model().bias == expected_bias
