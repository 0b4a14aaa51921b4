"""The worked examples of the textbook's chapter 2, computed by the library."""

import sys
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # Use the checkout's perceptron.py.
from perceptron import Model, dot, first, gram_matrix, scripted, train_dual, train_primal
from plot import Step, frames

POINTS, LABELS = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]


def compute_loss_term(state: Sequence[float], i: int) -> float:
    """Return -y_i (w.x_i + b), where state is (w1, w2, b)."""
    return -LABELS[i] * dot(state, [*POINTS[i], 1])


def compute_loss(state: Sequence[float]) -> float:
    """Return the perceptron loss at (w1, w2, b): the sum of the terms of the mistakes."""
    return sum(max(0, compute_loss_term(state, i)) for i in range(len(POINTS)))


def compute_gradient(state: Sequence[float], i: int) -> tuple[float, ...]:
    """Return the gradient of term i by finite differences, which are exact for a linear term."""
    neighbors = ([value + (j == k) for j, value in enumerate(state)] for k in range(len(state)))
    return tuple(compute_loss_term(other, i) - compute_loss_term(state, i) for other in neighbors)


def format_step(number: int, index: int, vector: Sequence[float], bias: float) -> str:
    """Return one update as a table row. The textbook numbers the points from 1."""
    return f"  {number:6}  x{index + 1:<5} {tuple(vector)!s:<9} {bias:3}"


print("x1 = (3, 3) and x2 = (4, 3) are positive; x3 = (1, 1) is negative.")

print("\nTable 2.1: the primal form")
print("  update  point  w           b  loss  gradient       change in (w, b)")
steps: list[Step] = []
primal = train_primal(POINTS, LABELS, on_step=lambda *step: steps.append(step))
previous_state: list[float] = [0, 0, 0]
for number, index, w, b in steps:
    state = [*w, b]
    gradient = compute_gradient(previous_state, index)
    change = tuple(new - old for new, old in zip(state, previous_state, strict=True))
    print(format_step(number, index, w, b), f"{compute_loss(state):5}  {gradient!s:14} {change}")
    previous_state = state
print("  The loss is the sum of -y_i (w.x_i + b) over the mistakes, after the update.")
print("  Each change is the negative gradient of the selected point's term, times eta = 1.")
print("  A stochastic step reduces that term, but it can increase the total loss.")
Path("textbook.svg").write_text(frames(POINTS, LABELS, steps, ((-2, 5), (-2, 5))))
print("  Wrote textbook.svg, a picture of these updates")

print("\nThe Gram matrix: the inner product of each pair of points")
for row in gram_matrix(POINTS):
    print(" ", *(f"{entry:3}" for entry in row))

print("\nTable 2.2: the dual form")
print("  update  point  alpha       b")
dual = train_dual(POINTS, LABELS, on_step=lambda *step: print(format_step(*step)))
print(f"  The hyperplane is the same: w = the sum of alpha_i y_i x_i = {dual.weights}")

print("\nThe run depends on the order of selection, and on the initial w and b")
alternative_order = scripted([0, 2, 2, 2, 1, 2, 2, 2, 0, 2, 2])
for name, model in [
    ("the order above", primal),
    ("the textbook's other order", train_primal(POINTS, LABELS, choose=alternative_order)),
    ("from w = (2, 2), b = 2", train_primal(POINTS, LABELS, choose=first, start=Model([2, 2], 2))),
]:
    print(f"  {name:<28}w = {model.weights}, b = {model.bias} after {model.updates} updates")

# Augment each x with a 1, and w with b. R is the largest norm of an x. gamma is the smallest
# distance from an x to any one separating hyperplane; a larger gamma gives a tighter bound.
separator = Model([1, 1], -4)  # This is midway between x1 and x3.
normal = [*separator.weights, separator.bias]
r_squared = max(dot(x, x) + 1 for x in POINTS)
min_squared_margin = min(separator.decision(x) ** 2 for x in POINTS)
gamma_squared = Fraction(min_squared_margin) / Fraction(dot(normal, normal))
print("\nTheorem 2.1 (Novikoff): from zero, any order takes at most (R / gamma)^2 updates")
print(f"  bound {r_squared} x {float(1 / gamma_squared)} = {r_squared / gamma_squared}", end="")
print(f", actual {primal.updates}")
