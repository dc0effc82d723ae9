"""What play never gets to: stages, options, rows, endings, and a win."""

from collections.abc import Iterator
from functools import cached_property

from gbdsl.analysis.prove.inquiry import Inquiry
from gbdsl.analysis.search.goals import Question, Verdict
from gbdsl.check.graph import unreachable
from gbdsl.diagnostics import Diagnostic, Span, warning
from gbdsl.lint.case import Case, undecided
from gbdsl.lint.drafts import leading_anywhere
from gbdsl.lint.survey import Picking, Place, Subject, Survey, arrival_at
from gbdsl.lint.switches import with_any_switches
from gbdsl.program import core

# A static finding on the same line has told of it already.
TOLD_BY = {
    "stage": ("unreachable-stage",),
    "option": ("never-offered",),
    "row": ("impossible-row", "range-overlap"),
    "ending": ("unreachable-line",),
    "win": (),
}
# The share of the budget for asking the same again with other options.
SWITCHED_SHARE = 0.25


class Unseen:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.model = case.model
        self.inquiry = case.inquiry
        self.static = {(each.code, each.span.source) for each in self.model.diagnostics}
        self.subjects = [each for each in case.survey.subjects.values() if self._is_own(each)]
        self._arrivals: dict[core.Choose | core.Table, bool] = {}
        self._entered: dict[core.Routine, bool] = {}

    def questions(self) -> list[Question]:
        """Options and rows come first: once they are ruled out, all that lies behind them is."""
        order = list(TOLD_BY)
        subjects = sorted(self.subjects, key=lambda each: order.index(each.kind) not in (1, 2))
        return [each.question for each in subjects]

    def diagnostics(self) -> Iterator[Diagnostic]:
        never = []
        for subject in self.subjects:
            verdict = self.case.judge(subject.question)
            if verdict is Verdict.SHOWN or self._is_told(subject):
                continue
            if verdict is Verdict.PROVED and (subject.kind == "stage" or self._is_first(subject)):
                never.append(subject)
            elif verdict is Verdict.UNDECIDED and self._is_first(subject):
                yield undecided(self._span_of(subject), _question_of(subject))
        yield from map(self._warning, self._whatever_the_switches(never))

    def _is_own(self, subject: Subject) -> bool:
        """A library, or a game that is extended, may hold more than this game uses."""
        if not self.model.sound and not subject.holders:
            return False
        if subject.kind == "win":
            return bool(self._wins)
        source = self.model.source
        spans = subject.sites or [self._span_of(subject)]
        return any(each.file not in source.borrowed | source.inherited for each in spans)

    def _is_told(self, subject: Subject) -> bool:
        if subject.kind == "win":
            return any(each.subject == "winnable" for each in self.model.expectations)
        line = self._span_of(subject).source
        return any((code, line) in self.static for code in TOLD_BY[subject.kind])

    def _is_first(self, subject: Subject) -> bool:
        """False if it lies within something else that play is not seen to get to."""
        if subject.holders:
            return any(map(self._is_met, subject.holders))
        return subject.kind == "win" or any(map(self._is_open, subject.places))

    def _is_met(self, holder: core.Choose | core.Table) -> bool:
        if holder not in self._arrivals:
            self._arrivals[holder] = self.inquiry.verdict(arrival_at(holder)) is Verdict.SHOWN
        return self._arrivals[holder]

    def _is_open(self, place: Place) -> bool:
        parts = [each.offer if isinstance(each, Picking) else each for each in place.guards]
        goals = [each for each in parts if isinstance(each, core.Offer | core.Row)]
        return all(goal in self.inquiry.shown for goal in goals) and self._is_entered(place.routine)

    def _is_entered(self, routine: core.Routine) -> bool:
        survey = self.case.survey
        if routine not in self._entered:
            self._entered[routine] = (
                routine.name in self.inquiry.shown
                if survey.is_stage(routine)
                else any(map(self._is_open, survey.calls[routine.name]))
            )
        return self._entered[routine]

    def _whatever_the_switches(self, never: list[Subject]) -> list[Subject]:
        """Leaves out what an option may have switched off, or a missing stage may lead to."""
        case = self.case
        if not never:
            return never
        asked = self.inquiry.program
        program = asked if self.model.sound else leading_anywhere(self.model, asked)
        program = with_any_switches(program, case.settings) or program
        if program is asked:
            return never

        budget = int(self.inquiry.max_states * SWITCHED_SHARE) + 1
        inquiry = Inquiry(program, case.settings, self.inquiry.start, budget, self.inquiry.progress)
        subjects = Survey(program).subjects
        questions = [subjects[each.kind, each.key].question for each in never]
        inquiry.ask(questions)
        pairs = zip(never, questions, strict=True)
        return [each for each, question in pairs if inquiry.verdict(question) is Verdict.PROVED]

    def _warning(self, subject: Subject) -> Diagnostic:
        reasons, span = self.case.reasons, self._span_of(subject)
        if subject.kind == "stage":
            stage = self.model.stages[str(subject.key)]
            found = unreachable(stage, reasons.for_stage_or_ending(subject))
            return warning(found.code, span, found.message, "Open a way to it, or remove it.")
        if subject.kind == "option":
            message = f"This option is never offered: {reasons.for_option(subject)}."
            hint = "Let play meet its condition beforehand, change the condition, or remove it."
            return warning("never-offered", span, message, hint)
        if subject.kind == "row":
            message = "This row never comes up: play never gets here with a result that it covers."
            hint = "Change the roll or the row's numbers, or remove the row."
            return warning("impossible-row", span, message, hint)
        if subject.kind == "ending":
            message = f"No game ends in `{subject.key}`: {reasons.for_stage_or_ending(subject)}."
            return warning("unreachable-ending", span, message, "Open a way to it, or remove it.")

        message = "No one can win this game: play never gets to a `win`."
        related = tuple((each, "play never gets here") for each in self._wins[:2])
        return warning("unwinnable", span, message, "Open a way to a `win`.", related=related)

    def _span_of(self, subject: Subject) -> Span:
        if isinstance(subject.key, Span):
            return subject.key
        if subject.kind == "stage":
            return self.model.stages[subject.key].name.span
        sites = zip(subject.sites, subject.places, strict=True)
        open_sites = [site for site, place in sites if self._is_open(place)]
        return (open_sites or subject.sites or [self.model.span])[0]

    @cached_property
    def _wins(self) -> list[Span]:
        lowered = {site for each in self.case.survey.subjects.values() for site in each.sites}
        endings = [each for endings in self.model.endings.values() for each in endings]
        return [each.span for each in endings if each.outcome == "win" and each.span in lowered]


def _question_of(subject: Subject) -> str:
    return {
        "stage": "play can reach this stage",
        "option": "this option is ever offered",
        "row": "this row ever comes up",
        "ending": f"a game can end in `{subject.key}`",
        "win": "anyone can win",
    }[subject.kind]
