"""Why play never gets to something, in the author's own names. Each reason is a proved fact."""

from collections.abc import Iterator

from gbdsl.analysis.prove.inquiry import Inquiry
from gbdsl.analysis.refusals import label_of
from gbdsl.analysis.search.goals import Goal, Question, Verdict
from gbdsl.check.model import Model
from gbdsl.diagnostics.phrases import listed
from gbdsl.intervals import MIRRORED, OPERATIONS, OPPOSITES
from gbdsl.lint.survey import Picking, Place, Subject, Survey
from gbdsl.program import core
from gbdsl.runtime.values import write_value


class Reasons:
    def __init__(self, model: Model, survey: Survey, inquiry: Inquiry) -> None:
        self.model = model
        self.survey = survey
        self.inquiry = inquiry

    def is_never(self, *goals: Goal) -> bool:
        return self.inquiry.verdict(frozenset(goals)) is Verdict.PROVED

    def for_option(self, subject: Subject) -> str:
        """A reason counts only if it holds for each copy of the option."""
        reasons = {
            self._against_offer(picking)
            for _, guards in subject.places
            if isinstance(picking := guards[-1], Picking)
        }
        reason = reasons.pop() if len(reasons) == 1 else None
        return reason or "its condition never holds when play gets here"

    def for_stage_or_ending(self, subject: Subject) -> str:
        places = [
            place
            for place in subject.places
            if subject.key not in (place.routine.name, place.routine.resumes)
        ]
        if subject.kind == "ending":
            places = subject.places
        if not places:
            return "nothing leads to it"

        sources = {place: self.survey.stages_using(place.routine) for place in places}
        open_ways = [place for place in places if not self.is_never(*sources[place])]
        if not open_ways:
            names = self.stage_names([name for each in sources.values() for name in each])
            verb = "it is entered only from" if subject.kind == "stage" else "it lies only in"
            return (
                f"{verb} {names}, which play never reaches either"
                if names
                else "nothing leads to it"
            )

        reasons = [self._against_way(place) for place in open_ways]
        return listed(list(dict.fromkeys(reasons)), most=2)

    def questions_about(self, subject: Subject) -> list[Question]:
        """The answers that `for_stage_or_ending` can use."""
        goals: list[Goal] = []
        for routine, guards in subject.places:
            goals += self.survey.stages_using(routine)
            goals += [each.offer for each in guards if isinstance(each, Picking)]
            goals += [each for each in guards if isinstance(each, core.Row)]
        return [frozenset([goal]) for goal in dict.fromkeys(goals)]

    def stage_names(self, keys: list[str]) -> str:
        written = dict.fromkeys(map(self.survey.written_stage, keys))
        names = [f"`{self.model.stages[key].name.written}`" for key in written]
        return listed(names, most=4)

    def _against_way(self, place: Place) -> str:
        routine = place.routine
        name = (
            self.stage_names([routine.name])
            if self.survey.is_stage(routine)
            else f"`{routine.site.text.partition(':')[0]}`"
        )
        for guard in place.guards:
            if isinstance(guard, Picking) and self.is_never(guard.offer):
                way = f'the option "{label_of(guard.offer)}" in {name} is never offered'
                return _because(way, self._against_offer(guard))
            if isinstance(guard, core.Row) and guard.site and self.is_never(guard):
                return f"the row on line {guard.site.line} of {name} never comes up"

        tests = [guard for guard in place.guards if not isinstance(guard, Picking | core.Row)]
        entry = routine.name if self.survey.is_stage(routine) else None
        parts = [part for test in tests for part in _parts_of(test)]
        fact = next(filter(None, (self._against(part, entry) for part in parts)), None)
        return _because(f"the way to it from {name} is never taken", fact)

    def _against_offer(self, picking: Picking) -> str | None:
        parts = list(_parts_of(picking.offer.condition))
        for part in parts:
            if fact := self._against(part, picking.choose):
                return fact

        # Whenever play stands at the choice, one of the parts fails.
        names = [self._name_of(part.variable) for part in parts if isinstance(part, core.Read)]
        if len(parts) > 1 and len(names) == len(parts) and all(names):
            return f"play never has {listed([str(name) for name in names])} together there"
        return None

    def _against(self, test: core.Expr, place: core.Choose | str | None) -> str | None:
        if isinstance(test, core.Visited) and self.is_never(test.stage):
            return f"play never reaches {self.stage_names([test.stage])}"
        if (compared := _as_comparison(test)) is None:
            return None
        variable, operator, number = compared
        if (name := self._name_of(variable)) is None:
            return None

        def can_hold(low: int, high: int) -> bool:
            tried = (low, high, min(max(number, low), high))
            return any(OPERATIONS[operator](each, number) for each in tried)

        if not can_hold(0, 0) and (fact := self._never_gained(variable, name)):
            return fact
        if place is None or (isinstance(place, str) and self._changes_in(variable, place)):
            return None
        held = self.inquiry.range_at(place, variable)
        if held is None or can_hold(*held):
            return None

        low, high = (write_value(variable.kind, self.survey.program.values, end) for end in held)
        if variable.kind == "truth" and self._is_carried(variable):
            return f"the player {'always' if held[0] else 'never'} has {name} there"
        if low == high:
            return f"{name} is always {low} there"
        if variable.kind not in ("number", "percent"):
            return None
        is_too_low = can_hold(held[1] + 1, max(number, held[1]) + 1)
        return f"{name} is never {f'more than {high}' if is_too_low else f'less than {low}'} there"

    def _never_gained(self, variable: core.Variable, name: str) -> str | None:
        """For what starts at nothing, and is added to only where play never gets."""
        prequel = self.survey.program.prequel
        given = [name for name, _ in self.inquiry.settings.presets]
        given += prequel.carried if prequel else ()
        if variable.kind not in ("truth", "number") or variable.name in given:
            return None
        gains = [
            routine
            for routine, assign in self.survey.assignments[variable]
            if not _is_nothing(assign.value, variable)
        ]
        stages = [stage for routine in gains for stage in self.survey.stages_using(routine)]
        if self.survey.program.setup in gains or not self.is_never(*stages):
            return None

        verb = "gained" if self._is_carried(variable) else "set"
        if not stages:
            return f"{name} is never {verb}"
        return f"{name} is {verb} only in {self.stage_names(stages)}"

    def _changes_in(self, variable: core.Variable, stage: str) -> bool:
        routines = {routine for routine, _ in self.survey.assignments[variable]}
        return any(stage in self.survey.stages_using(routine) for routine in routines)

    def _name_of(self, variable: core.Variable) -> str | None:
        declared = self.model.names.get(variable.name) if variable.scope != "local" else None
        return f"`{declared.name.written}`" if declared else None

    def _is_carried(self, variable: core.Variable) -> bool:
        return getattr(self.model.names[variable.name], "word", "") in ("item", "codeword")


def _because(fact: str, reason: str | None) -> str:
    return f"{fact}, as {reason}" if reason else fact


def _parts_of(test: core.Expr) -> Iterator[core.Expr]:
    if isinstance(test, core.Binary) and test.operator == "and":
        yield from _parts_of(test.left)
        yield from _parts_of(test.right)
    else:
        yield test


def _as_comparison(test: core.Expr) -> tuple[core.Variable, str, int] | None:
    match test:
        case core.Read(variable):
            return variable, "!=", 0
        case core.Unary("not", inner) if found := _as_comparison(inner):
            return found[0], OPPOSITES[found[1]], found[2]
        case core.Binary(operator, core.Read(variable), core.Constant(n)) if operator in MIRRORED:
            return variable, operator, n
        case core.Binary(operator, core.Constant(n), core.Read(variable)) if operator in MIRRORED:
            return variable, MIRRORED[operator], n
    return None


def _is_nothing(value: core.Expr, variable: core.Variable) -> bool:
    """Whether it is 0 while the variable is, and no starting value is given from outside."""
    match value:
        case core.Constant(number):
            return number == 0
        case core.Read(other):
            return other is variable
        case core.Either(core.Preset(other, _, "given"), _, otherwise) if other is variable:
            return _is_nothing(otherwise, variable)
        case core.Binary("max", core.Binary("-", left, core.Constant(less)), core.Constant(0)):
            return less >= 0 and _is_nothing(left, variable)
        case core.Binary("max" | "min", left, right):
            return _is_nothing(left, variable) and _is_nothing(right, variable)
    return False
