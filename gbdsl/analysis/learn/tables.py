"""Decides which tables the policy of a choice gets, from the states that training has met there."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis.execute.skill import Axis, ChoicePolicy, Table, row_count

Values = NDArray[np.int64]

MOST_PLACES = 48
MOST_SINGLE_TABLES = 200
# A table is worth having if training will come this often to each of its rows, on average.
VISITS_A_ROW = 300
VISITS_A_ROW_OF_THE_WHOLE = 20
MOST_ROWS = 600
MOST_WEIGHTS_OF_THE_WHOLE = 60_000
FEWEST_SAMPLES = 30
# How many slots each of the tables of a round reads, as far as there are visits for them.
TUPLE_SIZES = (3, 2, 5)
VISITS_FOR_A_TABLE = 5_000


class Seen(NamedTuple):
    """For each slot that the chooser may read, its value in some states of one choice and seat."""

    # As often as play meets them.
    usual: dict[int, Values]
    # Those and the rare ones.
    ever: dict[int, Values]
    # How often the rest of training will come here.
    visits: float


def empty_table(axes: tuple[Axis, ...], columns: int) -> Table:
    return Table(axes, np.zeros((row_count(axes), columns), np.float32))


def add_single_tables(policy: ChoicePolicy, seen: Seen) -> None:
    """Give each slot that varies a table, and another once it has far outgrown the first."""
    columns = policy.tables[0].weights.shape[1]
    known: dict[int, set[int]] = {}
    for table in policy.tables:
        if len(table.axes) == 1:
            known.setdefault(table.axes[0].slot, set()).update(table.axes[0].knots)

    for slot, values in seen.ever.items():
        distinct = np.unique(values)
        if len(distinct) < 2 or len(policy.tables) > MOST_SINGLE_TABLES:
            continue
        if slot in known:
            told_apart = len(np.unique(np.searchsorted(sorted(known[slot]), distinct, "right")))
            if told_apart >= 0.7 * min(len(distinct), MOST_PLACES // 2):
                continue
        places = int(np.clip(seen.visits / VISITS_A_ROW, 6, MOST_PLACES))
        policy.tables.append(empty_table((Axis(slot, _knots(distinct, places, 0.0)),), columns))


def add_tuple_tables(policy: ChoicePolicy, seen: Seen, luck: np.random.Generator) -> None:
    """Add tables that read several slots at once, favouring those that matter most alone."""
    columns = policy.tables[0].weights.shape[1]
    varied = {slot: values for slot, values in seen.usual.items() if np.ptp(values) > 0}
    if len(varied) < 2 or len(next(iter(varied.values()))) < FEWEST_SAMPLES:
        return

    whole = tuple(
        Axis(slot, tuple(np.unique(values).tolist()))
        for slot, values in seen.ever.items()
        if np.ptp(values) > 0
    )
    room = min(seen.visits / VISITS_A_ROW_OF_THE_WHOLE, MOST_WEIGHTS_OF_THE_WHOLE / columns)
    wanted = [whole] if row_count(whole) <= room else []

    importance = _importance(policy, varied)
    rows = min(seen.visits / VISITS_A_ROW, MOST_ROWS, MOST_WEIGHTS_OF_THE_WHOLE / columns)
    table_count = int(np.log2(max(seen.visits / VISITS_FOR_A_TABLE, 1.0)))
    for size in TUPLE_SIZES[:table_count]:
        # Weighted sampling without replacement, by the method of Efraimidis and Spirakis.
        order = np.argsort(-np.log(luck.random(len(varied))) / importance, kind="stable")
        slots = [list(varied)[index] for index in order[:size]]
        wanted.append(_axes({slot: varied[slot] for slot in slots}, rows, luck))

    for axes in wanted:
        if len(axes) > 1 and all(table.axes != axes for table in policy.tables):
            policy.tables.append(empty_table(axes, columns))


def _importance(policy: ChoicePolicy, varied: dict[int, Values]) -> NDArray[np.float64]:
    """How far each slot's own table moves the scores, over the usual states."""
    spread = dict.fromkeys(varied, 0.0)
    for table in policy.tables:
        if len(table.axes) == 1 and table.axes[0].slot in varied:
            slot, knots = table.axes[0]
            spread[slot] += sum(np.interp(varied[slot], knots, it).std() for it in table.weights.T)
    importance: NDArray[np.float64] = np.array(list(spread.values())) ** 1.5
    return importance + 0.01 * float(importance.mean()) + 1e-9


def _axes(values: dict[int, Values], rows: float, luck: np.random.Generator) -> tuple[Axis, ...]:
    """Slots with few values take what they need, and the others share the rest of the rows."""
    axes = []
    in_order = sorted(values, key=lambda slot: len(np.unique(values[slot])))
    for done, slot in enumerate(in_order):
        places = int(np.clip(rows ** (1 / (len(values) - done)), 2, MOST_PLACES))
        axes.append(Axis(slot, _knots(values[slot], places, luck.random() - 0.5)))
        rows /= len(axes[-1].knots)
    return tuple(sorted(axes))


def _knots(values: Values, places: int, shift: float) -> tuple[int, ...]:
    """Closer together where values are common. `shift` staggers the knots of different tables."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) > places:
        shares = np.cumsum(np.sqrt(counts))
        marks = (np.arange(1, places - 1) + shift) / (places - 1) * shares[-1]
        distinct = distinct[np.unique([0, *np.searchsorted(shares, marks), len(distinct) - 1])]
    return tuple(distinct.tolist())
