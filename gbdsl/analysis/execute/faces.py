"""Finds a way for the dice to fall that gives a wanted result."""

from gbdsl.dice.die import Die
from gbdsl.program import core


def throws_for(roll: core.Roll, count: int, results: tuple[int, ...]) -> list[int]:
    """What to answer, in order, each time that the player asks for one of this roll's dice."""
    die = roll.die
    if count < 1:
        return []
    lowest, highest = extremes(die)

    if roll.sort:
        shown, filler = list(results[:count]), lowest
    else:
        kept = die.kept(count)
        filler = highest if die.keep_lowest else lowest
        if die.success is None:
            shown = _adding_up_to(die, kept, results[0])
        else:
            shown = [highest] * results[0] + [lowest] * (kept - results[0])
    shown += [filler] * (count - len(shown))
    return [side for total in shown for side in _sides_for(die, total)]


def extremes(die: Die) -> tuple[int, int]:
    """The least and the most that one die can show."""
    ends = [end for stretch in _stretches(die) for end in stretch]
    return min(ends), max(ends)


def _stretches(die: Die) -> list[tuple[int, int]]:
    """All that one die can show, as runs of numbers."""
    faces, top = die.faces, die.faces[-1]
    runs = [(faces[0], top)] if isinstance(faces, range) else _joined([(f, f) for f in faces])
    shown = [(top * (die.explode + 1),) * 2]
    for explosions in range(die.explode + 1):
        offset = top * explosions
        shown += [(low + offset, min(high, top - 1) + offset) for low, high in runs if low < top]
    return _joined([(run[0], run[1]) for run in shown])


def _joined(runs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    joined: list[tuple[int, int]] = []
    for low, high in sorted(runs):
        if joined and low <= joined[-1][1] + 1:
            joined[-1] = joined[-1][0], max(high, joined[-1][1])
        else:
            joined.append((low, high))
    return joined


def _adding_up_to(die: Die, count: int, total: int) -> list[int]:
    single = _stretches(die)
    sums = [[(0, 0)]]
    for _ in range(count - 1):
        sums.append(_joined([(a + c, b + d) for a, b in sums[-1] for c, d in single]))

    shown = []
    for others in reversed(sums):
        fits = ((max(a, total - d), min(b, total - c)) for a, b in single for c, d in others)
        shown.append(next(low for low, high in fits if low <= high))
        total -= shown[-1]
    return shown


def _sides_for(die: Die, total: int) -> list[int]:
    top = die.faces[-1]
    for explosions in range(die.explode + 1):
        last = total - top * explosions
        if last in die.faces and (last != top or explosions == die.explode):
            return [len(die.faces)] * explosions + [die.faces.index(last) + 1]
    raise ValueError(f"{die.notation} cannot show {total}.")
