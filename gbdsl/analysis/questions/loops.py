"""Clears the loops of a slice that play can always leave. What is left may hold a trap.

The dice and the picks are on the player's side, and every test in doubt is against. A trap can be
narrowed down to a part that play never leaves and in which no bounded slot only falls or only
rises, so a node is cleared if play can surely get from it to a way out or to such a change.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial

import networkx as nx

from gbdsl.analysis.ir.slot_sets import slots_in
from gbdsl.analysis.questions.goals import Budget
from gbdsl.analysis.questions.moves import Drift
from gbdsl.analysis.questions.slices import Edge, Slice

# Looking at this many nodes takes about as long as one step of a slice.
NODES_A_STEP = 4

# Whether an edge gets play out (True), is of no use (False), or is as good as its target (None).
Judge = Callable[[Edge], bool | None]


def suspects(piece: Slice, nodes: Iterable[int], budget: Budget) -> list[set[int]]:
    """Raises OverBudget."""
    found = []
    waiting = list(_cycles(piece, set(nodes)))
    while waiting:
        loop = waiting.pop()
        if cleared := _cleared(piece, loop, budget):
            waiting += _cycles(piece, loop - cleared)
        else:
            found.append(loop)
    return sorted(found, key=min)


def closed_loops(piece: Slice, nodes: set[int]) -> list[set[int]]:
    """The loops that nothing leads out of, however the doubts fall."""
    return [
        loop
        for loop in _cycles(piece, nodes)
        if all(edge.target in loop for node in loop for edge in piece.edges(node))
    ]


def _cycles(piece: Slice, nodes: set[int]) -> Iterator[set[int]]:
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_edges_from(
        (node, edge.target) for node in nodes for edge in piece.edges(node) if edge.target in nodes
    )
    for loop in nx.strongly_connected_components(graph):
        if len(loop) > 1 or graph.has_edge(min(loop), min(loop)):
            yield loop


def _cleared(piece: Slice, loop: set[int], budget: Budget) -> set[int]:
    may_fall = may_rise = fell = rose = 0
    for drift in {e.drift for node in loop for e in piece.edges(node) if e.target in loop}:
        may_fall |= drift.may_fall
        may_rise |= drift.may_rise
        fell |= drift.fell
        rose |= drift.rose

    def is_way_out(edge: Edge) -> bool | None:
        one_way = edge.drift.fell & ~may_rise or edge.drift.rose & ~may_fall
        return True if edge.target not in loop or one_way else None

    if cleared := _winners(piece, loop, is_way_out, budget):
        return cleared

    # A slot may go both ways, and yet the player can keep it going one way until the loop ends.
    gauges = [Drift(may_rise=1 << slot, fell=1 << slot) for slot in slots_in(fell & may_rise)]
    gauges += [Drift(may_fall=1 << slot, rose=1 << slot) for slot in slots_in(rose & may_fall)]
    for gauge in gauges:
        left = loop
        while left:
            judge = partial(_judged_by, gauge, is_way_out, left)
            winners = _winners(piece, left, judge, budget)
            if winners == left:
                return winners
            left = winners
    return set()


def _judged_by(gauge: Drift, is_way_out: Judge, left: set[int], edge: Edge) -> bool | None:
    drift = edge.drift
    if is_way_out(edge):
        return True
    if (
        edge.target not in left
        or drift.may_rise & gauge.may_rise
        or drift.may_fall & gauge.may_fall
    ):
        return False
    return True if drift.fell & gauge.fell or drift.rose & gauge.rose else None


def _winners(piece: Slice, nodes: Collection[int], judge: Judge, budget: Budget) -> set[int]:
    """The nodes that have a move of which every edge is good."""
    budget.spend(len(nodes) // NODES_A_STEP + 1)
    won = []
    # For each target, the moves that wait for it: each is its node and the targets still unwon.
    waits: dict[int, list[tuple[int, set[int]]]] = defaultdict(list)
    for node in nodes:
        for move in piece.moves[node]:
            judged = [(judge(edge), edge.target) for edge in move]
            if any(good is False for good, _ in judged):
                continue
            needs = {target for good, target in judged if good is None}
            if not needs:
                won.append(node)
            for target in needs:
                waits[target].append((node, needs))

    winners = set(won)
    for target in won:
        for node, needs in waits.pop(target, ()):
            needs.discard(target)
            if not needs and node not in winners:
                winners.add(node)
                won.append(node)
    return winners
