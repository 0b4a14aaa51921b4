# /// script
# requires-python = ">=3.15"
# ///
"""Train a model on CSV files. This launches csv_to_model.cli; see csv_to_model/README.md."""

import signal
import sys
from pathlib import Path

lazy from csv_to_model import cli  # This syntax requires Python 3.15.

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C then ends the workers too, at once.
    directory = Path(__file__).resolve().parent
    sys.path[:0] = [str(directory), str(directory.parent)]  # The checkout's root has perceptron.py.
    sys.exit(cli.main(sys.argv[1:]))
