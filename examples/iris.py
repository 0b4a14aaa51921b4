"""Both forms on the iris dataset: two species that are linearly separable, and two that are not."""

import sys
from fractions import Fraction
from functools import partial
from pathlib import Path
from timeit import repeat
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # Use the checkout's perceptron.py.
from iris_data import load_iris
from perceptron import NotConverged, fit, seeded, train_dual, train_primal
from plot import svg

FORMS = ("primal", train_primal), ("dual", train_dual)

print("Setosa against versicolor, by sepal length and width")
points, labels = load_iris("setosa", "versicolor", feature_count=2)

print("\nRandom selection, with choose=seeded(seed)")
print(f"  {'seed':6}{'form':8}{'updates':9}time")
for seed in range(3):
    for form, train in FORMS:
        run_training = partial(train, points, labels, choose=seeded(seed))
        milliseconds = 1000 * min(repeat(run_training, number=1, repeat=3))
        print(f"  {seed:<6}{form:8}{run_training().updates:<9}{milliseconds:.1f} ms")
print("A dual margin is a lookup, but a dual update takes one step per point, so the dual is")
print("faster only if each update evaluates many margins, and few distinct points are selected.")

print("\nCyclic selection, in floats and in exact arithmetic")
datasets: dict[str, list[Any]] = {
    "floats": points,
    "Fractions": [[Fraction(str(value)) for value in point] for point in points],
}
print(f"  {'numbers':11}{'form':8}{'updates':9}{'w':17}{'b':6}correct")
for number_type, x in datasets.items():
    for form, train in FORMS:
        model = train(x, labels)
        correct_count = sum(model.predict(x[i]) == labels[i] for i in range(len(x)))
        w = "({:.1f}, {:.1f})".format(*map(float, model.weights))
        print(f"  {number_type:11}{form:8}{model.updates:<9}{w:17}{model.bias:<6}", end="")
        print(f"{correct_count} of {len(x)}")
print("In exact arithmetic the two forms are equivalent. In floats they can diverge: a margin that")
print("should be exactly 0 is rounded to a positive number in one form and not in the other.")

picture = svg(
    points,
    labels,
    line=model,
    title=f"Two iris species, separated after {model.updates} updates",
    axes=("sepal length (cm)", "sepal width (cm)"),
)
Path("iris.svg").write_text(picture)
print("Wrote iris.svg")

print("\nThe textbook's algorithms converge slowly here because the features are not centered.")
fitted = fit(points, labels)
print(f"  fit standardizes them, and makes {fitted.updates} updates; converged={fitted.converged}")

print("\nVersicolor against virginica, by all four features: not linearly separable")
points, labels = load_iris("versicolor", "virginica")
try:
    train_primal(points, labels, max_updates=10_000)
except NotConverged as error:
    print("  NotConverged:", error)
fitted = fit(points[::2], labels[::2])
correct_count = sum(fitted.predict(points[i]) == labels[i] for i in range(1, len(points), 2))
print(f"  fit classifies {correct_count} of 50 held-out samples correctly")
