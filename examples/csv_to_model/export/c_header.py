"""Generate one self-contained header for C99 and C++."""

import math
import re
import zlib
from array import array
from pathlib import Path
from string import Template

from perceptron import Model

from ..loading.dataset import Dataset
from ..loading.labels import sort_classes
from .output_file import Output
from .quantization import FLOAT32, ValueType
from .vote_order import sort_by_class_pair

MAX_AVR_BYTES = 2**15 - 1  # The limit for one array.

# This is included if the labels are numbers whose order as text is different.
LABEL_INDICES = Template("""
// The index into ${NAME}_LABELS of each class of the vote.
static const uint8_t ${name}_label_indices[${NAME}_CLASSES] ${NAME}_IN_FLASH = {$indices};
""")

# This is included if the values are floats.
FINITE_CHECK = Template("""\
    for (int k = 0; k < ${NAME}_COLUMNS; k++) {
        // -ffast-math would remove isfinite, and even a test of the bits unless they are volatile.
        uint32_t bits;
        memcpy(&bits, &point[k], sizeof bits);
        volatile uint32_t opaque_bits = bits;
        if ((opaque_bits & 0x7F800000) == 0x7F800000) return ${NAME}_CLASSES;
    }
""")


def format_string(text: str) -> str:
    """Return a C literal of the UTF-8 bytes of text. Escaping "?" prevents trigraphs."""
    printable = set(range(0x20, 0x7F)) - set(b'"\\?')
    return '"' + "".join(chr(b) if b in printable else f"\\{b:03o}" for b in text.encode()) + '"'


def format_identifier(stem: str) -> str:
    """Return a C identifier for a file's stem. A non-ASCII character becomes its code point."""
    ascii_stem = "".join(c if c.isascii() else f"u{ord(c):04x}" for c in stem)
    name = "_".join(re.findall("[a-z0-9]+", ascii_stem.lower()))
    return name if name[:1].isalpha() else f"model_{name}".rstrip("_")


def format_number(value: float, value_type: ValueType) -> str:
    """Return a C literal. Nine digits distinguish any two float32 values."""
    return f"{array('f', [value])[0]:.8e}f" if value_type == FLOAT32 else str(value)


def count_weight_bytes(models: list[Model], value_type: ValueType) -> int:
    """Return the size of the weights and biases, without padding."""
    return sum(len(model.weights) * (4 if value_type == FLOAT32 else 2) + 4 for model in models)


def export_header(
    stem: str, dataset: Dataset, models: list[Model], value_type: ValueType
) -> Output:
    """Return the Output of generate_header, with a warning if it is too large for AVR."""
    size = count_weight_bytes(models, value_type)
    text = f"The values are {value_type.name}, and the weights take {size} bytes."
    if size > MAX_AVR_BYTES:
        text += (
            f"\nWarning: AVR microcontrollers allow a model {MAX_AVR_BYTES} bytes, so this one will"
            " not compile there. Use fewer classes or columns"
        ) + (", or try --integers." if value_type == FLOAT32 else ".")
    source = generate_header(stem, dataset, models, value_type)
    return Output(source, format_identifier(stem) + "_predict", text)


def format_range_checks(name: str, dataset: Dataset, value_type: ValueType) -> str:
    """Return one statement per feature, since one long expression compiles very slowly."""
    lines = []
    for k, feature_range in enumerate(dataset.ranges):
        low, high = feature_range.get_bounds(value_type.min, value_type.max)
        if value_type != FLOAT32:
            low, high = math.ceil(low), math.floor(high)
        bounds = f"{format_number(low, value_type)}, {format_number(high, value_type)}"
        comment = f"{dataset.feature_names[k]!r}: {feature_range}"
        lines.append(f"    if (!{name}_is_in_range(point[{k}], {bounds})) return 0;  // {comment}")
    return "\n".join(lines)


def generate_header(stem: str, dataset: Dataset, models: list[Model], value_type: ValueType) -> str:
    """Return a header for quantized models, one per pair of classes. stem prefixes its names."""
    name, labels = format_identifier(stem), sort_classes(dataset.labels)
    is_float = value_type == FLOAT32
    prefixes, hyperplanes = {"name": name, "NAME": name.upper()}, []
    for model in sort_by_class_pair(models):
        weights = ", ".join(format_number(weight, value_type) for weight in model.weights)
        hyperplanes.append(f"    {{{{{weights}}}, {format_number(model.bias, value_type)}}},")
    label_indices, prediction, arrays = "", f"{name}_count_votes(point)", [f"{name}_hyperplanes"]
    if labels != sorted(labels):
        indices = ", ".join(str(labels.index(label)) for label in sorted(labels))
        label_indices = LABEL_INDICES.substitute(prefixes, indices=indices)
        prediction = f"{name.upper()}_READ(byte, &{name}_label_indices[{prediction}])"
        arrays.append(f"{name}_label_indices")
    # With a checksum in the include guard, two headers that share a prefix cause a compile error.
    # Otherwise the second would be skipped silently.
    checksum = zlib.crc32(ascii([stem, dataset.feature_names, labels, hyperplanes]).encode())
    return Template(Path(__file__).with_name("header.h.in").read_text()).substitute(
        prefixes,
        checksum=f"{checksum:08X}",
        value_type=value_type.name,
        weight_type="float" if is_float else "int16_t",
        weight_size="float" if is_float else "word",
        sum_type="float" if is_float else "int32_t",
        sum_size="float" if is_float else "dword",
        guarantee=(
            f"If a value is NaN or infinite, return {name.upper()}_CLASSES."
            if is_float
            else "No point can overflow the sums."
        ),
        finite_check=FINITE_CHECK.substitute(prefixes) if is_float else "",
        feature_count=len(dataset.feature_names),
        class_count=len(labels),
        pair_count=len(models),
        byte_count=count_weight_bytes(models, value_type),
        max_avr_bytes=MAX_AVR_BYTES,
        is_addressable="\n        && ".join(
            f"pgm_get_far_address({data}) + sizeof {data} <= 0x10000" for data in arrays
        ),
        # A repr has no line break and ends in a quote, so it cannot extend beyond its comment.
        columns="\n".join(
            f"//   {k}: {column!r}" for k, column in enumerate(dataset.feature_names)
        ),
        labels="\n".join(f"    {format_string(label)}," for label in labels),
        range_checks=format_range_checks(name, dataset, value_type),
        hyperplanes="\n".join(hyperplanes),
        label_indices=label_indices,
        prediction=prediction,
    )
