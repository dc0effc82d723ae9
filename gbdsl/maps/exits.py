"""Every way out of each stage, with the rolls, choices and conditions that lead to it.

Where play can go is `check/ways.py`'s to say. This adds the words for the arrows.
"""

from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from typing import Literal, NamedTuple, assert_never

from gbdsl.check.model import Model
from gbdsl.check.ways import LOOPS, Way, Ways
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

# More ways than this from one stage or rule to one place could not be read on an arrow anyway.
MOST_ROUTES = 40
LONGEST_ROUTE = 3

Results = tuple[tuple[int | None, int | None] | str, ...]


class Step(NamedTuple):
    """A fork on the way, and which of its branches lead on."""

    kind: Literal["roll", "choice", "condition", "otherwise", "rule", "visit"]
    heading: str
    # A table's results, or words. An option's conditions stand on a second line.
    branches: Results


class Target(NamedTuple):
    kind: Literal["stage", "back", "win", "lose", "end"]
    name: str


Route = tuple[Step, ...]
Routine = decl.Stage | decl.Rule | decl.When | decl.Anytime

OTHERWISE = Step("otherwise", "", ("otherwise",))
VISIT = Step("visit", "", ("visit",))


@dataclass
class Exits:
    routes: dict[Target, list[Route]] = field(default_factory=dict)
    # How play gets past the last line or to a `return`; None if it never does.
    onward: Route | None = None

    def add(self, target: Target, route: Route) -> None:
        routes = self.routes.setdefault(target, [])
        if len(routes) < MOST_ROUTES and route not in routes:
            routes.append(route)


class ExitFinder:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.ways = Ways(model)
        # Each rule is followed once, after all that it calls, however often it is used.
        rules = {id(rule): rule for called in model.calls.values() for rule in called}
        calls = {key: [id(rule) for rule in model.calls.get(key, [])] for key in rules}
        self.of_rules: dict[int, Exits] = {}
        for key in TopologicalSorter(calls).static_order():
            self.of_rules[key] = self.exits_of(rules[key])

    def exits_of(self, routine: Routine) -> Exits:
        follower = _Follower(self)
        onward = follower.block(self.model.body_of(routine), ())
        if follower.returns:
            onward = ()
        if onward is not None:
            follower.exits.onward = follower.block(self.model.after(routine), onward)
        return follower.exits


class _Follower:
    """Each method takes the route so far, and gives the route on which play goes on, if any."""

    def __init__(self, finder: ExitFinder) -> None:
        self.finder = finder
        self.model = finder.model
        self.exits = Exits()
        self.jumps = 0
        self.returns = False

    def leave(self, target: Target, route: Route) -> None:
        self.jumps += 1
        self.exits.add(target, route)

    def block(self, body: nodes.Block, route: Route) -> Route | None:
        for statement in body:
            for rule in self.finder.ways.asked_by(statement):
                self.call(rule, route)
            onward = self.statement(statement, route)
            if onward is None:
                return None
            route = onward
        return route

    def statement(self, statement: nodes.Statement, route: Route) -> Route | None:
        ways = [way for way in self.finder.ways.of(statement) if way.taken]
        steps = [_step(self.model, statement, way) for way in ways]
        jumps = self.jumps
        ends = [
            self.way(way, _then(route, step) if step else route)
            for way, step in zip(ways, steps, strict=True)
        ]
        if isinstance(statement, LOOPS):
            return None if self.finder.ways.leaves((statement,)) else route

        going_on = [step for step, end in zip(steps, ends, strict=True) if end is not None]
        if not going_on:
            return None
        if steps == [None]:
            return ends[0]
        told = [step for step in going_on if step]
        if len(going_on) == len(ways) or self.jumps == jumps or not told:
            return route
        if told[0].kind in ("condition", "otherwise"):
            return _then(route, told[0] if len(told) == 1 else OTHERWISE)
        branches = tuple(branch for step in told for branch in step.branches)
        return _then(route, told[0]._replace(branches=branches))

    def way(self, way: Way, route: Route) -> Route | None:
        onward = self.call(way.rule, route) if way.rule else self.block(way.body, route)
        if onward is None:
            return None
        match way.then:
            case "on" | "again":
                return onward
            case "visit":
                self.exits.add(Target("stage", way.stage), _then(onward, VISIT))
                return onward
            case "stage":
                self.leave(Target("stage", way.stage), onward)
            case "back":
                self.leave(Target("back", "again"), onward)
            case "end":
                assert isinstance(way.node, nodes.Ending)
                self.leave(Target(way.node.outcome, way.node.name.key), onward)
            case "return":
                self.returns = True
            case "stop" | "reroll" | "fault":
                pass
            case _:
                assert_never(way.then)
        return None

    def call(self, rule: decl.Rule, route: Route) -> Route | None:
        called = self.finder.of_rules[id(rule)]
        inside = route
        if rule.word == "rule":
            inside = _then(route, Step("rule", "", (self.model.label(rule),)))

        for target, ways in called.routes.items():
            # The many ways to lose a fight are best told by the fight's name alone.
            winding = rule.word == "rule" and len(ways) > 1 and max(map(len, ways)) > 1
            for way in [()] if winding else ways:
                self.leave(target, _then(inside, *way))
        if called.onward is None:
            return None
        return route if rule.word == "rule" else _then(route, *called.onward)


def _step(model: Model, it: nodes.Statement, way: Way) -> Step | None:
    """What an arrow says of one way through a statement. Most statements have nothing to say."""
    part = way.node
    if isinstance(it, nodes.Contest):
        # A tie that is rolled again is no outcome.
        is_rerolled = [type(line) for line in it.tie] == [nodes.Reroll]
        outcome = "a tie" if way.otherwise else "a winner"
        return None if is_rerolled else Step("roll", it.roll.span.text, (outcome,))
    if isinstance(it, nodes.Riddle):
        answers = " or ".join(map(str, part.words)) if isinstance(part, nodes.Answer) else ""
        return Step("choice", "", (f"the answer {answers}" if answers else "a wrong answer",))
    if isinstance(it, nodes.Roll) and isinstance(part, nodes.Row):
        return Step("roll", it.value.span.text, _results(part))
    if isinstance(it, nodes.Draw) and isinstance(part, nodes.Card):
        card = part.text.plain if part.text else "a card"
        return Step("roll", f"draw from {it.deck.written}", (card,))
    if isinstance(part, nodes.Option):
        return Step("choice", "", (f"{part.label.plain}\n{_terms(part)}".rstrip(),))

    condition = _condition(part)
    if way.otherwise and (condition or isinstance(it, nodes.If)):
        return OTHERWISE
    return Step("condition", "", (condition,)) if condition else None


def _condition(part: object) -> str:
    if isinstance(part, nodes.Branch):
        return f"if {part.condition.span.text}"
    if isinstance(part, nodes.Chance):
        return f"chance {part.odds.span.text}"
    if isinstance(part, nodes.Attempt):
        enough = part.needed.span.text if part.needed else "1"
        return f"{enough} of {part.tries.span.text} tries at {part.odds.span.text}"
    return f"turn to {part.number.span.text}" if isinstance(part, nodes.TurnTo) else ""


def _terms(option: nodes.Option) -> str:
    """When the option is on offer, in the author's own words."""
    terms = [word for word, holds in [("hidden", option.hidden), ("once", option.once)] if holds]
    if option.cooldown:
        terms.append(f"cooldown {option.cooldown.span.text}")
    if option.condition:
        terms.append(f"if {option.condition.span.text}")
    return f"[{', '.join(terms)}]" if terms else ""


def _results(row: nodes.Row) -> Results:
    return tuple(
        (key.low, key.high) if isinstance(key, nodes.Range) else key.written for key in row.keys
    ) or ("else",)


def _then(route: Route, *steps: Step) -> Route:
    """An "otherwise" is worth saying only at the end. A long route loses its conditions first."""
    for step in steps:
        if route and route[-1] == OTHERWISE:
            route = route[:-1]
        route = (*route, step)
        if len(route) > LONGEST_ROUTE:
            kinds = [each.kind for each in route[:-1]]
            dropped = kinds.index("condition") if "condition" in kinds else len(kinds) - 1
            route = route[:dropped] + route[dropped + 1 :]
    return route
