"""Generate a Python module that needs only perceptron.py beside it."""

import ast
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from string import Template

from multiclass import predict_by_vote, read_iterator, update_models
from perceptron import Model

from ..loading.dataset import Dataset

FUNCTIONS: list[Callable[..., object]] = [predict_by_vote, update_models, read_iterator]


def generate_module(dataset: Dataset, models: list[Model]) -> str:
    """Return the source of a module that predicts by a vote of models."""
    limit = sys.float_info.max  # Python has no literal for infinity.
    return Template(Path(__file__).with_name("module.py.in").read_text()).substitute(
        columns=ascii(dataset.feature_names),
        models="\n".join(f"    {model!a}," for model in models),
        bounds="\n".join(
            f"        {feature_range.get_bounds(-limit, limit)},  # {name!a}: {feature_range}"
            for name, feature_range in zip(dataset.feature_names, dataset.ranges, strict=True)
        ),
        functions="\n\n\n".join(map(strip_annotations, FUNCTIONS)),
    )


def strip_annotations(function: Callable[..., object]) -> str:
    """Return the source of function, without annotations that the module does not define."""
    source = inspect.getsource(function)
    [definition] = ast.parse(source).body
    assert isinstance(definition, ast.FunctionDef)
    signature = f"def {definition.name}({', '.join(inspect.signature(function).parameters)}):"
    return "\n".join([signature, *source.splitlines()[definition.body[0].lineno - 1 :]])
