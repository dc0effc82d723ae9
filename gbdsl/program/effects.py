"""What core statements read and write."""

from collections.abc import Iterator, Mapping
from typing import assert_never

from gbdsl.program import core
from gbdsl.program.core import Block, Expr, Statement, Variable

# A variable, or the name of a stage whose visit is asked about.
Source = Variable | str


class Effects:
    """Looks through calls, and leaves locals out. `rules` may grow meanwhile."""

    def __init__(self, rules: Mapping[str, core.Routine]) -> None:
        self.rules = rules
        self._reads: dict[str, set[Source]] = {}
        self._writes: dict[str, set[Source]] = {}

    def reads(self, block: Block) -> set[Source]:
        found: set[Source] = set()
        for statement in core.walk(block):
            found.update(filter(_outlives_routine, read_by(statement)))
            if isinstance(statement, core.Call):
                if statement.routine not in self._reads:
                    self._reads[statement.routine] = self.reads(self.rules[statement.routine].body)
                found |= self._reads[statement.routine]
        return found

    def writes(self, block: Block) -> set[Source]:
        found: set[Source] = set()
        for statement in core.walk(block):
            found.update(filter(_outlives_routine, written_by(statement)))
            if isinstance(statement, core.Call):
                name = statement.routine
                if name not in self._writes:
                    self._writes[name] = self.writes(self.rules[name].body)
                found |= self._writes[name]
        return found


def _outlives_routine(source: Source) -> bool:
    return isinstance(source, str) or source.scope != "local"


def written_by(statement: Statement) -> tuple[Variable, ...]:
    """By the statement itself, without the blocks inside it or the rule that it calls."""
    if isinstance(statement, core.Assign):
        return (statement.target.variable,)
    if isinstance(statement, core.Roll):
        return statement.targets
    if isinstance(statement, core.Chance):
        return (statement.target,)
    if isinstance(statement, core.Choose | core.Call):
        return (statement.result,) if statement.result else ()
    if isinstance(statement, core.ChooseSecretly):
        return tuple(pick.choose.result for pick in statement.picks)
    return ()


def read_by(statement: Statement) -> Iterator[Source]:
    """By the statement itself, without the blocks inside it or the rule that it calls."""
    waiting = _operands(statement)
    while waiting:
        part = waiting.pop()
        match part:
            case None | str() | core.Constant() | core.Option() | core.FirstVisit():
                pass
            case tuple():
                waiting += part
            case core.Read():
                yield part.variable
                waiting.append(part.seat)
            case core.Visited():
                yield part.stage
            case core.Preset():
                waiting.append(part.seat)
            case core.Binary():
                waiting += (part.left, part.right)
            case core.Unary() | core.Show():
                waiting.append(part.value)
            case core.Either() | core.TextIf():
                waiting += (part.condition, part.then, part.otherwise)
            case core.OneOf():
                waiting += part.texts
            case _:
                assert_never(part)


Operand = Expr | core.Text | str | core.Show | core.TextIf | core.OneOf | None


def _operands(it: Statement) -> list[Operand]:
    match it:
        case core.Assign():
            return [it.target.seat, it.value]
        case core.Say():
            return [it.text]
        case core.If():
            return [condition for condition, _ in it.branches]
        case core.Roll():
            return [it.count, it.sides]
        case core.Chance():
            return [it.hits, it.out_of]
        case core.Term() | core.Total() | core.Table() | core.Return() | core.Fail():
            return [it.value]
        case core.Call():
            return list(it.arguments)
        case core.Choose():
            found: list[Operand] = [it.question, it.highest]
            for offer in it.offers:
                found += (offer.label, offer.condition, offer.target, offer.refusal, offer.number)
            return found
        case core.ChooseSecretly():
            return [
                each for pick in it.picks for each in (pick.takes_part, *_operands(pick.choose))
            ]
        case core.End():
            return [it.winner]
        case core.Loop() | core.Break() | core.Continue() | core.GoTo():
            return []
        case _:
            assert_never(it)


class Liveness:
    """The locals that may be read before they are next written, at each point of one routine."""

    def __init__(self, body: Block) -> None:
        self.after: dict[Statement, frozenset[Variable]] = {}
        # For each loop's label: what is live at its head, and after it.
        self._loops: dict[int, tuple[frozenset[Variable], frozenset[Variable]]] = {}
        self.at_start = self._before(body, frozenset())

    def _before(self, block: Block, live: frozenset[Variable]) -> frozenset[Variable]:
        for statement in reversed(block):
            self.after[statement] = live
            live = self._entering(statement, live).difference(written_by(statement)) | {
                each
                for each in read_by(statement)
                if isinstance(each, Variable)
                if each.scope == "local"
            }
        return live

    def _entering(self, it: Statement, after: frozenset[Variable]) -> frozenset[Variable]:
        if isinstance(it, core.Loop):
            # It only grows. To start afresh would double the work for each loop around this one.
            head = self._loops[it.label][0] if it.label in self._loops else frozenset()
            while True:
                self._loops[it.label] = head, after
                if (found := self._before(it.body, head)) <= head:
                    return head
                head |= found
        if isinstance(it, core.If | core.Table):
            return frozenset().union(*(self._before(each, after) for each in core.blocks_of(it)))
        if isinstance(it, core.Continue | core.Break):
            return self._loops[it.label][isinstance(it, core.Break)]
        return (
            frozenset() if isinstance(it, core.GoTo | core.End | core.Fail | core.Return) else after
        )
