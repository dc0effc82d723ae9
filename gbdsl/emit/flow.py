"""The functions, branches and loops of compiled code.

Python has no labelled `break`, and refuses deep nesting and long `elif` chains. So a jump out
of several loops notes its goal in `leaving`, a block that lies too deep becomes an inner
function, and a long chain becomes a row of plain `if`s within a loop that runs once.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field
from functools import partial

from gbdsl.emit.expressions import Expressions
from gbdsl.program import core

DEEPEST_BLOCK = 30
DEEPEST_LOOP = 16
LONGEST_CHAIN = 30

# A word, "break", "continue" or "return", and the label of the loop.
Exit = tuple[str, int]
RETURN: Exit = ("return", 0)
Branch = tuple[str, Callable[[], None]]


@dataclass
class OpenLoop:
    label: int
    # The jumps from within it that go further out.
    exits: set[Exit] = field(default_factory=set)


class Flow(ABC):
    """Writes one function. `choosing` names the rules that are generators."""

    def __init__(self, expr: Expressions, choosing: Set[str]) -> None:
        self.expr = expr
        self.dialect = expr.dialect
        self.quote = expr.quote
        self.choosing = choosing
        self.lines: list[str] = []
        self.depth = 1
        self.loops: list[OpenLoop] = []
        self.helpers: set[str] = set()
        # Locals that may be read before they are set.
        self.declared: set[str] = {"leaving"}
        self.chooses = False
        # The most calls that are open at once while it runs.
        self.calls = 1
        # Blocks that became inner functions, with how many such lie around each.
        self.parts: list[tuple[core.Block, int]] = []
        self.level = 0

    def function(self, name: str, parameters: list[str], statements: core.Block) -> str:
        """The statements follow whatever has been written so far."""
        dialect = self.dialect
        self._statements(statements)
        body, self.lines = self.lines or [dialect.indent + dialect.empty_block], []

        # Writing one part may add more.
        part_bodies = []
        for block, self.level in self.parts:  # noqa: B020
            self.depth = 2
            self._statements(block)
            part_bodies.append(self.lines)
            self.lines = []

        names = [*self.expr.locals.given.values(), *sorted(self.helpers)]
        self.depth = 0
        self._open_function(name, ["g", *parameters], self.chooses)
        for local in names[len(parameters) :]:
            if self.parts or not dialect.share or local in self.declared:
                self.do(dialect.declare.format(local))
        for number, part_body in enumerate(part_bodies):
            self._open_function(f"part_{number}", [], self._chooses(self.parts[number][0]))
            if names and dialect.share:
                self.do(dialect.share.format(", ".join(names)))
            self.lines += part_body
            self._close_function()
        self.lines += body
        self._close_function()
        return "\n".join(self.lines)

    @abstractmethod
    def _statements(self, block: core.Block) -> None: ...

    # Layout

    def _line(self, code: str) -> None:
        if code:
            self.lines.append(self.dialect.indent * self.depth + code)

    def do(self, code: str) -> None:
        self._line(code + self.dialect.semicolon)

    def _open_function(self, name: str, parameters: list[str], chooses: bool) -> None:
        header = self.dialect.generator if chooses else self.dialect.function
        self._line(header.format(name, ", ".join(parameters)))
        self.depth += 1

    def _close_function(self) -> None:
        self.depth -= 1
        self._line(self.dialect.close)

    def _indented(self, header: str, write: Callable[[], None]) -> None:
        self._line(header)
        self.depth += 1
        before = len(self.lines)
        write()
        if len(self.lines) == before:
            self._line(self.dialect.empty_block)
        self.depth -= 1

    def _helper(self, name: str) -> str:
        self.helpers.add(name)
        return name

    # Blocks, branches and loops

    def _block(self, block: core.Block) -> None:
        if not block or (self.depth < DEEPEST_BLOCK and len(self.loops) < DEEPEST_LOOP):
            self._statements(block)
            return
        call = f"part_{len(self.parts)}()"
        self.parts.append((block, self.level + 1))
        self.calls = max(self.calls, self.level + 2)
        chooses = self._chooses(block)
        self.chooses |= chooses
        self.do(self.dialect.delegate.format(call) if chooses else call)
        self._pass_on(_exits(block))

    def _chooses(self, block: core.Block) -> bool:
        return any(
            isinstance(each, core.Choose | core.ChooseSecretly)
            or (isinstance(each, core.Call) and each.routine in self.choosing)
            for each in core.walk(block)
        )

    def when(
        self,
        condition: core.Expr,
        write: Callable[[], None],
        otherwise: Callable[[], None] | None = None,
    ) -> None:
        if isinstance(condition, core.Constant) and condition.value:
            write()
        else:
            self._branches([(self.expr.condition(condition), write)], otherwise)

    def _branches(self, branches: Sequence[Branch], otherwise: Callable[[], None] | None) -> None:
        if len(branches) > LONGEST_CHAIN:
            self._loop(-1, partial(self._flat_branches, branches, otherwise))
        else:
            self._chain(branches, otherwise)

    def _chain(self, branches: Sequence[Branch], otherwise: Callable[[], None] | None) -> None:
        dialect = self.dialect
        if branches:
            for number, (condition, write) in enumerate(branches):
                header = dialect.next_branch if number else dialect.first_branch
                self._indented(header.format(condition), write)
            if otherwise:
                self._indented(dialect.last_branch, otherwise)
            self._line(dialect.close)
        elif otherwise:
            otherwise()

    def _flat_branches(
        self, branches: Sequence[Branch], otherwise: Callable[[], None] | None
    ) -> None:
        def then_leave(write: Callable[[], None] | None) -> None:
            if write:
                write()
            self.do("break")

        for condition, write in branches:
            self._chain([(condition, partial(then_leave, write))], None)
        then_leave(otherwise)

    def _loop(self, label: int, write: Callable[[], None]) -> None:
        self.loops.append(OpenLoop(label))
        self._indented(self.dialect.loop, write)
        self._line(self.dialect.close)
        self._pass_on(self.loops.pop().exits)

    def _counted(self, loop: core.Loop) -> None:
        self.do(f"g.step({self.expr.place(loop.site)})")
        self._block(loop.body)

    def _leave(self, exit: Exit) -> None:
        word, label = exit
        if exit != RETURN and self.loops and self.loops[-1].label == label:
            self.do(word)
        else:
            self.do(f"{self._helper('leaving')} = {self._goal(exit)}")
            self._go_outward({exit})

    def _goal(self, exit: Exit) -> str:
        return self.quote("return" if exit == RETURN else f"{exit[0]} {exit[1]}")

    def _go_outward(self, exits: set[Exit]) -> None:
        if self.loops:
            self.loops[-1].exits |= exits
            self.do("break")
        else:
            self.do("return" if self.level else f"return {self._helper('answer')}")

    def _pass_on(self, exits: set[Exit]) -> None:
        """After a loop or a part: carry on with the jump that left it, if one did."""

        def arrive(word: str) -> None:
            self.do("leaving = 0")
            self.do(word)

        label = self.loops[-1].label if self.loops else None
        here = {exit for exit in exits if exit != RETURN and exit[1] == label}
        equals = self.dialect.words.get("==", "==")
        branches: list[Branch] = [
            (f"leaving {equals} {self._goal(exit)}", partial(arrive, exit[0]))
            for exit in sorted(here)
        ]
        if exits - here:
            branches.append(("leaving", partial(self._go_outward, exits - here)))
        self._chain(branches, None)

    def _return(self, code: str, answers: bool) -> None:
        if self.level:
            self.do(f"{self._helper('answer')} = {code}")
            self._leave(RETURN)
        else:
            self.do(f"return {code}" if answers else "return")


def _exits(block: core.Block) -> set[Exit]:
    """The jumps that leave a block."""
    inner: set[int] = set()
    exits: set[Exit] = set()
    for statement in core.walk(block):
        match statement:
            case core.Loop(label):
                inner.add(label)
            case core.Break(label) if label not in inner:
                exits.add(("break", label))
            case core.Continue(label) if label not in inner:
                exits.add(("continue", label))
            case core.Return():
                exits.add(RETURN)
    return exits
