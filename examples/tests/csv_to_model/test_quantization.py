"""Quantization preserves the predictions of every class, or the command names the cause."""

import math
import random

import pytest

from csv_to_model.evaluation.worker_tasks import FastModel
from csv_to_model.export.quantization import (
    FLOAT32,
    INT16,
    describe_quantization_error,
    quantize_model,
)
from perceptron import Model, fit
from tests.csv_to_model.helpers import (
    LABELS,
    POINTS,
    assert_rejected,
    format_dataset,
    parse_percentage,
)

INTEGER_OPTIONS = "--out", "model.h", "--integers"


def test_quantize_model_matches_the_decision_at_the_center():
    """The second weight rounds to 0. Unless the bias compensates, the boundary moves by 0.3."""
    quantized = quantize_model(Model([1, 1e-5], -100.2, scales=[(100, 1), (30_000, 1)]), INT16)
    assert quantized.weights[1] == 0
    assert [quantized.predict([t, 30_000]) for t in (99, 100)] == [-1, 1]


@pytest.mark.parametrize(
    "class_size, total, changed_count, expected",
    [
        (100, 200, 2, ""),
        (100, 200, 3, "change 3 of 200 predictions"),
        (30, 4000, 3, ""),
        (30, 4000, 4, "lose 4 of the 30 correct predictions of 'a'"),
        (2, 4000, 1, ""),
        (2, 4000, 2, "lose 2 of the 2 correct predictions of 'a'"),
    ],
)
def test_quantization_error_is_limited_overall_and_per_class(
    class_size, total, changed_count, expected
):
    labels = ["a"] * class_size + ["b"] * (total - class_size)
    actual = ["b"] * changed_count + labels[changed_count:]
    assert describe_quantization_error(labels, labels, actual) == expected


@pytest.mark.parametrize(
    "low, high, invalid, hint",
    [
        (0, 20.5, 20.5, "change its unit"),
        (-1, 32768, 32768, "'t' contains -1, fix that, or subtract 32768"),
        (-32769, 0, -32769, "change its unit"),
        (0, 65536, 65536, "change its unit"),
    ],
)
def test_integers_option_rejects_a_value_outside_16_bits(low, high, invalid, hint, convert_csv):
    result = convert_csv(f"a,t,fan\n1,{low},off\n2,{high},on\n", *INTEGER_OPTIONS)
    assert_rejected(result, f"column 't' contains {invalid},")
    assert hint in result.stderr


def test_integers_option_rejects_a_test_value_outside_the_type(convert_csv, write_files):
    later = write_files({"later.csv": "t,fan\n-1,off\n"})
    result = convert_csv("t,fan\n0,off\n65535,on\n", *INTEGER_OPTIONS, "--test", *later)
    assert_rejected(result, "column 't' of the test files contains -1,")


def test_float32_error_is_a_warning_for_python_and_an_error_for_c(convert_csv, tmp_path):
    points = [[i * 7 % 20, 1_700_000_000 + i * i % 199] for i in range(200)]
    content = format_dataset(["t", "when"], points, [when > 1_700_000_100 for _, when in points])
    python_result, c_result = convert_csv(content), convert_csv(content, "--out", "model.h")
    assert (python_result.returncode, c_result.returncode) == (0, 1)
    for message in python_result.stdout, c_result.stderr:
        assert "float32 would change" in message and "column 'when' is far from 0" in message
    assert not (tmp_path / "model.h").exists()


@pytest.mark.parametrize("exponent", ["e-60", "e60"])
def test_column_outside_the_float32_range_is_named(exponent, convert_csv):
    result = convert_csv(f"t,fan\n1{exponent},off\n2{exponent},on\n", "--out", "model.h")
    assert_rejected(result, "cannot represent column 't'")


def test_column_too_wide_for_16_bit_weights_is_named(convert_csv, tmp_path):
    rng = random.Random(2)
    points = [[*rng.choices([0, 1], k=9), rng.randint(-30000, 30000)] for _ in range(900)]
    labels = [sum(point[:9]) + point[9] / 20000 > 4.5 for point in points]
    result = convert_csv(format_dataset([*"abcdefghi", "load"], points, labels), *INTEGER_OPTIONS)
    assert_rejected(result, "16-bit weights would change")
    assert "column 'load'" in result.stderr and not (tmp_path / "model.h").exists()


@pytest.mark.parametrize("value_type", [None, FLOAT32], ids=["float64", "float32"])
@pytest.mark.parametrize("scale", [1e-43, 1e-22, 1, 1e6, 2e19])
def test_fast_model_predicts_exactly_as_its_model_near_the_boundary(value_type, scale):
    """At the extreme scales, float32 underflows or overflows."""
    rng = random.Random(0)
    for _ in range(500):
        width = rng.choice([1, 3, 40])
        weights, point = ([rng.gauss(0, scale) for _ in range(width)] for _ in range(2))
        offset = rng.choice([0, 1e-16, 1e-8, 1e-7, 1e-6, 1]) * rng.gauss(0, scale * scale)
        model = Model(weights, offset - math.sumprod(weights, point))
        model = quantize_model(model, value_type) if value_type else model
        assert FastModel(model, list(map(abs, point))).predict(point) == model.predict(point)


@pytest.mark.parametrize("outputs, expected", [("model.h", 0), ("b.h b.py", 0), ("b.py b.h", 100)])
def test_test_score_is_that_of_the_first_output(outputs, expected, convert_csv, write_files):
    """Far from the training points, rounding the weights moves the boundary past some integers."""
    points = [[round(10 * t), rh] for t, rh in POINTS]
    model = fit(points, LABELS)
    quantized, (u, v) = quantize_model(model, INT16), model.weights
    near = ([t, round(-(u * t + model.bias) / v)] for t in range(-30_000, 30_000, 7))
    changed = [x for x in near if abs(x[1]) < 2**15 and model.predict(x) != quantized.predict(x)]
    later = format_dataset(["t", "rh"], changed, list(map(model.predict, changed)))
    options = [f"--out={name}" for name in outputs.split()]
    options += ["--integers", "--test", *write_files({"later.csv": later})]
    result = convert_csv(format_dataset(["t", "rh"], points, LABELS), *options)
    assert parse_percentage("Test accuracy", result) == expected
    assert (f"that of {outputs.split()[0]}, the first" in result.stdout) == (" " in outputs)
