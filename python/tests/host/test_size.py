"""A host does I/O and decides nothing, so it stays small. What would make it grow belongs in the core."""

import ast
from pathlib import Path

import toolgate


def lines_of_code(file):
    """Those that are not blank, a comment or a docstring."""
    source = file.read_text("utf-8")
    statements = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Expr)]
    texts = [it for it in statements if isinstance(it.value, ast.Constant) and isinstance(it.value.value, str)]
    in_docstrings = {number for text in texts for number in range(text.lineno, text.end_lineno + 1)}
    lines = [line.strip() for number, line in enumerate(source.splitlines(), 1) if number not in in_docstrings]
    return sum(1 for line in lines if line and not line.startswith("#"))


def test_the_host_without_its_stores_adapters_and_generated_types_is_under_800_lines_of_code():
    files = [file for file in Path(toolgate.__file__).parent.glob("*.py") if file.name != "protocol.py"]
    assert 0 < sum(map(lines_of_code, files)) < 800
