"""Who plays, and who wins with whom."""

import math
from collections.abc import Iterable

from gbdsl.analysis import refusals
from gbdsl.analysis.ir.slots import Slots
from gbdsl.analysis.results import Policy
from gbdsl.program import core
from gbdsl.runtime.values import Settings


def teams_of(program: core.Program, settings: Settings) -> dict[int, int]:
    """The team of each seat that plays."""
    slots = Slots(program, settings)
    seats = range(1, slots.value(program.players).low + 1)
    return {seat: slots.value(program.teams[seat - 1]).low for seat in seats}


def check_policy(program: core.Program, teams: dict[int, int], policy: Policy) -> None:
    if policy not in ("random", "best"):
        raise ValueError(f"The policy must be 'random' or 'best', not {policy!r}.")
    sides = len(set(teams.values()))
    if policy == "best" and sides > 2:
        raise refusals.too_many_sides(program, sides)


def add_up(
    program: core.Program, teams: dict[int, int], ends: Iterable[tuple[core.End, int, float]]
) -> tuple[dict[str, float], dict[str, float]]:
    """The totals for each ending and for each seat, of amounts by statement and winner."""
    endings: dict[str, list[float]] = {name: [] for name in program.endings}
    wins: dict[int, list[float]] = {team: [] for team in teams.values()}
    for end, winner, amount in ends:
        endings[end.ending].append(amount)
        if winner:
            wins[teams[winner]].append(amount)
    return (
        {name: math.fsum(amounts) for name, amounts in endings.items()},
        {f"p{seat}": math.fsum(wins[team]) for seat, team in teams.items()},
    )
