"""The checks that follow the game's states, run in order and joined into one report."""

from collections import defaultdict
from dataclasses import replace

from gbdsl.analysis.results import Progress
from gbdsl.analysis.search.goals import Verdict
from gbdsl.check.model import Model
from gbdsl.diagnostics import Diagnostic, in_order
from gbdsl.diagnostics.phrases import counted
from gbdsl.lint.case import Case, options_of
from gbdsl.lint.drafts import draft_of
from gbdsl.lint.expectations import Expectations
from gbdsl.lint.faults import Faults
from gbdsl.lint.report import Report
from gbdsl.lint.unseen import Unseen
from gbdsl.lint.untested import never_tested
from gbdsl.program import lower

MOST_ALIKE = 3


def check_states(
    model: Model, max_states: int, progress: Progress | None = None, lists: bool = True
) -> Report:
    program = lower(model) if model.sound else draft_of(model)
    if program is None:
        return Report(tuple(model.diagnostics))

    case = Case(model, program, options_of(model), max_states, progress, lists)
    faults, unseen, expectations = Faults(case), Unseen(case), Expectations(case)
    case.inquiry.ask([*unseen.questions(), *faults.questions(), *expectations.questions()])

    found = [*faults.diagnostics(), *unseen.diagnostics(), *expectations.diagnostics()]
    found += never_tested(model)
    return Report(
        tuple(_with_few_notes(in_order(found))),
        proved=case.tally[Verdict.PROVED],
        shown=case.tally[Verdict.SHOWN],
        undecided=case.tally[Verdict.UNDECIDED],
    )


def _with_few_notes(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """The same doubt at many places is told once, with the first few of them."""
    alike: dict[str, list[Diagnostic]] = defaultdict(list)
    for each in diagnostics:
        if each.code == "undecided":
            alike[each.message + (each.hint or "")].append(each)

    notes = []
    for same in alike.values():
        if len(same) > MOST_ALIKE:
            others = same[1:]
            message = f"{same[0].message} The same goes for {counted(len(others), 'more place')}."
            related = tuple((each.span, "here too") for each in others[:MOST_ALIKE])
            same = [replace(same[0], message=message, related=related)]
        notes += same
    return in_order([*notes, *(each for each in diagnostics if each.code != "undecided")])
