"""Tables as ranges of their key, and a grid of plain numbers as one value, not many blocks."""

from gbdsl.analysis.ir import values
from gbdsl.analysis.ir.slots import Slots
from gbdsl.analysis.ir.values import Value
from gbdsl.program import core
from gbdsl.runtime.values import LARGEST


def rows_by_key(table: core.Table) -> tuple[list[int], list[core.Row | None]]:
    """A key has the first row whose cut is above it, or else the last. None is no row."""
    other = next((row for row in table.rows if not row.ranges), None)
    cuts: list[int] = []
    rows: list[core.Row | None] = []
    ranges = [(low, high, row) for row in table.rows for low, high in row.ranges]
    for low, high, row in sorted(ranges, key=lambda each: each[:2]):
        reached = cuts[-1] if cuts else -LARGEST
        if low > reached:
            cuts.append(low)
            rows.append(other)
        if high >= reached:
            cuts.append(high + 1)
            rows.append(row)
    return cuts, [*rows, other]


def looked_up(slots: Slots, block: core.Block) -> Value | None:
    """What the block answers, if all it does is to look up a number that is sure to be there."""
    match block:
        case (core.Return(core.Constant(number)),):
            return values.constant(number)
        case (core.Table(core.Read(seat=None) as read) as table,):
            key = slots.value(read)
        case _:
            return None

    cuts, rows = rows_by_key(table)
    cells = []
    for low, end, row in zip((-LARGEST, *cuts), (*cuts, LARGEST + 1), rows, strict=True):
        if low <= key.high and key.low < end:
            cell = looked_up(slots, row.body) if row and row.site is None else None
            if cell is None:
                return None
            cells.append((low, cell))
    return _search_tree(key, cells)


def _search_tree(key: Value, cells: list[tuple[int, Value]]) -> Value:
    """Each cell has its lowest key."""
    if len(cells) == 1:
        return cells[0][1]
    half = len(cells) // 2
    is_lower = values.binary("<", key, values.constant(cells[half][0]))
    return values.either(is_lower, _search_tree(key, cells[:half]), _search_tree(key, cells[half:]))
