"""Generate a Python module that needs only perceptron.py beside it, or no other file."""

import ast
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from string import Template

from multiclass import predict_by_vote, read_iterator, update_models
from perceptron import Model

from ..loading.dataset import Dataset
from .output_file import Output
from .vote_order import sort_by_class_pair

FUNCTIONS: list[Callable[..., object]] = [predict_by_vote, update_models, read_iterator]


def export_module(stem: str, dataset: Dataset, models: list[Model], is_standalone: bool) -> Output:
    """Return the Output of a module that needs perceptron.py, unless is_standalone is true."""
    if is_standalone:
        source, details = generate_standalone_module(dataset, models), "It needs no other file."
    else:
        source = generate_module(dataset, models)
        details = "It needs perceptron.py beside it. To only predict on MicroPython, in far less"
        details += " memory, pass --standalone"
    return Output(source, stem + ".predict", details)


def list_bounds(dataset: Dataset) -> list[tuple[tuple[float, float], str]]:
    """Return familiar's bounds for each feature, and a comment that describes them."""
    limit = sys.float_info.max  # Python has no literal for infinity.
    return [
        (feature_range.get_bounds(-limit, limit), f"# {name!a}: {feature_range}")
        for name, feature_range in zip(dataset.feature_names, dataset.ranges, strict=True)
    ]


def generate_module(dataset: Dataset, models: list[Model]) -> str:
    """Return the source of a module that predicts by a vote of models, and can learn."""
    return Template(Path(__file__).with_name("module.py.in").read_text()).substitute(
        columns=ascii(dataset.feature_names),
        models="\n".join(f"    {model!a}," for model in models),
        bounds="\n".join(f"        {bounds},  {text}" for bounds, text in list_bounds(dataset)),
        functions="\n\n\n".join(map(strip_annotations, FUNCTIONS)),
    )


def generate_standalone_module(dataset: Dataset, models: list[Model]) -> str:
    """Return the source of a module that predicts as generate_module's does, in far less heap.

    It has the C header's vote, since predict_by_vote and its models would exceed that heap.
    """
    bounds = [f'{" " * 12}"{low} {high} "  {text}' for (low, high), text in list_bounds(dataset)]
    hyperplanes = (" ".join(map(repr, [*m.weights, m.bias])) for m in sort_by_class_pair(models))
    return Template(Path(__file__).with_name("standalone.py.in").read_text()).substitute(
        columns=ascii(dataset.feature_names),
        labels=ascii(list(dataset.class_indices)),
        bounds="\n".join(bounds),
        hyperplanes="\n".join(f'        "{text}",' for text in hyperplanes),
        feature_count=len(dataset.feature_names),
        class_count=len(dataset.class_indices),
    )


def strip_annotations(function: Callable[..., object]) -> str:
    """Return the source of function, without annotations that the module does not define."""
    source = inspect.getsource(function)
    [definition] = ast.parse(source).body
    assert isinstance(definition, ast.FunctionDef)
    signature = f"def {definition.name}({', '.join(inspect.signature(function).parameters)}):"
    return "\n".join([signature, *source.splitlines()[definition.body[0].lineno - 1 :]])
