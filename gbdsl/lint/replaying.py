"""Plays each witness in the real player. One that does not do as it says is our own fault."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from gbdsl.analysis.execute.playthrough import Entered, Playthrough
from gbdsl.analysis.ir.blocks import Fault
from gbdsl.analysis.prove.traps import Trap
from gbdsl.emit.python import game_class
from gbdsl.lint.report import Replay
from gbdsl.program import core
from gbdsl.runtime.choices import Choice
from gbdsl.runtime.game import Game
from gbdsl.runtime.rules import Code, PlayError

# How far a game is played on to see that it stays in its trap.
STEPS_IN_A_TRAP = 500
# The analysis counts no steps, and leaves out numbers that nothing tests.
UNKNOWN_LIMITS = ("step-limit", "overflow")


@dataclass
class Played:
    """What the real player did."""

    playthrough: Playthrough
    replay: Replay
    # For a sequel, the settings that stand for the first book.
    handed_on: dict[str, str]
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


class WitnessError(Exception):
    """The analysis and the player disagree about a game."""


class Replayer:
    """Each method gives None if the game first meets a limit that the analysis does not know.

    `own_part` cuts a playthrough down to what the player plays, and gives its further settings.
    """

    def __init__(
        self,
        program: core.Program,
        opening: Replay,
        own_part: Callable[[Playthrough], tuple[Playthrough, dict[str, str]]],
    ) -> None:
        self.program = program
        self.opening = opening
        self.own_part = own_part
        self._played = Played(Playthrough(), opening, {})
        self._most_steps: int | None = None

    def to_fault(self, playthrough: Playthrough, fault: Fault) -> Played | None:
        played = self._play(playthrough)
        error = played.error
        fits = error is not None and (error.code, error.line) == (fault.code, fault.site.line)
        return _checked(
            played, fits and played.is_through, f"{fault.code} on line {fault.site.line}"
        )

    def to_ending(self, playthrough: Playthrough, ending: str) -> Played | None:
        played = self._play(playthrough)
        return _checked(played, played.ending == ending and played.is_through, ending)

    def to_stage(self, playthrough: Playthrough, stage: str) -> Played | None:
        played = self._play(playthrough, stops=True)
        entries = len(_entered(played.playthrough))
        return _checked(played, played.stages[entries - 1 : entries] == [stage], stage)

    def into_trap(self, trap: Trap) -> Played | None:
        played = self._play(trap.playthrough, stops=True, plays_on=True)
        entered = _entered(played.playthrough)
        stays = trap.stages.issuperset(played.stages[max(len(entered) - 1, 0) :][-1:])
        is_stuck = played.error is None and played.ending is None and played.is_through
        fits = is_stuck and stays and played.stages[: len(entered)] == entered
        return _checked(played, fits, f"a trap in {', '.join(sorted(trap.stages))}")

    def _play(self, whole: Playthrough, stops: bool = False, plays_on: bool = False) -> Played:
        playthrough, handed_on = self.own_part(whole)
        replay = self.opening._replace(
            dice=tuple(playthrough.dice),
            choices=tuple(playthrough.picks),
            options=(*self.opening.options, *handed_on.items()),
        )
        played = self._played = Played(playthrough, replay, handed_on)
        most_steps = len(_entered(playthrough)) + STEPS_IN_A_TRAP if stops else None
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
                if pick >= len(offers := _offers(game)):
                    return played
                played.labels.append(offers[pick].label)
                game.choose(offers[pick])
            for number in range(STEPS_IN_A_TRAP if plays_on else 0):
                if offers := _offers(game):
                    game.choose(offers[number % len(offers)])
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


def _offers(game: Game) -> Sequence[Choice]:
    """With those that are hidden, as the analysis counts them."""
    return () if game.over else game.play.menus[game.play.chooser]


def _checked(played: Played, fits: bool, claim: str) -> Played | None:
    if fits:
        return played
    if played.error is not None and played.error.code in UNKNOWN_LIMITS:
        return None
    raise WitnessError(f"the playthrough to {claim} does not replay: {played.replay.as_json()}")


def _entered(playthrough: Playthrough) -> list[str]:
    return [step.stage for step in playthrough.steps if isinstance(step, Entered)]
