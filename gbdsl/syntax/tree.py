"""What all nodes share. Two trees are equal when they differ only in layout."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any, TypeVar, cast, dataclass_transform

from gbdsl.diagnostics import Span

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def node(cls: type[T]) -> type[T]:
    # Each method that `dataclass` writes is compiled at every start, so `Node` has the shared ones,
    # and it is left to mypy to keep nodes frozen.
    cls.__doc__ = cls.__doc__ or cls.__name__
    return dataclass(slots=True, eq=False, repr=False)(cls)


@node
class Node:
    # A statement's or declaration's span covers its first line only.
    span: Span = field(compare=False)

    def _meaning(self) -> tuple[object, ...]:
        return tuple(getattr(self, name) for name in field_names(self))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._meaning() == other._meaning()

    def __hash__(self) -> int:
        return hash(self._meaning())

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self._meaning()}"


def children(parent: Node) -> list[Node]:
    found: list[Node] = []
    kind: type = type(parent)
    for name in _field_names(kind):
        value = getattr(parent, name)
        if isinstance(value, Node):
            found.append(value)
        elif isinstance(value, tuple):
            found += [item for item in value if isinstance(item, Node)]
    return found


def walk(*roots: Node) -> Iterator[Node]:
    """Every node at or below the roots, in source order."""
    waiting = list(reversed(roots))
    while waiting:
        current = waiting.pop()
        yield current
        waiting += reversed(children(current))


def rewritten(within: T, change: Callable[[Node], Node | None]) -> T:
    """Replace each outermost node for which `change` gives another. The rest is shared."""
    new: Any = within
    if isinstance(within, tuple):
        items = tuple(rewritten(each, change) for each in within)
        if any(item is not old for item, old in zip(items, within, strict=True)):
            new = items
    elif isinstance(within, Node) and (new := change(within)) is None:
        held = {name: getattr(within, name) for name in field_names(within)}
        changed = {name: rewritten(old, change) for name, old in held.items()}
        is_same = all(changed[name] is old for name, old in held.items())
        new = within if is_same else replace(within, **changed)
    return cast(T, new)


def field_names(of: Node) -> tuple[str, ...]:
    """The fields that carry meaning."""
    kind: type = type(of)
    return _field_names(kind)


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(each.name for each in fields(kind) if each.compare)
