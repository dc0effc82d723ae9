"""Best play for two sides that make secret choices.

The mixes come from value iteration, sped up by Newton's method. Neither is trusted: each side's mix
is then held fixed while the other answers it as well as it can. That gives a least and a most that
the game can be worth, and the gap between them goes into the error bound.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis.execute.kernels import components
from gbdsl.analysis.execute.state_graph import StateGraph
from gbdsl.analysis.execute.wasm.machine import Code, compile_code
from gbdsl.analysis.execute.wasm.translate import Kernels
from gbdsl.analysis.results import Progress
from gbdsl.analysis.solve.graph_solver import BestPlay, Floats, GraphSolver
from gbdsl.analysis.solve.kernels import elimination, flow, matrix_games, worth
from gbdsl.analysis.solve.kernels.worth import BLUR, LOWERER, RAISER
from gbdsl.analysis.solve.large_components import OutOfReach
from gbdsl.analysis.solve.rows import Indexes, counting, edges_from
from gbdsl.analysis.solve.secret_choices import SecretChoices

# Where waiting ties with acting, a mix may wait for ever. A chance that the game is called off
# breaks the tie, but bends the mix, so it is tried only if needed and as small as will do.
DISCOUNTS = (0.0, 1e-12, 1e-9, 1e-6, 1e-3)
CLOSE_GAP = 1e-10
WIDEST_GAP = 1e-3
# Values that a lap moves less than this are as good as floating point gets.
SETTLED = 2e-15
FIRST_LAPS = 16
MOST_LAPS = 4096
MOST_ROUNDS = 80
# Value iteration only has to bring Newton's method near.
NEAR = 1e-5


class _Guarantee(NamedTuple):
    """What one side can make sure of, counted in its own favour, and how."""

    value: float
    mix: Floats
    # For the edges of the state graph that are no secret picks.
    weights: Floats
    doubts: Floats


@cache
def _code() -> Code:
    return compile_code(Kernels(components, elimination, flow, worth, matrix_games))


class Equilibrium:
    """`weights` are those of random play; `payoffs` and `owners` are as for `play_best`."""

    def __init__(
        self,
        graph: StateGraph,
        secrets: SecretChoices,
        weights: Floats,
        payoffs: Floats,
        owners: NDArray[np.uint8],
        progress: Progress | None,
    ) -> None:
        self.graph, self.secrets, self.progress = graph, secrets, progress
        self.weights, self.payoffs, self.owners = weights, payoffs, owners

        is_open = ~secrets.is_later
        is_open[secrets.roots] = False
        self.open_nodes = np.flatnonzero(is_open)
        self.open_edges, self.open_degrees = edges_from(graph.first_edge, self.open_nodes)

        last_edges, self.shapes = secrets.cells()
        self.cell_targets = graph.targets[last_edges].astype(np.intp)
        self.sizes = self.shapes.prod(axis=1)
        self.trees = np.repeat(np.arange(len(self.sizes)), self.sizes)
        # For each side, the move of each cell, numbered through all the trees.
        moves = np.divmod(counting(self.sizes), self.shapes[self.trees, 1])
        first_moves = np.cumsum(self.shapes, axis=0) - self.shapes
        self.cell_moves = [first_moves[self.trees, side] + moves[side] for side in (0, 1)]

    def solve(self) -> tuple[Floats, BestPlay]:
        """The weights of best play. Raises OutOfReach if no mixes come near to it."""
        best: list[_Guarantee] = []
        for discount in DISCOUNTS:
            found = [self._guarantee(*each) for each in enumerate(self._mixes(discount))]
            best = [
                max(pair, key=lambda each: each.value)
                for pair in zip(best or found, found, strict=True)
            ]
            gap = abs(best[0].value + best[1].value)
            if gap <= CLOSE_GAP:
                break
        if gap > WIDEST_GAP:
            raise OutOfReach

        weights, doubts = self.weights.copy(), np.zeros(self.graph.states)
        for side, owner in enumerate((RAISER, LOWERER)):
            own = np.repeat(self.owners[self.open_nodes] == owner, self.open_degrees)
            weights[self.open_edges[own]] = best[side].weights[own]
            self.secrets.set_mix(weights, side, best[side].mix)
            doubts += best[side].doubts
        # A mix is rounded as it is shared out among a side's seats.
        doubts[self.secrets.roots] += BLUR * self.shapes.sum(axis=1)
        value = (best[0].value - best[1].value) / 2
        return weights, BestPlay(self.payoffs, value, doubts, gap / 2)

    def _mixes(self, discount: float) -> list[Floats]:
        """For each side, the chance of each of its moves."""
        roots, called_off = self.secrets.roots, self.graph.states
        targets = np.insert(self.cell_targets, np.cumsum(self.sizes), called_off)
        solver = self._solver_with(roots, self.sizes + 1, targets, np.zeros(len(targets)), 1)
        machine = solver.machine
        height, width = self.shapes.max(axis=0).tolist()
        machine.allocate(
            column_counts=solver.nodes,
            tableau=int((self.shapes + 1).prod(axis=1).max()),
            row_variables=height,
            row_mix=height,
            column_variables=width,
            column_mix=width,
        )
        machine.view("column_counts")[roots] = self.shapes[:, 1]
        machine["discount"] = discount

        payoffs = np.append(self.payoffs, 0.0)
        solver.set_owners(self._open_owners(solver.nodes), payoffs)
        _settle(solver, payoffs)

        cells = np.repeat(machine.view("first_edge")[roots], self.sizes) + counting(self.sizes)
        chances = machine.view("weights")[cells]
        chances /= np.bincount(self.trees, chances)[self.trees]
        return [self._among_twins(side, chances, machine.view("values")) for side in (0, 1)]

    def _among_twins(self, side: int, chances: Floats, values: Floats) -> Floats:
        """The side's mix, shared evenly among moves that are worth the same against each answer."""
        moves, answers = self.cell_moves[side], self.cell_moves[1 - side]
        rounded = np.rint(values[self.cell_targets] / BLUR).astype(np.int64)
        factors = np.random.default_rng(0).integers(2**62, size=answers.max() + 1) * 2 + 1
        hashes = np.zeros(moves.max() + 1, np.int64)
        # The constant makes each tree's hashes its own, even where all its cells are worth 0.
        np.add.at(hashes, moves, (rounded + 2**52 + 1) * factors[answers])
        twins = np.unique(hashes, return_inverse=True)[1]
        mix: Floats = (np.bincount(twins[moves], chances) / np.bincount(twins))[twins]
        return mix

    def _guarantee(self, side: int, mix: Floats) -> _Guarantee:
        """Each answer of the other side becomes a node, from which `mix` is a matter of chance."""
        roots, states = self.secrets.roots, self.graph.states
        answers = self.cell_moves[1 - side]
        count = int(answers.max()) + 1
        by_answer = np.argsort(answers, kind="stable")
        solver = self._solver_with(
            np.concatenate([roots, states + np.arange(count)]),
            np.concatenate([self.shapes[:, 1 - side], np.bincount(answers)]),
            np.concatenate([states + np.arange(count), self.cell_targets[by_answer]]),
            np.concatenate([np.zeros(count), mix[self.cell_moves[side][by_answer]]]),
            count,
        )
        owners = self._open_owners(solver.nodes)
        owners[roots] = RAISER if side else LOWERER
        play = solver.play_best(np.pad(self.payoffs, (0, count)), owners)

        open_edges = edges_from(solver.machine.view("first_edge"), self.open_nodes)[0]
        value = -play.value if side else play.value
        return _Guarantee(value, mix, solver.weights()[open_edges], play.doubts[:states])

    def _open_owners(self, nodes: int) -> NDArray[np.uint8]:
        owners = np.zeros(nodes, np.uint8)
        owners[self.open_nodes] = self.owners[self.open_nodes]
        return owners

    def _solver_with(
        self, nodes: Indexes, degrees: Indexes, targets: Indexes, weights: Floats, new_nodes: int
    ) -> GraphSolver:
        """For the state graph with these edges in place of the secret picks."""
        all_degrees = np.zeros(self.graph.states + new_nodes, np.intp)
        all_degrees[self.open_nodes], all_degrees[nodes] = self.open_degrees, degrees
        first_edge = np.append(0, np.cumsum(all_degrees)).astype(np.int32)

        all_targets, all_weights = np.zeros(first_edge[-1], np.int32), np.zeros(first_edge[-1])
        kept, new = (edges_from(first_edge, each)[0] for each in (self.open_nodes, nodes))
        all_targets[kept], all_targets[new] = self.graph.targets[self.open_edges], targets
        all_weights[kept], all_weights[new] = self.weights[self.open_edges], weights
        return GraphSolver(first_edge, all_targets, all_weights, self.progress, _code())


def _settle(solver: GraphSolver, payoffs: Floats) -> None:
    """Leave the values near their fixed point, and on each matrix game the mixes for them.

    Newton's step plays out the present mixes. Where that makes things worse it is taken back, and
    value iteration, which never does, goes on for longer.
    """
    machine = solver.machine
    total = machine.call("find_components", solver.nodes, solver.nodes)
    machine.view("values")[:] = payoffs

    def sweep(laps: int, enough: float) -> float:
        share = max(total // 64, 1) if laps > 1 else total
        most = 0.0
        for first in range(0, total, share):
            solver.tell(f"weighing secret choices, {first / total:.0%}")
            most = max(most, machine.call("sweep", first, min(first + share, total), laps, enough))
        return most

    laps = FIRST_LAPS
    sweep(laps, NEAR)
    change = sweep(1, 0.0)
    for _ in range(MOST_ROUNDS):
        if change <= SETTLED or laps > MOST_LAPS:
            break
        before = machine.view("values").copy()
        solver.worths(payoffs)
        after = sweep(1, 0.0)
        if after >= change:
            machine.view("values")[:] = before
            laps *= 2
            sweep(laps, change / laps)
            after = sweep(1, 0.0)
        change = after
