"""Items as values. Each is a named value, and nearly always known while lowering."""

from collections.abc import Callable, Iterator, Sequence

from gbdsl.program import core
from gbdsl.program import formulas as f
from gbdsl.program.core import Constant, Expr, Read
from gbdsl.program.writer import Writer
from gbdsl.syntax import declarations as decl


def stat_of(w: Writer, stat: decl.Stat | decl.Hand, owner: Expr) -> Read:
    variable = w.state.stat(stat)
    return Read(variable, owner if variable.scope == "player" else None)


def is_held(item: Read) -> Expr:
    return item if item.variable.kind == "truth" else f.binary(">", item, 0)


def units_of(item: Read) -> Expr:
    return f.either(item, 1, 0) if item.variable.kind == "truth" else f.at_least(item, 0)


def things_in(w: Writer, group: decl.Group) -> list[decl.Stat]:
    return [each for each in w.model.members_of(group) if isinstance(each, decl.Stat)]


def candidates(w: Writer, value: Expr) -> tuple[decl.Stat, ...]:
    """What it may be, besides `nothing`."""
    state = w.state
    if isinstance(value, Constant):
        at = value.value - state.nothing.value
        return (w.model.things[at - 1],) if at else ()
    known = state.candidates.get(value.variable) if isinstance(value, Read) else None
    return tuple(w.model.things) if known is None else known


def looked_up(w: Writer, value: Expr, of: Callable[[decl.Stat], Expr], nothing: Expr) -> Expr:
    """What `of` gives for the thing that `value` is."""
    cases = [(w.state.thing(each).value, of(each)) for each in candidates(w, value)]
    if isinstance(value, Constant):
        return cases[0][1] if cases else nothing
    return _searched(
        value, [(w.state.nothing.value, nothing), *sorted(cases, key=lambda it: it[0])]
    )


def _searched(value: Expr, cases: Sequence[tuple[int, Expr]]) -> Expr:
    """By halves, so that a long list makes no deep expression."""
    if len(cases) == 1:
        return cases[0][1]
    half = len(cases) // 2
    is_lower = f.binary("<", value, Constant(cases[half][0], "named"))
    return f.either(is_lower, _searched(value, cases[:half]), _searched(value, cases[half:]))


def each_candidate(w: Writer, value: Expr) -> Iterator[decl.Stat]:
    """What is emitted for each runs only if `value` is that thing."""
    branches: list[tuple[Expr, core.Block]] = []
    for thing in candidates(w, value):
        with w.apart() as body:
            yield thing
        branches.append((f.binary("==", value, w.state.thing(thing)), tuple(body)))
    w.branch(branches)
