"""Every documented format gives the model of the clean file, and an invalid file gives one line."""

import csv
import random
import re
import tracemalloc
from functools import partial
from itertools import permutations
from pathlib import Path

import pytest

from csv_to_model.loading.dataset_builder import load_training_set
from csv_to_model.loading.input_files import InputFile
from csv_to_model.loading.options import Options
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
    parse_hints,
    paste_hint,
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
        "Skipped 1 of 31 rows for a missing value: 1 in 'fan', 1 in 'rh'; first row 1 of data.csv",
    ),
    "pairs truncated between names": ("rh:30,fan:on\n" + PAIRS, "Skipped 1 of 31"),
    "pairs truncated in a name": ("\nh:30,fan:on\nBaud: 9600\n" + PAIRS, "header rows: 2"),
    "None": (format_log("({}, {}, {})", "t,rh,fan", "(None, None, on)"), "Skipped 1 of 31"),
    "label of NA": (CLEAN_CSV + "20,40,NA\n", "Treated the label 'NA' as missing"),
    "missing values": (CLEAN_CSV + "20,,on\nNA,40,on\n20,?,off\n20,40", "Skipped 4 of 34 rows"),
    "pairs with equals signs": (format_log("t={}, rh={}, fan={}"), "name:value"),
    "pairs with decimal commas": (PAIRS.replace(",", ";").replace(".", ","), "commas as decimal"),
    "pairs with a time": (format_log("at=12:00:00.5,t={},rh={},fan={}"), "'at': it contains dates"),
    "settings above the header": ("".join(f"k{k}: 1\n" for k in range(60)) + CLEAN_CSV, "rows: 60"),
    "concatenated with byte order marks": (
        "\ufeff" + CLEAN_CSV.replace("\n15.5,30,off\n", "\n15.5,30,off\n\ufefft,rh,fan\n", 1),
        "header rows: 1",
    ),
    "unclosed quote above the header": ('"l`rl\n' + CLEAN_CSV, "header rows: 1"),
    "file names": (prepend_column("clip", lambda i: f"{237 + i}.wav"), "'clip': it contains text"),
    "ordinals": (prepend_column("grade", lambda i: "3rd" if i % 3 else "1st"), "contains text"),
    "days": (prepend_column("sampled", lambda i: f"{i + 1}-Jan"), "'sampled': it contains text"),
    "MAC addresses": (
        prepend_column("mac", lambda i: f"{'24' if i % 3 else 'AC'}:62:AB:00:11:{i:02}"),
        "Excluded 'mac'",
    ),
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
    assert re.search("only row 4 of data.csv, .* has the class 'on'", result.stdout)


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("separator", ",.")
@pytest.mark.parametrize("integer", ["950", "85"])
def test_possible_thousands_separator_is_rejected(delimiter, separator, integer, convert_csv):
    rows = [["t", "rpm", "fan"], [f"20{separator}5", integer, "off"]]
    rows += [[21, f"1{separator}770", "on"]]
    message = f"has '1{separator}770' in column 'rpm', which may be a decimal or thousands"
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
    assert_rejected(run_cli(*files), "row 3 of on.csv, 'load:4', has no pair")


def test_two_values_after_one_name_are_not_a_decimal(run_cli, write_files):
    files = {"off.csv": "data:20,41\ndata:21,40\n", "on.csv": "data:30,70\ndata:31,75\n"}
    assert_rejected(run_cli(*write_files(files)), "no header names its 2 columns")


def test_note_is_printed_once_for_many_files(run_cli, write_files):
    files = {f"{name}.csv": f"My,log\nt\n09:15:01.120 -> {t}\n" for t, name in enumerate("abc")}
    output = run_cli(*write_files(files)).stdout
    assert output.count("serial monitor") == output.count("header rows: 3") == 1


INVALID_FILES = [
    (CLEAN_CSV + "20,40,On", "row 32 of data.csv, '20,40,On', has the class 'On', which appears"),
    (CLEAN_CSV + "20,40,on.", "'on.', which appears to be the earlier 'on'"),
    (CLEAN_CSV + "20,40,1\n20,40,1.0", "'1.0', which appears to be the earlier '1'"),
    (CLEAN_CSV.replace(".", ","), "row 2 of data.csv, '15,5,30,off', has 4 cells"),
    ("t,fan\n20,5,off\n21,9,off\n30,4,on\n", "3 cells, but row 1 of data.csv, 't,fan', has 2"),
    (CLEAN_CSV.replace(",", ";") + "20,5;40;on", "'20,5' in column 't', with a comma, but row 2"),
    ('t,fan\n"1,234",on\n"2,987",off', "'1,234' in column 't', which may be a decimal or"),
    (CLEAN_CSV + "20,,on\n" * 30, "30 of 60 rows would be skipped; row 32 of data.csv"),
    (CLEAN_CSV + "20,,slow\n", "every row of the class 'slow' would be skipped"),
    (CLEAN_CSV + "20,,slow\n", "has no value in column 'rh'; pass --ignore rh\n"),
    ("t,fan\n1,EU\n2,NA", "Treated the label 'NA' as missing"),
    (CLEAN_CSV.replace("fan", "motor"), "has no column 'fan'; pass --label motor\n"),
    ("t,fan\n1e-320,on\n2e-320,off\n", "column 't' is too large or small"),
    (CLEAN_CSV.replace("rh", "t"), "several columns named 't'; pass --ignore t\n"),
    (CLEAN_CSV.replace("rh", "fan"), "several columns named 'fan'"),
    (CLEAN_CSV.replace("off", "on"), "must have 2 to 40 classes, got 1"),
    ("t,fan\n" + "".join(f"{i},{i}\n" for i in range(99)), "2 to 40 classes, got 99"),
    ("t,fan\n", "row 1 of data.csv, 't,fan', is not data"),
    ("note,fan\nx,on\ny,off\n", "is not data, and no row above it is"),
    (
        '{"t":20.5,"fan":1}\n' * 9,
        """'{"t":20.5,"fan":1}', is not data, and no row above it is. The""",
    ),
    ("", "data.csv is empty"),
]


@pytest.mark.parametrize("content, message", INVALID_FILES, ids=[m for _, m in INVALID_FILES])
def test_invalid_file_gives_one_line_with_the_cause(content, message, convert_csv, tmp_path):
    assert_rejected(convert_csv(content), message)
    assert not (tmp_path / "model.py").exists()


@pytest.mark.parametrize(
    "content, message",
    [
        ("t,rh,p\n30,50,9\n", "off.csv, 't,rh', has no column 'p', which another file has; pass"),
        ("t,p\n30,9\n", "row 1 of on.csv, 't,p', has no column 'rh'"),
        ("t,rh\n30,50\n31,wet\n", "row 3 of on.csv, '31,wet', has 'wet' in column 'rh'"),
        ("t,rh\n30,ovf\n31,ovf\n32,ovf\n", "row 2 of on.csv, '30,ovf', has 'ovf' in column 'rh'"),
        ("30,50\n31,51\n", "on.csv, '30,50', is data, and no header names its 2 columns; pass"),
        ("t,rh\n", "row 1 of on.csv, 't,rh', is not data"),
    ],
)
def test_error_names_the_file(content, message, run_cli, write_files):
    files = write_files({"off.csv": "t,rh\n20,40\n21,41\n", "on.csv": content})
    assert_rejected(run_cli(*files), message)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "cp1252", "latin-1"])
def test_encoding_option_is_offered(encoding, convert_csv):
    run = partial(convert_csv, CLEAN_CSV.replace("t,", "t °C,").encode(encoding))
    if encoding.endswith("e"):  # Without a byte order mark, ASCII in UTF-16 is also valid UTF-8.
        run = partial(convert_csv, CLEAN_CSV.encode(encoding))
    names = ["t" if encoding.endswith("e") else "t °C", "rh"]
    assert_model_equals_fit(paste_hint(run, f"--encoding {encoding}"), names, POINTS, LABELS)


def test_decoding_error_names_the_row_and_omits_the_passed_encoding(convert_csv):
    result = convert_csv(CLEAN_CSV.encode() + b"\x81 boot\r\n", "--encoding", "Windows-1252")
    assert_rejected(result, "row 32 of data.csv, '\ufffd boot', is not cp1252 text")
    assert [value for _, value in parse_hints(result.stderr)] == ["utf-8", "utf-16", "latin-1"]


@pytest.mark.parametrize("encoding", ["absent", "hex"])
def test_unknown_encoding_is_a_usage_error(encoding, convert_csv, capsys):
    with pytest.raises(SystemExit):
        convert_csv(CLEAN_CSV, "--encoding", encoding)
    assert "is not a text encoding" in capsys.readouterr().err


def test_column_of_remarks_may_be_in_one_file_only(run_cli, write_files):
    for first, second in permutations(["t,rh\n20,40\n", "t,note,rh\n20,door open,40\n"]):
        files = write_files({"off.csv": first, "on.csv": second.replace("0", "5")})
        assert_model_equals_fit(run_cli(*files), ["t", "rh"], [[20, 40], [25, 45]], ["off", "on"])


@pytest.mark.parametrize(
    "line",
    [
        str([(i, i) for i in range(20_000)]),
        "(1, 2)," * 20_000 + '"',
        "(" * 20_000 + ",rh",
        "_" * 20_000 + ",rh",
        "a:1 " * 20_000 + ";;:",
        'a","\n' * 20_000,
    ],
    ids=["list of tuples", "tuples and a quote", "brackets", "underscores", "pairs", "quotes"],
)
def test_very_long_line_is_rejected_in_a_short_message(line, run_cli, write_files):
    """A pattern that backtracks quadratically would make this test take minutes."""
    rows = "" if "rh" not in line else "\n20,40\n21,41\n"
    result = run_cli(*write_files({"off.csv": line + rows, "on.csv": "t,rh\n30,50\n"}))
    assert_rejected(result, " of off.csv, ")
    assert len(result.stderr) < 500


def test_text_labels_above_numeric_labels_are_not_preamble(convert_csv):
    labels = ["idle"] * 5 + ["1", "2"] * 10
    assert "all 25 rows" in convert_csv(format_dataset(["t", "rh"], POINTS[:25], labels)).stdout
    assert len(load_module()["MODELS"]) == 3


def test_loading_memory_is_a_small_multiple_of_the_file_size():
    rng = random.Random(0)
    points = [[f"{rng.gauss(50, 10):.2f}" for _ in range(50)] for _ in range(4000)]
    data = format_dataset([f"x{k}" for k in range(50)], points, ["on", "off"] * 2000).encode()
    tracemalloc.start()
    dataset, _ = load_training_set([(InputFile(Path("data.csv"), ""), data)], Options("fan"))
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert list(dataset.values) == [*map(float, point) for point in points]
    assert peak_bytes < 10 * len(data)
