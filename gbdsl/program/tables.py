"""Lower tables: their rows, `reroll`, and picking a row in place of a roll."""

from collections.abc import Iterator
from contextlib import contextmanager

from gbdsl.check.results import written_range
from gbdsl.check.tables import ranges_of
from gbdsl.diagnostics import Span
from gbdsl.program import core
from gbdsl.program import formulas as f
from gbdsl.program.core import Read
from gbdsl.program.expressions import arguments_of, use_rule, value
from gbdsl.program.leaving import leave_for
from gbdsl.program.texts import say, text
from gbdsl.program.writer import Frame, Writer, leaves
from gbdsl.runtime.values import LARGEST
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def roll(w: Writer, it: nodes.Roll, may_pick: bool = False) -> None:
    frame = w.frame()
    frame.table = it
    with w.apart() as first:
        if may_pick or it.may_pick:
            _offer_rows(w, frame, "roll", it.span)
    with w.apart() as rolling:
        result = value(w, it.value)

    w.tables.append(frame)
    rows = tuple(_row(w, frame, row) for row in it.rows)
    w.tables.pop()

    if frame.picked and frame.result:
        w.assign(frame.picked, f.FALSE)
        w.assign(frame.result, 0)
    w.emit(*first)
    with rerolling(w, frame, it.span):
        if frame.picked and frame.result:
            with w.when(f.negation(Read(frame.picked))):
                w.emit(*rolling)
                w.assign(frame.result, result)
            w.assign(frame.picked, f.FALSE)
            result = Read(frame.result)
        else:
            w.emit(*rolling)
        w.emit(core.Table(result, rows, it.span, w.state.kind_of(it.value)))


@contextmanager
def rerolling(w: Writer, frame: Frame, site: Span) -> Iterator[None]:
    """Makes a loop of what is emitted meanwhile, if a `reroll` has named the frame."""
    with w.apart() as body:
        yield
    if frame.used:
        done = () if leaves(body) else (core.Break(frame.label),)
        w.emit(core.Loop(frame.label, (*body, *done), site))
    else:
        w.emit(*body)


def _row(w: Writer, frame: Frame, row: nodes.Row) -> core.Row:
    frame.row = row
    with w.apart() as body:
        say(w, row.text)
        w.block(row.body)
    return core.Row(ranges_of(w.model, row.keys), tuple(body), row.span)


def reroll(w: Writer, it: nodes.Reroll) -> None:
    frame = w.tables[-1]
    frame.used = True
    if it.may_pick:
        _offer_rows(w, frame, "roll_again", it.span)
    leave_for(w, frame)
    w.emit(core.Continue(frame.label))


def _offer_rows(w: Writer, frame: Frame, roll_phrase: str, site: Span) -> None:
    assert frame.table is not None
    frame.picked = frame.picked or w.local("picked", "truth")
    frame.result = frame.result or w.local("result")
    rows = [
        row
        for row in frame.table.rows
        if row.keys and row is not frame.row and not _only_rerolls(row)
    ]

    offers = [core.Offer(w.phrase(roll_phrase), f.TRUE)]
    offers += [core.Offer(_row_label(w, row), f.TRUE) for row in rows]
    choice = w.ask(offers, site)

    with w.when(f.binary(">", choice, 0)):
        w.assign(frame.picked, f.TRUE)
        picks: list[tuple[core.Expr, core.Block]] = []
        for at, row in enumerate(rows, 1):
            low, high = ranges_of(w.model, row.keys)[0]
            number = core.Constant(high if low == -LARGEST else low)
            picks.append((f.binary("==", choice, at), (core.Assign(Read(frame.result), number),)))
        w.dispatch(picks)


def _only_rerolls(row: nodes.Row) -> bool:
    return len(row.body) == 1 and isinstance(row.body[0], nodes.Reroll)


def _row_label(w: Writer, row: nodes.Row) -> core.Text:
    if row.text:
        return text(w, row.text)
    keys = [
        w.model.label(w.model.values[key.key])
        if isinstance(key, nodes.Name)
        else written_range(*ranges_of(w.model, [key])[0])
        for key in row.keys
    ]
    return w.phrase("row", results=", ".join(keys))


def roll_on(w: Writer, it: nodes.RollOn) -> None:
    fixed, arguments = arguments_of(w, it.arguments)
    rows = []
    for table in w.model.tables_of(it):
        with w.apart() as call:
            use_rule(w, table, fixed, arguments, it.span, "pick" if it.may_pick else "")
        if isinstance(w.model.meaning(it.table), decl.Rule):
            w.emit(*call)
            return
        number = w.model.value_numbers[table.name.key]
        rows.append(core.Row(((number, number),), tuple(call)))
    w.emit(core.Table(value(w, it.table), tuple(rows), it.span, "named"))
