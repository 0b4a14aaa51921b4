"""Which columns become features: the options, and the detection of target leakage."""

import random
import re
from functools import partial
from itertools import accumulate

import pytest

from tests.csv_to_model.helpers import (
    CLEAN_CSV,
    CLEAN_LOGS,
    ROWS,
    assert_model_equals_fit,
    assert_rejected,
    format_csv,
    format_dataset,
    load_module,
    parse_hints,
    parse_percentage,
    paste_hint,
    prepend_column,
    shuffle_values,
)

HOURS_CSV = format_csv([["hours", "fan"], *([i, "on" if i > 14 else "off"] for i in range(30))])


@pytest.mark.parametrize(
    "content, options, expected",
    [
        (HOURS_CSV, "--columns hours", ["hours"]),
        (prepend_column("n", int), "--columns rh N", ["rh", "n"]),
        (prepend_column("n", int), "--ignore t", ["rh"]),
        (prepend_column("n", int), "--columns rh t n --ignore t", ["rh", "n"]),
        (prepend_column("x", lambda i: i or "0a"), "--ignore x --ignore rh", ["t"]),
        (prepend_column("x", lambda i: f"{170 + i}{'a' * (i % 9 == 1)}"), "--columns t", ["t"]),
        (CLEAN_CSV.replace("t,rh", "400,410"), "", ["400", "410"]),
    ],
    ids=range(7),
)
def test_options_select_the_columns(content, options, expected, convert_csv):
    result = convert_csv(content, *options.split())
    assert "all 30 rows" in result.stdout and load_module()["COLUMNS"] == expected
    assert ("as requested" in result.stdout) == (options not in ("", "--columns hours"))


@pytest.mark.parametrize(
    "options, message",
    [
        ("--columns wind", "'note,t,rh,fan', has no column 'wind'"),
        ("--ignore wind", "data.csv has no column 'wind'; its columns are ['note', 't'"),
        ("--columns t fan", "'fan' is --label or --group"),
        ("--columns note", "has 'ok' in column 'note', which is not a number; pass --ignore note"),
        ("--classes on off", "--label and --classes"),
        ("--standalone --out model.h", "pass --out model.py"),
        ("--ignore t rh", "no numeric column"),
        ("--integers", "pass --out model.h"),
    ],
)
def test_invalid_option_is_rejected(options, message, convert_csv):
    assert_rejected(convert_csv(prepend_column("note", lambda i: "ok"), *options.split()), message)


def test_error_has_a_hint_to_restore_the_only_column(convert_csv):
    assert_rejected(convert_csv(HOURS_CSV), "--columns hours")


@pytest.mark.parametrize("options", ["", "--columns t rh", "--ignore time"])
def test_duplicate_name_is_accepted_unless_it_is_used(options, convert_csv):
    rows = ([i, t, i, rh, fan] for i, (t, rh, fan) in enumerate(ROWS))
    content = format_csv([["time", "t", "time", "rh", "fan"], *rows])
    result = convert_csv(content, *options.split())
    assert load_module()["COLUMNS"] == ["t", "rh"] and "anyway" not in result.stdout
    assert_rejected(convert_csv(content, "--columns", "time"), "several columns named 'time'")


def format_with_noise(name, values, labels=("off",) * 100 + ("on",) * 100):
    """Return CSV text with a column of values, and a column t that is unrelated to the labels."""
    rng = random.Random(1)
    return format_dataset([name, "t"], ([value, rng.gauss(20, 3)] for value in values), labels)


def swap_two_rows(values):
    return [*values[:30], values[31], values[30], *values[32:]]


def generate_level(constant_step_count):
    """Return 200 values. This many steps are +10, and the others are negative and distinct."""
    steps = [10] * constant_step_count + list(range(-15, -214 + constant_step_count, -1))
    return list(accumulate(shuffle_values(steps, 0), initial=0))


def generate_sawtooth(rng):
    values = [0]
    while len(values) < 200:
        values.append(values[-1] + rng.choices([2, 3, 5], [6, 3, 1])[0] if values[-1] < 200 else 0)
    return values


ROW_NUMBERS = shuffle_values(range(1, 101), 1) + shuffle_values(range(101, 201), 2)
IRREGULAR_CLOCK = list(accumulate(random.Random(0).choices(range(5, 96), k=200)))
TIMESTAMPS = shuffle_values(range(10**9, 10**9 + 6000, 60), 3)
TIMESTAMPS += shuffle_values(range(2 * 10**9, 3 * 10**9, 10**7), 4)
SEGMENT_IDS = [i * i % 7 + 9 * (i > 99) for i in range(200)]
RESTARTED_CLOCK = [*range(1000, 9000, 1000), *range(500, 92_000, 1000)]
RESTARTED_CLOCK += range(60_000, 160_000, 1000)
TIME_NAMES = "timestamp,Time (ms),TIME_S,millis,micros,minute [min],ts,secs,seconds,elapsed,uptime"
TIME_NAMES += ",date,DateTime,epoch,unix_time"
ID_NAMES = "take,Trial,session,device_id,run,rep,subject,Participant"

LEAKING_COLUMNS = {
    "irregular clock with a swap": ("ms", swap_two_rows(IRREGULAR_CLOCK), "a clock"),
    "decreasing irregular clock": ("left", IRREGULAR_CLOCK[::-1], "a clock"),
    "75% constant steps": ("x", generate_level(150), "a clock"),
    "counter per class": ("n", [i % 100 for i in range(200)], "a counter or a clock"),
    "restarted clock": ("millis", RESTARTED_CLOCK, "a counter or a clock"),
    "clock per segment": ("s", [i % 25 * (9 + i // 100) for i in range(200)], "a clock"),
    "clock with a swap": ("ms", swap_two_rows([1000 * i + i % 7 for i in range(200)]), "a clock"),
    "numeric label": ("code", [0] * 100 + [1] * 100, "duplicates the label"),
    "boolean label": ("is_on", [False] * 100 + [True] * 100, "duplicates the label"),
    **{name: (name, TIMESTAMPS, "a segment number") for name in TIME_NAMES.split(",")},
    **{name: (name, SEGMENT_IDS, "a segment number") for name in ID_NAMES.split(",")},
    **{name: (name, ROW_NUMBERS, "a row number") for name in ["No", "level_0", "Unnamed: 0.1"]},
}
SENSOR_COLUMNS = {
    "sawtooth": generate_sawtooth(random.Random(0)),
    "switch that nearly equals the label": [0] * 99 + [1] * 101,
    "slow sensor": [i // 10 % 7 for i in range(200)],
    "sparse unique integers": shuffle_values(range(0, 600, 3), 0),
    "under 75% constant steps": generate_level(149),
    "constant": [5] * 200,
}


@pytest.mark.parametrize("name, values, reason", LEAKING_COLUMNS.values(), ids=LEAKING_COLUMNS)
def test_leaking_column_is_excluded(name, values, reason, convert_csv):
    result = convert_csv(format_with_noise(name, values))
    pattern = f"Excluded '{re.escape(name)}': .*{reason}\n.* pass --columns t "
    assert re.search(pattern, result.stdout)
    assert load_module()["COLUMNS"] == ["t"] and parse_percentage("accuracy", result) < 65


@pytest.mark.parametrize("values", SENSOR_COLUMNS.values(), ids=SENSOR_COLUMNS)
def test_sensor_column_is_kept(values, convert_csv):
    convert_csv(format_with_noise("x", values))
    assert load_module()["COLUMNS"] == ["x", "t"]


@pytest.mark.parametrize("name", ["index", "time_of_flight", "reaction time", "humid", "minutes"])
def test_name_that_only_contains_a_leaking_name_is_kept(name, convert_csv):
    convert_csv(format_with_noise(name, [i * i % 7 for i in range(200)]))
    assert load_module()["COLUMNS"] == [name, "t"]


@pytest.mark.parametrize("is_unique", [False, True])
def test_column_named_index_is_excluded_only_if_its_integers_are_unique(is_unique, convert_csv):
    values = shuffle_values(range(0, 600, 3), 0)
    convert_csv(format_with_noise("index", [*values[:-1], values[-is_unique]]))
    assert load_module()["COLUMNS"] == ["index"] * (not is_unique) + ["t"]


@pytest.mark.parametrize(
    "names, expected",
    [
        ("year month day hour minute", ""),
        ("Year Month Day", ""),
        ("day hour minute", ""),
        ("year hour", "year hour"),
        ("hour minute", "hour"),
    ],
)
def test_calendar_columns_are_excluded_among_three_or_more(names, expected, convert_csv):
    rng, names = random.Random(0), names.split()
    points = [[rng.randint(1, 9) + 9 * (i > 19) for _ in [*names, "t"]] for i in range(40)]
    convert_csv(format_dataset([*names, "t"], points, ["off"] * 20 + ["on"] * 20))
    assert load_module()["COLUMNS"] == [*expected.split(), "t"]


def test_label_is_not_a_calendar_column(convert_csv):
    convert_csv("hour,day,month\n1,2,may\n5,3,june\n", label="month")
    assert load_module()["COLUMNS"] == ["hour", "day"]


def test_column_with_a_unit_is_excluded_until_it_is_requested(convert_logs):
    run = partial(convert_logs, "time,rh,t\n", "1ms,{1}%,{0}")
    [note] = re.findall("Excluded 'rh'.*", run().stdout)
    assert "'41%'" in note and load_module()["COLUMNS"] == ["t"]
    assert parse_hints(note) == [["--columns", "rh", "t"]]
    assert_model_equals_fit(run("--columns", "t", "rh"), *CLEAN_LOGS)


@pytest.mark.parametrize("header, row", [("", "t: {} C, rh: {} %"), ("t;rh\n", "{}°C;{} g/m3")])
def test_error_offers_the_columns_if_all_have_units(header, row, convert_logs):
    result = paste_hint(partial(convert_logs, header, row), "--columns t rh")
    assert_model_equals_fit(result, *CLEAN_LOGS)


@pytest.mark.parametrize("other", ["1.3 V", "1300"])
@pytest.mark.parametrize("options", [[], ["--test"]])
def test_different_units_are_rejected(other, options, run_cli, write_files):
    files = {"off.csv": "960 mV", "on.csv": "990 mV", "on.2.csv": other}
    *training, last = write_files({path: f"v,t\n{cell},1\n" for path, cell in files.items()})
    result = run_cli(*training, *options, last, "--columns", "v", "--skip-invalid")
    assert_rejected(result, f"row 2 of on.2.csv, '{other},1', has")
    assert "unit" in result.stderr


@pytest.mark.parametrize("separator", [None, "ms,t\n", "\n"], ids=["file", "header", "blank line"])
@pytest.mark.parametrize("segment_size, expected", [(15, ["t"]), (1, ["ms", "t"])])
def test_irregular_clock_is_detected_per_segment(
    separator, segment_size, expected, run_cli, write_files
):
    """Every column is monotonic in a segment of one row, so that must not count as evidence."""
    rng, files = random.Random(0), {}
    for label, start in ("off", 1000), ("on", 90_000):
        for segment in range(30 // segment_size):
            clock = accumulate(rng.randint(20, 900) for _ in range(segment_size))
            rows = format_csv([start + ms, rng.gauss(20, 3)] for ms in clock)
            name = f"{label}.{0 if separator else segment}.csv"
            files[name] = (files[name] + separator if name in files else "ms,t\n") + rows
    assert run_cli(*write_files(files)).stderr == "" and load_module()["COLUMNS"] == expected


@pytest.mark.parametrize(
    "get_value, is_kept",
    [
        (lambda segment, i: segment + 1, False),
        (lambda segment, i: (segment + 3) % 6, False),
        (lambda segment, i: [21, 22, 20, 28, 29, 27][segment], True),
        (lambda segment, i: [21, 22, 20, 24, 25, 23][segment], True),
        (lambda segment, i: 20 + (30 * segment + i) // 13, True),
        (lambda segment, i: int(i == 9), True),
    ],
    ids=["segment number", "classes swapped", "steady", "consecutive", "warming", "button"],
)
def test_segment_number_is_distinguished_from_a_slow_sensor(get_value, is_kept, convert_csv):
    rng, rows = random.Random(0), [["x", "t", "fan"]]
    for segment in range(6):
        rows += [[get_value(segment, i), rng.gauss(20, 3), segment > 2] for i in range(30)] + [[]]
    convert_csv(format_csv(rows))
    assert load_module()["COLUMNS"] == ["x"] * is_kept + ["t"]


@pytest.mark.parametrize("row_count", [19, 20])
@pytest.mark.parametrize(
    "get_value", [lambda i: 2**i, lambda i: i % 10, lambda i: i * 9 % 23, lambda i: int(i > 9)]
)
def test_leakage_detection_requires_20_rows(row_count, get_value, convert_csv):
    labels = ["off"] * 10 + ["on"] * (row_count - 10)
    result = convert_csv(format_with_noise("x", map(get_value, range(row_count)), labels))
    assert ("Excluded 'x'" in result.stdout) == (row_count == 20)
