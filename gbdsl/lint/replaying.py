"""Plays each witness in the real player. One that does not do as it says is never told."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from gbdsl.analysis.execute.playthrough import Entered, Playthrough
from gbdsl.analysis.ir.blocks import Fault
from gbdsl.analysis.questions.goals import Trap
from gbdsl.emit.python import game_class
from gbdsl.lint.report import Replay
from gbdsl.program import core
from gbdsl.runtime.game import Game
from gbdsl.runtime.rules import Code, PlayError

# How far a game is played on to see that it stays in its trap.
STEPS_IN_A_TRAP = 500


@dataclass
class Played:
    """What the real player did."""

    replay: Replay
    stages: list[str] = field(default_factory=list)
    # The words of each option that was picked.
    labels: list[str] = field(default_factory=list)
    dice_used: int = 0
    steps_after: int = 0
    error: PlayError | None = None
    ending: str | None = None

    @property
    def is_through(self) -> bool:
        dice, choices = self.replay[:2]
        return self.dice_used >= len(dice) and len(self.labels) >= len(choices)


class _Enough(Exception):
    """The script has run out, and the game is wanted no further."""


class Replayer:
    """Each method gives None if the game does not come to what the witness claims."""

    def __init__(self, program: core.Program, opening: Replay) -> None:
        self.program = program
        self.opening = opening
        self._played = Played(opening)
        self._most_steps: int | None = None

    def to_fault(self, playthrough: Playthrough, fault: Fault) -> Played | None:
        played = self._play(playthrough)
        error = played.error
        fits = error is not None and (error.code, error.line) == (fault.code, fault.site.line)
        return played if fits and played.is_through else None

    def to_ending(self, playthrough: Playthrough, ending: str) -> Played | None:
        played = self._play(playthrough)
        return played if played.ending == ending and played.is_through else None

    def to_stage(self, playthrough: Playthrough, stage: str) -> Played | None:
        entries = len(_entered(playthrough))
        played = self._play(playthrough, entries + STEPS_IN_A_TRAP)
        return played if played.stages[entries - 1 : entries] == [stage] else None

    def into_trap(self, trap: Trap) -> Played | None:
        entered = _entered(trap.playthrough)
        played = self._play(trap.playthrough, len(entered) + STEPS_IN_A_TRAP, plays_on=True)
        stays = trap.stages.issuperset(played.stages[max(len(entered) - 1, 0) :][-1:])
        is_stuck = played.error is None and played.ending is None and played.is_through
        return played if is_stuck and stays and played.stages[: len(entered)] == entered else None

    def _play(
        self, playthrough: Playthrough, most_steps: int | None = None, plays_on: bool = False
    ) -> Played:
        replay = self.opening._replace(
            dice=tuple(playthrough.dice), choices=tuple(playthrough.picks)
        )
        played = self._played = Played(replay)
        self._most_steps = most_steps

        def next_face(sides: int) -> int | None:
            if played.dice_used < len(replay.dice):
                played.dice_used += 1
                return replay.dice[played.dice_used - 1]
            if plays_on:
                return None
            raise _Enough

        try:
            game = self._game(0, dict(replay.options), replay.start, dice=next_face)
            for pick in replay.choices:
                if pick >= len(game.choices):
                    return played
                played.labels.append(game.choices[pick].label)
                game.choose(pick)
            for number in range(STEPS_IN_A_TRAP if plays_on else 0):
                if not game.over:
                    game.choose(number % len(game.choices))
            played.ending = game.ending
        except PlayError as error:
            played.error = error
        except (_Enough, ValueError):
            pass
        return played

    @cached_property
    def _game(self) -> type[Game]:
        game = game_class(self.program)
        game.rules.stages = {
            name: stage._replace(play=partial(self._enter, name, stage.play))
            for name, stage in game.rules.stages.items()
        }
        return game

    def _enter(self, name: str, play: Code, scene: Any) -> Any:
        if not self._played.stages:
            # A loop with no dice and no choice would otherwise run to the player's own limit.
            scene.step = partial(self._step, scene.step)
        self._played.stages.append(name)
        return play(scene)

    def _step(self, step: Callable[[str], None], place: str) -> None:
        played = self._played
        played.steps_after += played.is_through
        if self._most_steps is not None and played.steps_after > self._most_steps:
            raise _Enough
        step(place)


def _entered(playthrough: Playthrough) -> list[str]:
    return [step.stage for step in playthrough.steps if isinstance(step, Entered)]
