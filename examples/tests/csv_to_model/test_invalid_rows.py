"""An invalid row among the data is an error, which --skip-invalid resolves if that is safe."""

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
)

MESSAGES = [
    "ets Jul 29 2019 12:21:46",
    " ets Jan  8 2013,rst cause:2, boot mode:(3,6)",
    "mode:DIO, clock div:1",
    "mode:DIO, clock div:1, load:0x3fff",
    ">>>",
    "\x1a",
    "\0" * 50,
    '"l`rl',
    "inf,41",
    "20,ovf",
    "ovf,ovf",
    "20,4_1",
    "20,41,20,41",
    "Total,410",
]


@pytest.mark.parametrize("message", MESSAGES)
def test_message_among_the_rows_is_quoted_and_can_be_skipped(message, convert_logs):
    run = partial(convert_logs, "t,rh\n", "{},{}", message=message + "\n")
    assert_rejected(run(), f"row 4 of off.csv, {message!r}, ")
    result = paste_hint(run, "--skip-invalid")
    assert_model_equals_fit(result, *CLEAN_LOGS)
    assert "Skipped invalid rows: 2, first row 4 of off.csv" in result.stdout


@pytest.mark.parametrize("message", [*MESSAGES, "Total,410,820", "20,41,on\0", '20,41,"on'])
def test_message_is_not_a_class(message, convert_csv):
    run = partial(convert_csv, CLEAN_CSV.replace("off\n", f"off\n{message}\n", 1))
    assert_model_equals_fit(paste_hint(run, "--skip-invalid"), ["t", "rh"], POINTS, LABELS)


@pytest.mark.parametrize("options", [[], ["--ignore", "time"], ["--columns", "t", "rh"]])
@pytest.mark.parametrize("time", ["12:00:00", "2027-01-07", "Jan 5 14:00:00", "1000"])
@pytest.mark.parametrize("row", ["Total,410,820", "Battery,3300,0", "#12:00:09,-127,0"])
def test_caption_in_a_time_column_is_not_data(row, time, options, convert_logs):
    run = partial(convert_logs, "time,t,rh\n", time + ",{},{}", *options, message=row + "\n")
    assert_model_equals_fit(paste_hint(run, "--skip-invalid"), *CLEAN_LOGS)
    assert not load_module()["familiar"]([-127, 50])


def test_invalid_row_directly_below_the_header_is_not_preamble(convert_logs):
    run = partial(convert_logs, "t,rh\novf,41\n", "{},{}")
    assert parse_hints(run().stderr) == [["--skip-invalid"]]
    assert_model_equals_fit(paste_hint(run, "--skip-invalid"), *CLEAN_LOGS)


@pytest.mark.parametrize("line", ["20.t,rh", "20.5,4t,rh", "\x01\xe0t,rh"])
def test_header_after_a_reset_within_a_line_can_be_skipped(line, convert_logs):
    run = partial(convert_logs, "t,rh\n", "{},{}", message=line + "\n")
    assert_model_equals_fit(paste_hint(run, "--skip-invalid"), *CLEAN_LOGS)


def test_text_in_one_column_also_offers_to_ignore_it(convert_logs):
    result = paste_hint(partial(convert_logs, "t,rh\n", "{},{}", message="20,ovf\n"), "--ignore rh")
    assert "Used 't'\n" in result.stdout and "all 8 rows" in result.stdout


@pytest.mark.parametrize("options", [[], ["--skip-invalid"], ["--names", "t", "rh"]])
@pytest.mark.parametrize("header", ["rh,t", "t,p", "t,rh,p"])
def test_second_header_is_never_skipped(header, options, convert_logs):
    result = convert_logs("t,rh\n", "{},{}", *options, message=header + "\n")
    assert_rejected(result, f"row 4 of off.csv, {header!r}, has a column's name")
    assert not parse_hints(result.stderr)


@pytest.mark.parametrize(
    "rows, message",
    [
        ("boot\n" * 30, "30 of 60 rows would be skipped, such as row 32 of data.csv, 'boot'"),
        ("boot\n" * 10 + "20,,on\n" * 20, "30 of 60 rows would be skipped"),
        ("20,ovf,hot\n", "with every other row of the class 'hot'"),
        ("ovf,41,hot\n" * 2, "with every other row of the class 'hot'"),
        ("ovf,ovf,hot\n" * 2, "with every other row of the class 'hot'"),
    ],
)
def test_skipping_half_of_the_rows_or_a_class_is_rejected(rows, message, convert_csv):
    result = convert_csv(CLEAN_CSV + rows, "--skip-invalid")
    assert_rejected(result, message)
    assert "--skip-invalid" not in result.stderr


@pytest.mark.parametrize(
    "row, message", [("ovf,ovf,hot", "row of the class 'hot'"), ("20,41,hot\0", "or a NUL; pass")]
)
def test_class_directly_below_the_header_is_not_preamble(row, message, convert_csv):
    assert_rejected(convert_csv(CLEAN_CSV.replace("fan\n", "fan\n" + f"{row}\n" * 9)), message)


def test_missing_label_of_an_invalid_row_is_not_a_class(convert_csv):
    result = convert_csv(CLEAN_CSV.replace("off", "on") + "22,ovf,NA\n", "--skip-invalid")
    assert_rejected(result, "2 to 40 classes, got 1")


def test_skipping_just_under_half_of_the_rows_is_accepted(convert_csv):
    result = convert_csv(CLEAN_CSV + "boot\n" * 29, "--skip-invalid")
    assert_model_equals_fit(result, ["t", "rh"], POINTS, LABELS)


@pytest.mark.parametrize("message", ["ets Jul 29", "t:1,t:2", "t:hot,rh:41", "load:4", "20,41"])
def test_message_among_pairs_can_be_skipped(message, convert_logs):
    run = partial(convert_logs, "", "t:{},rh:{}", message=message + "\n")
    assert_model_equals_fit(paste_hint(run, "--skip-invalid"), *CLEAN_LOGS)


@pytest.mark.parametrize("hall_count", [20, 200])
def test_pairs_with_one_more_name_are_not_preamble(hall_count, convert_csv):
    lines = [f"room:hall,a:{i % 7},b:{i * i % 5},c:3\n" for i in range(hall_count)]
    lines += [
        f"room:{label},a:{i % 9},b:{i * i % 7}\n" for i in range(30) for label in ("bed", "den")
    ]
    run = partial(convert_csv, "".join(lines), label="room")
    assert f"all {hall_count + 60} rows" in paste_hint(run, "--ignore c").stdout
    assert len(load_module()["MODELS"]) == 3
    assert_rejected(run("--skip-invalid"), "class")


@pytest.mark.parametrize("options", [[], ["--skip-invalid"]])
@pytest.mark.parametrize("preamble", ["", "rh:1\n", "t:1\n"])
def test_one_pair_per_line_is_rejected(preamble, options, convert_logs):
    assert_rejected(convert_logs(preamble, "t:{}\nrh:{}", *options), "rows would be skipped")
