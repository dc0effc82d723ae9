"""How much each choice of a game matters."""

from collections import defaultdict

import numpy as np

from gbdsl.analysis.ir.blocks import Choose
from gbdsl.analysis.refusals import label_of
from gbdsl.analysis.results import MAX_STATES, ChoiceWorth, OptionWorth, Place, Policy, Progress
from gbdsl.analysis.solve.graph_solver import Floats
from gbdsl.analysis.solve.solution import Solution
from gbdsl.diagnostics import Span
from gbdsl.program import core
from gbdsl.runtime.values import Settings


def choice_worths(
    program: core.Program,
    settings: Settings,
    start: str,
    *,
    policy: Policy = "random",
    max_states: int = MAX_STATES,
    progress: Progress | None = None,
) -> list[ChoiceWorth]:
    """Each `choose` that play meets, those that can swing a game most first.

    After the option is picked, play goes on by `policy`. Raises what `exact_odds` does.
    """
    solved = Solution(program, settings, start, policy, max_states, progress)
    graph, plan = solved.graph, solved.graph.plan
    nodes, edges = solved.choice_edges()
    if len(edges) == 0:
        return []
    visits = np.nan_to_num(solved.flow().visits, posinf=0.0)
    after = solved.chances_after(nodes, edges)

    first_offers = np.zeros(len(plan.flat.blocks), np.intp)
    for number, kept in plan.kept.items():
        if isinstance(kept.event, Choose):
            first_offers[number] = plan.first_offer[kept.event.statement]
    menus = first_offers[graph.blocks[nodes]]
    offers = menus + graph.picks

    taken = np.maximum(solved.solver.weights()[edges], 0.0)
    starts = np.flatnonzero(np.diff(nodes, prepend=-1))
    gaps = np.maximum.reduceat(after, starts) - np.minimum.reduceat(after, starts)
    # Sums over play, each weighted by visits, for each menu and each offer.
    by_menu = np.transpose(
        [np.bincount(menus[starts], visits[nodes[starts]] * x, len(plan.marked)) for x in (1, gaps)]
    )
    by_offer = np.transpose(
        [np.bincount(offers, visits[nodes] * x, len(plan.marked)) for x in (1, taken, after)]
    )

    # One `choose` or option of the source can stand at several places in the core.
    choices: dict[Span, Floats] = defaultdict(lambda: np.zeros(2))
    options: dict[Span, dict[tuple[Span, str], Floats]] = defaultdict(dict)
    for choose, first in plan.first_offer.items():
        for index, offer in enumerate(choose.offers):
            choices[choose.site] += by_menu[first] if index == 0 else 0.0
            key = offer.site or choose.site, label_of(offer)
            options[choose.site][key] = options[choose.site].get(key, 0.0) + by_offer[first + index]

    worths = [_worth(site, sums, options[site]) for site, sums in choices.items() if sums[0] > 0]
    return sorted(worths, key=lambda worth: -worth.met * worth.stake)


def _worth(site: Span, sums: Floats, options: dict[tuple[Span, str], Floats]) -> ChoiceWorth:
    met, gaps = sums.tolist()
    worths = (
        OptionWorth(label, Place.of(place), float(offered), float(picked), float(wins / offered))
        for (place, label), (offered, picked, wins) in options.items()
        if offered > 0
    )
    return ChoiceWorth(Place.of(site), met, gaps / met, tuple(worths))
