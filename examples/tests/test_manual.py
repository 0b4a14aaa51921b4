"""The manual's examples run and type-check, and its links resolve."""

import doctest
import re
import shutil

import pytest

from tests.programs import (
    EXAMPLES_DIRECTORY,
    MODULE_PATH,
    find_program,
    read_code_blocks,
    run_process,
)

PROJECT_DIRECTORY = MODULE_PATH.parent
README_PATH, RECIPES_PATH = PROJECT_DIRECTORY / "README.md", EXAMPLES_DIRECTORY / "recipes.md"
PAGE_PATHS = sorted([*PROJECT_DIRECTORY.glob("*.md"), *EXAMPLES_DIRECTORY.rglob("*.md")])


def get_page_id(path):
    return path.relative_to(PROJECT_DIRECTORY).as_posix()


def read_doctests(path):
    """Return a page's Python blocks, but for the adapter that test_libraries.py runs."""
    blocks = read_code_blocks(path, r"py\w*")
    blocks = [block for block in blocks if "class PerceptronClassifier" not in block]
    assert blocks and all(block.startswith(">>> ") for block in blocks)
    return "\n".join(blocks)


def read_anchors(path):
    """Return the anchors that GitHub generates for a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8").lower())
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("path", [README_PATH, RECIPES_PATH], ids=get_page_id)
def test_examples_give_the_documented_output(path):
    test = doctest.DocTestParser().get_doctest(read_doctests(path), {}, path.name, None, 0)
    assert doctest.DocTestRunner().run(test).failed == 0


@pytest.mark.parametrize("path", PAGE_PATHS, ids=get_page_id)
def test_relative_links_resolve_to_a_file_and_a_heading(path):
    broken_links = []
    for name, anchor in re.findall(r"\]\(([\w./]*)#?([\w-]*)\)", path.read_text(encoding="utf-8")):
        target = path.parent / name if name else path
        if not target.exists() or (anchor and anchor not in read_anchors(target)):
            broken_links.append((name, anchor))
    assert broken_links == []


@pytest.mark.parametrize("checker", ["mypy", "pyright"])
def test_type_checker_accepts_the_examples_and_reports_a_misspelled_attribute(checker, tmp_path):
    for path in MODULE_PATH, EXAMPLES_DIRECTORY / "multiclass.py", EXAMPLES_DIRECTORY / "plot.py":
        shutil.copy(path, tmp_path)
    program = doctest.script_from_examples(read_doctests(README_PATH) + read_doctests(RECIPES_PATH))
    (tmp_path / "program.py").write_text(program + "print(dual.aplha)\n", encoding="utf-8")
    output = run_process(tmp_path, find_program(checker), "program.py").stdout
    errors = [line for line in output.splitlines() if " error: " in line]
    assert len(errors) == 1 and "aplha" in errors[0], output
