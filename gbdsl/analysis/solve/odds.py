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
    return odds_of(Solution(program, settings, start, policy, max_states, progress, only_odds=True))


def odds_of(solution: Solution) -> Odds:
    program, graph, flow = solution.program, solution.graph, solution.flow

    ends = [(end, winner, float(flow.visits[node])) for node, end, winner in solution.endings]
    endings, wins = add_up(program, solution.teams, ends)

    flat = graph.plan.flat
    by_block = np.bincount(graph.blocks, flow.visits, len(flat.blocks))
    # To come back from a visit is no new entry.
    visits = {
        name: float(by_block[flat.stages[name].number]) if name in flat.stages else 0.0
        for name, stage in program.stages.items()
        if stage.resumes is None
    }
    seen = np.zeros(len(flat.blocks), bool)
    seen[graph.blocks[solution.solver.nodes_in_play()]] = True
    entered = {name for name, entry in flat.stages.items() if seen[entry.number]}

    bound = SAFETY * (flow.error + ROUNDING)
    if solution.best_play is not None:
        bound += solution.best_play.shortfall(flow.visits)

    return Odds(
        policy=solution.policy,
        endings={name: _as_chance(chance) for name, chance in endings.items()},
        wins={seat: _as_chance(chance) for seat, chance in wins.items()},
        visits={name: _finite(mean) for name, mean in visits.items()},
        mean_stages=_finite(math.fsum(visits.values())),
        mean_choices=_finite(float(flow.visits[graph.choosers > 0].sum())),
        unseen_stages=tuple(name for name in visits if name not in entered),
        never_ends=_as_chance(flow.never_ends),
        states=graph.states,
        error_bound=min(bound, 1.0),
        reads_hidden=solution.reads_hidden(),
    )


def _as_chance(chance: float) -> float:
    return min(max(chance, 0.0), 1.0)


def _finite(mean: float) -> float | None:
    return mean if math.isfinite(mean) else None
