"""Lower `ask`: for a number, and as a riddle."""

from gbdsl.check.choices import MOST_NUMBERS
from gbdsl.diagnostics import Span
from gbdsl.program import core
from gbdsl.program import formulas as f
from gbdsl.program.core import Expr
from gbdsl.program.expressions import value, values
from gbdsl.program.texts import text
from gbdsl.program.writer import Writer
from gbdsl.syntax import nodes


def answer_or_value(w: Writer, it: nodes.Expr) -> Expr:
    """For the right side of a `let` or an assignment, the only places where `ask` stands."""
    if not isinstance(it, nodes.Ask):
        return value(w, it)

    low, high = (w.kept(end, "end") for end in values(w, [it.low, it.high]))
    offers = [
        core.Offer((core.Show(number, "number"),), is_within, it.span, number=number)
        for number, is_within in numbers(w, low, high, it.span)
    ]
    choice = w.result("choice", within=(0, len(offers) - 1))
    w.emit(core.Choose(choice, tuple(offers), it.span, "number", text(w, it.text), high))
    return f.binary("+", low, core.Read(choice))


def numbers(w: Writer, low: Expr, high: Expr, site: Span) -> list[tuple[Expr, Expr]]:
    """All the numbers that the range may ever hold, each with whether it holds it now."""
    most = f.bounds(high)[1] - f.bounds(low)[0] + 1
    beyond_low = f.binary("-", high, low, site)
    if most > MOST_NUMBERS:
        with w.when(f.binary(">=", beyond_low, MOST_NUMBERS)):
            w.emit(core.Fail("too-many-numbers", site, f.binary("+", beyond_low, 1, site)))

    found = []
    for step in range(min(max(most, 1), MOST_NUMBERS)):
        number = f.binary("+", low, step)
        found.append((number, f.binary("<=", number, high)))
    return found


def riddle(w: Writer, it: nodes.Riddle) -> None:
    offers = []
    for answer in it.answers:
        words = tuple(map(str, answer.words))
        offers.append(core.Offer(words[:1], f.TRUE, answer.span, answers=words))
    offers.append(core.Offer(w.phrase("other_answer"), f.TRUE))

    choice = w.result("choice", within=(0, len(offers) - 1))
    w.emit(core.Choose(choice, tuple(offers), it.span, "riddle", text(w, it.text)))
    bodies = [*(answer.body for answer in it.answers), it.otherwise]
    w.dispatch(
        [(f.binary("==", core.Read(choice), at), w.nested(body)) for at, body in enumerate(bodies)]
    )
