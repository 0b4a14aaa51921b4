"""Detect target leakage: a column that reveals the label, such as a clock.

A leaking column makes a useless model score perfectly, whereas excluding a sensor only lowers the
score. So an uncertain column is reported as leaking.
"""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate, compress, filterfalse, groupby, pairwise, starmap
from math import isnan
from operator import ne, sub

MIN_VALUE_COUNT = 20  # Fewer values than this may follow a pattern by chance.
MIN_SEGMENT_COUNT = 4

LEAKING_NAME = re.compile(
    r"(?i:(.*[\W_])?id|time|time[\W_]?stamp|ts|millis|micros|secs|seconds|minute|elapsed|uptime"
    r"|date|date[\W_]?time|epoch|unix[\W_]?time|take|trial|session|run|rep|subject|participant)"
    r"|.*[a-z]I[dD]"
)
CALENDAR_NAMES = {"year", "month", "week", "day", "weekday", "hour", "minute", "second"}
MIN_CALENDAR_COUNT = 3  # Fewer such columns, as a lone year or hour, are often real features.
UNIT = re.compile(r"(?i)(?<=.)[(\[].*|[\W_]([mnuµμ]?s|m?secs?|(milli)?seconds|millis|min|h)$")

type Series = Sequence[float]  # The values of one class, in row order.


def remove_unit(name: str) -> str:
    """Return a column's name without a unit in brackets, or a unit of time."""
    return UNIT.sub("", name).rstrip(" _-/.,")


def has_leaking_name(name: str) -> bool:
    """Return whether name is that of an id, a clock or a segment number."""
    return bool(LEAKING_NAME.fullmatch(remove_unit(name)))


def find_calendar_names(names: Iterable[str]) -> set[str]:
    """Return the names that are parts of a date, if there are enough of them to identify one."""
    parts = {name for name in names if remove_unit(name).lower() in CALENDAR_NAMES}
    return parts if len(parts) >= MIN_CALENDAR_COUNT else set()


def detect_leakage(
    name: str,
    column: Sequence[float],
    labels: Sequence[str],
    segment_indices: Sequence[int],
    calendar_names: Collection[str],
) -> str:
    """Return why column is not a measurement, or "" if it is one.

    NaN is a missing value, and "" a missing label.
    """

    def split_by_class(row_indices: Iterable[int]) -> list[Series]:
        series: dict[str, array[float]] = defaultdict(lambda: array("d"))
        for i in row_indices:
            if labels[i] and not isnan(column[i]):
                series[labels[i]].append(column[i])
        return list(series.values())

    def split_by_segment() -> Iterable[list[Series]]:
        segments = groupby(range(len(column)), segment_indices.__getitem__)
        return (split_by_class(row_indices) for _, row_indices in segments)

    values = array("d", filterfalse(isnan, compress(column, labels)))
    by_class = split_by_class(range(len(column)))
    has_segments = segment_indices[-1] > 0
    if has_distinct_values(values, MIN_VALUE_COUNT) and (
        is_monotonic(by_class) or (has_segments and is_monotonic(*s for s in split_by_segment()))
    ):
        return "it is nearly monotonic in each class or segment, like a counter or a clock"
    if len(values) >= MIN_VALUE_COUNT:
        if has_constant_step(values):
            return "it mostly changes by a constant step, like a counter or a clock"
        if max(values) - min(values) < 2 * len(values) and are_unique_integers(values):
            return "its values are unique integers in a narrow range, like a row number"
        if all(min(s) == max(s) for s in by_class) and 1 < len(by_class) == len(set(values)):
            return "it has one value per class, so it duplicates the label"
        if has_segments and is_segment_number(split_by_segment(), by_class):
            return "it increases by 1 from each segment to the next, like a segment number"
    # A data glove has a sensor named index, so that name alone is not sufficient.
    is_index = name.lower() == "index" and are_unique_integers(values)
    if is_index or has_leaking_name(name):
        return "it is named like an id, a clock or a segment number"
    return "it is named like part of a date" if name in calendar_names else ""


def has_distinct_values(values: Iterable[float], count: int) -> bool:
    """Return whether there are at least count distinct values."""
    seen = set()
    for value in values:
        seen.add(value)
        if len(seen) == count:
            return True
    return False


def are_unique_integers(values: Sequence[float]) -> bool:
    """Return whether the values are integers, and no two are equal."""
    return all(map(float.is_integer, values)) and count_changes(sorted(values)) == len(values) - 1


def count_changes(values: Iterable[float]) -> int:
    """Return the number of values that differ from their predecessor."""
    return sum(starmap(ne, pairwise(values)))


def is_monotonic(all_series: Iterable[Series]) -> bool:
    """Return whether 90% of the changes set a new maximum of their series, or 90% a new minimum."""
    change_count = maximum_count = minimum_count = 0
    for series in all_series:
        change_count += count_changes(series)
        maximum_count += count_changes(accumulate(series, max))
        minimum_count += count_changes(accumulate(series, min))
    extreme_count = max(maximum_count, minimum_count)
    return change_count >= MIN_VALUE_COUNT / 2 and 10 * extreme_count >= 9 * change_count


def has_constant_step(values: Sequence[float]) -> bool:
    """Return whether 75% of the steps are within 25% of their median, and that is not 0."""
    steps = sorted(map(sub, values[1:], values[:-1], strict=True))
    median = steps[(len(steps) - 1) // 2]
    low, high = median - abs(median) / 4, median + abs(median) / 4
    close_count = bisect_right(steps, high) - bisect_left(steps, low)
    return median != 0 and close_count >= 0.75 * len(steps)


def is_segment_number(by_segment: Iterable[list[Series]], by_class: list[Series]) -> bool:
    """Return whether each segment has one value, and those are consecutive and ascend per class."""
    numbers: list[float] = []
    for all_series in by_segment:
        if len(values := {*series for series in all_series}) > 1:
            return False
        numbers += values
    return (
        len(numbers) >= MIN_SEGMENT_COUNT
        and all(after == before + 1 for before, after in pairwise(sorted(numbers)))
        and all(before <= after for series in by_class for before, after in pairwise(series))
    )
