"""Keeps the scenarios in step with JavaScript's: each title there is the docstring of a test here."""

import ast
import re
from pathlib import Path

HERE = Path(__file__).parent
JAVASCRIPT = HERE.parents[2] / "tests" / "frameworks"


def titles_in(file):
    source = file.read_text("utf-8")
    titles = [title for _, title in re.findall(r"""\btest\(\s*(['"`])(.+?)\1,""", source)]
    assert len(titles) == len(re.findall(r"(?<![.\w])test\(", source)), f"A title in {file} cannot be read."
    return {re.sub(r"^\$\{framework\}.*?: ", "", title) for title in titles}


def docstrings_in(file):
    functions = [node for node in ast.parse(file.read_text("utf-8")).body if isinstance(node, ast.AsyncFunctionDef)]
    return {ast.get_docstring(function) for function in functions if function.name.startswith("test_")}


def test_every_scenario_has_its_twin():
    files = [JAVASCRIPT / "scenarios.js", *JAVASCRIPT.glob("scenarios/*.js")]
    theirs = {title for file in files for title in titles_in(file)}
    ours = {title for file in HERE.glob("scenarios/test_*.py") for title in docstrings_in(file)}
    assert ours == theirs
