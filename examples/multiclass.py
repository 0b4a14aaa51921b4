# The next line stops a host project's ruff from introducing syntax that MicroPython lacks.
# ruff: noqa
"""One-vs-one multiclass classification: one model per pair of classes, and a majority vote.

Copy this file into the same directory or package as the perceptron.py of the same release. It runs
on MicroPython too.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable, Sequence

# Inside a package, import the sibling module; mypy then treats these names as Any.
if TYPE_CHECKING or "." not in __name__:  # MicroPython has no __package__.
    from perceptron import Model, fit, validate_dataset  # type: ignore[import-not-found, unused-ignore]
else:
    from .perceptron import Model, fit, validate_dataset


class OneVsOne:
    """A classifier for two or more classes. points and labels are as in perceptron.fit.

    To construct one without training, pass models instead: one Model per pair of classes. The repr
    is source code that does so. Raise TypeError or ValueError for invalid points or labels.
    """

    def __init__(
        self,
        points: "Iterable[Any]" = (),
        labels: "Iterable[Any]" = (),
        *,
        models: "Sequence[Model]" = (),
    ) -> None:
        self.models = list(models) or fit_class_pairs(points, labels)

    def predict(self, point: "Iterable[float]") -> "Any":
        """Return the label that the most models predict for point; on a tie, the smallest."""
        return predict_by_vote(self.models, point)

    def learn(self, point: "Iterable[float]", label: "Any", eta: float = 1) -> bool:
        """Call Model.learn on each model that has label, and return whether any was updated.

        An invalid point, label or eta raises TypeError or ValueError, and modifies no model.
        """
        return update_models(self.models, point, label, eta)

    def __repr__(self) -> str:
        return "OneVsOne(models=%r)" % self.models


def fit_class_pairs(points: "Iterable[Any]", labels: "Iterable[Any]") -> "list[Model]":
    """Return one model for each pair of the sorted classes: (a, b), (a, c), ..., (b, c), ..."""
    x, y = validate_dataset(points, labels)
    classes = sorted(set(y))
    if len(classes) < 2:
        raise ValueError("labels must contain two or more classes, got only %r" % classes)
    class_indices = [[i for i, yi in enumerate(y) if yi == label] for label in classes]
    models = []
    for k, negative_indices in enumerate(class_indices):
        for positive_indices in class_indices[k + 1 :]:
            indices = sorted(negative_indices + positive_indices)
            models.append(fit([x[i] for i in indices], [y[i] for i in indices]))
    return models


def predict_by_vote(models: "Sequence[Model]", point: "Any") -> "Any":
    """Return the label that the most models predict for point; on a tie, the smallest.

    models must contain one model per pair of classes.
    """
    if hasattr(point, "__next__"):
        point = read_iterator(models, point)
    # Usually one class wins all of its comparisons. A model whose classes have both lost one cannot
    # affect that, so it is evaluated only if every class loses a comparison.
    winners, losers, deferred_models = [], set(), []
    for model in models:
        negative, positive = model.classes
        if negative in losers and positive in losers:
            deferred_models.append(model)
        else:
            winner = model.predict(point)
            winners.append(winner)
            losers.add(positive if winner == negative else negative)
    for label in winners:
        if label not in losers:
            return label
    winners += [model.predict(point) for model in deferred_models]
    return min((-winners.count(label), label) for label in losers)[1]


def update_models(models: "Sequence[Model]", point: "Any", label: "Any", eta: float) -> bool:
    """Call learn on each model that has label, and return whether any was updated."""
    if hasattr(point, "__next__"):
        point = read_iterator(models, point)
    models_with_label = [model for model in models if label in model.classes]
    if not models_with_label:
        classes = sorted({known_label for model in models for known_label in model.classes})
        raise ValueError("label must be one of " + repr(classes) + ", got " + repr(label))
    states = [(m.weights, m.bias, m.updates, m.converged) for m in models_with_label]
    try:
        results = [model.learn(point, label, eta) for model in models_with_label]
    except ValueError:  # One model can overflow after others were updated, so roll those back.
        for model, state in zip(models_with_label, states):
            model.weights, model.bias, model.updates, model.converged = state
        raise
    return any(results)


def read_iterator(models: "Sequence[Model]", point: "Iterable[float]") -> "list[float]":
    """Return point as a list that every model can read. Stop after one value too many."""
    return [value for _, value in zip(range(len(models[0].weights) + 1), point)]
