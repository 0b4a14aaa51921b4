"""The module runs in a sandbox that provides no imports, files or dynamic evaluation."""

import ast
import builtins

from tests.programs import MODULE_PATH

REMOVED_BUILTINS = "__import__ open eval exec compile globals locals vars print".split()


def test_module_trains_with_restricted_builtins():
    allowed_builtins = {
        name: value for name, value in vars(builtins).items() if name not in REMOVED_BUILTINS
    }
    namespace = {"__builtins__": allowed_builtins, "__name__": "sandbox"}
    exec(MODULE_PATH.read_text(), namespace)
    for train in namespace["train_primal"], namespace["train_dual"]:
        model = train([[3, 3], [4, 3], [1, 1]], [1, 1, -1], choose=namespace["worst"])
        assert (model.weights, model.bias, model.predict([5, 5])) == ([1, 1], -3, 1)


def test_module_is_ascii_and_imports_only_under_type_checking():
    runtime_statements = [
        statement
        for statement in ast.parse(MODULE_PATH.read_text(encoding="ascii")).body
        if not (isinstance(statement, ast.If) and ast.unparse(statement.test) == "TYPE_CHECKING")
    ]
    node_types = {type(node) for statement in runtime_statements for node in ast.walk(statement)}
    assert not node_types & {ast.Import, ast.ImportFrom}
