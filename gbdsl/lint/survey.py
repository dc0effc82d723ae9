"""Where a program's stages, options, rows and endings stand, and what guards the way to each."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from gbdsl.analysis.ir.blocks import Fault
from gbdsl.analysis.search.goals import Goal, Question, Won
from gbdsl.diagnostics import Span
from gbdsl.program import core

Kind = Literal["option", "row", "stage", "ending", "win"]


class Picking(NamedTuple):
    choose: core.Choose
    offer: core.Offer


# What must hold, be picked or come up for play to get to a statement.
Guard = core.Expr | Picking | core.Row


class Place(NamedTuple):
    routine: core.Routine
    guards: tuple[Guard, ...]


@dataclass
class Subject:
    """One thing that the author wrote. In a rule it has a copy for each monster."""

    kind: Kind
    # A stage's or an ending's name, or else where it is written.
    key: str | Span
    goals: set[Goal] = field(default_factory=set)
    # Each copy of it; for a stage, each jump there. The last guard of an option or row is itself.
    places: list[Place] = field(default_factory=list)
    # Where each of an ending's places is written.
    sites: list[Span] = field(default_factory=list)
    # The choices or tables that it is part of.
    holders: list[core.Choose | core.Table] = field(default_factory=list)

    @property
    def question(self) -> Question:
        return frozenset(self.goals)


class Survey:
    def __init__(self, program: core.Program) -> None:
        self.program = program
        self.subjects: dict[tuple[Kind, str | Span], Subject] = {}
        self.calls: dict[str, list[Place]] = defaultdict(list)
        self.assignments: dict[core.Variable, list[tuple[core.Routine, core.Assign]]] = defaultdict(
            list
        )

        for routine in (program.setup, *program.stages.values(), *program.rules.values()):
            for statement, guards in _guarded(routine.body, (), {}):
                self._note(statement, Place(routine, guards))
        for name, stage in program.stages.items():
            if stage.resumes is None:
                self.subject("stage", name).goals.add(name)
        self.subject("win", "").goals.update(Won(seat + 1) for seat in range(program.seats))

    def subject(self, kind: Kind, key: str | Span) -> Subject:
        return self.subjects.setdefault((kind, key), Subject(kind, key))

    def is_stage(self, routine: core.Routine) -> bool:
        return self.program.stages.get(routine.name) is routine

    def written_stage(self, name: str) -> str:
        """What follows a `visit` is a stage of its own in the core, but not to the author."""
        return name and (self.program.stages[name].resumes or name)

    def stages_using(self, routine: core.Routine) -> list[str]:
        """The routine itself if it is a stage, or else all that call it, at any remove."""
        routines = {routine: None}
        waiting = [routine]
        for each in waiting:
            for caller, _ in () if self.is_stage(each) else self.calls[each.name]:
                if caller not in routines:
                    routines[caller] = None
                    waiting.append(caller)
        return [each.name for each in routines if self.is_stage(each)]

    def _note(self, statement: core.Statement, place: Place) -> None:
        if isinstance(statement, core.GoTo):
            if self.written_stage(statement.stage) == statement.stage:
                self.subject("stage", statement.stage).places.append(place)
        elif isinstance(statement, core.Call):
            self.calls[statement.routine].append(place)
        elif isinstance(statement, core.Assign) and statement.target.variable.scope != "local":
            self.assignments[statement.target.variable].append((place.routine, statement))
        elif isinstance(statement, core.End):
            subject = self.subject("ending", statement.ending)
            subject.goals.add(statement)
            subject.places.append(place)
            subject.sites.append(statement.site)
        # Each named value must have its row, whether or not play gives that value.
        elif isinstance(statement, core.Table) and statement.kind == "number":
            for row in statement.rows:
                self._part("row", row, statement, place, row)
        for choose in _choices_in(statement):
            # The numbers of a question are not options that the author wrote.
            for offer in choose.offers if choose.kind != "number" else ():
                self._part("option", offer, choose, place, Picking(choose, offer))

    def _part(
        self,
        kind: Kind,
        part: core.Offer | core.Row,
        holder: core.Choose | core.Table,
        place: Place,
        guard: Guard,
    ) -> None:
        if part.site is not None:
            subject = self.subject(kind, part.site)
            subject.goals.add(part)
            subject.holders.append(holder)
            subject.places.append(Place(place.routine, (*place.guards, guard)))


def arrival_at(holder: core.Choose | core.Table) -> Question:
    """Whether play ever gets to a choice or a table."""
    if isinstance(holder, core.Choose):
        return frozenset([*holder.offers, Fault("no-choice", holder.site)])
    return frozenset([*holder.rows, Fault("no-row", holder.site, True)])


def _choices_in(statement: core.Statement) -> list[core.Choose]:
    if isinstance(statement, core.ChooseSecretly):
        return [pick.choose for pick in statement.picks]
    return [statement] if isinstance(statement, core.Choose) else []


def _guarded(
    block: core.Block, guards: tuple[Guard, ...], choices: dict[core.Variable, core.Choose]
) -> Iterator[tuple[core.Statement, tuple[Guard, ...]]]:
    for statement in block:
        yield statement, guards
        choices.update((choose.result, choose) for choose in _choices_in(statement))
        if isinstance(statement, core.Loop):
            yield from _guarded(statement.body, guards, choices)
        elif isinstance(statement, core.Table):
            for row in statement.rows:
                yield from _guarded(row.body, (*guards, row), choices)
        elif isinstance(statement, core.If):
            for guard, body in _branches(statement, choices):
                yield from _guarded(body, (*guards, guard) if guard else guards, choices)


def _branches(
    statement: core.If, choices: dict[core.Variable, core.Choose]
) -> Iterator[tuple[Guard | None, core.Block]]:
    """The options of a choice are lowered to branches on the number of the offer that is picked."""
    choose = None
    for test, body in statement.branches:
        match test:
            case core.Binary("==" | "<=", core.Read(picked), core.Constant(at)) if (
                picked in choices
            ):
                choose = choices[picked]
                yield Picking(choose, choose.offers[at]), body
            case _:
                yield test, body

    if choose is not None:
        yield Picking(choose, choose.offers[-1]), statement.otherwise
    elif len(statement.branches) == 1:
        yield core.Unary("not", statement.branches[0][0]), statement.otherwise
    else:
        yield None, statement.otherwise
