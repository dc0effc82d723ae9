"""Reads each secret choice in a graph of states as a matrix of the two sides' picks.

In the graph the seats pick one after another, so a secret choice is a small tree. A side picks for
all its seats at once: each of its *moves* is one pick for each of them.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis.execute.state_graph import StateGraph
from gbdsl.analysis.ir.blocks import NO_PICK, Choose
from gbdsl.analysis.ir.slot_sets import slots_in
from gbdsl.analysis.solve.graph_solver import Floats
from gbdsl.analysis.solve.rows import Indexes, counting, edges_from


class Picks(NamedTuple):
    """The edges at one depth of all the trees."""

    edges: Indexes
    trees: Indexes
    # Into the picks of the depth before; at the first, into the trees.
    parents: Indexes
    sides: Indexes
    # For each side, its picks so far as one number, and how many such numbers there are.
    moves: Indexes
    move_counts: Indexes
    is_last: NDArray[np.bool_]


class SecretChoices:
    """`sides` numbers each seat's side, from 0."""

    def __init__(self, graph: StateGraph, sides: Mapping[int, int]) -> None:
        is_secret, self.is_later = _secret_nodes(graph)
        self.roots = np.flatnonzero(is_secret & ~self.is_later)
        self.depths: list[Picks] = []

        side_of_seat = np.array([0, *sides.values()])
        nodes = self.roots
        trees = parents = np.arange(len(nodes))
        moves = np.zeros((len(nodes), max(sides.values()) + 1), np.intp)
        counts = moves + 1
        while len(nodes):
            edges, degrees = edges_from(graph.first_edge, nodes)
            side, degree, trees, parents, moves, counts = (
                np.repeat(each, degrees, axis=0)
                for each in (
                    side_of_seat[graph.choosers[nodes]], degrees, trees, parents, moves, counts
                )
            )  # fmt: skip
            own = np.arange(len(edges)), side
            moves[own] = moves[own] * degree + counting(degrees)
            counts[own] *= degree
            goes_on = self.is_later[graph.targets[edges]]
            self.depths.append(Picks(edges, trees, parents, side, moves, counts, ~goes_on))

            parents = np.flatnonzero(goes_on)
            nodes = graph.targets[edges[goes_on]].astype(np.intp)
            trees, moves, counts = trees[goes_on], moves[goes_on], counts[goes_on]

    def cells(self) -> tuple[Indexes, Indexes]:
        """The last edge of each cell, by tree, row and column; and each tree's count of moves."""
        edges, trees, moves, counts = (
            np.concatenate([getattr(depth, name)[depth.is_last] for depth in self.depths])
            for name in ("edges", "trees", "moves", "move_counts")
        )
        shapes = np.zeros((len(self.roots), counts.shape[1]), np.intp)
        shapes[trees] = counts
        return edges[np.lexsort((*moves.T[::-1], trees))], shapes

    def set_mix(self, weights: Floats, side: int, mix: Floats) -> None:
        """Make the side's edges play `mix`, which has the chances of its moves, tree by tree."""
        counts = self.cells()[1][:, side]
        first_move = np.cumsum(counts) - counts
        # Each move counts once for each move of the others, which leaves the ratios as they are.
        below = np.zeros(0)
        for number in reversed(range(len(self.depths))):
            depth = self.depths[number]
            mass = np.zeros(len(depth.edges))
            mass[: len(below)] = below
            last = depth.is_last
            mass[last] = mix[first_move[depth.trees[last]] + depth.moves[last, side]]
            below = np.bincount(depth.parents, mass).astype(np.float64)

            # Where a teammate has left the mix, it says nothing, and the seat picks evenly.
            whole = below[depth.parents]
            even = 1 / np.bincount(depth.parents)[depth.parents]
            shares = np.divide(mass, whole, out=even, where=whole > 0)
            own = depth.sides == side
            weights[depth.edges[own]] = np.where(shares > 0, shares, -1.0)[own]

    def fingerprints(self, worths: Floats) -> Floats:
        """By edge: two secret options get the same only if they are equal against each answer."""
        found, below = worths.copy(), np.zeros(0)
        for depth in reversed(self.depths):
            inner = np.flatnonzero(~depth.is_last)
            found[depth.edges[inner]] = below[inner]
            # The logarithms of different picks' numbers seldom add up alike.
            factors = np.log(2.5 + counting(np.bincount(depth.parents)))
            below = np.bincount(depth.parents, factors * found[depth.edges]).astype(np.float64)
        return found

    def without_peeking(self, worths: Floats, weights: Floats) -> None:
        """Average each secret option's worth, by edge, over what others may have picked before."""
        likelihoods = np.ones((len(self.roots), self.depths[0].moves.shape[1]))
        for depth in self.depths:
            own = np.arange(len(depth.edges)), depth.sides
            likelihoods = likelihoods[depth.parents]
            keys = depth.trees * depth.move_counts.max() + depth.moves[own]
            alike = np.unique(keys, return_inverse=True)[1]
            sums = np.bincount(alike, likelihoods[own] * worths[depth.edges])
            worths[depth.edges] = (sums / np.bincount(alike, likelihoods[own]))[alike]

            before = likelihoods[own]
            likelihoods *= np.maximum(weights[depth.edges], 0.0)[:, None]
            likelihoods[own] = before


def secret_menus(graph: StateGraph) -> dict[int, Choose]:
    """By the numbers of their blocks."""
    events = {number: kept.event for number, kept in graph.plan.kept.items()}
    return {n: event for n, event in events.items() if isinstance(event, Choose) and event.secret}


def _secret_nodes(graph: StateGraph) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Where a seat picks in secret; and where, besides, another seat has picked already."""
    is_secret, is_later = np.zeros((2, graph.states), bool)
    for block, menu in secret_menus(graph).items():
        nodes = np.flatnonzero(graph.blocks == block)
        earlier = graph.explorer.values_at(nodes, list(slots_in(menu.unseen)))
        is_secret[nodes] = True
        is_later[nodes] = (earlier != NO_PICK).any(axis=1)
    return is_secret, is_later
