"""The few words on an arrow."""

import textwrap
from collections.abc import Sequence

from gbdsl.maps.exits import LONGEST_ROUTE, OTHERWISE, Route, Step

WIDEST_LINE = 24
LONGEST_STEP = 64
MOST_WAYS = 3


def caption(routes: Sequence[Route]) -> list[str]:
    """Lines that name each way along one arrow."""
    ways = list(dict.fromkeys(filter(None, map(_worth_saying, routes))))
    if (OTHERWISE,) in ways:
        # Whether those conditions hold or not, play comes this way.
        ways = [way for way in ways if any(step.kind != "condition" for step in way)]
    for place in range(LONGEST_ROUTE):
        ways = _rolls_merged(ways, place)
    ways = list(dict.fromkeys((*way[:-1], last) for way in ways for last in _apart(way[-1])))

    shown = ways if len(ways) <= MOST_WAYS else ways[: MOST_WAYS - 1]
    lines = []
    for number, way in enumerate(shown):
        first, *rest = map(_words, way)
        steps = [f"or {first}" if number else first, *(f"› {words}" for words in rest)]
        if len(" ".join(steps)) <= WIDEST_LINE:
            steps = [" ".join(steps)]
        lines += [line for part in "\n".join(steps).split("\n") for line in wrapped(part)]
    if len(shown) < len(ways):
        lines.append("or other ways")
    return lines


def _rolls_merged(routes: Sequence[Route], place: int) -> list[Route]:
    """Routes that differ only in the result of one roll are said once, as in `d6: 1–2, 5`."""
    merged: dict[object, Route] = {}
    for route in routes:
        if place >= len(route) or route[place].kind != "roll":
            merged[route] = route
            continue
        before, roll, after = route[:place], route[place], route[place + 1 :]
        key = (before, roll.heading, after)
        earlier = merged[key][place].branches if key in merged else ()
        merged[key] = (*before, roll._replace(branches=(*earlier, *roll.branches)), *after)
    return list(merged.values())


def wrapped(text: str, width: int = WIDEST_LINE) -> list[str]:
    return textwrap.wrap(text, width, break_on_hyphens=False)


def shortened(text: str, longest: int = LONGEST_STEP) -> str:
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def printable(text: str) -> str:
    """XML forbids some characters. The two joiners stay, since some scripts are spelt with them."""
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in text)


def _worth_saying(route: Route) -> Route:
    """A rule's name stands for the conditions inside it, which mean little out of their place."""
    rules = [number for number, step in enumerate(route) if step.kind == "rule"]
    if not rules:
        return route
    outside, inside = route[: rules[0] + 1], route[rules[0] + 1 :]
    return outside + tuple(step for step in inside if step.kind in ("roll", "choice"))


def _apart(step: Step) -> list[Step]:
    if step.kind == "roll":
        return [step]
    return [step._replace(branches=(branch,)) for branch in dict.fromkeys(step.branches)]


def _words(step: Step) -> str:
    named = [branch for branch in dict.fromkeys(step.branches) if isinstance(branch, str)]
    if step.kind != "roll":
        return "\n".join(map(shortened, " / ".join(named).split("\n")))

    ranges = _joined([branch for branch in step.branches if not isinstance(branch, str)])
    results = ", ".join([_range(low, high) for low, high in ranges] + named)
    return f"{shortened(step.heading, WIDEST_LINE)}: {shortened(results)}"


def _joined(ranges: list[tuple[int | None, int | None]]) -> list[tuple[int | None, int | None]]:
    joined: list[tuple[int | None, int | None]] = []
    for low, high in sorted(set(ranges), key=lambda ends: (ends[0] is not None, ends[0])):
        if not joined:
            joined.append((low, high))
            continue
        start, reach = joined[-1]
        if reach is not None and low is not None and low > reach + 1:
            joined.append((low, high))
        else:
            joined[-1] = (start, None if reach is None or high is None else max(reach, high))
    return joined


def _range(low: int | None, high: int | None) -> str:
    if low is None:
        return "any" if high is None else f"{high} or less"
    if high is None:
        return f"{low}+"
    if low == high:
        return str(low)
    return f"{low} to {high}" if low < 0 else f"{low}–{high}"
