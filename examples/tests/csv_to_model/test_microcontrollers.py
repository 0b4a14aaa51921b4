"""The generated C headers on simulated AVR microcontrollers, and with a mock of the ESP8266."""

import itertools
import math
import random
import re
from pathlib import Path

import pytest

from csv_to_model.export.quantization import FLOAT32, INT16, UINT16
from multiclass import predict_by_vote
from perceptron import Model
from speed.avr_simulator import measure_model
from tests.csv_to_model.helpers import format_dataset, make_header
from tests.programs import find_program, get_output, run_process

PGMSPACE_MOCK = """
#define PROGMEM __attribute__((section(".irom.text")))
#define pgm_read_byte(address) (read_count++, *(address))
#define pgm_read_word pgm_read_byte
#define pgm_read_dword pgm_read_byte
#define pgm_read_float pgm_read_byte
static int read_count;
"""


@pytest.fixture
def avr_tools():
    find_program("avr-gcc")
    find_program("simavr")


def make_wide_header(stem, width):
    """Return a header of 4 * (width + 1) bytes, whose last feature alone decides the class."""
    return make_header([Model([0] * (width - 1) + [1], -1, ("a", "b"))], FLOAT32, stem)


def build_for_mega(headers, called_stems, *flags):
    """Compile a program that calls each of the models in called_stems, for an Arduino Mega."""
    calls = " + ".join(f"{stem}_predict(point)" for stem in called_stems)
    main = f"float *volatile point;\nint main(void) {{ return {calls}; }}\n"
    Path("main.c").write_text(headers + main)
    flags = "-mmcu=atmega2560", "-Os", "-Wall", "-Werror", *flags
    return run_process(".", find_program("avr-gcc"), *flags, "main.c", "-o", "main.elf")


@pytest.mark.parametrize(
    "class_count, value_type", [(10, INT16), (10, FLOAT32), (26, FLOAT32), (3, UINT16)]
)
def test_many_classes_run_on_an_uno(class_count, value_type, avr_tools):
    """Each model prefers the nearer of two centers. Noise in its bias makes some votes cyclic."""
    rng, offset = random.Random(0), 35_000 * (value_type == UINT16)
    centers = {str(i): [rng.randrange(1000) for _ in range(16)] for i in range(class_count)}
    models = []
    for (i, u), (j, v) in itertools.combinations(sorted(centers.items()), 2):
        weights = [b - a for a, b in zip(u, v, strict=True)]
        midpoint = [offset + (a + b) / 2 for a, b in zip(u, v, strict=True)]
        bias = rng.gauss(0, 10**5) - math.sumprod(weights, midpoint)
        models.append(Model(weights, bias, (i, j), [(c, 1) for c in midpoint]))
    points = [[offset + rng.randrange(1000) for _ in range(16)] for _ in range(60)]
    result = measure_model(make_header(models, value_type), value_type.name, points)
    assert result.predictions == [int(predict_by_vote(models, point)) for point in points]
    assert result.static_ram_bytes == 0 and result.stack_bytes < class_count + 50


@pytest.mark.parametrize("width", [8190, 8191, 17_000])
def test_model_above_32_kb_does_not_compile_for_avr(width):
    result = build_for_mega(make_wide_header("model", width), ["model"])
    assert ("AVR allows 32767" in result.stderr) == bool(result.returncode) == (width > 8190)
    get_output(".", find_program("cc"), "-fsyntax-only", "main.c")


@pytest.mark.parametrize("class_count, is_too_large", [(3, False), (11, True)])
def test_command_warns_of_a_model_too_large_for_avr(class_count, is_too_large, convert_csv):
    points = [[9 * (k % class_count == i) for k in range(150)] for i in range(class_count)]
    content = format_dataset(range(150), points, "abcdefghijk"[:class_count])
    result = convert_csv(content, "--out", "model.h")
    assert result.returncode == 0 and ("will not compile there" in result.stdout) == is_too_large


@pytest.mark.parametrize("flags", [("-xc",), ("-xc++", "-flto")])
@pytest.mark.parametrize("called_stems", ["aab", "abc"])
def test_called_models_above_64_kb_together_do_not_build(called_stems, flags):
    headers = "".join(make_wide_header(stem, 6000) for stem in "abc")
    result = build_for_mega(headers, called_stems, *flags)
    assert ("64 KB together" in result.stderr) == bool(result.returncode) == (called_stems == "abc")


@pytest.mark.parametrize("padding_bytes, expected", [(44_000, 1), (66_000, 2)])
def test_model_beyond_64_kb_of_flash_returns_no_class(padding_bytes, expected, avr_tools):
    padding = f'__asm__(".section .progmem.gcc_pad, \\"a\\"\\n.space {padding_bytes}\\n.text");\n'
    source = padding + make_wide_header("model", 2)
    assert measure_model(source, "float", [[0, 5]], "atmega2560").predictions == [expected]


@pytest.mark.parametrize("options, value_type", [((), "float"), (("--integers",), "int16_t")])
def test_esp8266_reads_the_weights_from_flash(options, value_type, convert_csv, write_files):
    convert_csv("t,fan\n1,2\n2,10\n", "--out", "model.h", *options)
    body = f"{value_type} t = 2; return model_predict(&t) != 1 || read_count != 3;"
    source = f'#include "model.h"\nint main(void) {{ {body} }}'
    write_files({"pgmspace.h": PGMSPACE_MOCK, "main.c": source})
    get_output(".", find_program("cc"), "-DESP8266", "-I.", "main.c", "-o", "main")
    symbols = get_output(".", find_program("objdump"), "-t", "main")
    in_flash = set(re.findall(r"\.irom\.text.* (model_\w+)", symbols))
    assert in_flash == {"model_hyperplanes", "model_label_indices"}
    assert get_output(".", "./main") == ""
