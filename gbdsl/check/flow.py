"""Follow play through one stage or rule, without knowing any stat's value."""

from dataclasses import dataclass, field
from typing import TypeVar, assert_never

from gbdsl.check.tables import gap, missing_keys, results_of
from gbdsl.check.ways import LOOPS, MAYBE, NEVER, SURELY, WITH_OTHER_OPTIONS, Reach, Way, Ways
from gbdsl.diagnostics import Diagnostic, Span, error, warning
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

Key = TypeVar("Key")
Routine = decl.Stage | decl.Rule | decl.When | decl.Anytime


@dataclass(slots=True, eq=False, repr=False)
class Flow:
    """How surely each thing happens, once play has entered, here or in a rule that is used."""

    runs_off: Reach = NEVER
    returns: Reach = NEVER
    # By an ending or by a fault.
    is_over: Reach = NEVER
    jumps: dict[str, Reach] = field(default_factory=dict)
    visits: list[tuple[Reach, nodes.Visit]] = field(default_factory=list)
    # By `id`: each `go back`, and the `when` and `anytime` blocks that may run.
    backs: dict[int, Reach] = field(default_factory=dict)
    standing: dict[int, Reach] = field(default_factory=dict)
    # Only its own.
    calls: dict[int, Reach] = field(default_factory=dict)
    faults: list[tuple[Reach, Diagnostic]] = field(default_factory=list)
    # The last thing that play does before it runs off the end.
    loose_end: Span | None = None

    def include(self, other: "Flow", at: Reach) -> None:
        """Play may run `other`, and leave from there."""
        self.is_over = max(self.is_over, min(at, other.is_over))
        for stage, reach in other.jumps.items():
            raise_to(self.jumps, stage, min(at, reach))
        for mine, theirs in ((self.backs, other.backs), (self.standing, other.standing)):
            for key, reach in theirs.items():
                raise_to(mine, key, min(at, reach))


def raise_to(reaches: dict[Key, Reach], key: Key, reach: Reach) -> None:
    if reaches.setdefault(key, reach) < reach:
        reaches[key] = reach


class FlowTracer:
    """`flows` holds what has been traced so far, by id."""

    def __init__(self, ways: Ways, flows: dict[int, Flow]) -> None:
        self.model = ways.model
        self.ways = ways
        self.flows = flows
        self.flow = Flow()
        self.stops = NEVER
        self.has_standing = bool(self.model.whens or self.model.anytimes)
        self.misplaced = {
            each.span for each in self.model.diagnostics if each.code in ("misplaced", "recursion")
        }

    def trace(self, routine: Routine) -> Flow:
        flow = self.flow = self.flows[id(routine)] = Flow()
        flow.runs_off = self._block(self.model.body_of(routine), SURELY)
        if (after := self.model.after(routine)) and (ends := max(flow.runs_off, flow.returns)):
            through = self._block(after, ends)
            flow.runs_off, flow.returns = min(flow.runs_off, through), min(flow.returns, through)
        for excluded in self.model.not_during.get(id(routine), ()):
            flow.standing.pop(id(excluded), None)
        return flow

    def _block(self, body: nodes.Block, at: Reach) -> Reach:
        """How surely play gets through, given that it gets in."""
        through = SURELY
        for statement in body:
            if through is NEVER:
                message = "Play never gets to this line: it always leaves before."
                hint = "Move it above the jump or ending, or remove it."
                self._fault(at, warning("unreachable-line", statement.span, message, hint))
                break
            self.flow.loose_end = statement.span
            if not isinstance(statement, nodes.Prose):
                through = min(through, self._statement(statement, min(at, through)))
        return through

    def _statement(self, it: nodes.Statement, at: Reach) -> Reach:
        if self.misplaced and self._is_misplaced(it):
            return self._call(None, at)
        if self.model.has_answers:
            for rule in self.ways.asked_by(it):
                self._call(rule, min(at, MAYBE))
        undisturbed = SURELY
        if self.has_standing:
            undisturbed = self._standing(it, at)
            at = min(at, undisturbed)

        ways = self.ways.of(it)
        if len(ways) == 1 and ways[0].node is it and ways[0].taken is undisturbed is SURELY:
            # Most statements have one way through, and nothing more to check.
            return self._follow(ways[0], at)
        if isinstance(it, nodes.Choose):
            self._check_offers(it, ways, at)
        elif not ways:
            return self._call(None, at)

        if isinstance(it, LOOPS):
            outer, self.stops = self.stops, NEVER
            through = max(self._any_of(ways, at), self.stops)
            self.stops, self.flow.loose_end = outer, it.span
        else:
            through = self._any_of(ways, at)

        if isinstance(it, nodes.Roll) and self._has_gap(it, at):
            # What lies beyond is still judged, so that one run tells every fault.
            through = max(through, WITH_OTHER_OPTIONS)
        return min(through, undisturbed)

    def _is_misplaced(self, it: nodes.Statement) -> bool:
        draws_from_itself = isinstance(it, nodes.Draw) and it.deck.span in self.misplaced
        return draws_from_itself or it.span in self.misplaced

    def _standing(self, it: nodes.Statement, at: Reach) -> Reach:
        """How surely play goes on: a `when` may lead it elsewhere, unasked."""
        blocks = self.ways.standing(it)
        for block in blocks:
            raise_to(self.flow.standing, id(block), min(at, MAYBE))
        return MAYBE if blocks and isinstance(blocks[0], decl.When) else SURELY

    def _any_of(self, ways: list[Way], at: Reach) -> Reach:
        followed, loose_end = [], None
        for way in ways:
            if way.taken is NEVER:
                continue
            self.flow.loose_end = way.node.span
            through = self._follow(way, min(at, way.taken))
            followed.append((way.taken, through))
            if min(way.taken, through) >= MAYBE:
                loose_end = loose_end or self.flow.loose_end
        self.flow.loose_end = loose_end

        # If every way leads on, it does not matter which is taken.
        open_now = [through for taken, through in followed if taken >= MAYBE]
        if open_now and min(open_now) is SURELY:
            return SURELY
        return max(map(min, followed), default=NEVER)

    def _follow(self, way: Way, at: Reach) -> Reach:
        flow = self.flow
        through = SURELY
        if way.rule:
            through = self._call(way.rule, at)
        elif way.body:
            through = self._block(way.body, at)
        match way.then:
            case "on":
                return through
            case "stage":
                self._jump(way.stage, at)
            case "visit":
                return self._visit(way, at)
            case "back":
                raise_to(flow.backs, id(way.node), at)
            case "end" | "fault":
                flow.is_over = max(flow.is_over, at)
            case "return":
                flow.returns = max(flow.returns, at)
            case "stop":
                self.stops = max(self.stops, at)
            case "again" | "reroll":
                pass
            case _:
                assert_never(way.then)
        return NEVER

    def _check_offers(self, it: nodes.Choose, ways: list[Way], at: Reach) -> None:
        shown = NEVER
        for option, way in zip(it.options, ways, strict=False):
            shown = shown if option.hidden else max(shown, way.taken)
            if way.taken is NEVER:
                message = "This option is never offered: its condition cannot hold."
                hint = "Change the condition, or remove the option."
                self._fault(at, warning("never-offered", option.span, message, hint))

        if it.count:
            return
        if shown < MAYBE:
            hint = "Add an option with no condition."
            self._fault(at, error("no-choice", it.span, "No option is on offer here.", hint))
        elif shown < SURELY:
            # The menu may run empty, and that would be the fault, rather than a trap.
            self.flow.is_over = max(self.flow.is_over, min(at, MAYBE))

    def _has_gap(self, it: nodes.Roll, at: Reach) -> bool:
        model, supports = self.model, self.ways.supports
        if missing := missing_keys(model, it, supports):
            exact = results_of(model, supports, it).exact
            self._fault(at if exact else min(at, MAYBE), gap(it, missing, certain=True))
        return bool(missing)

    def _call(self, rule: decl.Rule | None, at: Reach) -> Reach:
        called = self.flows.get(id(rule))
        if called is None or called is self.flow:
            # A fault that has been told: anything might have followed.
            self.flow.is_over = max(self.flow.is_over, at)
            return WITH_OTHER_OPTIONS
        raise_to(self.flow.calls, id(rule), at)
        self.flow.include(called, at)
        return max(called.runs_off, called.returns)

    def _visit(self, way: Way, at: Reach) -> Reach:
        assert isinstance(way.node, nodes.Visit)
        if way.stage not in self.model.stages:
            self._jump(way.stage, at)
            return WITH_OTHER_OPTIONS
        self.flow.visits.append((at, way.node))
        return MAYBE

    def _jump(self, stage: str, at: Reach) -> None:
        if stage not in self.model.stages:
            self.flow.is_over = max(self.flow.is_over, at)
            stage, at = self.model.likely_stages.get(stage, ""), min(at, WITH_OTHER_OPTIONS)
        if stage:
            raise_to(self.flow.jumps, stage, at)

    def _fault(self, at: Reach, fault: Diagnostic) -> None:
        self.flow.faults.append((at, fault))
        if fault.severity == "error":
            self.flow.is_over = max(self.flow.is_over, at)
