"""A whole game's graph, with the weights of one policy on its choices."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis import refusals
from gbdsl.analysis.execute.kernels.explorer import MOST_DRAWS
from gbdsl.analysis.execute.state_count import factors_of
from gbdsl.analysis.execute.state_graph import explore
from gbdsl.analysis.results import Policy, Progress
from gbdsl.analysis.solve.equilibrium import Equilibrium
from gbdsl.analysis.solve.graph_solver import BestPlay, Floats, Flow, GraphSolver
from gbdsl.analysis.solve.hidden_values import hidden_values_read
from gbdsl.analysis.solve.kernels.flow import ROUNDING
from gbdsl.analysis.solve.kernels.worth import LOWERER, RAISER
from gbdsl.analysis.solve.large_components import OutOfReach
from gbdsl.analysis.solve.rows import edges_from
from gbdsl.analysis.solve.secret_choices import SecretChoices, secret_menus
from gbdsl.analysis.teams import check_policy, teams_of
from gbdsl.program import core
from gbdsl.runtime.values import Settings


class Solution:
    """Raises GameError if the game is too large, or if play can reach a fault.

    With `only_odds` it needs less memory, but play can no longer be looked up in its graph.
    """

    def __init__(
        self,
        program: core.Program,
        settings: Settings,
        start: str,
        policy: Policy,
        max_states: int,
        progress: Progress | None,
        *,
        only_odds: bool = False,
    ) -> None:
        self.program = program
        self.policy = policy
        self.teams = teams_of(program, settings)
        check_policy(program, self.teams, policy)

        graph = explore(
            program,
            settings,
            start,
            rows=(),
            max_states=max_states,
            progress=progress,
            whole_only=True,
        )
        for node, fault, value in graph.faults():
            raise refusals.play_error(program, fault, value, graph.playthrough(node))
        if not graph.complete:
            shortfall = graph.explorer.shortfall or "too many states"
            factors = factors_of(graph.explorer.machine, graph.plan)
            raise refusals.too_large(program, settings, policy, shortfall, factors)
        self.graph = graph
        self.endings = graph.endings()
        numbers = list(dict.fromkeys(self.teams.values()))
        sides = {seat: numbers.index(team) for seat, team in self.teams.items()}
        self.secrets = None
        menus = list(secret_menus(graph))
        if len(numbers) > 1 and menus and np.isin(graph.blocks, menus).any():
            self.secrets = SecretChoices(graph, sides)
        self._has_hidden = policy == "best" and any(each.hidden for each in program.variables)
        if only_odds and not self._has_hidden:
            graph.explorer.forget_states()

        weights = graph.explorer.take("weights")
        self.solver = GraphSolver(graph.first_edge, graph.targets, weights, progress)
        self.best_play = self._play_best(progress) if policy == "best" else None

    def wins_of(self, team: int) -> Floats:
        """1 at each node where this team wins."""
        wins = np.zeros(self.graph.states)
        wins[[node for node, _, seat in self.endings if self.teams.get(seat) == team]] = 1.0
        return wins

    @cached_property
    def flow(self) -> Flow:
        # Each draw rounds a chance and a product, and each twin edge a sum.
        roundings = 2 * MOST_DRAWS + self.graph.explorer.machine["most_merged"]
        with self._within_reach():
            return self.solver.flow(roundings * ROUNDING)

    def reads_hidden(self) -> tuple[str, ...]:
        """The `hidden` values of others on which best play acts."""
        if not self._has_hidden:
            return ()
        return hidden_values_read(self.graph, self.solver.weights(), self.teams)

    def choice_edges(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The node and the index of each edge that is an option, in order."""
        nodes = np.flatnonzero(self.graph.choosers)
        edges, degrees = edges_from(self.graph.first_edge, nodes)
        return np.repeat(nodes, degrees), edges

    def chances_after(self, nodes: NDArray[np.intp], edges: NDArray[np.intp]) -> Floats:
        """For each of `choice_edges`, the chooser's chance to win after taking it.

        The chance after a secret pick does not depend on what others have picked in secret.
        """
        chances = self.chances_by_edge(nodes, edges)
        if self.secrets is not None:
            self.secrets.without_peeking(chances, self.solver.weights())
        return np.clip(chances[edges], 0.0, 1.0)

    def chances_by_edge(self, nodes: NDArray[np.intp], edges: NDArray[np.intp]) -> Floats:
        """The same for every edge of the graph, and for one who sees the earlier secret picks."""
        teams = np.array([-1, *self.teams.values()])[self.graph.choosers[nodes]]
        chances = np.zeros(len(self.graph.targets))
        for team in np.unique(teams).tolist():
            with self._within_reach():
                worths = self.solver.worths(self.wins_of(team))
            own = edges[teams == team]
            chances[own] = worths[self.graph.targets[own]]
        return chances

    def _play_best(self, progress: Progress | None) -> BestPlay:
        first = self.teams[1]
        payoffs = self.wins_of(first)
        for other in set(self.teams.values()) - {first}:
            payoffs -= self.wins_of(other)

        sides = [RAISER if team == first else LOWERER for team in self.teams.values()]
        owners = np.array([0, *sides], np.uint8)[self.graph.choosers]
        with self._within_reach():
            if self.secrets is None:
                return self.solver.play_best(payoffs, owners)
            game = self.graph, self.secrets, self.solver.weights(), payoffs, owners
            weights, play = Equilibrium(*game, progress).solve()
        self.solver.set_weights(weights)
        return play

    @contextmanager
    def _within_reach(self) -> Iterator[None]:
        try:
            yield
        except OutOfReach:
            raise refusals.too_long(self.program) from None
