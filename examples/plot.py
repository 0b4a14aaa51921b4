"""Draw labeled 2-D points as SVG, with a decision boundary, decision regions, or a training run.

Copy this file into the same directory or package as the perceptron.py of the same release. It
requires Python 3.15. A notebook displays the result directly. Elsewhere, write it to a file:

    Path("out.svg").write_text(svg(points, labels, line=model))
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from html import escape
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any, Literal

# Inside a package, import the sibling module; mypy then treats these names as Any.
if TYPE_CHECKING or not __package__:
    from perceptron import DualModel, Model, dot, validate_dataset  # type: ignore[import-not-found, unused-ignore]
else:
    from .perceptron import DualModel, Model, dot, validate_dataset

type Points = Sequence[Sequence[float]]
type Step = tuple[int, int, Sequence[float], float]  # The arguments of one on_step call.
type Line = tuple[Sequence[float], float]  # Weights and bias.
type Pixel = tuple[float, float]
type Limits = tuple[tuple[float, float], tuple[float, float]]  # The ranges of x and of y.

# Lengths are in pixels.
LEFT, TOP, WIDTH, HEIGHT = 80, 40, 480, 360  # The plot area of svg.
FRAME_SIZE = 160  # The side of each plot area in frames.
CHARACTER_WIDTH = 9
CELL_SIZE = 3  # Decision regions are sampled on a grid of this pitch.
MAX_FRAMES = 15  # With the legend, they fill four rows.
CLASS_STYLES = [  # A color and a marker path for each class.
    ("#0072b2", "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0"),
    ("#d55e00", "m0-6l6 10h-12z"),
    ("#009e73", "m-4.5-4.5h9v9h-9z"),
    ("#cc79a7", "m0-6l6 6l-6 6l-6-6z"),
    ("#e69f00", "m0 6l6-10h-12z"),
]

CENTERED = 'text-anchor="middle"'
STROKE = 'stroke="#222" stroke-width="2"'
INVALID_XML_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Picture(str):
    """A string of SVG source that a notebook displays as an image."""

    def _repr_svg_(self) -> str:
        return str(self)


def svg(
    points: Iterable[Any],
    labels: Iterable[Any],
    *,
    line: Model | DualModel | Line | None = None,
    regions: Callable[[list[float]], Any] | None = None,
    limits: Limits | None = None,
    title: str = "",
    axes: tuple[str, str] = ("x1", "x2"),
) -> Picture:
    """Return a scatter plot of points with two features and up to five classes.

    points, labels   as in perceptron.validate_dataset
    line             a decision boundary to draw: a model that has weights, or (weights, bias)
    regions          a function such as model.predict, whose decision regions are shaded
    limits           ((x min, x max), (y min, y max)); points outside them are not drawn
    title, axes      the title, and the labels of the two axes

    Raise TypeError or ValueError for an invalid argument.
    """
    x, class_indices, classes = encode_dataset(points, labels)
    x_limits, y_limits = limits or map(compute_limits, zip(*x, strict=True))
    x_axis, y_axis = Axis(x_limits, LEFT, WIDTH), Axis(y_limits, TOP + HEIGHT, -HEIGHT)
    left = LEFT - measure_tick_labels(y_axis) - 28
    elements = draw_regions(x_axis, y_axis, regions, classes) if regions else []
    elements += [
        draw_text(LEFT + WIDTH / 2, TOP + HEIGHT + 42, axes[0], CENTERED),
        draw_text(-TOP - HEIGHT / 2, left + 20, axes[1], CENTERED + ' transform="rotate(-90)"'),
        *draw_axes(x_axis, y_axis),
        draw_text(LEFT, TOP - 14, title, 'font-size="15"'),
        *draw_points(x_axis, y_axis, x, class_indices),
    ]
    legend_x, legend_y = LEFT + WIDTH + 24, TOP + 10
    elements += draw_legend(legend_x, legend_y, classes)
    if line:
        boundary = draw_boundary(x_axis, y_axis, validate_line(line))
        legend_y += 22 * len(classes)
        if boundary:
            elements += [*boundary, f'<path d="M{legend_x - 8} {legend_y}h16" {STROKE}/>']
        caption = "boundary" if boundary else "no line in view"
        elements.append(draw_text(legend_x + 16, legend_y + 4, caption))
    right = legend_x + 24 + max(110, *(CHARACTER_WIDTH * len(str(label)) for label in classes))
    return build_document(left, right - left, TOP + HEIGHT + 56, elements)


def frames(
    points: Iterable[Any],
    labels: Iterable[Any],
    steps: Sequence[Step],
    limits: Limits,
    *,
    form: Literal["primal", "dual"] | None = None,
) -> Picture:
    """Return a picture of a training run, with one frame per update and four frames per row.

    points, labels   the training data, with two features
    steps            the arguments of each on_step call, as tuples, or a slice of that list
    limits           ((x min, x max), (y min, y max))
    form             the algorithm that produced steps. By default it is inferred. With exactly two
                     points, alpha has the same length as w, so a short slice may require it.

    A frame shows the decision boundary after an update, shades its positive side, and circles the
    mistake that the next update selects. At most 15 evenly spaced updates are shown.

    A dual run is drawn with w = the sum of alpha_i y_i x_i, which holds only for kernel=dot. For
    any other kernel, use svg(points, labels, regions=model.predict) instead.

    Raise TypeError or ValueError for an invalid argument, or if form cannot be inferred.
    """
    x, class_indices, classes = encode_dataset(points, labels)
    positive_index, frame_count = len(classes) - 1, min(len(steps), MAX_FRAMES)
    y = [1 if index == positive_index else -1 for index in class_indices]
    if form not in ("primal", "dual", None):
        raise ValueError(f"form must be 'primal', 'dual' or None, got {form!r}")
    is_dual = (form or infer_form(x, y, steps)) == "dual"
    indent = measure_tick_labels(Axis(limits[1], 0, -FRAME_SIZE)) + 8
    width, height = indent + FRAME_SIZE + 10, FRAME_SIZE + 84

    def get_frame_origin(frame_index: int) -> tuple[int, int]:
        return frame_index % 4 * width + indent, frame_index // 4 * height + 30

    elements = []
    for frame_index in range(frame_count):
        k = frame_index * (len(steps) - 1) // max(frame_count - 1, 1)
        number, _, vector, b = steps[k]
        w, b = line = validate_line((compute_weights(x, y, vector) if is_dual else vector, b))
        left, top = get_frame_origin(frame_index)
        middle, bottom = left + FRAME_SIZE / 2, top + FRAME_SIZE
        x_axis, y_axis = Axis(limits[0], left, FRAME_SIZE), Axis(limits[1], bottom, -FRAME_SIZE)
        elements.append(draw_polygon(clip_half_plane(x_axis, y_axis, line)[0], positive_index))
        elements += draw_axes(x_axis, y_axis) + draw_points(x_axis, y_axis, x, class_indices)
        placeholder = "line out of view" if any(w) else "w = 0: no line"
        elements += draw_boundary(x_axis, y_axis, line) or [
            draw_text(middle, bottom - 12, placeholder, CENTERED)
        ]
        if k + 1 < len(steps):
            x1, x2 = x[steps[k + 1][1]]
            if x1 in x_axis and x2 in y_axis:
                elements.append(draw_circle(x_axis.to_pixel(x1), y_axis.to_pixel(x2)))
        caption = "w = ({:.4g}, {:.4g}), b = {:.4g}".format(*map(float, [*w, b]))
        elements += [
            draw_text(middle, top - 8, f"after update {number}", CENTERED + ' font-weight="bold"'),
            draw_text(middle, bottom + 40, caption, CENTERED),
        ]

    notes = [f"{frame_count} of {len(steps)} updates shown"] if frame_count < len(steps) else []
    notes += ["dual form, linear kernel"] if is_dual else []
    elements += draw_frames_legend(*get_frame_origin(frame_count), classes, notes)
    column_count, row_count = min(4, frame_count + 1), frame_count // 4 + 1
    return build_document(0, column_count * width, row_count * height, elements)


# ---- Input


def encode_dataset(
    points: Iterable[Any], labels: Iterable[Any]
) -> tuple[Points, list[int], list[Any]]:
    """Return the points, the index of each point's class, and the sorted classes."""
    x, labels = validate_dataset(points, labels)
    if len(x[0]) != 2:
        raise ValueError(f"points must have 2 features, got {len(x[0])}")
    classes = sorted(set(labels))
    if len(classes) > len(CLASS_STYLES):
        limit = len(CLASS_STYLES)
        raise ValueError(f"labels must contain at most {limit} classes, got {len(classes)}")
    return x, list(map(classes.index, labels)), classes


def validate_line(line: Model | DualModel | Line) -> Line:
    """Return (weights, bias). Raise ValueError unless they are three finite numbers."""
    model: Any = line
    if hasattr(model, "kernel") and not hasattr(model, "weights"):
        raise ValueError("line has no weights, because its kernel is not dot; pass regions instead")
    weights, bias = (model.weights, model.bias) if hasattr(model, "weights") else model
    if len(weights) != 2 or not all(map(math.isfinite, [*weights, bias])):
        raise ValueError(f"line must have 2 finite weights and a finite bias, got {line!r}")
    return weights, bias


def compute_weights(x: Points, y: list[int], alpha: Sequence[float]) -> list[float]:
    """Return w, the sum of alpha_i y_i x_i."""
    if len(alpha) != len(x):
        raise ValueError(f"a dual step must have {len(x)} values, one per point, got {len(alpha)}")
    coefficients = [alpha_i * y_i for alpha_i, y_i in zip(alpha, y, strict=True)]
    return [dot(coefficients, values) for values in zip(*x, strict=True)]


def infer_form(x: Points, y: list[int], steps: Sequence[Step]) -> Literal["primal", "dual"]:
    """Return the algorithm that produced steps. Raise ValueError if that is ambiguous."""
    if not steps or len(x) != 2:
        return "dual" if steps and len(steps[0][2]) == len(x) else "primal"

    def is_close(u: Sequence[float], v: Sequence[float]) -> bool:
        return math.dist(u, v) <= 1e-9 * max(map(abs, [*u, *v]))

    # In every dual step, alpha >= 0, the selected alpha_i > 0, and b is the sum of alpha_i y_i.
    for _, i, alpha, b in steps:
        if min(alpha) < 0 or alpha[i] == 0 or abs(dot(alpha, y) - b) > 1e-9 * max(alpha):
            return "primal"
    # A primal update adds x_i, times the change in b, to w.
    for (old_number, _, old_w, old_b), (number, i, w, b) in pairwise([(0, 0, [0, 0], 0), *steps]):
        expected_w = [old_w[k] + (b - old_b) * x[i][k] for k in range(2)]
        if number == old_number + 1 and not is_close(w, expected_w):
            return "dual"
    if all(is_close(vector, compute_weights(x, y, vector)) for _, _, vector, _ in steps):
        return "primal"  # Both forms give the same picture.
    raise ValueError("steps are valid for both forms; pass form='primal' or form='dual'")


# ---- Geometry


class Axis:
    """A linear map from a range of values to pixels. `value in axis` tests the range."""

    def __init__(self, limits: tuple[float, float], origin: int, length: int) -> None:
        self.low, self.high = map(float, limits)
        self.origin, self.length = origin, length
        if not 0 < self.high - self.low < math.inf:
            raise ValueError(f"limits must be finite and increasing, got {limits!r}")

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    def to_pixel(self, value: float) -> float:
        """Return the pixel coordinate of value."""
        fraction = (float(value) - self.low) / (self.high - self.low)
        return round(self.origin + fraction * self.length, 1)

    def to_value(self, pixel: float) -> float:
        """Return the value at a pixel coordinate."""
        return self.low + (pixel - self.origin) / self.length * (self.high - self.low)

    def compute_ticks(self) -> list[tuple[float, str]]:
        """Return the pixel coordinate and label of each tick. Decimal keeps the labels exact."""
        low, high = Decimal(self.low), Decimal(self.high)
        min_step = (high - low) * 40 / abs(self.length)  # Ticks are at least 40 pixels apart.
        steps = (Decimal(mantissa).scaleb(min_step.adjusted()) for mantissa in (1, 2, 5, 10))
        step = next(step for step in steps if step >= min_step)
        values = [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
        style = "f" if -8 < max(-low, high).adjusted() < 12 else "g"
        scale = self.length / (high - low)
        return [
            (round(self.origin + float((value - low) * scale), 1), format(value.normalize(), style))
            for value in values
        ]


def compute_limits(values: Sequence[float]) -> tuple[float, float]:
    """Return the range of values, with padding."""
    low, high = float(min(values)), float(max(values))
    padding = (high - low or abs(high) or 1) / 8
    return low - padding, high + padding


def measure_tick_labels(y_axis: Axis) -> int:
    """Return the width of the tick labels to the left of a plot area."""
    return 12 + CHARACTER_WIDTH * max(len(label) for _, label in y_axis.compute_ticks())


def clip_half_plane(x_axis: Axis, y_axis: Axis, line: Line) -> tuple[list[Pixel], list[Pixel]]:
    """Return the vertices of the visible area where w.x + b >= 0, and the boundary's endpoints."""
    (w1, w2), bias = line
    left, right, bottom, top = x_axis.low, x_axis.high, y_axis.low, y_axis.high
    corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
    vertices, endpoints = [], []
    for (x0, y0), (x1, y1) in pairwise([*corners, corners[0]]):
        decision0, decision1 = w1 * x0 + w2 * y0 + bias, w1 * x1 + w2 * y1 + bias
        if decision0 >= 0:
            vertices.append((x_axis.to_pixel(x0), y_axis.to_pixel(y0)))
        if (decision0 >= 0) != (decision1 >= 0):
            fraction = decision0 / (decision0 - decision1)
            x, y = x0 + fraction * (x1 - x0), y0 + fraction * (y1 - y0)
            endpoints.append((x_axis.to_pixel(x), y_axis.to_pixel(y)))
            vertices.append(endpoints[-1])
    return vertices, endpoints


# ---- SVG elements


def build_document(left: int, width: int, height: int, elements: list[str]) -> Picture:
    """Return an SVG document that contains elements, on a white background for dark pages."""
    start_tag = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="{left} 0 {width} {height}" font-family="sans-serif" font-size="13">'
    )
    background = f'<rect x="{left}" width="100%" height="100%" rx="8" fill="#fff"/>'
    return Picture("\n".join([start_tag, background, *elements, "</svg>\n"]))


def draw_text(x: float, y: float, content: object, attributes: str = "") -> str:
    """Return a text element. A character that is invalid in XML is escaped, as in \\x07."""
    printable = INVALID_XML_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], str(content))
    return f'<text x="{x}" y="{y}" {attributes}>{escape(printable)}</text>'


def draw_axes(x_axis: Axis, y_axis: Axis) -> list[str]:
    """Return the border of a plot area, with its ticks and their labels."""
    left, bottom = x_axis.origin, y_axis.origin
    path = f"M{left} {bottom}h{x_axis.length}v{y_axis.length}h-{x_axis.length}z"
    elements, previous_label_end = [], -math.inf
    for x, label in x_axis.compute_ticks():
        path += f"M{x} {bottom}v5"
        half_width = CHARACTER_WIDTH * len(label) / 2
        if x - half_width >= previous_label_end:  # Omit a label that would overlap.
            elements.append(draw_text(x, bottom + 20, label, CENTERED))
            previous_label_end = x + half_width
    for y, label in y_axis.compute_ticks():
        path += f"M{left} {y}h-5"
        elements.append(draw_text(left - 8, y + 4, label, 'text-anchor="end"'))
    return elements + [f'<path d="{path}" fill="none" stroke="#555"/>']


def draw_boundary(x_axis: Axis, y_axis: Axis, line: Line) -> list[str]:
    """Return the visible segment of the decision boundary, or an empty list."""
    _, endpoints = clip_half_plane(x_axis, y_axis, line)
    if not endpoints:
        return []
    (x1, y1), (x2, y2) = endpoints
    return [f'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" {STROKE}/>']


def draw_polygon(vertices: list[Pixel], class_index: int) -> str:
    """Return a translucent polygon in a class's color."""
    points = " ".join(f"{x},{y}" for x, y in vertices)
    return f'<polygon points="{points}" fill="{CLASS_STYLES[class_index][0]}" opacity=".16"/>'


def draw_regions(
    x_axis: Axis, y_axis: Axis, predict: Callable[..., Any], classes: list[Any]
) -> list[str]:
    """Return one translucent path per class, which covers the grid cells where it is predicted."""
    paths = [""] * len(classes)
    x_values = [x_axis.to_value(x + CELL_SIZE / 2) for x in range(LEFT, LEFT + WIDTH, CELL_SIZE)]
    for top in range(TOP, TOP + HEIGHT, CELL_SIZE):
        left, y = LEFT, y_axis.to_value(top + CELL_SIZE / 2)
        for label, cells in groupby([predict([x, y]) for x in x_values]):
            length = CELL_SIZE * len(list(cells))
            if label in classes:
                paths[classes.index(label)] += f"M{left} {top}h{length}v{CELL_SIZE}h-{length}z"
            left += length
    return [
        f'<path d="{path}" fill="{CLASS_STYLES[k][0]}" opacity=".16"/>'
        for k, path in enumerate(paths)
    ]


def draw_marker(x: float, y: float, class_index: int) -> str:
    """Return a class's marker at a pixel."""
    color, path = CLASS_STYLES[class_index]
    return f'<path d="M{x} {y}{path}" fill="{color}"/>'


def draw_points(x_axis: Axis, y_axis: Axis, points: Points, class_indices: list[int]) -> list[str]:
    """Return a marker for each point that is within the axes."""
    return [
        draw_marker(x_axis.to_pixel(x), y_axis.to_pixel(y), class_index)
        for (x, y), class_index in zip(points, class_indices, strict=True)
        if x in x_axis and y in y_axis
    ]


def draw_circle(x: float, y: float) -> str:
    """Return an unfilled circle centered on a pixel."""
    return f'<circle cx="{x}" cy="{y}" r="10" fill="none" {STROKE}/>'


def draw_legend(x: int, y: int, classes: list[Any]) -> list[str]:
    """Return the marker and label of each class."""
    elements = []
    for k, label in enumerate(classes):
        elements += [draw_marker(x, y + 22 * k, k), draw_text(x + 16, y + 22 * k + 4, label)]
    return elements


def draw_frames_legend(x: int, top: int, classes: list[Any], notes: list[str]) -> list[str]:
    """Return the legend of frames: the classes, the shading, the circle, and then notes."""
    y = top + 10 + 22 * len(classes)
    square = [(x - 9.0, y - 9.0), (x + 9, y - 9), (x + 9, y + 9), (x - 9, y + 9)]
    return [
        *draw_legend(x, top + 10, classes),
        draw_polygon(square, len(classes) - 1),
        draw_text(x + 16, y + 4, "the positive side"),
        draw_circle(x, y + 26),
        draw_text(x + 16, y + 30, "the next mistake"),
        *(draw_text(x - 9, y + 60 + 18 * k, note) for k, note in enumerate(notes)),
    ]
