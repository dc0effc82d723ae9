"""What can go wrong in play: dead ends, empty menus, missing rows, play errors and traps.

The static checks can only suspect some of these. Each suspicion is dropped, shown, or left open.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from gbdsl.analysis.ir.blocks import Fault
from gbdsl.analysis.prove.traps import Trap
from gbdsl.analysis.search.goals import Question, Verdict
from gbdsl.check.graph import dead_end, traps
from gbdsl.check.model import Kind
from gbdsl.check.results import Results
from gbdsl.check.tables import gap
from gbdsl.diagnostics import Diagnostic, Span, error
from gbdsl.diagnostics.phrases import listed
from gbdsl.lint.case import Case, undecided
from gbdsl.lint.sequels import ELSEWHERE
from gbdsl.program import core
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

MOST_WAYS_OUT = 2
# The playthroughs of a long book's many faults add up to the square of its length. After this
# many steps, a fault that is certain without one gets none.
MOST_STEPS_TOLD = 70_000

# For each play error: what play may do, and what to do about it.
WORDS = {
    "dead-end": ("run off the end of this stage", ""),
    "no-choice": (
        "get here with no option on offer",
        "Add an option with no condition, or one for when the others are not offered.",
    ),
    "no-row": ("give {value} here, which has no row", "Add a row for it, or widen another."),
    "division-by-zero": (
        "divide by zero here",
        "Test for 0 first, or keep the divisor above it with `max(…, 1)`.",
    ),
    "overflow": ("make this number too large to hold", "Give the stat bounds, as in `in 0..100`."),
    "no-player": (
        "need a player here when there is nobody",
        "Give the role or `foe` to someone first, or test for `nobody`.",
    ),
    "no-stage": (
        "turn to {value} here, and no stage has that number",
        "Add that stage, or an `else:` for wrong numbers.",
    ),
    "too-many-dice": (
        "roll {value} dice here, and the limit is 1,000",
        "Cap the count with `min`.",
    ),
    "too-many-faces": (
        "roll a die with {value} sides here, and a die has from 1 to a million",
        "Keep the number of sides within that, with `min` and `max`.",
    ),
    "too-many-numbers": (
        "offer {value} numbers here, and the limit is 1,000",
        "Cap the range with `min`.",
    ),
    "too-many-turns": (
        "make this last for {value} turns, and the game cannot count so many",
        "Cap the number of turns with `min`.",
    ),
    "no-visit": (
        "get to this `go back` with no visit to go back from",
        "Come here only by `visit`, or leave by a jump.",
    ),
    "repeated-visit": (
        "make this visit again before it has gone back from it",
        "End each way on from the visited stage with `go back`, or jump there instead.",
    ),
}


def code_of(fault: Fault) -> str:
    return "range-gap" if fault.code == "no-row" else fault.code


class Faults:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.model = case.model
        self.inquiry = case.inquiry
        self.static = {(each.code, each.span): each for each in case.model.diagnostics}
        self._steps_told = 0

    def questions(self) -> list[Question]:
        return [frozenset([fault]) for fault in self.inquiry.faults if self._is_asked(fault)]

    def _is_asked(self, fault: Fault) -> bool:
        """Any counter overflows in the end."""
        return fault.site != ELSEWHERE and (fault in self.inquiry.shown or fault.code != "overflow")

    def diagnostics(self) -> Iterator[Diagnostic]:
        """In place of all the static ones."""
        settled = set()
        for fault in self.inquiry.faults:
            if self._is_asked(fault) and (found := self._told(fault)):
                settled.add((code_of(fault), fault.site))
                yield found

        for place, each in self.static.items():
            if each.certain and each.code != "trap" and place not in settled:
                yield each
        yield from self._traps()

    def _told(self, fault: Fault) -> Diagnostic | None:
        question = frozenset([fault])
        verdict = self.inquiry.verdict(question)
        static = self.static.get((code_of(fault), fault.site))
        certain = static if static and static.certain else None

        if verdict is Verdict.SHOWN:
            if certain and self._steps_told > MOST_STEPS_TOLD:
                self.case.tally[verdict] += 1
                return certain
            playthrough = self.inquiry.witness(question).playthrough()
            self._steps_told += len(playthrough.steps)
            if played := self.case.replayer.to_fault(playthrough, fault):
                self.case.tally[verdict] += 1
                return self.case.witnessed(certain or self._error(fault, static), played)
            verdict = Verdict.UNDECIDED

        self.case.tally[verdict] += 1
        if certain or verdict is Verdict.PROVED:
            return certain
        action = WORDS[fault.code][0].replace("{value}", "a number")
        return undecided(fault.site, f"play can {action.partition(', and')[0]}")

    def _error(self, fault: Fault, suspicion: Diagnostic | None) -> Diagnostic:
        written = self._written.get(fault.site)
        if isinstance(written, decl.Stage) and fault.code == "dead-end":
            loose_end = suspicion.related[0][0] if suspicion and suspicion.related else None
            return dead_end(written, loose_end)

        if isinstance(written, nodes.Ask) and fault.code == "no-choice":
            low, high = written.low.span.text, written.high.span.text
            message = f"Play can get here with no number to give: `{low}..{high}` is then empty."
            hint = f"Ask only `if {high} >= {low}`, or start the range lower."
            return error(fault.code, fault.site, message, hint)

        value = self.inquiry.shown[fault].value
        values = self.inquiry.shown.fault_values.get(fault, set()) | (
            {value} if value is not None else set()
        )
        if self._is_named(written, fault.site):
            keys = [self.case.program.values[number] for number in sorted(values)]
        else:
            keys = Results.of((number, number) for number in values).as_keys()
        if isinstance(written, nodes.Roll) and fault.code == "no-row":
            return gap(written, keys, certain=True)

        action, hint = WORDS[fault.code]
        if isinstance(written, decl.Grid) and fault.code == "no-row":
            action = "look up {value} in this grid, which has no row or column for that"
        message = f"Play can {action.replace('{value}', listed(keys, 'or', most=6))}."
        return error(code_of(fault), fault.site, message, hint)

    def _is_named(self, written: tree.Node | None, site: Span) -> bool:
        if isinstance(written, nodes.Roll):
            return self.model.type_of(written.value).kind is Kind.NAMED
        routines = [*self.case.program.stages.values(), *self.case.program.rules.values()]
        kinds = {
            each.kind
            for routine in routines
            for each in core.walk(routine.body)
            if isinstance(each, core.Table) and each.site == site
        }
        return kinds == {"named"}

    @cached_property
    def _written(self) -> dict[Span, tree.Node]:
        return {
            node.name.span if isinstance(node, decl.Stage) else node.span: node
            for node in tree.walk(*self.model.source.declarations)
            if isinstance(node, decl.Stage | decl.Grid | nodes.Roll | nodes.Ask)
        }

    def _traps(self) -> Iterator[Diagnostic]:
        found, unsure = self.inquiry.traps()
        doubts = [own for stages in unsure if (own := self._own(stages)) or not stages]
        told: set[Span] = set()
        for trap in found:
            faults = [each for each in self._trap_errors(trap) if each.span not in told]
            if not faults:
                continue
            if played := self.case.replayer.into_trap(trap):
                self.case.tally[Verdict.SHOWN] += 1
                told.update(each.span for each in faults)
                yield from (self.case.witnessed(each, played) for each in faults)
            else:
                doubts.append(self._own(trap.stages))
        if not told and not doubts:
            self.case.tally[Verdict.PROVED] += 1

        for stages in dict.fromkeys(doubts):
            if any(stages < other for other in doubts if stages):
                continue
            self.case.tally[Verdict.UNDECIDED] += 1
            keys = [key for key in self.model.stages if key in stages]
            spans = [self.model.stages[key].name.span for key in keys]
            place = " in this stage" if keys else ""
            if len(keys) > 1:
                place = f" in {self.case.reasons.stage_names(keys)}"
            yield undecided(
                spans[0] if spans else self.model.span, f"play can get stuck for ever{place}"
            )

        # With no way out written anywhere, a loop is a trap if play gets in and meets no error.
        in_doubt = {self.model.stages[key].name.span for stages in doubts for key in stages}
        for each in self.static.values():
            is_open = each.span not in told and (each.span in in_doubt or frozenset() in doubts)
            if each.code == "trap" and each.certain and is_open:
                yield each

    def _own(self, stages: frozenset[str]) -> frozenset[str]:
        """As the author knows them, and without those of an earlier book."""
        written = self.case.survey.written_stage
        return frozenset(written(name) for name in stages if name in self.case.program.stages)

    def _trap_errors(self, trap: Trap) -> list[Diagnostic]:
        own = self._own(trap.stages)
        keys = [key for key in self.model.stages if key in own]
        errors = traps(self.model, keys) if keys else []
        if not (exits := self._ways_out(keys)):
            return errors
        hint = "By then the test on the way out can never pass. Widen it, or add another way out."
        related = tuple((span, "never taken from there") for span in exits[:MOST_WAYS_OUT])
        return [replace(each, hint=hint, related=related) for each in errors]

    def _ways_out(self, keys: list[str]) -> list[Span]:
        """The endings and the jumps elsewhere, in these stages and in the rules that they use."""
        routines: list[decl.Stage | decl.Rule] = [self.model.stages[key] for key in keys]
        seen: set[int] = set()
        for routine in routines:
            called = {id(each): each for each in self.model.calls.get(id(routine), ())}
            routines += [each for number, each in called.items() if number not in seen]
            seen.update(called)
        return [
            node.span
            for node in tree.walk(*routines)
            if isinstance(node, nodes.Ending)
            or (isinstance(node, nodes.GoTo) and node.stage.key not in keys)
        ]
