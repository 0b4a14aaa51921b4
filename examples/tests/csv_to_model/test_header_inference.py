"""The header is found from the data rows, and never shifts or renames a column."""

import random

import pytest

from tests.csv_to_model.helpers import (
    CLEAN_CSV,
    LABELS,
    POINTS,
    assert_model_equals_fit,
    assert_rejected,
    load_module,
)

CLASS_POINTS = {"off": [[20.5, 41], [21.5, 40], [19.5, 44]], "on": [[30.5, 70], [31.5, 75]]}
ALL_POINTS, ALL_LABELS = CLASS_POINTS["off"] + CLASS_POINTS["on"], ["off"] * 3 + ["on"] * 2


@pytest.fixture
def convert_logs(run_cli, write_files):
    """Return a function that runs the command on off.csv and on.csv, of the given format."""

    def convert_logs(preamble, row_format, *arguments):
        contents = {
            f"{label}.csv": preamble.format(i=i) + "".join(row_format.format(*p) for p in points)
            for i, (label, points) in enumerate(CLASS_POINTS.items())
        }
        return run_cli(*write_files(contents), *arguments)

    return convert_logs


@pytest.mark.parametrize(
    "preamble, row_format, note",
    [
        ("t,rh\nnan,nan\n", "{},{}\n", "Skipped 2 of 7 rows for a missing value"),
        ("t,rh\n-nan,-nan\n", "{},{}\n", "Skipped 2 of 7 rows for a missing value"),
        ("t,rh\n(None, None)\n", "({}, {})\n", "Skipped 2 of 7 rows for a missing value"),
        ("t:nan,rh:nan\n", "t:{},rh:{}\n", "Skipped 2 of 7 rows for a missing value"),
        ("t,rh\nReady\n", "{},{}\n", "header rows: 2"),
        ("t,rh\nC,%\n", "{},{}\n", "header rows: 2"),
        ("t,rh\nWarming up, please wait\n", "{},{}\n", "header rows: 2"),
        ("Log of May, morning\nt,rh\n", "{},{}\n", "header rows: 2"),
        ("5,41\nt,rh\n", "{},{}\n", "header rows: 2"),
        ("Gain,4\ndate,t,rh\n", "2027-01-01,{},{}\n", "'date': it contains dates"),
        ("10:11:1{i}.475,t,rh\n", "10:12:00.000,{},{}\n", "column 1: it has no name"),
        ("clk_drv:0x00,q_drv:0x00,d_drv:0x00\nt,rh\n", "{},{}\n", "header rows: 2"),
        ("t:,rh:\n", "{},{}\n", ""),
        ("t,rh\n", "{},{},\n", ""),
        (",t,rh\n", "7,{},{}\n", "column 1: it has no name"),
    ],
)
def test_header_is_found_among_other_rows(preamble, row_format, note, convert_logs):
    result = convert_logs(preamble, row_format)
    assert_model_equals_fit(result, ["t", "rh"], ALL_POINTS, ALL_LABELS)
    assert note in result.stdout


@pytest.mark.parametrize(
    "preamble",
    [
        "%s",
        "Log,\n%s",
        "Kitchen\n%s",
        "Rate,100\n%s",
        "mode:DIO, clock div:1\n%s",
        "%sReady\n",
        "%sC,%%\n",
    ],
)
def test_header_may_have_names_of_several_words(preamble, convert_logs):
    result = convert_logs(preamble % "Air temp,Relative humidity\n", "{},{}\n")
    assert_model_equals_fit(result, ["Air temp", "Relative humidity"], ALL_POINTS, ALL_LABELS)


@pytest.mark.parametrize(
    "preamble", ["t\n", "Log of May, morning\nt\n", "t\nReady\n", "Ready\nt\n"]
)
def test_header_may_have_one_name(preamble, convert_logs):
    points = [point[:1] for point in ALL_POINTS]
    assert_model_equals_fit(convert_logs(preamble, "{}\n"), ["t"], points, ALL_LABELS)


@pytest.mark.parametrize(
    "preamble, row_format, message",
    [
        ("t,rh\ndegC,percent\n", "{},{}\n", "'t,rh' or 'degC,percent'"),
        ("Device,DHT22\nAir temp,Rel hum\n", "{},{}\n", "'Device,DHT22' or 'Air temp,Rel hum'"),
        ("Air temp,Wind speed\ndegC,m/s\n", "{},{}\n", "'Air temp,Wind speed' or 'degC,m/s'"),
        ("Kitchen\nt\n", "{}\n", "'Kitchen' or 't'"),
        ("time,t\n", '"2027-01-01 10:00",{},{}\n', "2 names, 'time,t', but the rows have 3 cells"),
        ("millis,t,rh\n", "1000,{},{},1010\n", "3 names, 'millis,t,rh', but the rows have 4 cells"),
        ("millis,t,rh\n", '"1000","{}","{}","1010"\n', "but the rows have 4 cells"),
        ("time,t,rh\n", "14:00:00.123 -> {},{}\n", "3 names, 'time,t,rh', but the rows have 2"),
        ("t,rh\nReady\n", "{}\n", "2 names, 't,rh', but the rows have 1"),
        ("t,rh,\n", "1000,{},{}\n", "no header names the columns"),
        ("", "{},{}\n", "no header names the columns"),
        ("", "2027-01-01,{},{}\n", "no header names the columns"),
    ],
)
def test_ambiguous_or_mismatched_header_is_rejected(preamble, row_format, message, convert_logs):
    result = convert_logs(preamble, row_format)
    assert_rejected(result, message)
    assert "--names" in result.stderr


@pytest.mark.parametrize(
    "preamble, row_format, option",
    [
        ("", "{},{}\n", "--names"),
        ("Ready\n", "{};{}\n", "--names"),
        ("time,t,rh\n", "14:00:00.123 -> {},{}\n", "--names"),
        ("temperature,humidity\n", "{},{}\n", "--names"),
        ("t,rh\ndegC,percent\n", "{},{}\n", "--names"),
        ("t,rh\ndegC,percent\n", "{},{}\n", "--columns"),
    ],
)
def test_options_resolve_the_header(preamble, row_format, option, convert_logs):
    result = convert_logs(preamble, row_format, option, "t", "rh")
    assert_model_equals_fit(result, ["t", "rh"], ALL_POINTS, ALL_LABELS)


def test_header_may_have_numeric_names_beside_a_date_column(convert_logs):
    result = convert_logs("date,410,435\n", "2027-01-01,{},{}\n")
    assert_model_equals_fit(result, ["410", "435"], ALL_POINTS, ALL_LABELS)


def test_time_of_day_is_a_name_except_in_the_first_cell(convert_csv):
    result = convert_csv(CLEAN_CSV.replace("rh", "08:00:00"))
    assert_model_equals_fit(result, ["t", "08:00:00"], POINTS, LABELS)


def test_leading_text_in_an_ignored_column_is_not_a_header(run_cli, write_files):
    files = {"off.csv": "t,lat\n1,***\n2,51\n3,52\n", "on.csv": "t,lat\n7,51\n"}
    result = run_cli(*write_files(files), "--ignore", "lat")
    assert_model_equals_fit(result, ["t"], [[1], [2], [3], [7]], ["off"] * 3 + ["on"])


def test_named_counter_is_not_a_row_name(convert_csv):
    assert_rejected(convert_csv("sample,fan\n1,20,off\n2,30,on\n"), "the rows have 3 cells")


@pytest.mark.parametrize("header, suffix", [("t,rh,notes", ",ok"), ("t,rh", ",")])
def test_short_leading_rows_are_data(header, suffix, run_cli, write_files):
    files = {
        f"{label}.csv": header
        + "".join(f"\n{t},{rh}" + suffix * (i > 0) for i, (t, rh) in enumerate(points))
        for label, points in CLASS_POINTS.items()
    }
    assert_model_equals_fit(run_cli(*write_files(files)), ["t", "rh"], ALL_POINTS, ALL_LABELS)


def test_trailing_semicolon_does_not_make_commas_decimal(convert_logs):
    assert "Used 'x'\n" in convert_logs("x,y;\n", "{1},{1};\n").stdout


def test_names_option_keeps_the_rows_above_a_late_header(convert_csv):
    header, *lines = CLEAN_CSV.splitlines(keepends=True)
    result = convert_csv("".join([*lines[:9], header, *lines[9:]]), "--names", "t", "rh", "fan")
    assert_model_equals_fit(result, ["t", "rh"], POINTS, LABELS)


def test_names_option_keeps_the_order_of_a_header_with_those_names(convert_logs):
    result = convert_logs("t,rh\n", "{},{}\n", "--names", "rh", "t")
    assert_model_equals_fit(result, ["t", "rh"], ALL_POINTS, ALL_LABELS)


@pytest.mark.parametrize("names", [["t"], ["t", "rh", "p"]])
def test_names_option_must_match_the_row_width(names, convert_logs):
    assert_rejected(convert_logs("", "{},{}\n", "--names", *names), "the rows have 2 cells")


@pytest.mark.parametrize("header", ["", "0,1,2\n"])
def test_names_option_may_include_the_label(header, convert_csv):
    result = convert_csv(header + CLEAN_CSV.partition("\n")[2], "--names", "t", "rh", "fan")
    assert_model_equals_fit(result, ["t", "rh"], POINTS, LABELS)


def test_data_row_is_not_a_header_but_pandas_numbering_is(convert_csv):
    body = CLEAN_CSV.partition("\n")[2]
    numeric_body = body.replace("off", "0").replace("on", "1")
    assert_rejected(convert_csv(body, label="off"), "no header has a column 'off'")
    assert_rejected(convert_csv(numeric_body, label="0"), "no header has a column '0'")
    assert convert_csv("0,1,2\n" + numeric_body, label="2").stderr == ""
    assert load_module()["COLUMNS"] == ["0", "1"]


def generate_format(rng, has_label, width_error):
    """Return the files of a random dataset in a random format, and the dataset."""
    names = ["t", "rh", "p", "lux"][: rng.randint(2, 4)]
    labels = ["off"] * rng.randint(3, 8) + ["on"] * rng.randint(3, 8)
    points = [[rng.randint(-400, 400) / 4 for _ in names] for _ in labels]
    delimiter, line_end = rng.choice(",;\t|"), rng.choice(["\n", "\r\n", "\r", "\r\r\n"])
    separator = rng.choice(".," if delimiter != "," else ".")
    prefix = rng.choice(["", "14:02:01.123 -> ", "14:02:01.123 > "])
    style = rng.choice(["{}", "{}", "({})", "[{}]"] + ["pairs"] * (not width_error))
    joiner = delimiter + rng.choice(["", " "])
    preamble = rng.choice([[], ["Log of May"], ["# logger v2, built today", ""], ["Baud: 9600"]])
    message = rng.choice([[], ["Ready"], ["Warming up, please wait"]])
    header = names + ["fan"] * has_label
    if width_error:
        header = ["millis", *header] if width_error > 0 else header[1:]

    def format_row(cells, label):
        cells = [cell.replace(".", separator) for cell in cells] + [label] * has_label
        if style == "pairs":
            return joiner.join(f"{name}:{cell}" for name, cell in zip(header, cells, strict=True))
        return style.format(joiner.join(cells))

    files = {}
    for file_labels in [["off", "on"]] if has_label else [["off"], ["on"]]:
        rows = [(p, y) for p, y in zip(points, labels, strict=True) if y in file_labels]
        lines = [format_row(map(str, point), label) for point, label in rows]
        for _ in range(rng.randint(0, 2)):
            missing = rng.choice(["nan", "-nan", "None", "NA", "?"])
            cells = [rng.choice([missing, "1.5"]) for _ in names[1:]]
            cells.insert(rng.randint(0, len(cells)), missing)
            lines.insert(rng.choice([0, len(lines) // 2]), format_row(cells, file_labels[0]))
        lines = preamble + [joiner.join(header)] * (style != "pairs") + message + lines
        files[file_labels[0] + ".csv"] = "".join(prefix + line + line_end for line in lines)
    return files, (names, points, labels)


@pytest.mark.parametrize("has_label", [False, True])
def test_random_format_gives_the_clean_model(has_label, run_cli, write_files):
    for seed in range(100):
        files, dataset = generate_format(random.Random(seed), has_label, 0)
        result = run_cli(*write_files(files), *["--label", "fan"] * has_label)
        assert result.stderr == "", files
        assert_model_equals_fit(result, *dataset)


@pytest.mark.parametrize("has_label", [False, True])
@pytest.mark.parametrize("width_error", [-1, 1])
def test_random_format_with_mismatched_header_width_is_rejected(
    has_label, width_error, run_cli, write_files
):
    for seed in range(100):
        files, _ = generate_format(random.Random(seed), has_label, width_error)
        result = run_cli(*write_files(files), *["--label", "fan"] * has_label)
        assert result.returncode == 1 and "--names" in result.stderr, files
