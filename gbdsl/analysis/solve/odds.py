"""The exact odds of a game."""

import math

import numpy as np

from gbdsl.analysis.results import MAX_STATES, Odds, Policy, Progress
from gbdsl.analysis.solve.kernels.flow import ROUNDING
from gbdsl.analysis.solve.solution import Solution
from gbdsl.analysis.teams import add_up
from gbdsl.program import core
from gbdsl.runtime.values import Settings

# The bound is first order in the rounding unit, and is itself added up in floating point.
SAFETY = 2.0


def exact_odds(
    program: core.Program,
    settings: Settings,
    start: str,
    *,
    policy: Policy = "random",
    max_states: int = MAX_STATES,
    progress: Progress | None = None,
) -> Odds:
    """Raises GameError: `too-large`, `too-many-sides`, or a play error that can be reached."""
    solved = Solution(program, settings, start, policy, max_states, progress)
    graph, flow = solved.graph, solved.flow()

    ends = [(end, winner, float(flow.visits[node])) for node, end, winner in solved.endings]
    endings, wins = add_up(program, solved.teams, ends)

    flat = graph.plan.flat
    by_block = np.bincount(graph.blocks, flow.visits, len(flat.blocks))
    visits = dict.fromkeys(program.stages, 0.0)
    visits.update((name, float(by_block[entry.number])) for name, entry in flat.stages.items())
    seen = np.zeros(len(flat.blocks), bool)
    seen[graph.blocks[solved.solver.nodes_in_play()]] = True
    entered = {name for name, entry in flat.stages.items() if seen[entry.number]}

    bound = SAFETY * (flow.error + ROUNDING)
    if solved.best_play is not None:
        bound += solved.best_play.shortfall(flow.visits)

    return Odds(
        policy=policy,
        endings={name: _as_chance(chance) for name, chance in endings.items()},
        wins={seat: _as_chance(chance) for seat, chance in wins.items()},
        visits={name: _finite(mean) for name, mean in visits.items()},
        mean_stages=_finite(math.fsum(visits.values())),
        mean_choices=_finite(float(flow.visits[graph.choosers > 0].sum())),
        unseen_stages=tuple(name for name in program.stages if name not in entered),
        never_ends=_as_chance(flow.never_ends),
        states=graph.states,
        error_bound=min(bound, 1.0),
    )


def _as_chance(chance: float) -> float:
    return min(max(chance, 0.0), 1.0)


def _finite(mean: float) -> float | None:
    return mean if math.isfinite(mean) else None
