"""A random log gives the clean model, or an error whose printed option leads to the clean model.

Names, titles, units and messages come from one pool, so that only structure can tell them apart.
"""

import random
import string

import pytest

from csv_to_model.loading.leakage import has_leaking_name
from csv_to_model.loading.number_parser import is_text
from tests.csv_to_model.helpers import assert_model_equals_fit, parse_hints

WORDS = "Ready Kitchen temp C % degC RH please wait... Warming (m/s) [V] °C it's -x or $a é".split()
PREFIXES = ["14:02:01.123 -> ", "14:02:01.123 > ", "14:02:01.123 ", "[2027-01-05 14:02:01.1] "]
MAX_PASTE_COUNT = 3  # One each of --encoding, --names and --skip-invalid.


def generate_pool(rng):
    """Return texts that differ, even ignoring case. None is a number or an excluded name."""
    texts = {}
    while len(texts) < 30:
        letters = "".join(rng.choices(string.ascii_letters + "_", k=rng.randint(1, 6)))
        text = " ".join(rng.sample([*WORDS, *[letters] * 9], rng.choice([1, 1, 2, 3])))
        if is_text(text) and not has_leaking_name(text):
            texts[text.casefold()] = text
    return list(texts.values())


def generate_logs(rng, has_label, extra_name_count=0):
    """Return files in a random format, the options that are true of them, and their dataset."""
    pool, width = generate_pool(rng), rng.randint(2, 4)
    style = rng.choice(["{}", "{}", "({})", "[{}]"] + ["pairs"] * (not extra_name_count))
    if style != "{}":  # A name in a tuple or a pair is more restricted than one in a CSV header.
        pool.sort(key=lambda text: not text.replace(" ", "").isalpha())
    header, texts = pool[: width + has_label], pool[width + has_label :]
    labels = ["off"] * rng.randint(9, 14) + ["on"] * rng.randint(9, 14)
    points = [[rng.randint(-400, 400) / 4 for _ in range(width)] for _ in labels]
    delimiter, line_end = rng.choice(",;\t|"), rng.choice(["\n", "\r\n", "\r", "\r\r\n"])
    separator = rng.choice(".," if delimiter != "," else ".")
    prefix, joiner = rng.choice(["", "", *PREFIXES]), delimiter + rng.choice(["", " "])
    encoding, assignment = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]), rng.choice(":=")

    def format_row(cells, label):
        cells = [cell.replace(".", separator) for cell in cells] + [label] * has_label
        if style == "pairs":
            return joiner.join(map(assignment.join, zip(header, cells, strict=True)))
        return style.format(joiner.join(cells))

    def generate_messages(max_count):
        widths = [len(header)] * 3 + [1, 1, 2, 5]
        if extra_name_count:  # A message of the data's width is the header if there is no other.
            widths = [1]
        count = rng.randint(0, max_count)
        return [joiner.join(rng.sample(texts, rng.choice(widths))) for _ in range(count)]

    files = {}
    for file_labels in [["off", "on"]] if has_label else [["off"], ["on"]]:
        rows = [(p, y) for p, y in zip(points, labels, strict=True) if y in file_labels]
        lines = [format_row(map(str, point), label) for point, label in rows]
        for _ in range(rng.randint(0, 2)):
            missing = rng.choice(["nan", "-nan", "None", "NA", "?"])
            cells = [rng.choice([missing, "1.5"]) for _ in range(width - 1)]
            cells.insert(rng.randint(0, len(cells)), missing)
            lines.insert(rng.choice([0, len(lines) // 2]), format_row(cells, file_labels[0]))
        for message in generate_messages(1):
            lines.insert(rng.randint(1, len(lines)), message)
        names = [texts[0], *header] if extra_name_count > 0 else header[-extra_name_count:]
        header_lines = [joiner.join(names)] * (style != "pairs")
        lines = [*generate_messages(2), *header_lines, *generate_messages(1), *lines]
        text = "".join(prefix + line + line_end for line in lines)
        files[file_labels[0] + ".csv"] = text.encode(encoding)
    true_options = [["--names", *header], ["--encoding", encoding], ["--skip-invalid"]]
    return files, true_options, (header[:width], points, labels)


def follow_hints(run_cli, arguments, true_options):
    """Paste the true one of each error's options, and return the first result that offers none."""
    for _ in range(MAX_PASTE_COUNT + 1):
        result = run_cli(*arguments)
        offered = parse_hints(result.stderr)
        hints = [hint for hint in offered if [value.strip() for value in hint] in true_options]
        if not hints:
            return result
        assert hints[0][0] not in arguments, result.stderr
        arguments = arguments + hints[0]
    pytest.fail(f"too many errors: {arguments}")


def run_logs(run_cli, write_files, seed, has_label, extra_name_count=0):
    files, true_options, dataset = generate_logs(random.Random(seed), has_label, extra_name_count)
    arguments = write_files(files) + [f"--label={true_options[0][-1]}"] * has_label
    return follow_hints(run_cli, arguments, true_options), files, dataset


@pytest.mark.parametrize("has_label", [False, True])
def test_random_log_gives_the_clean_model(has_label, run_cli, write_files):
    for seed in range(150):
        result, files, dataset = run_logs(run_cli, write_files, seed, has_label)
        assert result.stderr == "", (seed, files)
        assert_model_equals_fit(result, *dataset)


@pytest.mark.parametrize("has_label", [False, True])
@pytest.mark.parametrize("extra_name_count", [-1, 1])
def test_random_log_with_a_header_of_another_width_is_rejected(
    has_label, extra_name_count, run_cli, write_files
):
    for seed in range(50):
        result, files, _ = run_logs(run_cli, write_files, seed, has_label, extra_name_count)
        assert result.returncode == 1, (seed, files)
