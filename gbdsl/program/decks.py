"""Lower decks. Each row has a shared variable: how many of its cards have been drawn."""

from functools import partial

from gbdsl.check.declarations import MOST_CARDS
from gbdsl.check.former_names import first_name
from gbdsl.dice.die import parse_die
from gbdsl.program import core
from gbdsl.program import formulas as f
from gbdsl.program.core import Constant, Expr, Read, Variable
from gbdsl.program.expressions import value
from gbdsl.program.tables import rerolling
from gbdsl.program.texts import say
from gbdsl.program.writer import Callee, Writer
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def draw(w: Writer, it: nodes.Draw) -> None:
    deck = _deck(w, it)
    write = partial(_draw, deck=deck)
    callee = Callee(
        f":draw {deck.name.key}", deck.name.span, write, _saved_as(deck), label=w.model.label(deck)
    )
    w.call(callee, [], None, it.span)


def shuffle(w: Writer, it: nodes.Shuffle) -> None:
    _shuffle(w, _deck(w, it))


def _deck(w: Writer, it: nodes.Draw | nodes.Shuffle) -> decl.Deck:
    deck = w.model.meaning(it.deck)
    assert isinstance(deck, decl.Deck)
    return deck


def _saved_as(deck: decl.Deck) -> str:
    return f"deck {first_name(deck, deck.name.key)}"


def _rows(w: Writer, deck: decl.Deck) -> list[tuple[Expr, Read]]:
    """How many cards each has, and how many of them are drawn."""
    rows = []
    for card in deck.cards:
        count = f.clamped(value(w, card.count), 0, MOST_CARDS)
        name = w.lowering.digests.variable_name("drawn", _saved_as(deck), card)
        drawn = w.state.variable(
            name, "shared", low=0, high=f.bounds(count)[1], label=w.model.label(deck)
        )
        rows.append((count, Read(drawn)))
    return rows


def _shuffle(w: Writer, deck: decl.Deck) -> None:
    for _, drawn in _rows(w, deck):
        w.assign(drawn, 0)
    w.note("shuffled", deck=w.model.label(deck))


def _draw(w: Writer, deck: decl.Deck) -> list[Variable]:
    rows = _rows(w, deck)
    left = [f.at_least(f.binary("-", count, drawn), 0) for count, drawn in rows]
    frame = w.frame()
    with rerolling(w, frame, deck.span):
        with w.when(f.binary("==", f.joined("+", left), 0)):
            _shuffle(w, deck)

        sides = f.at_least(f.joined("+", left), 1)
        most = f.bounds(sides)[1]
        place = w.result("card", within=(1, most))
        w.emit(
            core.Roll(
                (place,), Constant(1), parse_die(f"d{most}"), deck.span, sides=sides, quiet=True
            )
        )

        # The rows that lie wholly above that place in the pack give the row's own number.
        row, above = w.local("row", within=(0, len(rows) - 1)), w.local("above")
        w.assign(row, 0)
        w.assign(above, 0)
        for at, cards in enumerate(left[:-1], 1):
            w.assign(above, f.binary("+", Read(above), cards))
            w.assign(row, f.either(f.binary(">", Read(place), Read(above)), at, Read(row)))

        w.tables.append(frame)
        played = []
        for at, (card, (count, drawn)) in enumerate(zip(deck.cards, rows, strict=True)):
            with w.apart() as body:
                w.assign(drawn, f.at_most(f.binary("+", drawn, 1), count))
                say(w, card.text)
                w.block(card.body)
            played.append(
                core.Row(((at, at),) if at < len(rows) - 1 else (), tuple(body), card.span)
            )
        w.tables.pop()
        w.emit(core.Table(Read(row), tuple(played), deck.span))
    return []
