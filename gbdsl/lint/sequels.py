"""A sequel is judged as one long game: the reader starts afresh, or plays the first book first.

So it starts only with what the first book can really hand on. A playthrough of the long game is
then cut down to the sequel's own part, with what was handed on as its settings.
"""

from dataclasses import replace
from typing import Any

from gbdsl.analysis.execute.playthrough import (
    Chanced,
    Entered,
    Follower,
    Picked,
    Playthrough,
    Rolled,
)
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.prove.traps import dice_of
from gbdsl.check.model import Model
from gbdsl.diagnostics import Span
from gbdsl.lint.rewriting import with_parts
from gbdsl.program import core, lower, settings_for
from gbdsl.runtime.values import write_value

# No author's name starts with a colon.
EARLIER = ":earlier:"
START = ":start"
OPENING = ":opening"
# Where everything of the first book is said to stand. Its faults are not this book's.
ELSEWHERE = Span.of_file(EARLIER)


class Series:
    """`program` is the long game. The sequel's own stages and rules are the very same objects."""

    program: core.Program

    def __init__(self, model: Model, sequel: core.Program) -> None:
        assert model.prequel and sequel.prequel
        self.sequel, self.prequel = sequel, sequel.prequel
        first = lower(model.prequel)
        self.first = first = Series(model.prequel, first).program if first.prequel else first
        self.first_options = settings_for(first).options
        self.has_played = core.Variable(f"{EARLIER}played", "shared", "truth", 0, 1)
        names = {each.name: each for each in first.variables}
        self.carried = {name: names[name] for name in self.prequel.carried if name in names}
        # The first book's variables get names of their own, so that `--set` passes them by.
        self.homes = {each: replace(each, name=EARLIER + each.name) for each in first.variables}
        self.homes[first.turn] = sequel.turn

        site, pick = ELSEWHERE, core.Variable("pick", "local")
        ways = core.Choose(pick, tuple(core.Offer((), core.Constant(1)) for _ in range(2)), site)
        afresh = core.If(((core.Unary("not", core.Read(pick)), (core.GoTo(OPENING),)),))
        played = core.Assign(core.Read(self.has_played), core.Constant(1))
        start: core.Block = (
            ways,
            afresh,
            played,
            *self._earlier((*first.setup.body, core.GoTo(first.start))),
        )
        opening: core.Block = (*self._handed_on(sequel.setup.body), core.GoTo(sequel.start))
        first_turn = core.Assign(core.Read(sequel.turn), core.Constant(1, "player"))
        self.program = replace(
            sequel,
            seats=max(first.seats, sequel.seats),
            variables=tuple(
                dict.fromkeys([*sequel.variables, *self.homes.values(), self.has_played])
            ),
            setup=replace(sequel.setup, body=(first_turn,)),
            start=START,
            stages={
                **sequel.stages,
                START: core.Routine(START, (), start, site),
                OPENING: core.Routine(OPENING, (), opening, site),
                **self._earlier_routines(first.stages),
            },
            rules={**sequel.rules, **self._earlier_routines(first.rules)},
            prequel=None,
        )

    def own_part(self, plan: Plan, whole: Playthrough) -> tuple[Playthrough, dict[str, str]]:
        """The playthrough from the sequel's set-up on, and the settings that it starts with."""
        cut = whole.steps.index(Entered(OPENING)) + 1
        earlier = whole.steps[:cut]
        outcomes: list[int] = []
        for step in earlier:
            if isinstance(step, Rolled):
                outcomes += step.results
            elif isinstance(step, Chanced):
                outcomes.append(int(step.hit))
            elif isinstance(step, Picked):
                outcomes.append(step.statement.offers.index(step.offer))
        follower = Follower(plan, outcomes, is_trail=False, goal=OPENING)
        follower.follow(plan.flat.blocks[0])

        settings = {}
        if follower.slots[plan.flat.variables[self.has_played]]:
            settings[self.prequel.flag] = "true"
            for name, variable in self.carried.items():
                seats = (
                    min(self.first.seats, self.sequel.seats) if variable.scope == "player" else 1
                )
                for seat in range(seats):
                    held = follower.slots[plan.flat.variables[self.homes[variable]] + seat]
                    owner = f"p{seat + 1}." if seats > 1 else ""
                    if variable.kind != "named" or self.first.values[held] in self.sequel.values:
                        settings[owner + name] = write_value(variable.kind, self.first.values, held)
        dice = sum(map(dice_of, earlier))
        picks = sum(isinstance(step, Picked) for step in earlier)
        return Playthrough(whole.steps[cut:], whole.dice[dice:], whole.picks[picks:]), settings

    def _earlier_routines(self, routines: dict[str, core.Routine]) -> dict[str, core.Routine]:
        return {
            EARLIER + name: replace(self._earlier(each), name=EARLIER + name, resumes=None)
            for name, each in routines.items()
        }

    def _earlier(self, part: Any, _field: str = "") -> Any:
        """A part of the first book, as a part of the long game."""
        if isinstance(part, Span):
            return ELSEWHERE
        if isinstance(part, core.Variable):
            return self.homes.get(part, part)
        if isinstance(part, core.Option):
            return core.Constant(self.first_options[part.name])
        if isinstance(part, core.Preset):
            return core.Constant(0)
        if isinstance(part, core.End):
            is_continued = part.ending in self.prequel.endings
            return (
                core.GoTo(OPENING)
                if is_continued
                else core.End(EARLIER, core.Constant(0), ELSEWHERE)
            )

        part = with_parts(part, self._earlier)
        if isinstance(part, core.GoTo | core.Visited):
            return replace(part, stage=EARLIER + part.stage)
        if isinstance(part, core.Call):
            return replace(part, routine=EARLIER + part.routine)
        return replace(part, site=None) if isinstance(part, core.Row | core.Offer) else part

    def _handed_on(self, part: Any, _field: str = "") -> Any:
        """A part of the sequel's set-up, reading from the first book what `--set` would give."""
        if not isinstance(part, core.Preset):
            return with_parts(part, self._handed_on)
        has_played = core.Read(self.has_played)
        if part.variable.name == self.prequel.flag:
            return has_played
        theirs = self.carried.get(part.variable.name)
        if theirs is None or (
            isinstance(part.seat, core.Constant) and part.seat.value > self.first.seats
        ):
            return part

        held: core.Expr = core.Read(self.homes[theirs], part.seat)
        if theirs.kind != "named":
            return has_played if part.ask == "given" else held
        # Named values go by their names. One that this book lacks is not handed on.
        answer: core.Expr = core.Constant(0)
        for number, name in enumerate(self.first.values):
            if name in self.sequel.values:
                ours = (
                    has_played
                    if part.ask == "given"
                    else core.Constant(self.sequel.values.index(name))
                )
                answer = core.Either(core.Binary("==", held, core.Constant(number)), ours, answer)
        return answer
