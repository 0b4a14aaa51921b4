"""The order of the hyperplanes in the C header and in the standalone module."""

from perceptron import Model


def sort_by_class_pair(models: list[Model]) -> list[Model]:
    """Return models in the order (0, 1), (0, 2), (1, 2), (0, 3), ... of their sorted classes."""
    return sorted(models, key=lambda model: model.classes[::-1])
