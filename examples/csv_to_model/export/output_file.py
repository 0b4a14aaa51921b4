"""Write the output file atomically, and never overwrite a file that a user wrote or edited."""

import keyword
import os
import signal
import sys
import tempfile
import zlib
from pathlib import Path

LAUNCHER_DIRECTORY = Path(__file__).resolve().parents[2]


def is_c_header(path: Path) -> bool:
    """Return whether path is for a C header."""
    return path.suffix.lower() in (".h", ".hpp")


def add_checksum(path: Path, source: str) -> str:
    """Return source below a comment that identifies it as generated and unedited."""
    comment = "//" if is_c_header(path) else "#"
    return f"{comment} Written by from_csv.py, checksum {zlib.crc32(source.encode())}\n{source}"


def check_output_path(path: Path) -> None:
    """Raise ValueError unless path may be written."""
    if not is_c_header(path):
        if path.suffix != ".py":
            raise ValueError(f"--out must end in .py for Python, or .h or .hpp for C, got {path}")
        if not path.stem.isidentifier() or keyword.iskeyword(path.stem):
            raise ValueError(f"--out must be an importable name, such as my_model.py, got {path}")
        is_on_module_path = path.resolve().parent == LAUNCHER_DIRECTORY
        if path.stem.lower() == "perceptron" or (
            is_on_module_path and path.stem in sys.stdlib_module_names
        ):
            raise ValueError(f"{path} would shadow the module {path.stem}; pass another --out")
    if path.exists():
        content = path.read_text("utf-8", "replace")
        if content != add_checksum(path, content.partition("\n")[2]):
            raise ValueError(f"{path} is not unedited output of this command; pass another --out")


def write_atomically(path: Path, source: str) -> None:
    """Write source and its checksum to a temporary file, and then rename that to path."""
    target = path.resolve()
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C would leave the temporary file.
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as directory:
            with open(Path(directory, "output"), "w", encoding="utf-8") as file:
                file.write(add_checksum(path, source))
                file.flush()
                os.fsync(file.fileno())
            os.replace(file.name, target)
    except OSError as error:
        message = f"cannot write {path}: {error.strerror}; fix that, or pass another --out"
        raise ValueError(message) from None
    finally:
        signal.signal(signal.SIGINT, handler)
