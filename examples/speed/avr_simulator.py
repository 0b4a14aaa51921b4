"""Compile a C model for an AVR microcontroller, and measure its predictions in a simulator.

This requires avr-gcc, avr-libc and simavr.
"""

import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

# In both programs, VALUE_TYPE, FEATURE_COUNT and POINTS are macros that measure_model defines.

# The smallest program that predicts. volatile prevents constant folding.
MINIMAL_PROGRAM = """
volatile VALUE_TYPE sensor_values[FEATURE_COUNT];
volatile int prediction;
int main(void) {
    VALUE_TYPE point[FEATURE_COUNT];
    for (int k = 0; k < FEATURE_COUNT; k++) point[k] = sensor_values[k];
    prediction = model_predict(point);
}
"""

# For each point, this prints the prediction, its cycle count, and its stack usage in bytes.
PROFILING_PROGRAM = """
#include <avr/io.h>
#include <avr/pgmspace.h>
#include <avr/sleep.h>
#include <stdlib.h>
#define STACK_CANARY 0xA5
static const uint16_t points[][FEATURE_COUNT] PROGMEM = POINTS;
int (*volatile predict)(const VALUE_TYPE *) = model_predict;  // This prevents inlining.
static void print_number(uint32_t number, char terminator) {
    char digits[12];
    for (char *c = ultoa(number, digits, 10);; c++) {
        loop_until_bit_is_set(UCSR0A, UDRE0);
        UDR0 = *c ? *c : terminator;
        if (!*c) return;
    }
}
int main(void) {
    UCSR0B = 1 << TXEN0;
    TCCR1B = 1 << CS11;  // Timer 1 ticks every 8 cycles.
    for (unsigned i = 0; i < sizeof points / sizeof *points; i++) {
        VALUE_TYPE point[FEATURE_COUNT];
        for (int k = 0; k < FEATURE_COUNT; k++) point[k] = pgm_read_word(&points[i][k]);
        volatile uint8_t *stack_top = (uint8_t *)SP, *stack_bottom = stack_top - 1024;
        for (volatile uint8_t *byte = stack_bottom; byte < stack_top; byte++) *byte = STACK_CANARY;
        TCNT1 = 0;
        int prediction = predict(point);
        uint32_t tick_count = TCNT1;
        while (*stack_bottom == STACK_CANARY) stack_bottom++;
        print_number(prediction, ' ');
        print_number(8 * tick_count, ' ');
        print_number(stack_top - stack_bottom, '\\n');
    }
    sleep_mode();  // With interrupts disabled, this ends the simulation.
}
"""

INT_SIZE, FLOAT_SIZE = 2, 4  # In bytes. On AVR, a double is a float.


class Measurement(NamedTuple):
    """A model's memory usage on the microcontroller, and its result for each point."""

    flash_bytes: int  # The size of the smallest program that predicts.
    static_ram_bytes: int  # The model's own static variables.
    stack_bytes: int  # The maximum over all predictions.
    predictions: list[int]
    cycle_counts: list[int]  # Modulo 2**19, where the timer wraps around.


def measure_model(
    source: str, value_type: str, points: Sequence[Sequence[int]], mcu: str = "atmega328p"
) -> Measurement:
    """Run a C model on each of points, whose values must be in range(65536).

    source must define `int model_predict(const value_type *point)`, where value_type is int16_t,
    uint16_t, float or double. The default mcu is that of an Arduino Uno. Raise RuntimeError, with
    the tool's output, if compilation or simulation fails.
    """
    feature_count = len(points[0])
    initializer = str([list(point) for point in points]).replace("[", "{").replace("]", "}")
    macros = {"VALUE_TYPE": value_type, "FEATURE_COUNT": feature_count, "POINTS": initializer}
    source += "".join(f"\n#define {name} {value}" for name, value in macros.items())
    with tempfile.TemporaryDirectory() as directory:
        _compile_program(directory, source + MINIMAL_PROGRAM, mcu)
        size_row = _run_tool(directory, "avr-size main.elf").splitlines()[1]
        _compile_program(directory, source + PROFILING_PROGRAM, mcu)
        serial_output = _run_tool(directory, f"simavr -m {mcu} -f 16000000 main.elf")

    text_size, data_size, bss_size = map(int, size_row.split()[:3])
    value_size = INT_SIZE if value_type.endswith("16_t") else FLOAT_SIZE
    harness_size = feature_count * value_size + INT_SIZE  # The variables of MINIMAL_PROGRAM.
    rows = re.findall(r"(\d+) (\d+) (\d+)", serial_output)
    predictions, cycle_counts, stack_sizes = (
        list(map(int, column)) for column in zip(*rows, strict=True)
    )
    return Measurement(
        flash_bytes=text_size + data_size,
        static_ram_bytes=data_size + bss_size - harness_size,
        stack_bytes=max(stack_sizes),
        predictions=predictions,
        cycle_counts=cycle_counts,
    )


def _compile_program(directory: str, source: str, mcu: str) -> None:
    """Compile source to main.elf in directory."""
    Path(directory, "main.c").write_text(source)
    _run_tool(directory, f"avr-gcc -mmcu={mcu} -std=gnu99 -Os -Wall -Werror main.c -o main.elf -lm")


def _run_tool(directory: str, command: str) -> str:
    """Run command in directory, and return its stdout followed by its stderr."""
    result = subprocess.run(command.split(), cwd=directory, capture_output=True, timeout=60)
    output = (result.stdout + result.stderr).decode()
    if result.returncode:
        raise RuntimeError(f"{command} exited with status {result.returncode}:\n{output}")
    return output
