"""What a condition depends on, and so which statements may set off a `when`."""

from collections.abc import Iterator

from gbdsl.check.model import SORTS_OF_THING, Builtin, Local, Model, Symbol
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

WORKED_OUT = (decl.Value, decl.ValueBy, decl.Bands, decl.Grid)
# These change what cannot be told from their words alone: timers run out, or items are left.
WIDE_CHANGES = (nodes.Pass, nodes.KnockOut, nodes.Reset, nodes.DropAny, nodes.With)


def read_by(model: Model, *values: tree.Node) -> Iterator[tuple[tree.Node, Symbol | None]]:
    """Each part of the expressions with its meaning, and of the values and groups they name."""
    waiting, seen = list(values), set()
    while waiting:
        for part in tree.walk(waiting.pop()):
            symbol = model.symbol_at(part)
            yield part, symbol
            if id(symbol) not in seen:
                seen.add(id(symbol))
                if isinstance(symbol, WORKED_OUT):
                    waiting.append(symbol)
                elif isinstance(symbol, decl.Group):
                    waiting += symbol.members


def is_about_players(model: Model, condition: nodes.Expr) -> bool:
    """False if it reads shared values alone."""
    return any(
        isinstance(part, nodes.You | nodes.Foe)
        or isinstance(symbol, decl.Hand)
        or (isinstance(symbol, decl.Stat) and not symbol.shared)
        or symbol in (Builtin.OUT, Builtin.TEAM)
        for part, symbol in read_by(model, condition)
    )


class Dependencies:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.watched = [(when, self._names_behind(when.condition)) for when in model.whens]

    def set_off_by(self, it: nodes.Statement) -> Iterator[decl.When]:
        """All that it may set off, and perhaps some more."""
        changed = self._changed_by(it)
        for when, names in self.watched:
            if changed is None or not changed.isdisjoint(names):
                yield when

    def _names_behind(self, condition: nodes.Expr) -> set[str]:
        """What it reads, and what moves the limits of that."""
        model = self.model
        limits = [group.limit for group in model.declared(decl.Group) if group.limit]
        limits += model.setup["carry"].values if "carry" in model.setup else ()

        names: set[str] = set()
        waiting: list[tree.Node] = [condition]
        while waiting:
            for part, symbol in read_by(model, waiting.pop()):
                if isinstance(part, nodes.Name) and part.key not in names:
                    names.add(part.key)
                    if isinstance(symbol, decl.Stat):
                        waiting += filter(None, (symbol.low, symbol.high))
                    if _is_carried(symbol):
                        names.add(":items")
                        waiting += limits
                elif isinstance(part, nodes.Foe):
                    names.add(":foe")
        return names

    def _changed_by(self, it: nodes.Statement) -> set[str] | None:
        """None if it may be anything."""
        places: tuple[tree.Node, ...] = ()
        if isinstance(it, WIDE_CHANGES):
            return None
        if isinstance(it, nodes.Assign):
            places = (it.target,)
        elif isinstance(it, nodes.Swap):
            places = (it.first, it.second)
        elif isinstance(it, nodes.Gain | nodes.Drop | nodes.Give):
            if not isinstance(self.model.symbol_at(it.item), decl.Stat):
                return None
            places = (it.item,)

        changed = set()
        for part in tree.walk(*places):
            symbol = self.model.symbol_at(part)
            if isinstance(part, nodes.Foe):
                changed.add(":foe")
            elif isinstance(part, nodes.Name) and not isinstance(symbol, Local):
                changed |= {part.key, ":items"} if _is_carried(symbol) else {part.key}
        return changed


def _is_carried(symbol: Symbol | None) -> bool:
    """Whether gaining something else may make a player leave it."""
    return isinstance(symbol, decl.Hand) or (
        isinstance(symbol, decl.Stat) and symbol.word in SORTS_OF_THING
    )
