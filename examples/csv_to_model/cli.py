"""Train on CSV files, report the held-out accuracy, and write a model in Python or C."""

import argparse
import codecs
import errno
import io
import os
import sys
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from .evaluation.cross_validation import assign_folds
from .evaluation.report import format_held_out_report, format_test_report
from .evaluation.training import train_models
from .evaluation.worker_pool import WorkerPool, compute_worker_count
from .export.output_file import check_output_path, is_c_header, write_atomically
from .export.quantization import FLOAT32, quantize_models, select_integer_type
from .loading.dataset import Dataset
from .loading.dataset_builder import load_test_set, load_training_set
from .loading.duplicate_files import check_duplicate_files
from .loading.input_files import find_input_files, read_files
from .loading.options import Options
lazy from .export import c_header, python_module


def parse_encoding(name: str) -> str:
    """Return the canonical name of a text encoding."""
    try:
        "a".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"{name!r} is not a text encoding") from None
    return codecs.lookup(name).name


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """Return the parsed command line, or exit with a usage message."""
    parser = argparse.ArgumentParser("from_csv.py", description=__doc__)
    add, add_flag = parser.add_argument, partial(parser.add_argument, action="store_true")
    add_list = partial(parser.add_argument, nargs="+", default=[], metavar="COLUMN")
    add("data", type=Path, nargs="+", help="CSV files, or their directories")
    add("--label", metavar="COLUMN", help="the column of classes; by default, the files' names")
    add_list("--classes", metavar="NAME", help="the classes, as they occur in the files' names")
    add_list("--names", help="the column names, which select or replace the header")
    add_list("--columns", action="extend", help="use only these columns")
    add_list("--ignore", action="extend", help="exclude these columns")
    add("--encoding", type=parse_encoding, default="utf-8", help="the files' encoding; utf-8")
    add_flag("--skip-invalid", help="skip the rows that are not data, such as a boot message")
    add("--group", metavar="COLUMN", help="hold out the rows that share a value, such as a subject")
    add_list("--test", action="extend", type=Path, metavar="FILE", help="score, and never train on")
    add_flag("--balance", help="oversample minority classes")
    add("--out", action="append", type=Path, help="model.py, or model.h for C; it may repeat")
    add_flag("--integers", help="for C: 16-bit ints, not floats")
    add_flag("--standalone", help="for Python: a small module that predicts, but does not learn")
    return parser.parse_args(argv)


def check_arguments(arguments: argparse.Namespace, output_paths: list[Path]) -> None:
    """Raise ValueError for options that conflict, or for an output that cannot be written."""
    for path in output_paths:
        check_output_path(path)
    if arguments.integers and not any(map(is_c_header, output_paths)):
        raise ValueError("--integers requires a C header; pass --out model.h")
    if arguments.standalone and all(map(is_c_header, output_paths)):
        raise ValueError("--standalone requires a Python module; pass --out model.py")
    if arguments.label is not None and arguments.classes:
        raise ValueError("--label and --classes both give the classes; remove one of them")


def load_datasets(arguments: argparse.Namespace) -> tuple[Dataset, Dataset | None, int]:
    """Print how the files were read. Return the training set, any test set, and the bytes read."""
    options = Options(**{name: getattr(arguments, name) for name in Options._fields})
    files, test_files, file_notes = find_input_files(arguments.data, arguments.test, options)
    contents = read_files(files + test_files)
    file_bytes = sum(map(len, contents.values()))
    # Each file's bytes are freed as soon as they are decoded.
    training, notes = load_training_set(((f, contents.pop(f)) for f in files), options)
    print(*file_notes, *notes, sep="\n", flush=True)
    test = None
    if test_files:
        test, notes = load_test_set(contents.items(), options, training)
        print(*notes, sep="\n")
    check_duplicate_files([training, test] if test else [training])
    return training, test, file_bytes


def run_command(arguments: argparse.Namespace) -> None:
    """Load, evaluate and export. Raise ValueError, with a hint, for invalid input."""
    paths, balance = list(dict.fromkeys(arguments.out or [Path("model.py")])), arguments.balance
    check_arguments(arguments, paths)
    training, test, file_bytes = load_datasets(arguments)
    header_type = select_integer_type(training, test) if arguments.integers else FLOAT32
    value_types = dict.fromkeys(header_type if is_c_header(path) else FLOAT32 for path in paths)

    folds = assign_folds(training)
    with closing(WorkerPool(compute_worker_count(training, file_bytes))) as pool:
        models, predictions = train_models(pool, training, folds.indices, balance)
        print("", *format_held_out_report(training, folds, predictions, balance), sep="\n")
        predict = partial(pool.predict_labels, "Checking the quantization", training)
        expected, quantized = predict(models), {}
        for value_type in value_types:
            quantized[value_type], error = quantize_models(
                predict, training, models, expected, value_type
            )
            if error and value_type == header_type and any(map(is_c_header, paths)):
                raise ValueError(error)
            if error:
                print(f"Warning, for a MicroPython device: {error}.")
        if test:
            if len(paths) > 1:
                print(f"The test score is that of {paths[0]}, the first output.")
            scored_models = quantized[header_type] if is_c_header(paths[0]) else models
            predictions = pool.predict_labels("Testing", test, scored_models)
            print(*format_test_report(training, test, predictions, balance), sep="\n")

    outputs = {
        path: c_header.export_header(path.stem, training, quantized[header_type], header_type)
        if is_c_header(path)
        else python_module.export_module(path.stem, training, models, arguments.standalone)
        for path in paths
    }
    write_atomically({path: output.source for path, output in outputs.items()})
    for path, output in outputs.items():
        print(
            f"Wrote {path}, trained on all {len(training.labels)} rows. Call {output.function}"
            f"(point), with the values of {training.feature_names}. {output.details}",
            flush=True,
        )


def is_closed_pipe(error: Exception) -> bool:
    """Return whether error is from a write to a closed pipe. On Windows, that is EINVAL."""
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or (is_invalid and sys.platform == "win32")


def main(argv: Sequence[str]) -> int:
    """Run the command with the arguments argv, and return its exit status. An error is one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # The terminal may be unable to encode a label.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        run_command(parse_arguments(argv))
        return 0
    except MemoryError:
        print("error: out of memory; use fewer rows or columns", file=sys.stderr)
    except (OSError, ValueError) as error:
        if is_closed_pipe(error):  # Redirect stdout, or flushing it at exit would fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        else:
            print(f"error: {error}", file=sys.stderr)
    return 1
