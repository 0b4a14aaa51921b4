"""Write the output files atomically, and never overwrite a file that a user wrote or edited."""

import keyword
import ntpath
import os
import signal
import stat
import sys
import zlib
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

LAUNCHER_DIRECTORY = Path(__file__).resolve().parents[2]
IMPORTED_MODULES = "perceptron", "array"  # A generated module imports one of these.


class Output(NamedTuple):
    """A generated file, and what the user needs to know to call it."""

    source: str
    function: str
    details: str


def is_c_header(path: Path) -> bool:
    """Return whether path is for a C header."""
    return path.suffix.lower() in (".h", ".hpp")


def add_checksum(path: Path, source: str) -> str:
    """Return source below a comment that identifies it as generated and unedited."""
    comment = "//" if is_c_header(path) else "#"
    return f"{comment} Written by from_csv.py, checksum {zlib.crc32(source.encode())}\n{source}"


def check_output_path(path: Path) -> None:
    """Raise ValueError unless path may be written."""
    directory = path.resolve().parent
    if not is_c_header(path):
        if path.suffix != ".py":
            raise ValueError(f"--out must end in .py for Python, or .h or .hpp for C, got {path}")
        if not path.stem.isidentifier() or keyword.iskeyword(path.stem):
            raise ValueError(f"--out must be an importable name, such as my_model.py, got {path}")
        is_on_module_path = directory == LAUNCHER_DIRECTORY
        if path.stem.lower() in IMPORTED_MODULES or (
            is_on_module_path and path.stem in sys.stdlib_module_names
        ):
            raise ValueError(f"{path} would shadow the module {path.stem}; pass another --out")
    is_device_name = sys.platform == "win32" and ntpath.isreserved(path.name)  # As in aux.h.
    if is_device_name or (path.exists() and not path.is_file()):  # Opening it could block.
        raise ValueError(f"{path} is not a regular file; pass another --out")
    if not (directory.is_dir() and os.access(directory, os.W_OK)):
        raise ValueError(f"cannot write {path} in {directory}; fix that, or pass another --out")
    if path.exists():
        content = path.read_text("utf-8", "replace")
        if content != add_checksum(path, content.partition("\n")[2]):
            raise ValueError(f"{path} is not unedited output of this command; pass another --out")


def write_atomically(sources: Mapping[Path, str]) -> None:
    """Write each source and its checksum to a temporary file, and then rename them all."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C would leave a temporary file.
    with ExitStack() as cleanup:
        cleanup.callback(signal.signal, signal.SIGINT, handler)
        temporary_paths = {}
        try:
            for path, source in sources.items():
                # On Windows, a file from the tempfile module would be private to its owner.
                temporary_paths[path] = path.resolve().with_name(f".{os.urandom(8).hex()}.tmp")
                with temporary_paths[path].open("x", encoding="utf-8") as file:
                    cleanup.callback(temporary_paths[path].unlink, missing_ok=True)
                    if path.exists():
                        os.chmod(file.name, stat.S_IMODE(path.stat().st_mode))
                    file.write(add_checksum(path, source))
                    file.flush()
                    os.fsync(file.fileno())
            for path, temporary_path in temporary_paths.items():
                temporary_path.replace(path.resolve())
        except OSError as error:
            message = f"cannot write {path}: {error.strerror}; fix that, or pass another --out"
            raise ValueError(message) from None
