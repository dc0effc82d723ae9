"""The strong computer player: it plays by a policy that gbdsl has learned for the game.

Each of a choice's tables reads a few values, and has a row of weights for each combination of
their knots. The weights add up to a score for each option: the log-odds of winning after it.
"""

import json
import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from gbdsl.runtime.game import Game
from gbdsl.runtime.play import Play

WEIGHT_UNIT = 1 / 1024
# Numbers on offer are ranked from the lowest to the highest in this many steps.
RANKS = 16
# To get out of loops, an option that was picked before in a situation that looks the same has some
# of its chance taken off. That rises steeply to a quarter and then slowly, so that what is clearly
# best is still tried many times.
REPEAT_COST = 1 / 2048
STEEP_REPEATS = 512
FINEST_ROLL = 1_000_000

# Gives a number from 1 to its argument.
ComputerDice = Callable[[int], int]


class StrongPlayer:
    """It remembers its picks in each game, so as to get out of loops.

    Its answers are about `play.menus[seat]`, and are None at a choice that it has no policy for.
    """

    def __init__(self, skill: str) -> None:
        self._skill = json.loads(skill)
        self._repeats: WeakKeyDictionary[Play, Counter[object]] = WeakKeyDictionary()

    def fits(self, play: Play) -> bool:
        """Whether it was learned for these settings. With others it plays less well."""
        presets = {
            f"p{seat}.{name}" if seat else name: value
            for (name, seat), value in play.settings.presets.items()
        }
        return bool(self._skill["settings"] == [dict(play.settings.options), presets])

    def chances(self, play: Play, seat: int) -> list[float] | None:
        """Its own guess at the chance to win after each option."""
        policy = self._policy(play, seat)
        if policy is None:
            return None
        scores = _option_scores(policy, _input_values(policy, play, seat), _on_offer(play, seat))
        return [_chance_of(score) for score in scores]

    def pick(self, play: Play, seat: int, roll: ComputerDice) -> int | None:
        offered = _on_offer(play, seat)
        if len(offered) == 1:
            return 0
        policy = self._policy(play, seat)
        if policy is None:
            return None

        values = _input_values(policy, play, seat)
        scores = _option_scores(policy, values, offered)
        # Only a secret choice has a temperature, by which its picks are mixed.
        if temperature := policy["temperature"] * WEIGHT_UNIT:
            highest = max(scores)
            mix = [math.exp((score - highest) / temperature) for score in scores]
            return pick_by_weight(mix, roll)

        situation = id(policy), tuple(_all_places(policy, values))
        repeats = self._repeats.setdefault(play, Counter())
        leanings = [
            _chance_of(score) - _repeat_cost(repeats[situation, option])
            for option, score in zip(offered, scores, strict=True)
        ]
        best = leanings.index(max(leanings))
        repeats[situation, offered[best]] += 1
        return best

    def _policy(self, play: Play, seat: int) -> Any:
        """A rule that the engine did not copy to its callers is known by its own frames alone."""
        numbers = [str(number) for number, _ in play.frames_of(seat)]
        keys = [" ".join([str(seat), play.entry.stage, *numbers])]
        keys += [" ".join([str(seat), "", *numbers[at:]]) for at in range(len(numbers))]
        choices = self._skill["choices"]
        return next((choices[key] for key in keys if key in choices), None)


class StrongAdviser:
    """A `StrongPlayer` as the terminal's adviser."""

    policy = "skilled"

    def __init__(self, skill: str) -> None:
        self._player = StrongPlayer(skill)

    def __call__(self, game: Game, seat: int) -> list[float] | None:
        return self._player.chances(game.play, seat)

    def pick(self, game: Game, seat: int, roll: ComputerDice) -> int | None:
        return self._player.pick(game.play, seat, roll)

    def fits(self, game: Game) -> bool:
        return self._player.fits(game.play)


def pick_by_weight(weights: Sequence[float], roll: ComputerDice) -> int:
    left = (roll(FINEST_ROLL) - 0.5) / FINEST_ROLL * sum(weights)
    for position, weight in enumerate(weights):
        left -= weight
        if left < 0:
            return position
    return len(weights) - 1


def _chance_of(score: float) -> float:
    return (1 + math.tanh(score / 2)) / 2


def _repeat_cost(times: int) -> float:
    return REPEAT_COST * min(times * times, STEEP_REPEATS + times)


def _on_offer(play: Play, seat: int) -> list[int]:
    return [choice.index for choice in play.menus[seat]]


def _input_values(policy: Any, play: Play, seat: int) -> list[int]:
    frames = dict(play.frames_of(seat))
    values = []
    for kind, name, place in policy["inputs"]:
        if kind == "variable":
            values.append(play.seats[place][name])
        elif kind == "local":
            values.append(frames[name][place])
        else:
            values.append(int(name in play.visited))
    return values


def _all_places(policy: Any, values: list[int]) -> list[int]:
    return [_place(knots, values[each]) for axes, _ in policy["tables"] for each, knots in axes]


def _place(knots: list[int], value: int) -> int:
    return max(bisect_right(knots, value) - 1, 0)


def _row_shares(axes: Any, values: list[int]) -> list[tuple[int, float]]:
    """Between knots, these are the corners of the simplex that the values lie in."""
    row, stride, between = 0, 1, []
    for each, knots in reversed(axes):
        place = _place(knots, values[each])
        row += stride * place
        if knots[0] < values[each] < knots[-1]:
            part = (values[each] - knots[place]) / (knots[place + 1] - knots[place])
            between.append((part, stride))
        stride *= len(knots)

    shares, left = [], 1.0
    for part, stride in sorted(between, reverse=True):
        shares.append((row, left - part))
        row, left = row + stride, part
    return [*shares, (row, left)]


def _option_scores(policy: Any, values: list[int], offered: list[int]) -> list[float]:
    width = policy["width"]
    totals = [0.0] * width
    for axes, weights in policy["tables"]:
        for row, share in _row_shares(axes, values):
            for column in range(width):
                totals[column] += share * weights[row * width + column]

    scores = {
        option: totals[0] + totals[policy["columns"][option]] + policy["biases"][option]
        for option in offered
    }
    ranked = [option for option in offered if option in range(*policy["ranked"])]
    for place, option in enumerate(ranked):
        scores[option] += totals[width - RANKS + _rank(place, len(ranked))]
    return [score * WEIGHT_UNIT for score in scores.values()]


def _rank(place: int, count: int) -> int:
    """The lowest and the highest number on offer each have a rank to themselves."""
    if place == count - 1:
        return RANKS - 1
    return 1 + place * (RANKS - 2) // (count - 1) if place else 0
