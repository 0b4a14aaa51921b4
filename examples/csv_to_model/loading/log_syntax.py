"""Remove a terminal's timestamps, and the brackets of printed tuples. Row numbers do not change."""

import re
from itertools import islice

from .header_inference import find_candidates
from .options import Options, fold_name
from .pairs import find_pair_names
from .rows import parse_rows
from .sample import MAX_SAMPLE_ROWS, Sample, read_sample, select_delimiter
from .source import Source, iterate_lines

# A time of day, with an optional date and fraction. Python's logging puts a comma before that.
TIME = r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[ T])?\d\d?:\d\d:\d\d(?:\.\d++|,\d{3}(?=[] ]))?+Z?"
MARKED_TIMESTAMP = re.compile(rf"(?m)^(?:{TIME} ?-?>|\[{TIME}\](?![,;|\t])) ?")
BARE_TIMESTAMP = re.compile(rf"(?m)^{TIME}([ ,;|\t])")  # It may instead be a cell of the data.

# A tuple or list of two or more items, and a series of them that replaces cells outside quotes.
TUPLE = re.compile(r'[(\[]([^][()"\n,;|\t]++[,;|\t][^][()"\n]*+)[)\]]')
TUPLES = re.compile(rf'(?m)"[^"\n]*+"|(?<![^,\n]) *+(?:{TUPLE.pattern}[ \t]*+)++(?=,|$)')


def remove_log_syntax(source: Source, options: Options) -> tuple[str, list[str]]:
    """Return the text of source without timestamps or brackets around values, and notes."""
    text = MARKED_TIMESTAMP.sub("", source.text) if ":" in source.text else source.text
    head = "".join(islice(iterate_lines(text), MAX_SAMPLE_ROWS))
    if ":" in head and has_bare_timestamps(source, head, options):
        text = BARE_TIMESTAMP.sub("", text)
    csv_text = remove_brackets(text)
    notes = ["Removed the serial monitor's timestamp from the rows"] * (text != source.text)
    return csv_text, notes + ["Removed the brackets around the values"] * (csv_text != text)


def remove_brackets(text: str) -> str:
    """Return text with each tuple or list replaced by its items."""

    def join_items(match: re.Match[str]) -> str:
        items = ",".join(TUPLE.findall(match[0]))
        return re.sub(r"'([^']*)'", r'"\1"', items) if match[1] else match[0]

    return TUPLES.sub(join_items, text) if TUPLE.search(text) else text


def has_bare_timestamps(source: Source, head: str, options: Options) -> bool:
    """Return whether a terminal, rather than the device, wrote the times that start head's lines.

    It did if the header has one too. Without a header, the number of options.names decides.
    """

    def read_text(text: str) -> tuple[Sample, set[int]]:
        text = remove_brackets(text)
        sample = read_sample(parse_rows(text, select_delimiter(text, options)))
        return sample, set(find_candidates(sample).get(0, ()))

    matches = enumerate(map(BARE_TIMESTAMP.match, iterate_lines(head)), 1)
    if not (separators := {row_number: match[1] for row_number, match in matches if match}):
        return False
    is_spaced = separators[max(separators)] == " "
    original, original_headers = read_text(head)
    has_time_header = bool(original_headers - separators.keys())
    if has_time_header and not is_spaced:
        return False
    if find_pair_names(stripped_head := BARE_TIMESTAMP.sub("", head), options):
        return True
    stripped, headers = read_text(stripped_head)
    if 2 * len(separators.keys() & stripped.data_rows) <= len(stripped.data_rows):
        return False
    if headers & separators.keys():
        return True
    if not options.names:
        return not (headers or has_time_header)
    is_time_a_cell = not any(BARE_TIMESTAMP.match(row[0]) for row in original.data_rows.values())
    if is_time_a_cell and len(options.names) == original.width == stripped.width:
        return is_first_name_a_sensor(source, min(separators), options)
    return len(options.names) == stripped.width


def is_first_name_a_sensor(source: Source, row_number: int, options: Options) -> bool:
    """Resolve a row such as "12:00:00;20,41", which has two cells with or without its time."""
    first_key, names = fold_name(options.names[0]), options.names
    if not first_key or options.columns or first_key in map(fold_name, options.ignore):
        return first_key in map(fold_name, options.columns)
    problem = f"may have a time in column {names[0]!r} and a decimal comma, or only numbers"
    raise source.make_error(row_number, problem, ["--ignore", names[0]], ["--columns", *names])
