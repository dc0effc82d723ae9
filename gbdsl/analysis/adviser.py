"""Advises a player, or plays for the computer: by best play where it fits, else skilled play."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from gbdsl.analysis.execute.playthrough import Follower
from gbdsl.analysis.ir.blocks import DETAIL, Choose
from gbdsl.analysis.learn.policies import strong_player
from gbdsl.analysis.results import MAX_STATES, Progress
from gbdsl.analysis.solve.solution import Solution
from gbdsl.diagnostics import GameError
from gbdsl.program import core
from gbdsl.runtime.game import Game
from gbdsl.runtime.strong import ComputerDice, StrongAdviser, pick_by_weight
from gbdsl.runtime.values import Settings


def adviser_for(
    program: core.Program,
    settings: Settings,
    start: str,
    *,
    max_states: int = MAX_STATES,
    progress: Progress | None = None,
) -> "BestAdviser | StrongAdviser":
    """It learns if the game is too large, has more than two sides, or can reach a play error."""
    try:
        solution = Solution(program, settings, start, "best", max_states, progress)
        return BestAdviser(solution, settings, start)
    except GameError:
        pass
    # Outside the handler, whose traceback would keep the explored states in memory.
    return StrongAdviser(strong_player(program, settings, start, progress=progress))


class BestAdviser:
    """Its answers are about `game.play.menus[seat]`, and None if that seat has no choice to make.

    A save from another edition can hold a state that play cannot reach. There it learns instead.
    """

    def __init__(self, solution: Solution, settings: Settings, start: str) -> None:
        # Of its last answer.
        self.policy = "best"
        self._graph = solution.graph
        self._settings = settings
        self._start = start
        self._nodes, edges = solution.choice_edges()
        self._chances = solution.chances_after(self._nodes, edges)
        self._weights = np.maximum(solution.solver.weights()[edges], 0.0)

    def __call__(self, game: Game, seat: int) -> Sequence[float] | None:
        if seat not in game.play.menus:
            return None
        options = self._options_of(game, seat)
        return self._learned(game, seat) if options is None else self._chances[options].tolist()

    def pick(self, game: Game, seat: int, roll: ComputerDice) -> int | None:
        """It takes turns among the best: always taking the same one of them may stall for ever."""
        if seat not in game.play.menus:
            return None
        options = self._options_of(game, seat)
        if options is None:
            return self._learned.pick(game, seat, roll)
        if game.play.secret_offers:
            return pick_by_weight(self._weights[options].tolist(), roll)
        best = np.flatnonzero(self._weights[options])
        return int(best[roll(len(best)) - 1])

    def fits(self, game: Game) -> bool:
        return game.play.settings == self._settings

    @cached_property
    def _learned(self) -> StrongAdviser:
        return StrongAdviser(strong_player(self._graph.plan.program, self._settings, self._start))

    def _options_of(self, game: Game, seat: int) -> slice | None:
        node = self._node_of(game, seat) if self.fits(game) else None
        self.policy = "skilled" if node is None else "best"
        if node is None:
            return None
        return slice(*np.searchsorted(self._nodes, [node, node + 1]).tolist())

    def _node_of(self, game: Game, seat: int) -> int | None:
        position, plan = game.position, self._graph.plan
        flat = plan.flat
        if position.stage not in flat.stages:
            return None

        # The engine has slots that the player lacks, so the stage is played again from its entry.
        follower = Follower(plan, position.events, is_trail=False)
        for variable, first in flat.variables.items():
            value = position.entry[variable.name]
            for offset, number in enumerate(value if isinstance(value, tuple) else (value,)):
                follower.slots[first + offset] = number
        for stage, slot in flat.visited.items():
            follower.slots[slot] = int(stage in position.visited)
        block = follower.follow(flat.stages[position.stage])

        # In the engine, secret picks come in seat order. What the earlier seats pick changes
        # nothing for this one, so any option of theirs will do, and their real picks stay unread.
        while isinstance(block.event, Choose) and follower.slots[DETAIL] < seat:
            follower.outcomes.append(game.play.secret_offers[follower.slots[DETAIL]][0].index)
            block = follower.follow(block)

        if not isinstance(block.event, Choose):
            return None
        return self._graph.explorer.node_of(block.number, follower.slots)
