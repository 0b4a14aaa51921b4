"""Run tasks on as many cores as the memory budget allows. The results do not depend on the count.

A worker is a subinterpreter, so it reads the dataset without a copy, and ends with the process.
"""

import os
import sys
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent import futures
from itertools import batched, repeat
from math import ceil, comb

from perceptron import Model

from ..loading.dataset import Dataset
from .worker_tasks import MAX_LIST_VALUES, FastModel, Values, predict_batch

MIN_PARALLEL_SIZE = 30_000  # In values times classes. A smaller job does not repay worker startup.
PREDICTION_BATCH_SIZE = 2000

# The memory budget is this many bytes, or this multiple of the files' size if that is larger.
MIN_MEMORY_BUDGET, MEMORY_PER_FILE_BYTE = 600e6, 15

# Measured memory use in bytes, rounded up.
INTERPRETER_BYTES = 25e6
MAIN_POINT_BYTES, WORKER_POINT_BYTES = 80, 160  # The overhead of a point, without its values.
WEIGHT_BYTES = 300  # This includes its scale, and its part of a pickle.
FEATURE_BYTES = 4000  # In fit's covariance matrix and lists.


def compute_worker_count(dataset: Dataset, file_bytes: int) -> int:
    """Return one worker per core, or fewer to stay within the memory budget for file_bytes."""
    point_count, width = len(dataset.labels), len(dataset.feature_names)
    sizes = sorted(map(len, dataset.class_indices.values()))
    if point_count * width * len(sizes) < MIN_PARALLEL_SIZE:
        return 1
    value_bytes, model_bytes = 9 * width, comb(len(sizes), 2) * width * WEIGHT_BYTES
    main_bytes = 2 * (INTERPRETER_BYTES + file_bytes) + 3 * model_bytes
    main_bytes += point_count * (MAIN_POINT_BYTES + value_bytes)
    worker_bytes = INTERPRETER_BYTES + width * FEATURE_BYTES + model_bytes
    worker_bytes += sum(sizes[-2:]) * (WORKER_POINT_BYTES + value_bytes)
    worker_bytes += 32 * min(MAX_LIST_VALUES, sum(sizes[-2:]) * width)
    budget = max(MIN_MEMORY_BUDGET, MEMORY_PER_FILE_BYTE * file_bytes) - main_bytes
    return max(1, min(os.process_cpu_count() or 1, int(budget // worker_bytes)))


def set_module_path(path: tuple[str, ...]) -> None:
    """Set sys.path in a new subinterpreter, which receives this function without its globals."""
    import sys

    sys.path[:] = path


class WorkerPool:
    """Runs the functions of worker_tasks on worker_count workers, until close is called."""

    def __init__(self, worker_count: int) -> None:
        self.worker_count = worker_count
        self.executor = (
            futures.InterpreterPoolExecutor(worker_count, "", set_module_path, (tuple(sys.path),))
            if worker_count > 1
            else futures.ThreadPoolExecutor(1)
        )

    def close(self) -> None:
        """Stop the workers, and clear the progress line."""
        self.executor.shutdown(cancel_futures=True)
        show_progress("")

    def run_tasks[Task, Result](
        self,
        title: str,
        function: Callable[[Values, int, Task], Result],
        dataset: Dataset,
        tasks: Iterable[Task],
        task_count: int,
    ) -> Iterator[Result]:
        """Yield the result of function for each task, in order, and show the progress."""
        shared = repeat(memoryview(dataset.values)), repeat(len(dataset.feature_names))
        show_progress(f"{title}: 0%")
        results = self.executor.map(function, *shared, tasks, buffersize=2 * self.worker_count - 1)
        for count, result in enumerate(results, 1):
            show_progress(f"{title}: {100 * count // task_count}%" if count < task_count else "")
            yield result

    def predict_labels(
        self, title: str, dataset: Dataset, models: list[Model], indices: Sequence[int] = ()
    ) -> list[str]:
        """Return the label that models vote for at each of indices; by default, at all."""
        indices = indices or range(len(dataset.labels))
        batches = batched(indices, PREDICTION_BATCH_SIZE, strict=False)
        fast_models = [FastModel(model, dataset.max_magnitudes) for model in models]
        tasks = ((fast_models, array("I", batch)) for batch in batches)
        count = ceil(len(indices) / PREDICTION_BATCH_SIZE)
        return [*labels for labels in self.run_tasks(title, predict_batch, dataset, tasks, count)]


def show_progress(text: str) -> None:
    """Overwrite the terminal's last line with text, if stderr is a terminal."""
    if sys.stderr.isatty():
        print(text.ljust(40), end="\r", file=sys.stderr, flush=True)
