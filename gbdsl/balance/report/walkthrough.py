"""The best route through a game, told from a typical game that strong play wins."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from math import log
from typing import Any, NamedTuple

from gbdsl.analysis.ir.blocks import Choose, End, Enter
from gbdsl.analysis.watch.watcher import Entry
from gbdsl.balance.numbers import percent
from gbdsl.balance.report.card import Card, Step
from gbdsl.balance.report.names import capital, quoted
from gbdsl.balance.report.plays import Play
from gbdsl.diagnostics import Span
from gbdsl.diagnostics.phrases import counted, listed

MOST_STEPS = 400
# An option that is picked less often is left out of a mix.
LEAST_SHARE = 0.05
ALWAYS = 0.995


class Advice(NamedTuple):
    """One pick; or, at a menu that comes up again and again, how often each option is picked."""

    menu: str
    fight: str
    is_mix: bool
    # Each option's label, and how often it is picked there when it is on offer.
    picks: tuple[tuple[str, float], ...]

    def told(self) -> str:
        if not self.is_mix:
            ((label, share),) = self.picks
            often = "" if share >= ALWAYS else f" ({percent(share, 0)} of the time)"
            return f"Choose {quoted(label)}{often}."
        mix = listed([f"{quoted(label)} {percent(share, 0)}" for label, share in self.picks])
        return f"{f'Against {self.fight}' if self.fight else f'At {quoted(self.menu)}'}: {mix}."


@dataclass
class Visit:
    stage: str
    advice: list[Advice] = field(default_factory=list)


def walkthrough_card(play: Play) -> Card:
    subject, games = play.subject, play.games
    card = Card(
        "walkthrough", "The best route", "sampled", data={"policy": play.policy, "steps": []}
    )
    journals = play.watcher.journals()
    endings = {
        number: event.statement.ending
        for number in range(len(journals))
        if isinstance(event := play.watcher.plan.flat.blocks[games.halted[number]].event, End)
    }
    won = {number: ending for number, ending in endings.items() if games.winners[number]}
    if not endings:
        card.answer = "No sampled game came to an end, so there is no route to show."
        return card

    ending = Counter((won or endings).values()).most_common(1)[0][0]
    alike = [journals[number] for number, each in (won or endings).items() if each == ending]
    route = _Route(play)
    visits = route.visits(route.most_typical(alike))

    written = quoted(subject.model.endings[ending][0].name.written)
    share = play.result.endings[ending]
    card.answer = (
        f"{capital(play.policy)} play reaches {written} in {percent(share)} of games. "
        f"This typical route to it has {counted(len(visits), 'step')}."
    )
    if not won:
        card.answer = f"No sampled game was won. {card.answer}"
    card.steps = [
        Step(subject.names.stage(visit.stage), [each.told() for each in visit.advice])
        for visit in visits[:MOST_STEPS]
    ]
    card.data |= {
        "ending": ending,
        "share": share,
        "steps": [_as_json(play, each) for each in visits],
    }
    card.notes.append(
        "Where a share is given, the pick depends on the dice so far, or another is as good. "
        "A step that only repeats an earlier one is left out."
    )
    if len(visits) > MOST_STEPS:
        card.notes.append(f"Only the first {MOST_STEPS} steps are shown; --json has them all.")
    return card


def _as_json(play: Play, visit: Visit) -> dict[str, Any]:
    choices = [
        {"menu": each.menu, "fight": each.fight or None, "picks": dict(each.picks)}
        for each in visit.advice
    ]
    return {**play.subject.names.stage_json(visit.stage), "choices": choices}


class _Route:
    def __init__(self, play: Play) -> None:
        self.names, self.watcher = play.subject.names, play.watcher
        self.is_solo = len(play.subject.teams) == 1
        # By menu, as it is met in one stage: how often each label was offered, and picked.
        self.offered: dict[tuple[str, Span], Counter[str]] = defaultdict(Counter)
        self.picked: dict[tuple[str, Span], Counter[str]] = defaultdict(Counter)
        for block, menu in self.watcher.menus.items():
            offered, picked = (each.tolist() for each in self.watcher.counts_at(block))
            if not any(offered):
                continue
            for name, times, picks in zip(self.names.options(menu), offered, picked, strict=True):
                self.offered[_key(menu)][name.label] += times
                self.picked[_key(menu)][name.label] += picks

    def most_typical(self, journals: list[list[Entry]]) -> list[Entry]:
        """The one that is least surprising, if each step is as likely as these games make it."""
        stories = [[each for each in journal if not self._is_fight(each)] for journal in journals]
        steps = Counter(pair for story in stories for pair in pairwise(story))
        starts = Counter(entry for story in stories for entry in story[:-1])

        def surprise(number: int) -> float:
            return sum(log(starts[pair[0]] / steps[pair]) for pair in pairwise(stories[number]))

        if not self.is_solo:
            # Every match goes its own way, so the most telling is the one that shows most menus.
            return max(journals, key=lambda journal: len({entry.block for entry in journal}))
        return journals[min(range(len(journals)), key=surprise)]

    def _is_fight(self, entry: Entry) -> bool:
        menu = self.watcher.menus.get(entry.block)
        return menu is not None and bool(self.names.fight(menu.calls))

    def visits(self, journal: list[Entry]) -> list[Visit]:
        stays: list[tuple[str, list[tuple[Choose, int]]]] = []
        for block, pick in journal:
            event = self.watcher.plan.flat.blocks[block].event
            if isinstance(event, Enter):
                stays.append((self.names.key(event.stage), []))
            elif isinstance(event, Choose) and pick is not None:
                stays[-1][1].append((event, pick))

        visits: list[Visit] = []
        for stage, choices in stays:
            visit = Visit(stage, self._advice(choices))
            earlier = next((each for each in visits if each.stage == stage), None)
            if earlier is not None and not self.is_solo:
                earlier.advice = list(dict.fromkeys(earlier.advice + visit.advice))
            elif visit not in visits:
                visits.append(visit)
        return visits

    def _advice(self, choices: list[tuple[Choose, int]]) -> list[Advice]:
        picks = Counter((_key(menu), pick) for menu, pick in choices)
        repeating = {key for (key, _), times in picks.items() if times > 2}
        advice = []
        for menu, pick in choices:
            key, fight = _key(menu), self.names.fight(menu.calls)
            offered, picked = self.offered[key], self.picked[key]
            title = self.names.menu(menu.statement)
            if fight or key in repeating or not self.is_solo:
                shares = ((label, times / picked.total()) for label, times in picked.most_common())
                mix = tuple(
                    each for n, each in enumerate(shares) if n == 0 or each[1] >= LEAST_SHARE
                )
                if Advice(title, fight, True, mix) not in advice:
                    advice.append(Advice(title, fight, True, mix))
            else:
                label = self.names.options(menu)[pick].label
                advice.append(Advice(title, "", False, ((label, picked[label] / offered[label]),)))
        return advice


def _key(menu: Choose) -> tuple[str, Span]:
    return menu.stage, menu.statement.site
