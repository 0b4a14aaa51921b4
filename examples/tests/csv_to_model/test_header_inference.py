"""The header is found from the structure of a file, and never shifts or renames a column."""

import re
from functools import partial

import pytest

from tests.csv_to_model.helpers import (
    CLEAN_CSV,
    CLEAN_LOGS,
    LABELS,
    POINTS,
    assert_model_equals_fit,
    assert_rejected,
    load_module,
    parse_hints,
    paste_hint,
    prepend_column,
)

_, ALL_POINTS, ALL_LABELS = CLEAN_LOGS


@pytest.mark.parametrize(
    "preamble, row_format, note",
    [
        ("t,rh\nnan,nan\n", "{},{}", "Skipped 2 of 8 rows for a missing value"),
        ("t,rh\nnan,nan,\n", "{},{},", "Skipped 2 of 8 rows for a missing value"),
        ("t,rh\n-nan,-nan\n", "{},{}", "Skipped 2 of 8 rows for a missing value"),
        ("t,rh\n(None, None)\n", "({}, {})", "Skipped 2 of 8 rows for a missing value"),
        ("t:nan,rh:nan\n", "t:{},rh:{}", "Skipped 2 of 8 rows for a missing value"),
        ("t,rh\nReady\n", "{},{}", "header rows: 2"),
        ("Results\nt,rh\n", "{},{}", "header rows: 2"),
        ("Results\n# t,rh\n", "{},{}", "header rows: 2"),
        ("Log,\nt,rh\n", "{},{}", "header rows: 2"),
        ("Rate,100\nGain,4\nt,rh\n", "{},{}", "header rows: 4"),
        ("t,rh\nt,rh\n", "{},{}", "header rows: 2"),
        ("5,41\nt,rh\n", "{},{}", "header rows: 2"),
        ("0\nt,rh\n", "{},{}", "header rows: 2"),
        ("Gain,4\ndate,t,rh\n", "2027-01-01,{},{}", "'date': it contains dates"),
        ("clk_drv:0x00,q_drv:0x00\nt,rh\n", "{},{}", "header rows: 2"),
        ("t:,rh:\n", "{},{}", ""),
        ("t,rh\n", "{},{},", ""),
        (",t,rh\n", "7,{},{}", "column 1: it has no name"),
        ('"t","rh"\n', '"7",{},{}', "column 1: it has no name"),
    ],
)
def test_header_is_found_among_other_rows(preamble, row_format, note, convert_logs):
    result = convert_logs(preamble, row_format)
    assert_model_equals_fit(result, *CLEAN_LOGS)
    assert note in result.stdout


@pytest.mark.parametrize("names", [["temp", "ready"], ["Air temp", "Rel. humidity!"], ["C", "%"]])
def test_header_may_have_any_words(names, convert_logs):
    result = convert_logs(f"Results\n{','.join(names)}\n", "{},{}")
    assert_model_equals_fit(result, names, ALL_POINTS, ALL_LABELS)


@pytest.mark.parametrize(
    "preamble, row_format, option",
    [
        ("Kitchen, Monday\nTime (s),t,rh\n", "7,{},{}", ""),
        ("Kitchen, Monday, May\nTime (s),t,rh\n", "7,{},{}", "--names 'Time (s)' t rh"),
        ("t,rh\nC,%\n", "{},{}", "--names t rh"),
        ("t,rh\nrh,t\n", "{},{}", "--names t rh"),
        ("t,rh\nnan,nan\nWarming up, please wait\n", "{},{}", "--names t rh"),
        ("Day,{i}a\nSite,x{i}\n5,41\nt,rh\n", "{},{}", "--names t rh"),
        ("t rh\n", "{} {}", "--names t rh"),
        ("# t rh\n", "{:.18e} {:.18e}", "--names t rh"),
        ("My log\n   t   rh\n", "{:6} {:4} ", "--names t rh"),
    ],
)
def test_ambiguous_header_is_resolved_by_the_offered_names(
    preamble, row_format, option, convert_logs
):
    run = partial(convert_logs, preamble, row_format)
    assert_model_equals_fit(paste_hint(run, option) if option else run(), *CLEAN_LOGS)


def test_ambiguous_header_offers_each_row(convert_logs):
    result = convert_logs("Air temp,Rel humidity\nCelsius,RH\n", "{},{}")
    assert_rejected(result, "row 1 of off.csv, 'Air temp,Rel humidity', could be the header")
    expected = [["--names", "Air temp", "Rel humidity"], ["--names", "Celsius", "RH"]]
    assert parse_hints(result.stderr) == expected


def test_columns_option_and_the_first_file_select_the_header(convert_logs, run_cli, write_files):
    assert_model_equals_fit(
        convert_logs("t,rh\nC,%\n", "{},{}", "--columns", "t", "rh"), *CLEAN_LOGS
    )
    files = write_files({"off.csv": "t,rh\n1,2\n", "on.csv": "My,log\nrh,t\n%,C\n4,3\n"})
    assert_model_equals_fit(run_cli(*files), ["t", "rh"], [[1, 2], [3, 4]], ["off", "on"])


@pytest.mark.parametrize(
    "preamble, row_format", [("", "{},{}"), ("Ready\n", "{};{}"), ("", "{} {}"), ("", "({}, {})")]
)
def test_file_without_a_header_offers_placeholders(preamble, row_format, convert_logs):
    result = paste_hint(partial(convert_logs, preamble, row_format), "--names x1 x2")
    assert_model_equals_fit(result, ["x1", "x2"], ALL_POINTS, ALL_LABELS)


def test_placeholders_include_the_label(convert_csv):
    result = paste_hint(partial(convert_csv, CLEAN_CSV.partition("\n")[2]), "--names x1 x2 fan")
    assert_model_equals_fit(result, ["x1", "x2"], POINTS, LABELS)


@pytest.mark.parametrize(
    "preamble, row_format, cell_count, name_count",
    [
        ("time,t\n", '"2027-01-01 10:00",{},{}', 3, 2),
        ("time,t\n", "10:00:00,{},{}", 3, 2),
        ("tick,t,rh\n", "1,{},{},1010", 4, 3),
        ("millis,t,rh\n", '"1000","{}","{}","1010"', 4, 3),
        ("time,t,rh\n", "14:00:00.123 -> {},{}", 2, 3),
        ("t,rh,\n", "1000,{},{}", 3, 2),
    ],
)
def test_header_of_another_width_is_rejected_without_placeholders(
    preamble, row_format, cell_count, name_count, convert_logs
):
    result = convert_logs(preamble, row_format)
    header = f"row 1 of off.csv, {preamble.strip()!r}, has {name_count} name"
    assert_rejected(result, f"has {cell_count} cells, but {header}")
    assert "--names" in result.stderr and not parse_hints(result.stderr)


def test_one_column_with_decimal_commas_offers_its_name(convert_logs):
    result = paste_hint(partial(convert_logs, "t\n", "{1},5"), "--names t")
    assert_model_equals_fit(result, ["t"], [[rh + 0.5] for _, rh in ALL_POINTS], ALL_LABELS)


def test_first_row_with_text_is_offered_as_the_header(convert_logs):
    run = partial(convert_logs, "name,410,435\n", "s,{},{}")
    result = paste_hint(run, "--names name 410 435")
    assert_model_equals_fit(result, ["410", "435"], ALL_POINTS, ALL_LABELS)


def test_sparse_cells_beside_the_table_do_not_change_its_width(convert_logs):
    result = convert_logs("t,rh,,\n", "{},{},,", message="nan,nan,mean,42\n")
    assert_model_equals_fit(result, *CLEAN_LOGS)


def test_data_is_found_below_many_missing_values(run_cli, write_files):
    files = {"off.csv": "t\n" + "nan\n" * 400 + "1\n2\n2\n" * 200, "on.csv": "t\n1\n7\n"}
    assert "all 602 rows" in run_cli(*write_files(files)).stdout


def test_names_option_compares_the_headers_of_test_files(convert_logs, write_files):
    later = write_files({"later/on.csv": "rh,t\n70,30\n"})
    result = convert_logs("t,rh\n", "{},{}", "--names", "a", "b", "--test", *later)
    assert_rejected(result, "'rh,t', differs from row 1 of off.csv")


def test_unquoted_row_numbers_need_a_name(convert_csv):
    content = prepend_column(None, lambda i: i + 1)
    assert_rejected(convert_csv(content), "has 4 cells")
    result = convert_csv(content, "--names", "", "t", "rh", "fan")
    assert_model_equals_fit(result, ["t", "rh"], POINTS, LABELS)


@pytest.mark.parametrize(
    "preamble", ["", "temperature,humidity\n", "time,t,rh\n", "a,b\nc,d\n", "\x01{i}\xe0t,rh\n"]
)
def test_last_names_option_replaces_a_header(preamble, convert_logs):
    result = convert_logs(preamble, "{},{}", "--names", "u", "--names", "t", "rh")
    assert_model_equals_fit(result, *CLEAN_LOGS)


def test_names_option_keeps_the_order_of_a_header_with_those_names(convert_logs):
    assert_model_equals_fit(convert_logs("t,rh\n", "{},{}", "--names", "rh", "t"), *CLEAN_LOGS)


@pytest.mark.parametrize("other", ["hum,temp", "temp,p", "t,rh"])
def test_names_option_does_not_replace_different_headers(other, run_cli, write_files):
    files = write_files({"off.csv": "temp,hum\n1,2\n", "on.csv": f"{other}\n3,4\n"})
    assert_rejected(run_cli(*files, "--names", "t", "rh"), "--names cannot replace both")
    result = run_cli(*files, "--names", "t", "rh", "--skip-invalid")
    assert (result.returncode == 0) == (other == "t,rh")


@pytest.mark.parametrize("names", [["t"], ["t", "rh", "p"]])
def test_names_option_must_match_the_row_width(names, convert_logs):
    result = convert_logs("", "{},{}", "--names", *names)
    assert_rejected(result, f"has 2 cells, but --names has {len(names)} name")


@pytest.mark.parametrize(
    "preamble, row_format, options",
    [("date,410,435\n", "2027-01-01,{},{}", []), ("410,435\n", "{},{}", ["--names", "410", "435"])],
)
def test_header_may_have_numeric_names(preamble, row_format, options, convert_logs):
    result = convert_logs(preamble, row_format, *options)
    assert_model_equals_fit(result, ["410", "435"], ALL_POINTS, ALL_LABELS)


@pytest.mark.parametrize("options", [[], ["--names", "0"]])
def test_numeric_header_never_counts_as_repeated(options, run_cli, write_files):
    files = write_files({"off.csv": "0\n0\n1\n0\n", "on.csv": "0\n7\n0\n"})
    points, labels = [[0], [1], [0], [7], [0]], ["off"] * 3 + ["on"] * 2
    assert_model_equals_fit(run_cli(*files, *options), ["0"], points, labels)


def test_data_row_is_not_a_header_but_pandas_numbering_is(convert_csv):
    body = CLEAN_CSV.partition("\n")[2]
    numeric_body = body.replace("off", "0").replace("on", "1")
    assert_rejected(convert_csv(body, label="off"), "no header names its 3 columns")
    assert_rejected(convert_csv(numeric_body, label="0"), "no header names its 3 columns")
    assert convert_csv("0,1,2\n" + numeric_body, label="2").stderr == ""
    assert load_module()["COLUMNS"] == ["0", "1"]
    result = convert_csv("0,1,2\n" + body, "--names", "t", "rh", "fan")
    assert_model_equals_fit(result, ["t", "rh"], POINTS, LABELS)


def test_leading_text_in_an_ignored_column_is_not_a_header(run_cli, write_files):
    files = {"off.csv": "t,lat\n1,***\n2,51\n3,52\n", "on.csv": "t,lat\n7,51\n"}
    result = run_cli(*write_files(files), "--ignore", "lat")
    assert_model_equals_fit(result, ["t"], [[1], [2], [3], [7]], ["off"] * 3 + ["on"])


@pytest.mark.parametrize("short_count", [1, 400])
def test_rows_may_omit_a_last_column_of_text(short_count, run_cli, write_files):
    files = {"off.csv": "t,note\n" + "1\n" * short_count + "2,ok\n", "on.csv": "t,note\n7,ok\n"}
    points, labels = [[1]] * short_count + [[2], [7]], ["off"] * (short_count + 1) + ["on"]
    assert_model_equals_fit(run_cli(*write_files(files)), ["t"], points, labels)


def test_trailing_semicolon_does_not_make_commas_decimal(convert_logs):
    run = partial(convert_logs, "t,rh\n", "{1},{1};")
    assert re.search("Used 't'\n.*; pass --columns t rh\n", run().stdout)
    assert "Used 't', 'rh'\n" in run("--columns", "t", "rh").stdout


@pytest.mark.parametrize("other_labels", ["walk run", "1 2"])
def test_data_above_a_late_header_is_kept_by_the_offered_names(other_labels, convert_csv):
    labels = ["idle"] * 20 + other_labels.split() * 30
    lines = [f"{i * i % 17},{i * 7 % 11},{label}\n" for i, label in enumerate(labels)]
    run = partial(convert_csv, "".join([*lines[:20], "t,rh,fan\n", *lines[20:]]))
    result = paste_hint(run, "--names t rh fan")
    assert "all 80 rows" in result.stdout and len(load_module()["MODELS"]) == 3
    assert_rejected(run("--skip-invalid"), "with every other row of the class 'idle'")


def test_data_above_a_late_header_can_be_skipped(convert_logs):
    run = partial(convert_logs, "1,2\n3,4\nt,rh\n", "{},{}")
    assert_model_equals_fit(paste_hint(run, "--skip-invalid"), *CLEAN_LOGS)
