"""A build hook that installs perceptron.py as a package, since a module cannot have py.typed."""

from typing import Any, Dict

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PackageLayoutHook(BuildHookInterface):
    """Adds perceptron/__init__.py and perceptron/py.typed to the wheel."""

    def initialize(self, version: str, build_data: Dict[str, Any]) -> None:
        """Map the two files in build_data, unless version is an editable install."""
        if version != "editable":  # There, a copy would shadow the checkout's file.
            build_data["force_include"]["perceptron.py"] = "perceptron/__init__.py"
            build_data["force_include"][".ci/py.typed"] = "perceptron/py.typed"
