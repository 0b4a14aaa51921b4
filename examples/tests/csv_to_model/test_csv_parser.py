"""Every documented format gives the model of the clean file, and an invalid file gives one line."""

import csv
import random
import re
import tracemalloc
from pathlib import Path

import pytest

from csv_to_model.loading.dataset_builder import build_dataset
from csv_to_model.loading.header_inference import HeaderOptions
from csv_to_model.loading.input_files import InputFile
from csv_to_model.loading.raw_table import RawTable
from tests.csv_to_model.helpers import (
    CLEAN_CSV,
    LABELS,
    POINTS,
    ROWS,
    assert_model_equals_fit,
    assert_rejected,
    format_csv,
    format_dataset,
    load_module,
    prepend_column,
)

CLEAN_ROWS = [["t", "rh", "fan"], *ROWS]


def format_log(row_format, *preamble):
    """Return the clean rows as a program might print them."""
    return "\n".join([*preamble, *(row_format.format(*row) for row in ROWS)]) + "\n"


PAIRS = format_log("t:{},rh:{},fan:{}")

EQUIVALENT_FILES = {
    "clean": CLEAN_CSV,
    "byte-order mark": "\ufeff" + CLEAN_CSV,
    "CRLF": CLEAN_CSV.replace("\n", "\r\n"),
    "CR": CLEAN_CSV.replace("\n", "\r"),
    "semicolons": CLEAN_CSV.replace(",", ";"),
    "bars": CLEAN_CSV.replace(",", "|"),
    "tabs": CLEAN_CSV.replace(",", "\t"),
    "comma and tab": CLEAN_CSV.replace(",", ",\t"),
    "empty rows": "\n,,\n" + CLEAN_CSV.replace("\n", "\n\n , ,\n"),
    "empty rows with semicolons": ";;\n" + CLEAN_CSV.replace(",", ";") + ";;",
    "spaces": CLEAN_CSV.replace(",", " , ").replace("\n", " \n"),
    "trailing delimiter": CLEAN_CSV.replace("\n", ",\n"),
    "trailing delimiter in data only": format_log("{},{},{},", "t,rh,fan"),
    "trailing delimiter in header only": format_log("{},{},{}", "t,rh,fan,"),
    "quotes": format_csv(CLEAN_ROWS, quoting=csv.QUOTE_ALL, delimiter=";"),
    "label first": format_csv(row[2:] + row[:2] for row in CLEAN_ROWS),
    "label in upper case": CLEAN_CSV.replace("fan", "FAN"),
    "full-width digits": CLEAN_CSV.replace("15.5", "１５．５"),
}

# The command must also print the second item.
FILES_WITH_NOTES = {
    "pandas index": (prepend_column("", int), "Excluded column 1: it has no name"),
    "pandas index saved twice": (prepend_column("Unnamed: 0", lambda i: i * 7 % 30), "no name"),
    "R row numbers": (prepend_column(None, lambda i: i + 1), "Excluded column 1: it has no name"),
    "R row names": (format_log('"car {1}",{0},{1},"{2}"', '"t","rh","fan"'), "column 1"),
    "title": ("Log of May,,\n" + CLEAN_CSV, "header rows: 1"),
    "title that is the label": ("fan,,\n" + CLEAN_CSV, "header rows: 1"),
    "setting that names the label": ("Target,fan\n" + CLEAN_CSV, "header rows: 1"),
    "comment": ("# by the fan, hourly\n\n" + CLEAN_CSV, "header rows: 1, first row 1"),
    "sep=": ("sep=;\n" + CLEAN_CSV.replace(",", ";"), "header rows: 1, first row 1"),
    "units": (
        format_log("{},{},{}", "t,rh,fan", "degC,percent,state"),
        "header rows: 1, first row 2",
    ),
    "repeated header": (CLEAN_CSV + "t,rh,fan\n", "header rows: 1, first row 32"),
    "decimal commas": (CLEAN_CSV.replace(",", ";").replace(".", ","), "commas as decimal"),
    "quoted decimal commas": (re.sub(r"(\d+)\.5", r'"\1,5"', CLEAN_CSV), "commas as decimal"),
    "dates": (prepend_column("when", lambda i: f"2026-05-01 10:{i:02}"), "it contains dates"),
    "text": (prepend_column("note", lambda i: "ok" if i else "1,5"), "'note': it contains text"),
    "text with many commas": (format_log("{}\t{}\t{}\t0,1,2,3,4,5", "t\trh\tfan\tlist"), "'list'"),
    "empty column": (prepend_column("spare", lambda i: ""), "'spare': it is empty"),
    "mostly absent column": (format_log("{},{},{}", "t,rh,fan,note")[:-1] + ",ok", "'note'"),
    "counter": (prepend_column("n", int), "Excluded 'n'"),
    "decreasing clock": (prepend_column("left", lambda i: 1.7e9 - i * 60.5), "or a clock"),
    "counter with a missing value": (prepend_column("n", lambda i: i or ""), "Skipped 0 of 30"),
    "sparse id": (prepend_column("PassengerId", lambda i: i**3 % 1013), "named like an id"),
    "shuffled index": (prepend_column("index", lambda i: i * 7 % 30), "--columns t rh index"),
    "Arduino prefix": (re.sub("(?m)^(?=.)", "09:15:01.120 -> ", CLEAN_CSV), "serial monitor"),
    "Arduino prefix with CRLF": (
        re.sub("(?m)^(.+)", "09:15:01.120 -> \\1\r", CLEAN_CSV) + "09:15:02.000 -> ",
        "serial monitor",
    ),
    "PlatformIO prefix": (re.sub("(?m)^(?=.)", "09:15:01.120 > ", CLEAN_CSV), "serial monitor"),
    "tuples": (format_log("({}, {}, {!r})", "t,rh,fan"), "brackets"),
    "lists": (format_log("[{}, {}, {!r}]", "['t', 'rh', 'fan']"), "brackets"),
    "tuple beside the label": (format_log("({}, {}),{}", "t,rh,fan"), "brackets"),
    "tuples with a prefix": (format_log("09:15:01.120 -> ({}, {}, {})", "t,rh,fan"), "brackets"),
    "pairs": (PAIRS, "name:value"),
    "pairs with spaces": (format_log("t: {} rh: {}\tfan: {} ", "Ready"), "name:value"),
    "pairs with a prefix": (format_log("09:15:01.120 > t:{},rh:{},fan:{}"), "name:value"),
    "pairs reordered and absent": (
        PAIRS.replace("t:15.5,rh:30,", "t:1\nrh:30,t:15.5,"),
        "Skipped 1 of 31 rows for a missing value, first row 1",
    ),
    "pairs truncated between names": ("rh:30,fan:on\n" + PAIRS, "Skipped 1 of 31"),
    "pairs truncated in a name": ("Baud: 9600\n\nh:30,fan:on\n" + PAIRS, "Skipped the preamble"),
    "None": (format_log("({}, {}, {})", "t,rh,fan", "(None, None, on)"), "Skipped 1 of 31"),
    "label of NA": (CLEAN_CSV + "20,40,NA\n", "Treated the label 'NA' as missing"),
    "missing values": (CLEAN_CSV + "20,,on\nNA,40,on\n20,?,off\n20,40", "Skipped 4 of 34 rows"),
    "total row": (CLEAN_CSV + "Total,1700,\n", "first row 32: 1 in 'fan'"),
}
VALID_FILES = {name: (text, "") for name, text in EQUIVALENT_FILES.items()} | FILES_WITH_NOTES


@pytest.mark.parametrize("content, note", VALID_FILES.values(), ids=VALID_FILES)
def test_parser_gives_the_clean_model_for_each_format(content, note, convert_csv):
    result = convert_csv(content)
    assert_model_equals_fit(result, ["t", "rh"], POINTS, LABELS)
    notes = result.stdout.partition("Held-out")[0]
    assert "Used 't', 'rh'" in notes and note in notes


@pytest.mark.parametrize("delimiter, separator", [";,", ";.", "\t.", ",."])
def test_three_decimals_in_every_cell_are_not_thousands(delimiter, separator, convert_csv):
    rows = [["volts", "fan"], [0, "off"], [f"3{separator}301", "off"], [f"4{separator}125", "on"]]
    result = convert_csv(format_csv(rows, delimiter=delimiter))
    assert_model_equals_fit(result, ["volts"], [[0], [3.301], [4.125]], ["off", "off", "on"])
    assert ("in 'volts' as decimals, not as thousands" in result.stdout) == (delimiter != ",")
    assert "only row 4 has the class 'on'" in result.stdout


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("separator", ",.")
@pytest.mark.parametrize("integer", ["950", "85"])
def test_possible_thousands_separator_is_rejected(delimiter, separator, integer, convert_csv):
    rows = [["t", "rpm", "fan"], [f"20{separator}5", integer, "off"]]
    rows += [[21, f"1{separator}770", "on"]]
    message = f"row 3, column 'rpm': '1{separator}770', beside '{integer}', may be a decimal or"
    assert_rejected(convert_csv(format_csv(rows, delimiter=delimiter)), message)


def test_booleans_are_parsed_as_1_and_0(convert_csv):
    result = convert_csv("open,fan\nTrue,on\nFALSE,off\ntrue,on\nFalse,off\n")
    assert "Parsed True and False in 'open' as 1 and 0" in result.stdout
    assert_model_equals_fit(result, ["open"], [[1], [0]] * 2, ["on", "off"] * 2)


def test_typeset_numbers_are_parsed(convert_csv):
    result = convert_csv("load;fan\n\u22121 000,5;off\n2\u202f000;on\n")
    assert_model_equals_fit(result, ["load"], [[-1000.5], [2000]], ["off", "on"])


@pytest.mark.parametrize("rows", ['p,fan\n999.5,off\n"1,013.2",on', "p;fan\n999,5;off\n1.013,2;on"])
def test_thousands_separator_before_a_decimal_separator_is_parsed(rows, convert_csv):
    assert_model_equals_fit(convert_csv(rows), ["p"], [[999.5], [1013.2]], ["off", "on"])


@pytest.mark.parametrize("first", ["t,rh\n20,40\n", "t,rh,\n20,40,\n", ",t,rh\n0,20,40\n"])
@pytest.mark.parametrize("second", ["rh,t\n50,30\n", "T,RH\n30,50\n", "t,rh,\n30,50,\n"])
def test_columns_are_matched_by_name_across_files(first, second, run_cli, write_files):
    result = run_cli(*write_files({"off.csv": first, "on.csv": second}))
    assert_model_equals_fit(result, ["t", "rh"], [[20, 40], [30, 50]], ["off", "on"])


def test_preprocessing_keeps_brackets_and_colons_in_cells(convert_csv):
    names, points, labels = ["(t)", "rh:%"], [[1, 5], [2, 7]], ["(a, b)", "x, (1, 2), y"]
    result = convert_csv(format_dataset(names, points, labels))
    assert "Removed" not in result.stdout
    assert_model_equals_fit(result, names, points, labels)


def test_adjacent_tuples_are_concatenated(run_cli, write_files):
    header = "ax,ay,az,gx,gy,gz\n"
    files = {"off.csv": header + "(1, 2, 3) (4, 5, 6)", "on.csv": header + "(9, 7, 5) (3, 1, 0)"}
    points, names = [[1, 2, 3, 4, 5, 6], [9, 7, 5, 3, 1, 0]], header.strip().split(",")
    assert_model_equals_fit(run_cli(*write_files(files)), names, points, ["off", "on"])


def test_pairs_are_matched_by_name_across_files(run_cli, write_files):
    files = {"off.csv": "pm:20,2.5um:41\npm:21,2.5um:40\n", "on.csv": "2.5um:70,pm:30\n"}
    points, labels = [[20, 41], [21, 40], [30, 70]], ["off", "off", "on"]
    assert_model_equals_fit(run_cli(*write_files(files)), ["pm", "2.5um"], points, labels)
    write_files({"on.csv": "pm:30,2.5um:70\npm:31,2.5um:75\nload:4\n"})
    assert_rejected(run_cli(*files), "on.csv: row 3, 'load:4', is not")


def test_two_values_after_one_name_are_not_a_decimal(run_cli, write_files):
    files = {"off.csv": "data:20,41\ndata:21,40\n", "on.csv": "data:30,70\ndata:31,75\n"}
    assert_rejected(run_cli(*write_files(files)), "no header names the columns")


def test_note_is_printed_once_for_many_files(run_cli, write_files):
    files = {f"{name}.csv": f"My log\nt\n09:15:01.120 -> {t}\n" for t, name in enumerate("abc")}
    output = run_cli(*write_files(files)).stdout
    assert output.count("serial monitor") == output.count("header rows: 3") == 1


BOOT_MESSAGES = {
    "invalid UTF-8": (b'"\xfe\x8c l\x00\r\n', 1, '"\\xfe\\x8c l'),
    "trailing NULs": (b"\0" * 500, 32, "\\x00\\x00"),
    "short banner": (b"ets Jul 29 2019 12:21:46\n", 9, "ets Jul 29"),
    "long banner": (b" ets Jan  8 2013,rst cause:2, boot mode:(3,6)\n", 9, "ets Jan  8"),
    "banner of the same width": (b"mode:DIO, clock div:1, load:0x3fff\n", 9, "mode:DIO,clock"),
    "unclosed quote": (b'"l`rl\n', 9, '"l`rl'),
    "unclosed quote above the header": (b'"l`rl\n', 1, '"l`rl'),
}


@pytest.mark.parametrize("message, row_number, excerpt", BOOT_MESSAGES.values(), ids=BOOT_MESSAGES)
def test_boot_message_is_quoted_in_the_error(message, row_number, excerpt, convert_csv):
    lines = CLEAN_CSV.encode().splitlines(keepends=True)
    lines.insert(row_number - 1, message)
    result = convert_csv(b"".join(lines))
    assert_rejected(result, f"row {row_number},")
    assert excerpt in result.stderr and "delete it" in result.stderr and len(result.stderr) < 500


INVALID_FILES = [
    (CLEAN_CSV + "20,wet,on", "row 32, column 'rh': 'wet' is not a number"),
    (format_log("{},{},{}", "t,rh,fan", "20,wet,on"), "row 2, column 'rh': 'wet' is not a number"),
    (CLEAN_CSV + "inf,40,on", "row 32, column 't': 'inf' is not a number"),
    (CLEAN_CSV + "20,40,On", "row 32, column 'fan': 'On' and the earlier 'on'"),
    (CLEAN_CSV + "20,40,on.", "row 32, column 'fan': 'on.' and the earlier 'on'"),
    (CLEAN_CSV + "20,40,1\n20,40,1.0", "row 33, column 'fan': '1.0' and the earlier '1'"),
    (CLEAN_CSV + "20,40,on,5", "row 32, '20,40,on,5', has more cells than the header"),
    (CLEAN_CSV.replace(".", ","), "the rows have 4 cells, as in row 2, '15,5,30,off'"),
    ("t,fan\n20,5,off\n21,9,off\n30,4,on\n", "2 names, 't,fan', but the rows have 3 cells"),
    (CLEAN_CSV + '20,40,"on\n21,41,on\n', """row 32, '20,40,"on': unexpected end of data"""),
    (CLEAN_CSV.replace(",", ";") + "20,5;40;on", "'20,5' has a comma, but row 2, column 't'"),
    ('t,fan\n"1,234",on\n"2,987",off', "'1,234' may be a decimal or thousands"),
    (CLEAN_CSV + "20,,on\n" * 30, "30 of 60 rows have a missing value, 30 of them in column 'rh'"),
    (CLEAN_CSV + "20,,slow\n", "of the class 'slow' have a missing value"),
    (CLEAN_CSV + "20,,slow\n", "fill them or pass --ignore rh"),
    ("t,fan\n1,EU\n2,NA", "Treated the label 'NA' as missing"),
    (CLEAN_CSV.replace("fan", "motor"), "no header has a column 'fan'"),
    ("t,fan\n1e-320,on\n2e-320,off\n", "column 't' is too large or small"),
    (CLEAN_CSV.replace("rh", "t"), "2 columns are named 't'"),
    (CLEAN_CSV.replace("rh", "fan"), "2 columns are named 'fan'"),
    (PAIRS + "ets Jul 29\n", "row 31, 'ets Jul 29', is not name:value"),
    (PAIRS + "t:1,t:2", "row 31, 't:1,t:2', is not name:value"),
    (PAIRS + "t:hot,fan:on", "row 31, column 't': 'hot' is not"),
    (CLEAN_CSV.replace("off", "on"), "column 'fan' must have 2 to 40 classes, got 1"),
    (CLEAN_CSV.encode() + b"20,40,\xe9teint", "change the file's encoding to UTF-8"),
    ("t,fan\n" + "".join(f"{i},{i}\n" for i in range(99)), "2 to 40 classes, got 99"),
    ("t,fan\n", "no data rows"),
    ("note,fan\nx,on\ny,off\n", "no numeric column"),
    ("", "no header has a column"),
]


@pytest.mark.parametrize("content, message", INVALID_FILES, ids=[m for _, m in INVALID_FILES])
def test_invalid_file_gives_one_line_with_the_cause(content, message, convert_csv, tmp_path):
    assert_rejected(convert_csv(content), message)
    assert not (tmp_path / "model.py").exists()


@pytest.mark.parametrize(
    "content, message",
    [
        ("t,rh,p\n30,50,9\n", "on.csv: its header is ['t', 'rh', 'p'], but the first file's is"),
        ("t,p\n30,9\n", "on.csv: there is no column 'rh'; the columns are ['t', 'p']"),
        ("t,rh\n30,50\n31,wet\n", "row 3 of on.csv, column 'rh': 'wet' is not a number"),
        ("30,50\n31,51\n", "on.csv: no header names the columns"),
        ("t rh\n300 500\n", "on.csv: a space is not a delimiter"),
        ("t,rh\n", "on.csv: no row has a number"),
    ],
)
def test_error_names_the_file(content, message, run_cli, write_files):
    files = write_files({"off.csv": "t,rh\n20,40\n21,41\n", "on.csv": content})
    assert_rejected(run_cli(*files), message)


def test_text_labels_above_numeric_labels_are_not_preamble(convert_csv):
    labels = ["idle"] * 5 + ["1", "2"] * 10
    assert "all 25 rows" in convert_csv(format_dataset(["t", "rh"], POINTS[:25], labels)).stdout
    assert len(load_module()["MODELS"]) == 3


def test_loading_memory_is_a_small_multiple_of_the_file_size():
    rng = random.Random(0)
    points = [[f"{rng.gauss(50, 10):.2f}" for _ in range(50)] for _ in range(4000)]
    data = format_dataset([f"x{k}" for k in range(50)], points, ["on", "off"] * 2000).encode()
    tracemalloc.start()
    table = RawTable({InputFile(Path("data.csv"), ""): data}, HeaderOptions("fan", [], []))
    dataset = build_dataset(table)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert list(dataset.values) == [*map(float, point) for point in points]
    assert peak_bytes < 10 * len(data)
