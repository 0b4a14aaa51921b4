"""Inputs for the CSV command, and functions that read its output."""

import csv
import io
import random
import re
import runpy
import shlex
from array import array
from pathlib import Path

from csv_to_model.export.c_header import generate_header
from csv_to_model.export.quantization import quantize_model
from csv_to_model.loading.dataset import Dataset
from multiclass import OneVsOne
from tests.programs import EXAMPLES_DIRECTORY, read_code_blocks

LAUNCHER_PATH = EXAMPLES_DIRECTORY / "from_csv.py"

POINTS = [[15.5 + i * i * 7 % 19, 30 + i * i * 11 % 53] for i in range(30)]
LABELS = ["on" if t + rh / 5 > 37 else "off" for t, rh in POINTS]
ROWS = [[str(t), str(rh), label] for (t, rh), label in zip(POINTS, LABELS, strict=True)]
CLEAN_CSV = "t,rh,fan\n" + "".join(",".join(row) + "\n" for row in ROWS)


# The points of off.csv and on.csv, for the tests without a label column.
CLASS_POINTS = {
    "off": [[20.5, 41], [21.5, 40], [19.5, 44]],
    "on": [[30.5, 70], [31.5, 75], [29.5, 72]],
}
CLEAN_LOGS = ["t", "rh"], CLASS_POINTS["off"] + CLASS_POINTS["on"], ["off"] * 3 + ["on"] * 3


def format_csv(rows, **options):
    output = io.StringIO()
    csv.writer(output, **options).writerows(rows)
    return output.getvalue()


def format_dataset(names, points, labels):
    """Return CSV text with the given feature names, and the labels in a column named fan."""
    rows = ([*point, label] for point, label in zip(points, labels, strict=True))
    return format_csv([[*names, "fan"], *rows])


def prepend_column(name, get_cell):
    """Return CLEAN_CSV with a first column of get_cell(i). A name of None has no header cell."""
    header = [*([] if name is None else [name]), "t", "rh", "fan"]
    return format_csv([header, *([get_cell(i), *row] for i, row in enumerate(ROWS))])


def shuffle_values(values, seed):
    return random.Random(seed).sample(values, len(values))


def generate_clusters(class_count, feature_count, class_size):
    """Return integer points around one center per class, and their labels: 0, 1, and so on."""
    rng = random.Random(class_count)
    centers = [[rng.gauss(500, 100) for _ in range(feature_count)] for _ in range(class_count)]
    labels = [label for label in range(class_count) for _ in range(class_size)]
    return [[round(rng.gauss(c, 100)) for c in centers[label]] for label in labels], labels


def load_module():
    """Return the globals of model.py in the working directory."""
    return runpy.run_path("model.py")


def assert_model_equals_fit(result, names, points, labels):
    """Assert that the command succeeded, and wrote the models that fit returns for the points."""
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    module = load_module()
    assert (module["COLUMNS"], repr(module["MODELS"])) == (
        names,
        repr(OneVsOne(points, labels).models),
    )


def assert_rejected(result, message):
    """Assert that the command failed with one line that contains message, and wrote no model."""
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stdout
    assert message in result.stderr and "Wrote" not in result.stdout


def parse_hints(message):
    """Return each option that ends message, as the arguments that a POSIX shell would pass."""
    _, separator, options = message.rstrip("\n").rpartition("; pass --")
    return [shlex.split("--" + option) for option in options.split(" or --") if separator]


def paste_hint(run, option):
    """Assert that run() fails and offers option, a command line. Return the result with it."""
    result = run()
    assert_rejected(result, "")
    assert shlex.split(option) in parse_hints(result.stderr), result.stderr
    return run(*shlex.split(option))


def parse_percentage(title, result):
    return float(re.search(title + r".*?: ([\d.]+)%", result.stdout)[1])


def get_manual_snippet(marker):
    """Return the one code block on the command's page that contains marker."""
    blocks = read_code_blocks(EXAMPLES_DIRECTORY / "csv_to_model" / "README.md", r"\w+")
    [snippet] = [block for block in blocks if marker in block]
    return snippet


def make_dataset(names, points, labels):
    """Return a Dataset of one file and one segment."""
    values, zeros = array("d", [*point for point in points]), [0] * len(labels)
    return Dataset(list(names), [""] * len(names), values, labels, [Path("data.csv")], zeros, zeros)


def make_header(models, value_type, stem="model"):
    width, labels = len(models[0].weights), list({*model.classes for model in models})
    dataset = make_dataset(list(map(str, range(width))), [[0] * width], labels)
    quantized = [quantize_model(model, value_type) for model in models]
    return generate_header(stem, dataset, quantized, value_type)
