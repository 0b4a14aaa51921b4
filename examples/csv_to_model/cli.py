"""Train on CSV files, report the held-out accuracy, and write a model in Python or C."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from .evaluation.cross_validation import assign_folds
from .evaluation.report import print_report, print_unfamiliar_count
from .evaluation.training import train_models
from .evaluation.worker_pool import WorkerPool, compute_worker_count
from .export.output_file import check_output_path, is_c_header, write_atomically
from .export.quantization import FLOAT32, quantize_models, select_integer_type
from .loading.dataset import Dataset
from .loading.dataset_builder import build_dataset
from .loading.header_inference import HeaderOptions
from .loading.input_files import find_input_files, read_files
from .loading.leakage import check_duplicate_files
from .loading.raw_table import RawTable
lazy from .export import c_header, python_module


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """Return the parsed command line, or exit with a usage message."""
    parser = argparse.ArgumentParser("from_csv.py", description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="UTF-8 CSV files, or their directories")
    label_help = "the column to predict; by default, each file or directory is named for its class"
    parser.add_argument("--label", metavar="COLUMN", help=label_help)
    for option, item_type, metavar, text in [
        ("--test", Path, "FILE", "score the model on these files, and never train on them"),
        ("--names", str, "COLUMN", "the column names, for files without a header"),
        ("--columns", str, "COLUMN", "use only these columns"),
        ("--ignore", str, "COLUMN", "exclude these columns"),
    ]:
        parser.add_argument(
            option,
            type=item_type,
            action="extend",
            nargs="+",
            default=[],
            metavar=metavar,
            help=text,
        )
    parser.add_argument("--balance", action="store_true", help="oversample minority classes")
    parser.add_argument("--out", type=Path, default="model.py", help="model.py, or model.h for C")
    parser.add_argument("--integers", action="store_true", help="for C: 16-bit ints, not floats")
    return parser.parse_args(argv)


def load_datasets(arguments: argparse.Namespace) -> tuple[Dataset, Dataset | None, int]:
    """Print how the files were read. Return the training set, any test set, and the bytes read."""
    notes: list[str] = []
    files, test_files = find_input_files(
        arguments.data, arguments.test, arguments.label is not None, notes
    )
    contents = read_files(files + test_files)
    file_bytes, test = sum(map(len, contents.values())), None
    options = HeaderOptions(arguments.label, arguments.names, arguments.columns)
    table = RawTable({file: contents.pop(file) for file in files}, options)
    training = build_dataset(table, arguments.columns, arguments.ignore)
    print(*notes, *table.notes, sep="\n", flush=True)
    if test_files:
        names = training.feature_names
        table = RawTable(contents, options._replace(expected_names=names), is_test=True)
        test = build_dataset(table, names, known_classes=training.class_indices)
        print(*(f"Test files: {note}" for note in table.notes), sep="\n")
    del table, contents  # Free them before the check allocates memory.
    check_duplicate_files([training, test] if test else [training])
    return training, test, file_bytes


def run_command(arguments: argparse.Namespace) -> None:
    """Load, evaluate and export. Raise ValueError, with a hint, for invalid input."""
    path, balance, is_header = arguments.out, arguments.balance, is_c_header(arguments.out)
    check_output_path(path)
    if arguments.integers and not is_header:
        raise ValueError("--integers requires a C header; add --out model.h")
    training, test, file_bytes = load_datasets(arguments)
    value_type = select_integer_type(training, test) if arguments.integers else FLOAT32

    folds = assign_folds(training)
    with closing(WorkerPool(compute_worker_count(training, file_bytes))) as pool:
        models, predictions = train_models(pool, training, folds.indices, balance)
        print(f"\nHeld out {folds.description}.")
        print("A new recording may score lower. To measure that, pass one with --test.")
        print_report(
            "Held-out accuracy", training.labels, predictions, training, balance, folds.group_count
        )
        quantized, error = quantize_models(pool, training, models, value_type)
        if error and is_header:
            raise ValueError(error)
        if error:
            print(f"Warning, for a MicroPython device: {error}.")
        if test:
            predictions = pool.predict_labels("Testing", quantized if is_header else models, test)
            print_unfamiliar_count(training, test)
            print_report("Test accuracy", test.labels, predictions, training, balance)

    if is_header:
        source = c_header.generate_header(path.stem, training, quantized, value_type)
        function = c_header.format_identifier(path.stem) + "_predict"
        details = c_header.describe_header(quantized, value_type)
    else:
        source = python_module.generate_module(training, models)
        function, details = path.stem + ".predict", "It needs perceptron.py beside it."
    write_atomically(path, source)
    print(
        f"Wrote {path}, trained on all {len(training.labels)} rows. Call {function}(point), with"
        f" the values of {training.feature_names}. {details}",
        flush=True,
    )


def main(argv: Sequence[str]) -> int:
    """Run the command with the arguments argv, and return its exit status. An error is one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # The terminal may be unable to encode a label.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        run_command(parse_arguments(argv))
        return 0
    except BrokenPipeError:  # Redirect stdout, or flushing it at exit would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except MemoryError:
        print("error: out of memory; use fewer rows or columns", file=sys.stderr)
    except (OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
    return 1
