"""A terminal's timestamp is removed, but a device's own time column is a column."""

from functools import partial

import pytest

from tests.csv_to_model.helpers import (
    CLEAN_LOGS,
    assert_model_equals_fit,
    assert_rejected,
    load_module,
    parse_hints,
    paste_hint,
)

PREFIXES = [
    "14:02:01.123 -> ",
    "14:02:01.123 > ",
    "14:02:01.123 ",
    "9:02:01 ",
    "[2027-01-05 14:02:01.123] ",
    "[14:02:01]",
    "14:02:01> ",
    "2027-01-05T14:02:01 ",
    "2027-01-05 14:02:01,123 ",
    "14:02:01.123\t",
    "14:02:01.123,",
]


@pytest.mark.parametrize("prefix", PREFIXES)
@pytest.mark.parametrize(
    "header, row_format",
    [("t,rh", "{},{}"), ("t;rh", "{};{}"), ("t,rh", "({}, {})"), ("Ready", "t:{},rh:{}")],
)
def test_timestamp_on_every_line_is_removed(prefix, header, row_format, convert_logs):
    result = convert_logs(f"Log of day {{i}}\n{prefix}{header}\n", prefix + row_format)
    assert_model_equals_fit(result, *CLEAN_LOGS)


@pytest.mark.parametrize("prefix", PREFIXES)
def test_timestamp_is_removed_from_a_file_without_a_header(prefix, convert_logs):
    result = convert_logs("", prefix + "{},{}", "--names", "t", "rh")
    assert_model_equals_fit(result, *CLEAN_LOGS)


def test_timestamp_and_a_tab_do_not_make_a_comma_decimal(convert_logs):
    convert_logs("14:02:01\tt,rh\n", "14:02:01\t{1},5")
    assert load_module()["COLUMNS"] == ["t", "rh"]
    run = partial(convert_logs, "", "14:02:01\t{1},5", "--names", "t", "rh")
    assert "Used 't', 'rh'\n" in paste_hint(run, "--columns t rh").stdout
    assert "Parsed commas as decimal" in paste_hint(run, "--ignore t").stdout


@pytest.mark.parametrize(
    "header, row_format, options",
    [
        ("at,t,rh\n", "14:02:01,{},{}", ""),
        ("at,t,rh\n", "2:02:01 PM,{},{}", ""),
        ("at\tt\trh\n", "2027-01-05 14:02:01\t{}\t{}", ""),
        ("", "14:02:01,{},{}", "--names at t rh"),
        ("at t rh\n", "14:02:01 {} {}", "--names at t rh"),
    ],
)
def test_time_column_is_excluded(header, row_format, options, convert_logs):
    result = convert_logs(header, row_format, *options.split())
    assert_model_equals_fit(result, *CLEAN_LOGS)
    assert "Excluded 'at': it contains dates or times" in result.stdout


def test_timestamps_under_a_header_without_one_offer_the_names(convert_logs):
    run = partial(convert_logs, "t,rh\n", "14:02:01.123 {},{}")
    assert_model_equals_fit(paste_hint(run, "--names t rh"), *CLEAN_LOGS)


@pytest.mark.parametrize("prefix", ["I (1000) main: ", "[INFO]", "data:", "rx> "])
def test_other_prefix_that_hides_a_sensor_is_rejected(prefix, convert_logs):
    run = partial(convert_logs, "t,rh\n", prefix + "{},{}")
    assert_rejected(run(), f"has '{prefix}20.5' in column 't'")
    assert "Used 'rh'\n" in paste_hint(run, "--ignore t").stdout


def test_hidden_sensor_error_does_not_offer_the_passed_names(convert_logs):
    result = convert_logs("t,rh\n", "14:02:01 rx {},{}", "--names", "t", "rh")
    assert parse_hints(result.stderr) == [["--ignore", "t"]]


def test_prefix_that_differs_in_each_line_is_not_the_name_of_a_pair(convert_logs):
    assert_rejected(convert_logs("t\n", "I ({1}) main: {0}"), "is not data")
