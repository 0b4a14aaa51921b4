"""XOR is not linearly separable (exercises 2.1 and 2.3), but a kernel separates it."""

import math
import sys
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # Use the checkout's perceptron.py.
from perceptron import NotConverged, dot, train_dual, train_primal
from plot import svg

POINTS, LABELS = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


class CycleDetected(Exception):
    """Raised from on_step to stop training."""


first_update_by_state = {(0.0, 0.0, 0.0): 0}  # The keys are (w1, w2, b).


def detect_cycle(number: int, index: int, w: list[float], b: float) -> None:
    """Print an update, and raise CycleDetected if its w and b have occurred before."""
    print(f"  update {number}: point {POINTS[index]} gives w = {w}, b = {b}")
    first_update = first_update_by_state.setdefault((w[0], w[1], b), number)
    if first_update != number:
        raise CycleDetected(f"The state after {number} updates is the state after {first_update}.")


print("Exercise 2.1: the primal form, from w = [0, 0], b = 0")
try:
    train_primal(POINTS, LABELS, on_step=detect_cycle)
except CycleDetected as cycle:
    print(cycle)
    print("If a separating hyperplane existed, each update would increase its inner product with")
    print("(w, b), so no state could recur. The arithmetic is exact, so none exists.")

print("\nExercise 2.3: classes are linearly separable exactly if their convex hulls are disjoint")
alphas: list[list[float]] = []
try:
    train_dual(POINTS, LABELS, max_updates=4, on_step=lambda *step: alphas.append(step[2]))
except NotConverged as error:
    alpha, w, b = alphas[-1], error.model.weights, error.model.bias
    print(f"  After the same 4 updates, the dual form has alpha = {alpha}, w = {w}, b = {b}.")
    print("  Since w and b are 0, both classes have the same alpha-weighted mean:")
    for label in 0, 1:
        class_alpha = [alpha[i] if LABELS[i] == label else 0 for i in range(len(POINTS))]
        mean = (dot(class_alpha, values) / sum(class_alpha) for values in zip(*POINTS, strict=True))
        print(f"    class {label}: {tuple(mean)}")
    print("  A weighted mean is a convex combination, so the convex hulls intersect at that point.")


def compute_polynomial_kernel(u: Sequence[float], v: Sequence[float]) -> float:
    """Return the polynomial kernel of degree 2."""
    return (dot(u, v) + 1) ** 2


def compute_rbf_kernel(u: Sequence[float], v: Sequence[float]) -> float:
    """Return the Gaussian (radial basis function) kernel."""
    return math.exp(-2 * math.dist(u, v) ** 2)


print("\nA kernel is an inner product in a feature space, in which XOR is linearly separable")
for name, kernel in ("polynomial", compute_polynomial_kernel), ("rbf", compute_rbf_kernel):
    model = train_dual(POINTS, LABELS, kernel=kernel)
    print(f"  {name}: alpha = {model.alpha}, b = {model.bias},", end=" ")
    print(f"predicts {[model.predict(point) for point in POINTS]}")
    picture = svg(POINTS, LABELS, regions=model.predict, title=f"XOR with the {name} kernel")
    Path(f"xor_{name}.svg").write_text(picture)
    print(f"  Wrote xor_{name}.svg")
