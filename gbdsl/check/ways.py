"""Where play can go from a statement: the one account that checks, book and map all read."""

from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import Literal, NamedTuple, assert_never

from gbdsl.check.constants import constant
from gbdsl.check.dependencies import Dependencies
from gbdsl.check.model import Kind, Model
from gbdsl.check.support import Supports
from gbdsl.check.tables import ranges_of, results_of, uncovered
from gbdsl.runtime.values import PERCENT
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree


class Reach(IntEnum):
    NEVER = 0
    WITH_OTHER_OPTIONS = 1
    # If the conditions on the way can go that way.
    MAYBE = 2
    # By dice and choices alone.
    SURELY = 3


NEVER, WITH_OTHER_OPTIONS, MAYBE, SURELY = Reach

# `on` is the next line, `again` is the head of the same loop, and `fault` is a play error.
Then = Literal["on", "again", "stage", "visit", "back", "end", "return", "stop", "reroll", "fault"]


class Way(NamedTuple):
    """One way through a statement: play runs `body` or `rule`, if any, and `then` goes on."""

    taken: Reach
    # Its row, option, branch, card or answer; else the statement itself.
    node: tree.Node
    body: nodes.Block = ()
    then: Then = "on"
    rule: decl.Rule | None = None
    # Where `stage` and `visit` lead.
    stage: str = ""
    # Whether this is the way that is left when no other applies.
    otherwise: bool = False


# The statements that a `stop` within them leaves.
LOOPS = (nodes.Repeat, nodes.While, nodes.Each)


class Ways:
    def __init__(self, model: Model, supports: Supports | None = None) -> None:
        self.model = model
        self.supports = supports or Supports(model)
        self.dependencies = Dependencies(model)
        self._leaving: dict[int, bool] = {}

    def of(self, it: nodes.Statement) -> list[Way]:
        """Play takes one of these. For a rule that is not there, there is none."""
        model = self.model
        match it:
            case nodes.GoTo():
                return [Way(SURELY, it, (), "stage", None, it.stage.key)]
            case nodes.Assign() | nodes.Prose() | nodes.Say() | nodes.Picture():
                return [Way(SURELY, it)]
            case nodes.Choose():
                ways = [Way(self._offered(each), each, each.body) for each in it.options]
                return ways + self._skipping(it)
            case nodes.If():
                return self._branches(it)
            case nodes.Ending():
                return [Way(SURELY, it, then="end")]
            case nodes.Roll():
                return self._rows(it)
            case nodes.Chance() | nodes.Attempt():
                hit, miss = self._chance(it) if isinstance(it, nodes.Chance) else self._attempt(it)
                return [Way(hit, it, it.body), Way(miss, it, it.otherwise or (), otherwise=True)]
            case nodes.Do():
                return self._using(it, it.rule)
            case nodes.ChooseFrom():
                return self._using(it, it.menu) + self._skipping(it)
            case nodes.RollOn():
                tables = model.tables_of(it)
                picked = SURELY if len(tables) == 1 else MAYBE
                return [Way(picked, it, rule=table) for table in tables]
            case nodes.TurnTo():
                return self._sections(it)
            case nodes.Visit():
                return [Way(SURELY, it, then="visit", stage=it.stage.key)]
            case nodes.GoBack():
                return [Way(SURELY, it, then="back")]
            case nodes.Return():
                return [Way(SURELY, it, then="return")]
            case nodes.Stop():
                return [Way(SURELY, it, then="stop")]
            case nodes.Reroll():
                return [Way(SURELY, it, then="reroll")]
            case nodes.While():
                enters, skips = self.test(it.condition)
                return [Way(enters, it, it.body, "again"), Way(skips, it, otherwise=True)]
            case nodes.Repeat():
                enters, skips = self._is_positive(it.count)
                return [Way(enters, it, it.body), Way(skips, it, otherwise=True)]
            case nodes.Each():
                return [Way(MAYBE, it, it.body), Way(MAYBE, it, otherwise=True)]
            case nodes.As() | nodes.Worded() | nodes.EachPlayer() | nodes.With():
                return [Way(SURELY, it, it.body)]
            case nodes.Contest():
                return [Way(MAYBE, it, it.winner), Way(MAYBE, it, it.tie, otherwise=True)]
            case nodes.Riddle():
                ways = [Way(SURELY, answer, answer.body) for answer in it.answers]
                return [*ways, Way(SURELY, it, it.otherwise, otherwise=True)]
            case nodes.Draw():
                deck = model.symbol_at(it.deck)
                cards = deck.cards if isinstance(deck, decl.Deck) else ()
                # Which cards are left depends on those that were drawn before.
                return [
                    Way(min(MAYBE, self._is_positive(card.count)[0]), card, card.body)
                    for card in cards
                ]
            case (
                nodes.Swap()
                | nodes.Let()
                | nodes.LetSorted()
                | nodes.Gain()
                | nodes.Drop()
                | nodes.DropAny()
                | nodes.Give()
                | nodes.Pass()
                | nodes.KnockOut()
                | nodes.Modifier()
                | nodes.Reset()
                | nodes.Shuffle()
            ):
                return [Way(SURELY, it)]
            case _:
                assert_never(it)

    def asked_by(self, it: nodes.Statement) -> Iterator[decl.Rule]:
        """The rules that answer within its expressions. Each may jump or end the game instead."""
        if not self.model.has_answers:
            return
        named_outright = isinstance(it, nodes.Do | nodes.ChooseFrom | nodes.RollOn)
        waiting = tree.children(it)[named_outright:]
        if isinstance(it, nodes.With):
            waiting = [change.value for change in it.changes]
        while waiting:
            part = waiting.pop()
            if isinstance(part, nodes.Name):
                rule = self.model.symbol_at(part)
                if isinstance(rule, decl.Rule) and self.model.type_of(rule).kind != Kind.NOTHING:
                    yield rule
            elif not isinstance(part, nodes.Statement | nodes.Text):
                waiting += tree.children(part)

    def standing(self, it: nodes.Statement) -> list[decl.When | decl.Anytime]:
        """The `when` and `anytime` blocks that may run in its midst, `except during` aside."""
        if isinstance(it, nodes.Choose):
            return [] if it.secretly else list(self.model.anytimes)
        return list(self.dependencies.set_off_by(it)) if self.model.whens else []

    def leaves(self, block: nodes.Block | None) -> bool:
        """Whether play never gets to the end of this block, at any values of the options."""
        for statement in block or ():
            if id(statement) not in self._leaving:
                self._leaving[id(statement)] = self._leaves(statement)
            if self._leaving[id(statement)]:
                return True
        return False

    def _leaves(self, it: nodes.Statement) -> bool:
        ways = [way for way in self.of(it) if way.taken]
        if isinstance(it, LOOPS) and _holds(it.body, nodes.Stop):
            return False
        return bool(ways) and not any(map(self._leads_on, ways))

    def _leads_on(self, way: Way) -> bool:
        if way.rule:
            return not self.never_comes_back(way.rule)
        return way.then in ("on", "visit") and not self.leaves(way.body)

    def never_comes_back(self, rule: decl.Rule) -> bool:
        if id(rule) not in self._leaving:
            self._leaving[id(rule)] = False
            body = self.model.body_of(rule)
            self._leaving[id(rule)] = self.leaves(self.model.after(rule)) or (
                self.leaves(body) and not _holds(body, nodes.Return)
            )
        return self._leaving[id(rule)]

    # How surely each way is taken

    def test(self, condition: nodes.Expr) -> tuple[Reach, Reach]:
        """How surely it holds, and how surely it fails."""
        return self._graded([condition], lambda holds: (bool(holds), not holds))

    def _is_positive(self, count: nodes.Expr) -> tuple[Reach, Reach]:
        return self._graded([count], lambda number: (number > 0, number <= 0))

    def _chance(self, it: nodes.Chance) -> tuple[Reach, Reach]:
        return self._graded(_parts_of(it.odds), lambda hits, cases: (hits > 0, hits < cases))

    def _attempt(self, it: nodes.Attempt) -> tuple[Reach, Reach]:
        def outcomes(hits: int, cases: int, tries: int, needed: int) -> tuple[bool, bool]:
            most = max(tries, 0) if hits > 0 else 0
            fewest = 0 if hits < cases else max(tries, 0)
            return most >= needed, fewest < needed

        needed = it.needed or nodes.Number(it.span, 1)
        hit, miss = self._graded([*_parts_of(it.odds), it.tries, needed], outcomes)
        # A fault behind a `try` is left to lint, and has never kept a game from compiling.
        return min(hit, MAYBE), min(miss, MAYBE)

    def _graded(
        self, values: list[nodes.Expr], outcomes: Callable[..., tuple[bool, bool]]
    ) -> tuple[Reach, Reach]:
        """`outcomes` tells, from what the values are, which of two ways play can take."""
        now = [constant(self.model, value) for value in values]
        if None in now:
            return MAYBE, MAYBE
        fixed = all(constant(self.model, value, options=False) is not None for value in values)
        closed = NEVER if fixed else WITH_OTHER_OPTIONS
        first, second = outcomes(*now)
        return SURELY if first else closed, SURELY if second else closed

    def _offered(self, option: nodes.Option) -> Reach:
        offered = self.test(option.condition)[0] if option.condition else SURELY
        return min(offered, MAYBE) if option.once or option.target or option.cooldown else offered

    def _skipping(self, it: nodes.Choose | nodes.ChooseFrom) -> list[Way]:
        """A choice of several may pick none."""
        return [Way(MAYBE, it, otherwise=True)] if it.count else []

    def _using(self, it: nodes.Statement, name: nodes.Name) -> list[Way]:
        rule = self.model.symbol_at(name)
        return [Way(SURELY, it, rule=rule)] if isinstance(rule, decl.Rule) else []

    def _branches(self, it: nodes.If) -> list[Way]:
        ways, rest = [], SURELY
        for branch in it.branches:
            holds, fails = self.test(branch.condition)
            ways.append(Way(min(rest, holds), branch, branch.body))
            rest = min(rest, fails)
        return [*ways, Way(rest, it, it.otherwise or (), otherwise=True)]

    def _sections(self, it: nodes.TurnTo) -> list[Way]:
        stages = self.model.destinations_of(it)
        if len(stages) == 1 and constant(self.model, it.number, options=False) is not None:
            missed = NEVER
        else:
            missed = MAYBE
        then: Then = "fault" if it.otherwise is None else "on"
        ways = [Way(MAYBE, it, then="stage", stage=stage) for stage in stages]
        return [*ways, Way(missed, it, it.otherwise or (), then, otherwise=True)]

    def _rows(self, it: nodes.Roll) -> list[Way]:
        model = self.model
        now = results_of(model, self.supports, it)
        ever = results_of(model, self.supports, it, options=False)
        ways = []
        for row in it.rows:
            ranges = ranges_of(model, row.keys)
            comes_now, comes_ever = (
                any(results.meets(*each) for each in ranges)
                if row.keys
                else bool(uncovered(model, it, results).ranges)
                for results in (now, ever)
            )
            if comes_now or (it.may_pick and row.keys):
                taken = SURELY if now.exact else MAYBE
            else:
                taken = WITH_OTHER_OPTIONS if comes_ever else NEVER
            ways.append(Way(taken, row, row.body))
        return ways


def _parts_of(odds: nodes.Odds) -> list[nodes.Expr]:
    return [odds.value, odds.out_of or nodes.Number(odds.span, 100 * PERCENT)]


def _holds(block: nodes.Block, kind: type[tree.Node]) -> bool:
    return any(isinstance(node, kind) for node in tree.walk(*block))
