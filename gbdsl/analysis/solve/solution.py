"""A whole game's graph, with the weights of one policy on its choices."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis import refusals
from gbdsl.analysis.execute.kernels.explorer import MOST_DRAWS
from gbdsl.analysis.execute.sampler_setup import Guide
from gbdsl.analysis.execute.state_graph import explore
from gbdsl.analysis.results import Policy, Progress
from gbdsl.analysis.solve.graph_solver import BestPlay, Floats, Flow, GraphSolver
from gbdsl.analysis.solve.kernels.flow import ROUNDING
from gbdsl.analysis.solve.kernels.worth import LOWERER, RAISER
from gbdsl.analysis.solve.large_components import OutOfReach
from gbdsl.analysis.teams import check_policy, teams_of
from gbdsl.program import core
from gbdsl.runtime.values import Settings


class Solution:
    """Raises GameError if the game is too large, or if play can reach a fault."""

    def __init__(
        self,
        program: core.Program,
        settings: Settings,
        start: str,
        policy: Policy,
        max_states: int,
        progress: Progress | None,
    ) -> None:
        self.program = program
        self.teams = teams_of(program, settings)
        check_policy(program, self.teams, policy)

        graph = explore(program, settings, start, rows=(), max_states=max_states, progress=progress)
        for node, fault, value in graph.faults():
            raise refusals.play_error(program, fault, value, graph.playthrough(node))
        if not graph.complete:
            shortfall = graph.explorer.shortfall or "too many states"
            raise refusals.too_large(program, settings, policy, shortfall)
        self.graph = graph
        self.endings = graph.endings()
        self.solver = GraphSolver(
            graph.first_edge, graph.targets, graph.explorer.take("weights"), progress
        )

        self.best_play = self._play_best() if policy == "best" else None

    def wins_of(self, team: int) -> Floats:
        """1 at each node where this team wins."""
        wins = np.zeros(self.graph.states)
        wins[[node for node, _, seat in self.endings if self.teams.get(seat) == team]] = 1.0
        return wins

    def guide(self) -> Guide:
        """What the sampler needs to play by this policy."""
        return Guide(self.graph, self.solver.weights() > 0)

    def flow(self) -> Flow:
        # Each draw rounds a chance and a product, and each twin edge a sum.
        roundings = 2 * MOST_DRAWS + self.graph.explorer.machine["most_merged"]
        with self._within_reach():
            return self.solver.flow(roundings * ROUNDING)

    def choice_edges(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The node and the index of each edge that is an option, in order."""
        nodes = np.flatnonzero(self.graph.choosers)
        starts = self.graph.first_edge[nodes]
        degrees = self.graph.first_edge[nodes + 1] - starts
        offsets = np.repeat(starts - (np.cumsum(degrees) - degrees), degrees)
        return np.repeat(nodes, degrees), offsets + np.arange(len(offsets))

    def chances_after(self, nodes: NDArray[np.intp], edges: NDArray[np.intp]) -> Floats:
        """For each of `choice_edges`, the chooser's chance to win after taking it."""
        teams = np.array([-1, *self.teams.values()])[self.graph.choosers[nodes]]
        chances = np.zeros(len(edges))
        for team in np.unique(teams).tolist():
            with self._within_reach():
                worths = self.solver.worths(self.wins_of(team))
            chances[teams == team] = worths[self.graph.targets[edges[teams == team]]]
        return np.clip(chances, 0.0, 1.0)

    def _play_best(self) -> BestPlay:
        first = self.teams[1]
        payoffs = self.wins_of(first)
        for other in set(self.teams.values()) - {first}:
            payoffs -= self.wins_of(other)

        sides = [RAISER if team == first else LOWERER for team in self.teams.values()]
        owners = np.array([0, *sides], np.uint8)[self.graph.choosers]
        with self._within_reach():
            return self.solver.play_best(payoffs, owners)

    @contextmanager
    def _within_reach(self) -> Iterator[None]:
        try:
            yield
        except OutOfReach:
            raise refusals.too_long(self.program) from None
