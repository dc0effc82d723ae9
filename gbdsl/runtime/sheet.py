"""Reads the character sheet out of a game in play."""

from typing import NamedTuple

from gbdsl.runtime.play import Play
from gbdsl.runtime.rules import Code, PlayError, SheetRow
from gbdsl.runtime.values import ValueKind, write_value

# A number, true or false, the name of a value, a percentage such as "60%", or a seat or None.
Value = int | bool | str | None


class SheetFields(NamedTuple):
    seat: str | None
    name: str
    label: str
    style: str
    value: Value
    text: str
    full: int | None


class SheetLine(SheetFields):
    """`seat` is None for what the whole game shares. A bar is drawn from `low` to `full`.

    Programs unpack a line as seven fields, so whatever else it has is an attribute.
    """

    low: int = 0
    # The title of the group that an item is listed under.
    group: str = ""


def read_sheet(play: Play) -> list[SheetLine]:
    lines = []
    for seat in (*range(1, play.players + 1), 0):
        for row in play.rules.sheet:
            number = read_row(play, row, seat) if row.shared == (seat == 0) else None
            if number is not None:
                lines.append(_sheet_line(play, row, seat, number))
    return lines


def _sheet_line(play: Play, row: SheetRow, seat: int, number: int) -> SheetLine:
    full = _work_out(play, row.high, seat)
    if full is None and row.full:
        full = play.seats[seat][row.full]
    line = SheetLine(
        f"p{seat}" if seat else None,
        row.name,
        row.singular if row.singular and number == 1 and row.style == "item" else row.label,
        row.style,
        as_value(play, row.kind, number),
        play.show(row.kind, number),
        full,
    )
    line.low, line.group = _work_out(play, row.low, seat) or 0, row.group
    return line


def read_row(play: Play, row: SheetRow, seat: int) -> int | None:
    return _work_out(play, row.work_out, seat) if row.work_out else play.seats[seat][row.name]


def _work_out(play: Play, code: Code | None, seat: int) -> int | None:
    """None for a value that cannot be worked out just now, such as one that needs a foe."""
    if code is None:
        return None
    turn, steps = play.turn, play.steps
    try:
        play.steps = 0
        return int(code(play, seat or turn))
    except PlayError:
        return None
    finally:
        play.activate(turn)
        play.steps = steps


def as_value(play: Play, kind: ValueKind, number: int) -> Value:
    if kind == "number":
        return number
    if kind == "truth":
        return bool(number)
    if kind == "player" and not number:
        return None
    return write_value(kind, play.rules.values, number)
