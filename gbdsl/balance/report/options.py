"""Compares the options of each menu, two at a time, in the situations where both are on offer.

A plain mean would flatter an option that is offered only when things are going well.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis.ir.blocks import Choose
from gbdsl.analysis.results import Place
from gbdsl.analysis.simulate import DEVIATIONS
from gbdsl.analysis.situations import Situations
from gbdsl.balance.report.names import Names, OptionName
from gbdsl.diagnostics import Span

Floats = NDArray[np.float64]
Verdict = Literal["best", "same", "close", "worse", "useless", "alone"]

# Exact chances that differ by less than this are equal.
EQUAL = 1e-11
# Fewer trials than this say nothing.
FEWEST_TRIALS = 30
FEWEST_TO_BE_SAME = 100
SELDOM = 0.02
# Of a longer menu, only the options that are picked most are compared.
MOST_OPTIONS = 64


@dataclass
class OptionWorth:
    name: OptionName
    # Mean times a game that it is on offer, and the share of those times that it is picked.
    offered: float
    picked: float
    verdict: Verdict = "alone"
    # The option against which it does worst; its lead over that one, in the chance to win; and how
    # far off a sampled lead may be.
    rival: str | None = None
    lead: float = 0.0
    margin: float = 0.0
    same_as: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name != "name"}
        return {"label": self.name.label, "line": self.name.site.line, **fields}


@dataclass
class MenuWorth:
    title: str
    site: Span
    # Mean times a game.
    met: float
    # The best first.
    options: list[OptionWorth]
    # For a secret choice: how often each seat picks each option, of the times that it picks there.
    mix: dict[str, dict[str, float]]

    @property
    def stake(self) -> float:
        """The widest gap between two options that is clear of its margin."""
        return max(0.0, *(-each.lead - each.margin for each in self.options))

    def as_json(self) -> dict[str, Any]:
        return {
            "menu": self.title,
            **Place.of(self.site)._asdict(),
            "met": self.met,
            "stake": self.stake,
            "options": [option.as_json() for option in self.options],
            **({"mix": self.mix} if self.mix else {}),
        }


def menu_worths(situations: Situations, names: Names) -> list[MenuWorth]:
    """Each menu at which play has a real choice, those that can swing a game most first."""
    order = np.argsort(situations.blocks, kind="stable")
    blocks, starts = np.unique(situations.blocks[order], return_index=True)
    menus: dict[Span, list[tuple[Choose, NDArray[np.intp]]]] = {}
    for block, items in zip(blocks.tolist(), np.split(order, starts[1:]), strict=False):
        menu = situations.plan.flat.blocks[block].event
        assert isinstance(menu, Choose)
        menus.setdefault(menu.statement.site, []).append((menu, items))

    found = [_menu_worth(situations, names, copies) for copies in menus.values()]
    met = [menu for menu in found if menu.met > 0 and len(menu.options) > 1]
    return sorted(met, key=lambda menu: -min(menu.met, 1) * menu.stake)


def _menu_worth(
    situations: Situations, names: Names, copies: list[tuple[Choose, NDArray[np.intp]]]
) -> MenuWorth:
    known: dict[OptionName, int] = {}
    numbered = []
    for menu, items in copies:
        offered = situations.offers[items]
        numbers = np.zeros(len(menu.conditions), np.intp)
        for offer in np.unique(offered).tolist():
            numbers[offer] = known.setdefault(names.options(menu)[offer], len(known))
        numbered.append(numbers[offered])
    columns, items = np.concatenate(numbered), np.concatenate([items for _, items in copies])
    _, firsts, rows = np.unique(situations.numbers[items], return_index=True, return_inverse=True)
    weights, seats = situations.weights[items][firsts], situations.seats[items][firsts]

    picks = np.bincount(columns, (situations.picked * situations.weights)[items])
    shown = np.sort(np.argsort(-picks, kind="stable")[:MOST_OPTIONS])
    is_shown = np.isin(columns, shown)
    cells = rows[is_shown] * len(shown) + np.searchsorted(shown, columns[is_shown])

    def table(values: Floats) -> Floats:
        """A row for each situation and a column for each option."""
        sums = np.bincount(cells, values[items][is_shown], len(weights) * len(shown))
        return sums.reshape(len(weights), len(shown)).astype(np.float64)

    # A move that can be aimed at several players stands for their mean.
    counts, picked = table(np.ones(len(situations.numbers))), table(situations.picked)
    worths, courses = (
        table(each) / np.maximum(counts, 1) for each in (situations.worths, situations.courses)
    )
    is_offered = counts > 0

    every = list(known)
    times = weights @ is_offered
    options = [
        OptionWorth(every[column], offered, taken / offered if offered else 0.0)
        for column, offered, taken in zip(
            shown, times.tolist(), (weights @ picked).tolist(), strict=True
        )
    ]
    _judge(options, situations.exact, weights, is_offered, worths, courses)

    menu = copies[0][0]
    for option in options:
        # In a mix no option is ahead of the others, yet each has its use. And where a sample shows
        # no gain, play that goes out of its way to pick the option may know better.
        is_wanted = option.picked > (0 if menu.secret else 1 if situations.exact else SELDOM)
        if option.verdict == "useless" and is_wanted:
            option.verdict = "worse"
    mix = {}
    for seat in np.unique(seats[weights > 0]).tolist() if menu.secret else ():
        own = weights * (seats == seat)
        shares = (own @ picked / own.sum()).tolist()
        mix[f"p{seat}"] = {
            each.name.label: share for each, share in zip(options, shares, strict=True)
        }
    ranked = sorted(
        (each for each in options if each.offered),
        key=lambda each: (each.verdict == "alone", -each.lead),
    )
    return MenuWorth(
        names.menu(menu.statement), menu.statement.site, float(weights.sum()), ranked, mix
    )


def _judge(
    options: list[OptionWorth],
    exact: bool,
    weights: Floats,
    is_offered: NDArray[np.bool_],
    worths: Floats,
    courses: Floats,
) -> None:
    for own, option in enumerate(options):
        rows = np.flatnonzero(is_offered[:, own])
        both = is_offered[rows]
        gaps = (worths[rows, own, None] - worths[rows]) * both
        trials, mass = both.sum(axis=0), weights[rows] @ both
        leads = weights[rows] @ gaps / np.where(mass > 0, mass, 1)
        is_alike = ~((np.abs(courses[rows, own, None] - courses[rows]) > EQUAL) & both).any(axis=0)
        is_alike &= trials >= (1 if exact else FEWEST_TO_BE_SAME)

        can_compare = (mass > 0) & (trials >= (1 if exact else FEWEST_TRIALS))
        can_compare[own] = False
        option.same_as = [
            options[each].name.label for each in np.flatnonzero(can_compare & is_alike)
        ]
        rivals = np.flatnonzero(can_compare & ~is_alike)
        if len(rivals) == 0:
            option.verdict = "same" if option.same_as else "alone"
            continue

        rival = rivals[np.argmin(leads[rivals])]
        option.rival, option.lead = options[rival].name.label, float(leads[rival])
        if not exact:
            deviation = gaps[both[:, rival], rival].std() / np.sqrt(trials[rival])
            option.margin = float(max(DEVIATIONS * deviation, 3 / trials[rival]))

        if abs(option.lead) <= option.margin + EQUAL:
            option.verdict = "close"
        elif option.lead > 0:
            option.verdict = "best"
        else:
            # In every situation in which it is offered, something else is at least as good.
            others = np.where(both[:, rivals], gaps[:, rivals], np.inf).min(axis=1)
            never_ahead = bool((others[np.isfinite(others)] <= EQUAL).all())
            option.verdict = "useless" if never_ahead else "worse"
