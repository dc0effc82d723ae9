"""Make nodes of dice as they are typed, and tell dice from names that look like them."""

from dataclasses import replace
from typing import TypeVar

from gbdsl.diagnostics import GameError, Span, error
from gbdsl.dice.die import MOST_DICE, Die, parse_die
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

T = TypeVar("T", bound=tree.Node)


@tree.node
class DiceWord(nodes.Name):
    """A word such as `d20kh`, or the `d` of `d(size)`: dice, unless the game declares that name.

    Only the whole game can tell, so `with_dice` replaces each one once its files are merged.
    """


def declared_names(declarations: list[decl.Declaration]) -> set[str]:
    """Every name that an expression might read, in any scope. One that is called ends in `(`."""
    names: list[object] = []
    called = set()
    for node in tree.walk(*declarations):
        if isinstance(node, decl.Rule | decl.Grid):
            called.add(f"{node.name.key}(")
        if isinstance(node, decl.Rule):
            names += node.parameters
        if isinstance(node, nodes.LetSorted):
            names += node.names
        elif isinstance(node, nodes.Option):
            names.append(node.target)
        elif isinstance(
            node, decl.Named | decl.NamedValue | decl.Band | decl.Outcome | nodes.Let | nodes.Each
        ):
            names += [] if isinstance(node, decl.Stage) else [node.name]
    return called | {name.key for name in names if isinstance(name, nodes.Name)}


def with_dice(within: T, declared: set[str]) -> T:
    """Raises GameError."""

    def settled(node: tree.Node) -> tree.Node | None:
        match node:
            case nodes.Call(span, DiceWord(word, key, written), [argument]):
                argument = with_dice(argument, declared)
                if f"{key}(" in declared:
                    return nodes.Call(span, nodes.Name(word, key, written), (argument,))
                return nodes.SizedDice(span, nodes.Number(word, 1), argument)
            case DiceWord(span, key, written):
                return (
                    nodes.Name(span, key, written) if key in declared else counted_dice(span, key)
                )
        return None

    return tree.rewritten(within, settled)


def counted_dice(span: Span, notation: str) -> nodes.Dice:
    count = count_of(span, notation)
    die = die_of(span, notation.lstrip("0123456789"), count)
    if die.keep is not None and die.keep > count:
        message = f"This keeps {die.keep} dice, but rolls only {count}."
        raise GameError(error("syntax", span, message, "Roll more dice, or keep fewer."))
    return nodes.Dice(span, nodes.Number(span, count), die)


def count_of(span: Span, notation: str) -> int:
    digits = notation.partition("d")[0] or "1"
    if len(digits) > 9 or int(digits) > MOST_DICE:
        message = f"These are too many dice: one term rolls at most {MOST_DICE:,}."
        raise GameError(error("limit", span, message, "Roll fewer."))
    if int(digits) == 0:
        message = "This rolls no dice at all."
        raise GameError(error("syntax", span, message, "Roll at least one, or write 0."))
    return int(digits)


def die_of(span: Span, notation: str, count: int | None = None) -> Die:
    try:
        return parse_die(notation, count)
    except ValueError as problem:
        hint = "Dice look like `d6`, `2d10`, `d%`, `4d6kh3`, `4d6dl1`, `2d6ro1` or `d6!3`."
        raise GameError(error("syntax", span, str(problem), hint)) from None


def with_hundred(dice: nodes.Expr, rows: tuple[nodes.Row, ...]) -> tuple[nodes.Row, ...]:
    """On percentile dice, `00` is 100, unless another row covers that."""
    match dice:
        case nodes.Dice(count=nodes.Number(value=1), die=Die(notation="d100" | "d%")):
            pass
        case _:
            return rows
    if any(_covers_hundred(row) for row in rows):
        return rows

    def hundred(node: tree.Node) -> tree.Node:
        is_00 = isinstance(node, nodes.Range) and node.span.text == "00"
        return nodes.Range(node.span, 100, 100) if is_00 else node

    return tuple(replace(row, keys=tree.rewritten(row.keys, hundred)) for row in rows)


def _covers_hundred(row: nodes.Row) -> bool:
    return not row.keys or any(
        (key.low is None or key.low <= 100) and (key.high is None or key.high >= 100)
        for key in row.keys
        if isinstance(key, nodes.Range)
    )
