"""Checks the author's `expect` lines: by exact odds where they can be had, and else by sampling."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from gbdsl.analysis.results import Odds, Outcomes, Policy, Sample
from gbdsl.analysis.search.goals import Question, Verdict, Won
from gbdsl.analysis.simulate import simulate
from gbdsl.analysis.solve.odds import exact_odds
from gbdsl.analysis.teams import teams_of
from gbdsl.diagnostics import Diagnostic, GameError, error
from gbdsl.lint.case import Case, undecided
from gbdsl.syntax import declarations as decl

GAMES = 50_000
FIRST_GAMES = 8_000
# A few games show whether play tends to run on to the step limit, which is slow.
TRIAL_GAMES = 20
FEW_GAMES = 400
SEED = 0
# For 99.9%: a true expectation must hardly ever fail by bad luck.
DEVIATIONS = 3.29
ROUNDING = 1e-12
HINT = "Change the game, or change this line if the game is as you want it."


class Chance(NamedTuple):
    likely: float
    low: float
    high: float


class Expectations:
    def __init__(self, case: Case) -> None:
        self.case = case
        # With stages missing, the odds mean nothing yet.
        self.expected = case.model.expectations if case.model.sound else []
        # A sequel's odds are those of a fresh start.
        self._game = case.program, case.settings, case.start
        self._odds: dict[Policy, Outcomes | GameError] = {}

    def questions(self) -> list[Question]:
        return [self._question(each) for each in self.expected]

    def diagnostics(self) -> Iterator[Diagnostic]:
        for each in self.expected:
            has_odds = each.low is not None or each.high is not None or each.best
            verdict, found = self._by_odds(each) if has_odds else self._by_reach(each)
            self.case.tally[verdict] += 1
            if found:
                yield found

    def _question(self, it: decl.Expectation) -> Question:
        survey = self.case.survey
        if it.name:
            kind = survey.subject("stage" if it.subject == "reachable" else "ending", it.name.key)
            return kind.question
        teams = teams_of(self.case.program, self.case.settings)
        own = teams.get(it.seat) if it.seat else None
        return frozenset(Won(seat) for seat, team in teams.items() if not it.seat or team == own)

    def _by_reach(self, it: decl.Expectation) -> tuple[Verdict, Diagnostic | None]:
        verdict = self.case.inquiry.verdict(self._question(it))
        if verdict is Verdict.SHOWN:
            return verdict, None
        if verdict is Verdict.UNDECIDED:
            return verdict, undecided(it.span, "this holds")

        if it.name is None:
            message = f"{f'p{it.seat} can never' if it.seat else 'no one can'} win"
        else:
            is_stage = it.subject == "reachable"
            subject = self.case.survey.subject("stage" if is_stage else "ending", it.name.key)
            message = (
                f"{'play never reaches' if is_stage else 'no game ends in'} `{it.name.written}`: "
                + self.case.reasons.for_stage_or_ending(subject)
            )
        return verdict, _failed(it, f"{message[0].upper() if not it.seat else 'p'}{message[1:]}.")

    def _by_odds(self, it: decl.Expectation) -> tuple[Verdict, Diagnostic | None]:
        least, most = float((it.low or 0) / 100), float(1 if it.high is None else it.high / 100)
        if self.case.inquiry.verdict(self._question(it)) is Verdict.PROVED:
            return self._by_reach(it) if least > 0 or it.high is None else (Verdict.PROVED, None)

        if not it.best and self._clearly_holds(it, least, most):
            return Verdict.SHOWN, None

        odds = self._odds_for("best" if it.best else "random")
        if isinstance(odds, GameError):
            return _without_odds(it, odds.diagnostics[0])

        chance = _chance_of(it, odds)
        what = f"that p{it.seat} wins" if it.seat else f"of `{it.name and it.name.written}`"
        found = f"The chance {what}{' with best play' if it.best else ''} is "
        if isinstance(odds, Sample):
            found += (
                f"about {_percent(chance.likely)} (sampled from {odds.games:,} games: "
                f"{_percent(chance.low)} to {_percent(chance.high)})"
            )
        else:
            found += _percent(chance.likely, apart_from=(least, most))

        verdict = Verdict.PROVED if isinstance(odds, Odds) else Verdict.SHOWN
        never = it.low is None and it.high is None and chance.likely == 0
        if chance.high < least or chance.low > most or never:
            return verdict, _failed(it, f"{found}, and should be {_wanted(it)}.")
        if isinstance(odds, Sample) and not least <= chance.low <= chance.high <= most:
            hint = f"{found}, too near the edge. Widen the range, or raise `--max-states`."
            return Verdict.UNDECIDED, undecided(it.span, "this holds", hint)
        return verdict, None

    def _odds_for(self, policy: Policy) -> Outcomes | GameError:
        if policy not in self._odds:
            try:
                self._odds[policy] = self._work_out(policy)
            except GameError as refusal:
                self._odds[policy] = refusal
        return self._odds[policy]

    def _clearly_holds(self, it: decl.Expectation, least: float, most: float) -> bool:
        """Most expectations hold with room to spare, and a small sample shows it."""
        if self.case.inquiry.is_complete or self._first_sample is None:
            return False
        chance = _chance_of(it, self._first_sample)
        return chance.likely > 0 and least <= chance.low and chance.high <= most

    @cached_property
    def _first_sample(self) -> Sample | None:
        try:
            return self._sample(FIRST_GAMES)
        except GameError:
            return None

    def _work_out(self, policy: Policy) -> Outcomes:
        inquiry = self.case.inquiry
        try:
            return exact_odds(
                *self._game, policy=policy, max_states=inquiry.max_states, progress=inquiry.progress
            )
        except GameError as refusal:
            if policy == "best" or refusal.diagnostics[0].code != "too-large":
                raise
        return self._sample(GAMES)

    def _sample(self, games: int) -> Sample:
        inquiry = self.case.inquiry
        if simulate(*self._game, games=TRIAL_GAMES, seed=SEED).cut_off:
            games = FEW_GAMES
        return simulate(*self._game, games=games, seed=SEED, progress=inquiry.progress)


def _failed(it: decl.Expectation, message: str, hint: str = HINT) -> Diagnostic:
    return error("expectation-failed", it.span, message, hint)


def _without_odds(it: decl.Expectation, refusal: Diagnostic) -> tuple[Verdict, Diagnostic]:
    if refusal.code == "too-many-sides":
        return Verdict.PROVED, _failed(it, refusal.message, "Remove `with best play`.")
    if refusal.code == "too-large":
        hint = f"{refusal.message} Raise `--max-states`, or remove `with best play`."
    else:
        hint = f"Play can fail on line {refusal.line}, so there are no odds. Mend that first."
    return Verdict.UNDECIDED, undecided(it.span, "this holds", hint)


def _chance_of(it: decl.Expectation, odds: Outcomes) -> Chance:
    likely = odds.endings[it.name.key] if it.name else odds.wins.get(f"p{it.seat}", 0.0)
    if isinstance(odds, Odds):
        return Chance(
            likely, likely - odds.error_bound - ROUNDING, likely + odds.error_bound + ROUNDING
        )

    assert isinstance(odds, Sample)
    # A game that was cut off might yet have ended this way.
    return Chance(
        likely, _wilson(likely, odds.games, -1), _wilson(likely + odds.cut_off, odds.games, 1)
    )


def _wilson(share: float, games: int, side: int) -> float:
    if share * side >= max(side, 0):
        return float(side > 0)
    weight = DEVIATIONS**2 / games
    reach = math.sqrt(weight * max(share * (1 - share), 0) + weight**2 / 4)
    return (share + weight / 2 + side * reach) / (1 + weight)


def _percent(chance: float, apart_from: tuple[float, ...] = ()) -> str:
    """With as many digits as it takes to tell it from the edges of the range."""
    for digits in range(3, 13):
        text = f"{100 * chance:.{digits}g}"
        if all(text != f"{100 * edge:.{digits}g}" for edge in apart_from):
            break
    return f"{text}%"


def _wanted(it: decl.Expectation) -> str:
    def written(edge: Fraction) -> str:
        return f"{float(edge):.12g}%"

    if it.low is None:
        return "above 0%" if it.high is None else f"at most {written(it.high)}"
    return (
        f"at least {written(it.low)}"
        if it.high is None
        else f"{written(it.low)} to {written(it.high)}"
    )
