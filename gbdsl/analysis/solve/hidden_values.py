"""Finds the `hidden` values on which best play acts, though no player could see them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis.execute.state_graph import StateGraph
from gbdsl.analysis.ir.blocks import Choose
from gbdsl.analysis.ir.slot_sets import slots_in
from gbdsl.analysis.solve.graph_solver import Floats
from gbdsl.analysis.solve.rows import Indexes, edges_from


def hidden_values_read(
    graph: StateGraph, weights: Floats, teams: Mapping[int, int]
) -> tuple[str, ...]:
    """Their names. A value counts if it is shared or the other side's, and changes a best pick."""
    plan = graph.plan
    # For each slot of a hidden value: its name, and its side or else None.
    hidden = {
        first + seat - 1: (variable.name, team if variable.scope == "player" else None)
        for variable, first in plan.flat.variables.items()
        for seat, team in teams.items()
        if variable.hidden and (variable.scope == "player" or seat == 1)
    }
    if not hidden or len(set(teams.values())) < 2:
        return ()

    choosing = np.flatnonzero(graph.choosers)
    picks = np.zeros(len(weights), np.int32)
    picks[edges_from(graph.first_edge, choosing)[0]] = graph.picks
    blocks, sides = (
        graph.blocks[choosing],
        np.array([-1, *teams.values()])[graph.choosers[choosing]],
    )

    names: set[str] = set()
    for block, kept in plan.kept.items():
        live = list(slots_in(kept.live)) if isinstance(kept.event, Choose) else []
        for team in set(teams.values()):
            unseen = [slot in hidden and hidden[slot][1] != team for slot in live]
            nodes = choosing[(blocks == block) & (sides == team)] if any(unseen) else choosing[:0]
            if len(nodes) == 0:
                continue
            states = graph.explorer.values_at(nodes, live)
            edges, degrees = edges_from(graph.first_edge, nodes)
            options = picks[edges], weights[edges] > 0, degrees

            # Where several tell the same, no one of them makes the difference alone.
            columns = np.flatnonzero(unseen).tolist()
            if _picks_depend_on(columns, states, *options):
                telling = [each for each in columns if _picks_depend_on([each], states, *options)]
                names.update(hidden[live[each]][0] for each in telling or columns)
    return tuple(sorted(names))


def _picks_depend_on(
    columns: list[int],
    states: NDArray[np.int64],
    picks: NDArray[np.int32],
    is_best: NDArray[np.bool_],
    degrees: Indexes,
) -> bool:
    """Whether some states that look alike without those columns have no best pick in common."""
    random = np.random.default_rng(0)
    seen = np.delete(states, columns, axis=1)
    # The options on offer are seen too.
    offers = random.integers(2**62, size=picks.max() + 1)[picks]
    looks = seen @ random.integers(2**62, size=seen.shape[1])
    looks += np.add.reduceat(offers, np.cumsum(degrees) - degrees)
    _, alike, sizes = np.unique(looks, return_inverse=True, return_counts=True)

    width = int(picks.max()) + 1
    best, counts = np.unique(
        (np.repeat(alike, degrees) * width + picks)[is_best], return_counts=True
    )
    agreed = np.unique(best[counts == sizes[best // width]] // width)
    return len(agreed) < len(sizes)
