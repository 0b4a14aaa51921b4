"""The generated C headers, compiled and run."""

import itertools
import random
import re
from pathlib import Path

import pytest

from csv_to_model.export.quantization import FLOAT32, INT16
from iris_data import SPECIES, load_iris
from multiclass import predict_by_vote
from perceptron import Model
from tests.csv_to_model.helpers import (
    format_dataset,
    generate_clusters,
    get_manual_snippet,
    load_module,
    make_header,
)
from tests.programs import find_program, get_output, run_process

WARNING_FLAGS = "-Wall", "-Wextra", "-pedantic", "-Werror"
C99, CPP11 = ("cc", "-xc", "-std=c99"), ("c++", "-xc++", "-std=c++11")

MAIN_SOURCE = """
#include <math.h>
#include <stdio.h>
#include "model.h"
#include "model.h"
static const %s points[][MODEL_COLUMNS] = %s;
int main(void) {
    for (unsigned i = 0; i < sizeof points / sizeof *points; i++) {
        for (const char *c = %s; *c; c++) {
            printf("%%02x", (unsigned char)*c);
        }
        puts("");
    }
}
"""

with_each_language = pytest.mark.parametrize("compiler", [C99, CPP11], ids=["C", "C++"])
with_each_type = pytest.mark.parametrize("options", [(), ("--integers",)], ids=["float", "int"])


def run_program(source, name, *flags):
    """Compile source in the working directory, and return its output. An overflow aborts it."""
    Path("main.c").write_text(source, "utf-8")
    get_output(
        ".", find_program(name), *WARNING_FLAGS, "-O1", "-ftrapv", *flags, "main.c", "-o", "main"
    )
    return get_output(".", "./main")


def run_header(compiler, points, expression="MODEL_LABELS[model_predict(points[i])]"):
    """Return the value of a C string expression for each point, using model.h."""
    value_type = re.search(r"predict\(const (\w+)", Path("model.h").read_text())[1]
    rows = str(list(map(list, points))).translate(str.maketrans("[]", "{}", "'"))
    output = run_program(MAIN_SOURCE % (value_type, rows, expression), *compiler)
    return [bytes.fromhex(line).decode() for line in output.split()]


@with_each_language
@with_each_type
def test_header_predicts_iris_like_the_python_module(compiler, options, convert_csv):
    centimeters, labels = load_iris(*SPECIES)
    points = [[round(10 * value) for value in point] for point in centimeters]
    for arguments in (), ("--out", "model.h", *options):
        assert convert_csv(format_dataset("abcd", points, labels), *arguments).stderr == ""
    assert run_header(compiler, points) == list(map(load_module()["predict"], points))
    assert ("float" in Path("model.h").read_text()) == (not options)


@with_each_language
@pytest.mark.parametrize("value_type", [FLOAT32, INT16])
@pytest.mark.parametrize("labels", [["10", "9", "B", "a"], ["-1", "10", "2", "9.5"]])
def test_header_matches_every_vote_of_four_classes(compiler, value_type, labels):
    """Feature k alone decides pair k, and a 0 there puts the point on that pair's hyperplane."""
    models = [
        Model([int(j == k) for j in range(6)], 0, pair, [(0, 1)] * 6)
        for k, pair in enumerate(itertools.combinations(labels, 2))
    ]
    Path("model.h").write_text(make_header(models, value_type))
    points = list(itertools.product([-1, 0], repeat=6))
    assert run_header(compiler, points) == [predict_by_vote(models, point) for point in points]


@with_each_language
@pytest.mark.parametrize("origin, lowest", [(0, -32768), (32_000, -32768), (64_000, 0)])
def test_integer_header_cannot_overflow(compiler, origin, lowest, convert_csv):
    rng = random.Random(1)
    points = [[origin + rng.randrange(-700, 700) for _ in range(6)] for _ in range(200)]
    labels = ["on" if sum(point) > 6 * origin else "off" for point in points]
    for arguments in (), ("--out", "model.h", "--integers"):
        assert convert_csv(format_dataset("abcdef", points, labels), *arguments).stderr == ""
    corners = [c for c in itertools.product([lowest, lowest + 65535], repeat=6) if abs(sum(c)) > 10]
    assert run_header(compiler, corners) == list(map(load_module()["predict"], corners))


def test_integer_header_detects_a_class_below_one_percent(convert_csv):
    """The weight of level rounds up by 80%, so a bias matched at the center misses every alarm."""
    rng = random.Random(0)
    points = [[rng.randrange(65536), *(rng.randrange(2) for _ in "abc")] for _ in range(4000)]
    labels = ["alarm" if level + 20000 * sum(flags) > 121000 else "ok" for level, *flags in points]
    content = format_dataset(["level", *"abc"], points, labels)
    assert convert_csv(content, "--out", "model.h", "--integers").stderr == ""
    pairs = list(zip(labels, run_header(C99, points), strict=True))
    assert pairs.count(("alarm", "alarm")) >= 0.9 * labels.count("alarm") > 20
    assert pairs.count(("ok", "alarm")) < 10


@with_each_language
@with_each_type
def test_header_escapes_names_and_labels(compiler, options, convert_csv):
    names = ['*/ x /* "\n#error', "why??/", "back\\", "温度\u202e"]
    labels = ['"; */ \\', "??/ ??= %s $x", "a\nb\t7", "é1 关 🙂"]
    points = [[100 * (j == k) for j in range(4)] for k in range(4)]
    content = format_dataset(names, points * 5, labels * 5)
    assert convert_csv(content, "--out", "model.h", *options).stderr == ""
    assert run_header(compiler, points) == labels


def test_headers_with_different_file_names_can_be_combined(convert_csv):
    names, functions = ["Fan-Two.h", "3d.hpp", "温度.h", "湿度.h"], []
    for name in names:
        output = convert_csv("t,fan\n1,off\n2,on\n", "--out", name).stdout
        functions.append(re.search(r"Call (\w+)\(point\).* take 8 bytes", output)[1])
    assert functions[:2] == ["fan_two_predict", "model_3d_predict"] and len(set(functions)) == 4
    includes = "".join(f'#include "{name}"\n' for name in names)
    body = f"float p[FAN_TWO_COLUMNS] = {{1}}; return {'(p) + '.join(functions)}(p);"
    assert run_program(f"{includes}int main(void) {{ {body} }}\n", *C99) == ""


@pytest.mark.parametrize("other", ["fan_1.h", "old/fan-1.h"])
def test_headers_with_the_same_prefix_do_not_compile_together(other, convert_csv):
    Path("old").mkdir()
    convert_csv("t,fan\n1,off\n2,on\n", "--out", "fan-1.h")
    convert_csv("t,fan\n1,off\n9,on\n", "--out", other)
    Path("main.c").write_text(f'#include "fan-1.h"\n#include "{other}"\n')
    result = run_process(".", find_program("cc"), "-c", "main.c")
    assert result.returncode and "redefinition" in result.stderr


def test_numeric_labels_are_in_numeric_order(convert_csv):
    convert_csv(format_dataset("ab", *generate_clusters(11, 2, 2)), "--out", "model.h")
    labels = re.findall(r'(?m)^    "(\d+)",$', Path("model.h").read_text())
    assert labels == list(map(str, range(11)))


@with_each_language
def test_float_literals_keep_every_bit(compiler):
    """The bias is the float32 just below -1. With six digits, the point 1 would be predicted b."""
    Path("model.h").write_text(make_header([Model([1], -1 - 2**-23, ("a", "b"))], FLOAT32))
    assert run_header(compiler, [[1], [2]]) == ["a", "b"]


@pytest.mark.parametrize(
    "compiler",
    [
        C99,
        CPP11,
        (*C99, "-O3", "-ffast-math"),
        (*CPP11, "-O3", "-ffast-math"),
        ("clang", "-O2", "-ffast-math", "-w"),
    ],
    ids=" ".join,
)
def test_non_finite_value_gets_no_class(compiler, convert_csv):
    convert_csv("t,constant,fan\n1,5,2\n2,5,10\n", "--out", "model.h")  # One weight is 0.
    invalid = [*([[value, 5], [1, value]]) for value in ("NAN", "INFINITY", "-INFINITY")]
    assert run_header(compiler, [*invalid, [1, 5], [3e30, 5]]) == ["?"] * 6 + ["2", "10"]
    expression = 'model_predict(points[i]) == MODEL_CLASSES ? "none" : "class"'
    assert run_header(compiler, [invalid[0], [1, 5]], expression) == ["none", "class"]


@with_each_language
@pytest.mark.parametrize(
    "options, low, high, inside, outside",
    [
        ((), 15, 35, [5, 37, 45], [-127, 4.99, 45.01, "NAN", "INFINITY"]),
        ((), 0.1, 0.1, [0.1], [0.11]),
        ((), -3e37, 3e37, [-5e37, 5e37], [7e37]),
        (("--integers",), 15, 36, [5, 37, 46], [-127, 4, 47]),
        (("--integers",), -30_000, 30_000, [-32768, 32767], []),
        (("--integers",), 40_000, 65_535, [27_233, 65_535], [0, 27_232]),
    ],
)
def test_familiar_accepts_half_of_the_range_on_each_side(
    compiler, options, low, high, inside, outside, convert_csv
):
    result = convert_csv(f"a,t,fan\n1,{low},off\n2,{high},on\n", "--out", "model.h", *options)
    assert result.stderr == ""
    points = [[1, value] for value in inside + outside] + [[9, inside[0]]]
    points = [[a, f"{t}f" if type(t) is float else t] for a, t in points]
    results = run_header(compiler, points, 'model_familiar(points[i]) ? "y" : "n"')
    assert "".join(results) == "y" * len(inside) + "n" * len(outside) + "n"
    assert f"'t': {low:.15g} to {high:.15g} in training" in Path("model.h").read_text()


def test_manual_call_checks_familiar_first(convert_csv):
    convert_csv("t,rh,fan\n15,30,off\n35,80,on\n", "--out", "fan.h")
    calls = "".join(f"puts(classify_sample({t}, 75));" for t in (34, -127, "NAN"))
    source = "#include <math.h>\n#include <stdio.h>\n" + get_manual_snippet("#include")
    output = run_program(f"{source}int main(void) {{ {calls} }}\n", *C99)
    assert output.splitlines() == ["on"] + ["check the sensors"] * 2
