"""Python 3.11.2 mishandles possessive quantifiers and atomic groups, and says nothing."""

import ast
import re
from pathlib import Path

import gbdsl

UNSAFE = re.compile(r"[*+?}]\+|\(\?>")
ESCAPE_OR_SET = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]")


def unsafe_texts(source):
    tree = ast.parse(source)
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    return [
        node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        if node not in docstrings and UNSAFE.search(ESCAPE_OR_SET.sub("x", node.value))
    ]


def test_the_search_knows_them():
    assert unsafe_texts(r'A = [r"\w*+", r"(?>a)", rf"{B}{{1,2}}+", r"\*+[*+]"]') == [
        r"\w*+",
        "(?>a)",
        "{1,2}+",
    ]


def test_no_pattern_of_the_importers_has_one():
    files = (Path(gbdsl.__file__).parent / "importers").rglob("*.py")
    assert [text for file in files for text in unsafe_texts(file.read_text("utf-8"))] == []
