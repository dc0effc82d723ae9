"""Tells a player, or the computer, what each option is worth with best play from there on."""

from typing import TYPE_CHECKING

import numpy as np

from gbdsl.analysis.execute.playthrough import Follower
from gbdsl.analysis.ir.blocks import Choose
from gbdsl.analysis.results import MAX_STATES, Progress
from gbdsl.analysis.solve.solution import Solution
from gbdsl.diagnostics import GameError
from gbdsl.program import core
from gbdsl.runtime.values import Settings

if TYPE_CHECKING:
    from gbdsl.runtime.game import Game


def adviser_for(
    program: core.Program,
    settings: Settings,
    start: str,
    *,
    max_states: int = MAX_STATES,
    progress: Progress | None = None,
) -> "Adviser | None":
    """None if the game is too large, has more than two sides, or can reach a play error."""
    try:
        return Adviser(Solution(program, settings, start, "best", max_states, progress), settings)
    except GameError:
        return None


class Adviser:
    """Its answers are None for a game that is over, or was set up in another way."""

    def __init__(self, solved: Solution, settings: Settings) -> None:
        self._graph = solved.graph
        self._settings = settings
        self._nodes, edges = solved.choice_edges()
        self._chances = solved.chances_after(self._nodes, edges)
        self._is_best = solved.solver.weights()[edges] > 0

    def __call__(self, game: "Game") -> list[float] | None:
        """For each of `game.choices`, the chooser's chance to win after picking it."""
        options = self._options_in(game)
        return None if options is None else self._chances[options].tolist()

    def best(self, game: "Game") -> list[int] | None:
        """The best of `game.choices`. Always taking the same one of them may stall for ever."""
        options = self._options_in(game)
        return None if options is None else np.flatnonzero(self._is_best[options]).tolist()

    def _options_in(self, game: "Game") -> slice | None:
        position, plan = game.position, self._graph.plan
        flat = plan.flat
        if game.over or position.settings != self._settings or position.stage not in flat.stages:
            return None

        # The player does not show its locals, so the stage is played again from its entry.
        follower = Follower(plan, position.events, is_trail=False)
        for variable, first in flat.variables.items():
            value = position.entry[variable.name]
            for offset, number in enumerate(value if isinstance(value, tuple) else (value,)):
                follower.slots[first + offset] = number
        for stage, slot in flat.visited.items():
            follower.slots[slot] = int(stage in position.visited)
        block = follower.follow(flat.stages[position.stage])

        node = self._graph.explorer.node_of(block.number, follower.slots)
        if node is None or not isinstance(block.event, Choose):
            return None
        return slice(*np.searchsorted(self._nodes, [node, node + 1]).tolist())
