"""Copies a part of a core program with some of its parts replaced."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any

from gbdsl.diagnostics import Span
from gbdsl.dice.die import Die
from gbdsl.program import core


def with_parts(part: Any, rewritten: Callable[[Any, str], Any]) -> Any:
    """`rewritten` gets each field with its name. What is unchanged stays the very same object."""
    if type(part) is tuple:
        items = tuple(rewritten(each, "") for each in part)
        return part if all(a is b for a, b in zip(items, part, strict=True)) else items
    if not is_dataclass(part) or isinstance(part, type | core.Variable | Die | Span):
        return part
    changes = {}
    for field in fields(part):
        old = getattr(part, field.name)
        if (new := rewritten(old, field.name)) is not old:
            changes[field.name] = new
    return replace(part, **changes) if changes else part
