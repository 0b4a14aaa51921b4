"""The SVG that plot.svg and plot.frames return."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from xml.etree import ElementTree

import pytest

from perceptron import train_dual, train_primal
from plot import CLASS_STYLES, FRAME_SIZE, HEIGHT, LEFT, TOP, WIDTH, frames, svg
from tests.oracle import quadratic, record_steps

RIGHT, BOTTOM = LEFT + WIDTH, TOP + HEIGHT
LIMITS = (-9, 12), (-9, 12)

DIAGONAL = [[0, 0], [8, 8]], ["a", "b"]  # The default limits are -1 and 9 on both axes.
TEXTBOOK = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
# With two points, alpha has the same length as w.
TEXTBOOK_PAIR = [[3, 3], [1, 1]], [1, -1]
AXIS_PAIR = [[2, 0], [0, -3]], [1, -1]  # An update changes one element of w, as it does of alpha.
NARROW_PAIR = [[10, 0], [11, 0]], [-1, 1]  # This takes 445 updates.


def find_elements(picture, path):
    """Return the elements of picture that match path. No coordinate may be NaN or infinite."""
    assert not re.search(r"\b(nan|inf)\b", picture)
    return ElementTree.fromstring(picture).findall("{*}" + path)


def get_texts(picture, predicate=""):
    return [element.text for element in find_elements(picture, "text" + predicate)]


def get_boundaries(picture):
    """Return (x1, y1, x2, y2), in pixels, for each decision boundary."""
    lines = find_elements(picture, "line")
    return [tuple(float(line.get(name)) for name in ("x1", "y1", "x2", "y2")) for line in lines]


def get_captions(picture):
    """Return the caption of each frame, which gives w and b."""
    return [text for text in get_texts(picture) if text.startswith("w = (")]


def test_pictures_are_strings_that_a_notebook_displays():
    for picture in svg(*DIAGONAL), frames(*DIAGONAL, [(1, 0, [0, 0], 1)], LIMITS):
        assert isinstance(picture, str)
        assert picture.startswith("<svg")
        assert picture._repr_svg_() == picture


# ---- svg


def test_svg_draws_a_vertical_boundary_when_a_feature_is_constant():
    dataset = [[2, 0], [1, 0]], [1, -1]
    model = train_primal(*dataset, eta=Fraction(1, 3))
    x = LEFT + WIDTH / 2  # x1 = 1.5
    assert get_boundaries(svg(*dataset, line=(model.weights, model.bias))) == [(x, BOTTOM, x, TOP)]


def test_svg_draws_a_horizontal_boundary():
    y = TOP + HEIGHT * 0.8  # x2 = 1
    assert get_boundaries(svg(*DIAGONAL, line=([0, 2], -2))) == [(RIGHT, y, LEFT, y)]


def test_svg_draws_a_boundary_through_two_corners():
    assert get_boundaries(svg(*DIAGONAL, line=([1, -1], 0))) == [(RIGHT, TOP, LEFT, BOTTOM)]


@pytest.mark.parametrize("line", [([0, 0], 0), ([0, 0], -1), ([1, 1], -100)])
def test_svg_reports_a_boundary_that_is_not_visible(line):
    picture = svg(*DIAGONAL, line=line)
    assert get_boundaries(picture) == []
    assert "no line in view" in get_texts(picture)


@pytest.mark.parametrize("train", [train_primal, train_dual])
def test_svg_accepts_a_model_as_line(train):
    picture = svg(*TEXTBOOK, line=train(*TEXTBOOK))
    assert picture == svg(*TEXTBOOK, line=([1, 1], -3))
    assert len(get_boundaries(picture)) == 1


def test_svg_rejects_a_kernel_model_as_line():
    with pytest.raises(ValueError, match="kernel is not dot; pass regions"):
        svg(*XOR, line=train_dual(*XOR, kernel=quadratic))


@pytest.mark.parametrize("line", [([1, 2, 3], 0), ([1, math.nan], 0), ([1, 2], math.inf)])
def test_svg_rejects_an_invalid_line(line):
    with pytest.raises(ValueError, match="line must have 2 finite weights and a finite bias"):
        svg(*DIAGONAL, line=line)


@pytest.mark.parametrize(
    "low, high",
    [
        (0, 0),
        (-5, -5),
        (1e-9, 3e-9),
        (1.7e9, 1.7e9 + 60),
        (1.7e9, 1.7e9 + 1e-3),
        (1e15, 1e15 + 1),
        (1, 1 + 1e-14),
        (1e30, 9e30),
    ],
)
def test_svg_tick_labels_strictly_increase_at_any_scale(low, high):
    picture = svg([[low, low], [high, high]], ["a", "b"])
    for anchor in "middle", "end":  # The x axis, and the y axis.
        texts = get_texts(picture, f"[@text-anchor='{anchor}']")
        ticks = [Decimal(text) for text in texts if text not in ("x1", "x2")]
        assert len(ticks) >= 2
        assert ticks == sorted(set(ticks))


def test_svg_limits_set_the_scale_and_exclude_outside_points():
    picture = svg(*DIAGONAL, line=([1, 0], -1), limits=((0, 4), (0, 4)))
    x = LEFT + WIDTH / 4
    assert get_boundaries(picture) == [(x, BOTTOM, x, TOP)]
    # Each class has a marker in the legend, and only (0, 0) has one in the plot area.
    assert [picture.count(color) for color, _ in CLASS_STYLES[:2]] == [2, 1]


def test_svg_rejects_decreasing_limits():
    with pytest.raises(ValueError, match=r"limits must be finite and increasing, got \(4, 0\)"):
        svg(*DIAGONAL, limits=((4, 0), (0, 4)))


def test_svg_draws_regions_with_the_y_axis_upward():
    picture = svg(*DIAGONAL, regions=lambda point: "b" if point[1] > 4 else "a")
    lower_region, upper_region = find_elements(picture, "path[@opacity]")
    assert upper_region.get("d").startswith(f"M{LEFT} {TOP}h{WIDTH}")
    assert lower_region.get("d").startswith(f"M{LEFT} {TOP + HEIGHT // 2}h")


def test_svg_accepts_iterators_of_points_and_labels():
    points, labels = DIAGONAL
    assert svg(map(bytes, points), iter(labels)) == svg(points, labels)


def test_svg_escapes_markup_in_labels_and_titles():
    labels, title = ["a<b & c", '</text><script>alert("x")</script>'], "é {0}"
    texts = get_texts(svg(DIAGONAL[0], labels, title=title, axes=(labels[1], labels[0])))
    assert [texts.count(text) for text in (*labels, title)] == [2, 2, 1]


def test_svg_escapes_characters_that_are_invalid_in_xml():
    texts = get_texts(svg(DIAGONAL[0], ["bell\a", "\x00\ud800"], title="\x1b[1m"))
    assert {r"bell\x07", r"\x00\ud800", r"\x1b[1m"} <= set(texts)


@pytest.mark.parametrize(
    "points, labels, message",
    [
        ([], [], "points must not be empty"),
        ([[1, 2], [3, 4]], [0, math.nan], "labels[1] must not be a missing value"),
        ([[1, 2]], [0, 1], "labels must have 1 items"),
        ([[1, 2, 3]], [0], "points must have 2 features, got 3"),
        ([[1, math.nan]], [0], "points[0][1] must be finite"),
        ([[1, 2]] * 6, range(6), "labels must contain at most 5 classes, got 6"),
    ],
)
def test_svg_rejects_an_invalid_dataset(points, labels, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        svg(points, labels)


# ---- frames


def test_frames_show_a_placeholder_for_a_boundary_that_is_not_visible():
    steps = [(1, 0, [0, 0], 1), (2, 1, [1, 1], 100), (3, 1, [Fraction(1, 2), 0], -2)]
    picture = frames(*DIAGONAL, steps, ((-1, 9), (-1, 9)))
    assert {"w = 0: no line", "line out of view", "w = (0.5, 0), b = -2"} <= set(get_texts(picture))
    assert len(get_boundaries(picture)) == 1


def test_frames_shade_the_positive_side_and_circle_the_next_mistake():
    steps = [(1, 1, [1, 0], -4), (2, 0, [0, 0], -1)]  # The positive side is x1 >= 4, then empty.
    picture = frames(*DIAGONAL, steps, ((0, 8), (0, 8)))
    polygons = [polygon.get("points").split() for polygon in find_elements(picture, "polygon")]
    right_half, empty_side, _ = polygons  # The last polygon and circle are in the legend.
    circle, _ = find_elements(picture, "circle")
    left, bottom = float(circle.get("cx")), float(circle.get("cy"))  # The point (0, 0).
    assert set(right_half) == {
        f"{left + x},{bottom - y}" for x in (FRAME_SIZE / 2, FRAME_SIZE) for y in (0, FRAME_SIZE)
    }
    assert empty_side == []


def test_frames_subsample_a_long_run_and_report_the_count():
    _, steps = record_steps(train_primal, *NARROW_PAIR)
    picture = frames(*NARROW_PAIR, steps, LIMITS)
    numbers = list(map(int, re.findall(r"after update (\d+)", picture)))
    assert (len(numbers), numbers[0], numbers[-1]) == (15, 1, 445)
    assert numbers == sorted(set(numbers))
    assert "15 of 445 updates shown" in get_texts(picture)
    assert len(picture) < 50_000


@pytest.mark.parametrize(
    "dataset, start",
    [(TEXTBOOK, 0), (TEXTBOOK, 1), (AXIS_PAIR, 0), (NARROW_PAIR, 0), (NARROW_PAIR, 1)],
)
def test_frames_infer_the_form_and_draw_the_same_boundaries_for_both(dataset, start):
    model, primal_steps = record_steps(train_primal, *dataset, eta=0.5)
    _, dual_steps = record_steps(train_dual, *dataset, eta=0.5)
    primal = frames(*dataset, primal_steps[start:], LIMITS)
    dual = frames(*dataset, dual_steps[start:], LIMITS)
    assert get_boundaries(dual) == get_boundaries(primal)
    assert get_captions(dual) == get_captions(primal)
    assert get_captions(primal)[-1].startswith("w = ({:g}, {:g})".format(*model.weights))


def test_frames_require_form_for_an_ambiguous_slice():
    _, steps = record_steps(train_dual, *TEXTBOOK_PAIR)
    with pytest.raises(ValueError, match="pass form='primal' or form='dual'"):
        frames(*TEXTBOOK_PAIR, steps[-1:], LIMITS)


@pytest.mark.parametrize(
    "form, expected_caption", [("dual", "w = (1, 1), b = -3"), ("primal", "w = (2, 5), b = -3")]
)
def test_frames_interpret_steps_by_the_given_form(form, expected_caption):
    steps = [(7, 1, [2, 5], -3)]  # As alpha, this gives w = 2 (3, 3) - 5 (1, 1).
    assert get_captions(frames(*TEXTBOOK_PAIR, steps, LIMITS, form=form)) == [expected_caption]


@pytest.mark.parametrize(
    "train, form, message",
    [
        (train_primal, "kernel", "form must be 'primal', 'dual' or None, got 'kernel'"),
        (train_primal, "dual", "a dual step must have 3 values, one per point, got 2"),
        (train_dual, "primal", "must have 2 finite weights"),
    ],
)
def test_frames_reject_an_unknown_or_mismatched_form(train, form, message):
    _, steps = record_steps(train, *TEXTBOOK)
    with pytest.raises(ValueError, match=message):
        frames(*TEXTBOOK, steps, LIMITS, form=form)


def test_frames_state_the_linear_kernel_assumption_and_keep_advice_in_the_docstring():
    _, steps = record_steps(train_dual, *XOR, kernel=quadratic)
    picture = frames(*XOR, steps, LIMITS)
    assert "dual form, linear kernel" in get_texts(picture)
    assert "regions=" not in picture
    assert "regions=model.predict" in frames.__doc__
