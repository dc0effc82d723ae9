"""Measures a game under one policy: its odds, a record of many games, and its choices."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis.execute.sampler_setup import Guide, Players
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.players import SMALL_GAMES, players_for
from gbdsl.analysis.results import GAMES, Odds, Policy, Progress, Sample
from gbdsl.analysis.simulate import simulate
from gbdsl.analysis.situations import Situations
from gbdsl.analysis.solve.choices import all_situations
from gbdsl.analysis.solve.odds import odds_of
from gbdsl.analysis.solve.solution import Solution
from gbdsl.analysis.teams import teams_of
from gbdsl.analysis.watch.watcher import MOST_GAMES, Games, Watcher
from gbdsl.balance.measuring import Method, Result, headed, is_too_large
from gbdsl.balance.report.names import Names
from gbdsl.balance.setups import setup_of
from gbdsl.check.model import Model
from gbdsl.diagnostics import GameError
from gbdsl.program import core, lower
from gbdsl.runtime.values import Settings

# In the watcher's units of effort. A learned policy takes longer over each of them.
WATCHING = 24_000_000
TRYING_OPTIONS = 90_000_000
LEARNED_SLOWDOWN = 4
# Past this many states, trying options in a sample of situations is quicker than weighing all.
MOST_WEIGHED_STATES = 500_000
# Beside exact odds, a sample gives only the spread of lengths and the rows that never came up.
GAMES_BESIDE_ODDS = 20_000
FEWEST_GAMES = 2_000


@dataclass(frozen=True)
class Subject:
    """The game as it is to be measured."""

    model: Model
    program: core.Program
    settings: Settings
    start: str
    method: Method
    progress: Progress | None

    @classmethod
    def of(
        cls,
        model: Model,
        given: Mapping[str, object],
        start: str | None,
        method: Method,
        progress: Progress | None,
    ) -> "Subject":
        setup = setup_of(lower(model), given, start)
        return cls(model, *setup, method, progress)

    @cached_property
    def teams(self) -> dict[int, int]:
        return teams_of(self.program, self.settings)

    @cached_property
    def sides(self) -> dict[str, int]:
        """A name for each team, and its first seat."""
        members: dict[int, list[int]] = {}
        for seat, team in self.teams.items():
            members.setdefault(team, []).append(seat)
        return {"+".join(f"p{seat}" for seat in seats): seats[0] for seats in members.values()}

    @cached_property
    def names(self) -> Names:
        return Names(self.model, self.program)

    @cached_property
    def stats(self) -> list[core.Variable]:
        """The values that the author declared and gave a start."""
        stats = {setting.name for setting in self.program.settings if setting.scope != "option"}
        variables = self.program.variables
        return [each for each in variables if each.name in stats and ":" not in each.name]

    def solved(self, policy: Policy, max_states: int) -> Solution | None:
        game = self.program, self.settings, self.start
        try:
            return Solution(*game, policy, max_states, headed(f"{policy} play", self.progress))
        except GameError as problem:
            if is_too_large(problem):
                return None
            raise


class Play:
    """`solution` is given where the odds are to be exact."""

    def __init__(self, subject: Subject, players: Players, solution: Solution | None) -> None:
        self.subject, self.players = subject, players
        self.policy: str = players.policies[0]
        self.progress = headed(f"{self.policy} play", subject.progress)
        self._odds = None if solution is None else odds_of(solution)
        self._weighed = None
        if solution is not None and solution.graph.states <= MOST_WEIGHED_STATES:
            self._weighed = all_situations(solution)

    @property
    def result(self) -> Result:
        return self._odds or self.sample

    @cached_property
    def sample(self) -> Sample:
        games = self.subject.method.games
        if games == GAMES:
            games = self.affordable(games, 6)
        return self.sample_of(self.players, min(games, GAMES_BESIDE_ODDS) if self._odds else games)

    def affordable(self, games: int, share: float) -> int:
        """Fewer games where they are long: at most this share of those that could be watched."""
        watched = len(self.games.ended)
        if watched == min(self.subject.method.games, MOST_GAMES):
            return games
        return min(games, max(int(share * watched), FEWEST_GAMES))

    def sample_of(self, players: Players, games: int) -> Sample:
        subject = self.subject
        return simulate(
            subject.program,
            subject.settings,
            subject.start,
            games=games,
            seed=subject.method.seed,
            policy=",".join(players.policies),
            progress=self.progress,
            players=players,
        )

    @cached_property
    def watcher(self) -> Watcher:
        subject, flat = self.subject, self.players.flat
        plan = Plan(subject.program, flat, (), texts=True)
        noted = [flat.variables[variable] for variable in subject.stats]
        method = subject.method
        watcher = Watcher(plan, self.players, subject.teams, method.seed, noted, self.progress)
        watcher.watch(method.games, self.effort(WATCHING))
        return watcher

    @property
    def games(self) -> Games:
        return self.watcher.games

    @cached_property
    def situations(self) -> Situations:
        if self._weighed is not None:
            return self._weighed
        return self.watcher.situations(self.effort(TRYING_OPTIONS))

    def effort(self, whole: int) -> int:
        return whole if self.players.skill is None else whole // LEARNED_SLOWDOWN

    def won_by(self, seat: int) -> NDArray[np.bool_]:
        """For each game watched, whether that seat's team won."""
        team_of = self.watcher.team_of
        won: NDArray[np.bool_] = team_of[self.games.winners] == team_of[seat]
        return won


def random_play(subject: Subject) -> Play:
    method = subject.method
    solution = None if method.sample else subject.solved("random", method.max_states)
    return Play(
        subject, players_for(subject.program, subject.settings, subject.start, "random"), solution
    )


def _may_be_small(method: Method, random: Result | None, small: int) -> bool:
    if isinstance(random, Odds):
        return random.states <= small
    return random is None or method.sample or method.max_states < small


def strong_play(subject: Subject, random: Result | None = None) -> Play:
    """Best play if it is asked for or quick to solve, and else skilled play."""
    method, game = subject.method, (subject.program, subject.settings, subject.start)
    progress = headed("strong play", subject.progress)
    solution = None
    if method.policy == "best":
        solution = Solution(*game, "best", method.max_states, progress)
    elif (small := SMALL_GAMES.get(len(subject.sides))) and _may_be_small(method, random, small):
        solution = subject.solved("best", small)
    if solution is None:
        return Play(subject, players_for(*game, "skilled", progress=progress), None)

    guide = Guide(solution.graph, solution.solver.weights())
    players = Players(solution.graph.plan.flat, ("best",), guide, None, solution.reads_hidden())
    is_exact = not method.sample and solution.graph.states <= method.max_states
    return Play(subject, players, solution if is_exact else None)
