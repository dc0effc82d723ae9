"""Describes a game's rolls to the `dice` kernel."""

from gbdsl.analysis.execute.kernels import dice
from gbdsl.analysis.execute.wasm.machine import Machine
from gbdsl.analysis.ir.plan import Plan, RollKind
from gbdsl.dice.die import MOST_DICE
from gbdsl.dice.distribution import distribution


def load_dice(machine: Machine, plan: Plan) -> None:
    faces: list[int] = []
    results: list[int] = []
    records = [field for kind in plan.kinds for field in _record_of(kind, faces, results)]
    machine.allocate(shown=MOST_DICE)
    machine.put(dice_kinds=records, listed_faces=faces, way_results=results)


def _record_of(kind: RollKind, faces: list[int], results: list[int]) -> list[int]:
    """Adds what the record points at to the two lists."""
    die = kind.die
    in_ones = isinstance(die.faces, range)
    record = {
        dice.WAYS_AT: len(results),
        dice.SIDES: 0 if kind.sized else len(die.faces),
        dice.LOWEST_FACE: die.faces[0],
        dice.FACES_AT: -1 if in_ones else len(faces),
        dice.EXPLODE: die.explode,
        dice.KEEP: die.keep or MOST_DICE,
        dice.DROP: die.drop,
        dice.KEEP_LOWEST: int(die.keep_lowest),
        dice.COUNTS_SUCCESSES: int(die.success is not None),
        dice.SUCCESS: die.success or 0,
        dice.SORTED: int(kind.singles > 0),
    }
    results += _result_of_each_way(kind)
    faces += [] if in_ones else die.faces
    return [record[field] for field in range(dice.FIELDS)]


def _result_of_each_way(kind: RollKind) -> list[int]:
    ways = kind.listed_ways
    if kind.dice is None or ways == 0:
        return []
    chances = distribution(kind.die, kind.dice)
    return [result for result, chance in chances.items() for _ in range(int(chance * ways))]
