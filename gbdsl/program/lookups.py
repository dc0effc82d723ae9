"""Lower values, bands and grids: each is a routine that takes its owner's seat and answers."""

from typing import assert_never

from gbdsl.check.tables import ranges_of
from gbdsl.program import core
from gbdsl.program import formulas as f
from gbdsl.program.core import Constant, Read, Variable
from gbdsl.program.expressions import value
from gbdsl.program.things import stat_of
from gbdsl.program.writer import Writer
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree


def lookup(
    w: Writer, it: decl.Value | decl.ValueBy | decl.Bands | decl.Grid
) -> tuple[Variable, ...]:
    """Gives the routine's parameters."""
    owner = w.owner_parameter()
    w.you = Read(owner)
    match it:
        case decl.Value():
            w.emit(core.Return(value(w, it.value)))
        case decl.ValueBy():
            w.emit(_cells(w, value(w, it.key), it.columns, it.cells, it))
        case decl.Bands():
            _bands(w, it)
        case decl.Grid():
            down, across = w.result("row"), w.result("column")
            rows = [
                core.Row(
                    ranges_of(w.model, [row.key]),
                    (_cells(w, Read(across), it.columns, row.cells, it),),
                )
                for row in it.rows
            ]
            named = isinstance(it.rows[0].key, nodes.Name)
            w.emit(core.Table(Read(down), tuple(rows), it.span, "named" if named else "number"))
            return owner, down, across
        case _:
            assert_never(it)
    return (owner,)


def _cells(
    w: Writer,
    key: core.Expr,
    columns: tuple[nodes.Key, ...],
    cells: tuple[nodes.Expr, ...],
    table: tree.Node,
) -> core.Table:
    rows = []
    for column, cell in zip(columns, cells, strict=True):
        with w.apart() as body:
            w.emit(core.Return(value(w, cell)))
        rows.append(core.Row(ranges_of(w.model, [column]), tuple(body)))
    named = isinstance(columns[0], nodes.Name)
    return core.Table(key, tuple(rows), table.span, "named" if named else "number")


def _bands(w: Writer, it: decl.Bands) -> None:
    bar = w.model.meaning(it.bar)
    assert isinstance(bar, decl.Stat)
    now = stat_of(w, bar, w.you)
    full = Read(w.state.full(bar), now.seat)

    answers: list[tuple[core.Expr, core.Block]] = []
    for band in sorted(
        it.bands,
        key=lambda each: (
            (each.high.percent, each.high.included) if each.high else (float("inf"), True)
        ),
    ):
        within: core.Expr = f.TRUE
        if band.high:
            # Multiplied out, so that nothing is rounded.
            share = band.high.percent / 100
            left = f.binary("*", now, share.denominator, band.span)
            right = f.binary("*", full, share.numerator, band.span)
            within = f.binary("<=" if band.high.included else "<", left, right)
        answer = Constant(w.model.value_numbers[band.name.key], "named")
        answers.append((within, (core.Return(answer),)))
    w.dispatch(answers)
