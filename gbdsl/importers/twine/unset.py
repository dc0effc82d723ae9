"""Variables that may be read before they are set.

In `.gb` a stat starts at 0 and a flag as false. In a story such a variable is `undefined`, which
equals neither; in Harlowe it is 0, which is not `false`. Where that changes the answer of a test, a
flag remembers whether the variable has been set. Any other early use gets a note.
"""

import operator

from gbdsl.importers.twine.harlowe import Harlowe
from gbdsl.importers.twine.nodes import (
    IS_SET,
    Call,
    Caveat,
    Clause,
    Constant,
    Expr,
    Go,
    If,
    Link,
    Node,
    Set,
    Show,
    Unknown,
    Variable,
    all_nodes,
    bodies,
    expressions_of,
    passages_named,
    variables_in,
)
from gbdsl.importers.twine.passages import MOST_INCLUDES, Passages

COMPARE = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
MOST_LEVELS = 10

Names = frozenset[str]


def allow_for_unset(passages: Passages, start: str) -> None:
    """Changes the passages' nodes in place."""
    everything = [*passages.in_play(), *passages.aside]
    nodes = [node for each in everything for node in all_nodes(each)]
    assigned = {node.name for node in nodes if isinstance(node, Set)}
    read = _read_by(nodes)
    names = {name for name in read if name in assigned or (name[0] == "$" and "." not in name)}
    names = {name for name in names if name[0] != "#"}

    guards = _Guards(_Analysis(passages).run(start, frozenset(names)), passages.markup is Harlowe)
    for each in everything:
        guards.rewrite(each)
    flags = {name for name in _read_by(nodes) if name.endswith(IS_SET)}
    for each in everything if flags else []:
        _raise_flags(each, flags)


def _read_by(nodes: list[Node]) -> set[str]:
    return {name for node in nodes for expr in expressions_of(node) for name in variables_in(expr)}


def _raise_flags(nodes: list[Node], flags: set[str]) -> None:
    """Whatever sets a variable, or a field of it, also says so."""
    done: list[Node] = []
    for node in nodes:
        for body in bodies(node):
            _raise_flags(body, flags)
        done.append(node)
        if isinstance(node, Set):
            wanted = flags & {node.name + IS_SET, node.name.partition(".")[0] + IS_SET}
            done += [Set(node.source, node.place, flag, Constant(True)) for flag in sorted(wanted)]
    nodes[:] = done


class _Analysis:
    """Definite assignment: the variables that may be unset at each node, on some way there."""

    def __init__(self, passages: Passages) -> None:
        self.passages = passages
        self.at_node: dict[int, Names] = {}
        self.at_passage: dict[str, Names] = {}
        self.waiting: dict[str, None] = {}
        self.links: list[tuple[Link, Names]] = []
        self.including: list[str] = []
        self.includes = 0

    def run(self, start: str, names: Names) -> dict[int, Names]:
        special = self.passages.special
        self.enter(start, self.follow(special["startup"], names))
        while self.waiting:
            name = next(iter(self.waiting))
            del self.waiting[name]
            nodes = [*special["header"], *self.passages.by_name.get(name, []), *special["footer"]]
            self.links, self.includes = [], 0
            at_end = self.follow(nodes, self.at_passage[name])
            # A link is clicked after the whole passage has run.
            for link, unset in self.links:
                self.follow(link.body, unset & at_end)
        return self.at_node

    def enter(self, name: str, unset: Names) -> None:
        known = self.at_passage.get(name)
        if known is None or not unset <= known:
            self.at_passage[name] = unset.union(known or ())
            self.waiting[name] = None

    def follow(self, nodes: list[Node], unset: Names) -> Names:
        """Gives those that may still be unset afterwards."""
        for node in nodes:
            if not unset:
                break
            if isinstance(node, Set | Show | If):
                self.at_node[id(node)] = unset.union(self.at_node.get(id(node), ()))

            if isinstance(node, Set):
                unset -= {node.name}
            elif isinstance(node, If):
                unset = self.clauses(node, unset)
            elif isinstance(node, Unknown):
                after = self.follow(node.body, unset)
                unset = after if node.harmless else unset
            elif isinstance(node, Link):
                self.follow(node.label, unset)
                self.links.append((node, unset))
            elif isinstance(node, Go):
                unset = self.go(node, unset)
        return unset

    def clauses(self, node: If, unset: Names) -> Names:
        ends = []
        for clause in node.clauses:
            ends.append(self.follow(clause.body, unset - _known_to_be_set(clause.condition, True)))
            unset -= _known_to_be_set(clause.condition, False)
        return Names().union(*ends, () if node.clauses[-1].is_else else unset)

    def go(self, node: Go, unset: Names) -> Names:
        names = passages_named(node.target)
        if node.how == "go":
            for name in names:
                self.enter(name, unset)
            return unset

        self.includes += 1
        if self.includes > MOST_INCLUDES or len(self.including) > MOST_LEVELS:
            return unset
        ends = []
        for name in set(names).difference(self.including):
            self.including.append(name)
            ends.append(self.follow(self.passages.by_name.get(name, []), unset))
            self.including.pop()
        return Names().union(*ends) if ends else unset


class _Guards:
    def __init__(self, unset_at: dict[int, Names], is_harlowe: bool) -> None:
        self.unset_at = unset_at
        self.is_harlowe = is_harlowe
        # In the expression at hand: the variables that may be unset, and those that it misreads.
        self.unset = Names()
        self.misread: set[str] = set()

    def rewrite(self, nodes: list[Node]) -> None:
        done: list[Node] = []
        for node in nodes:
            for body in bodies(node):
                self.rewrite(body)
            if unset := self.unset_at.get(id(node)):
                readers = node.clauses if isinstance(node, If) else [node]
                for reader in readers:
                    assert isinstance(reader, Clause | Set | Show)
                    done += self.rewrite_reader(reader, unset)
            done.append(node)
        nodes[:] = done

    def rewrite_reader(self, reader: Clause | Set | Show, unset: Names) -> list[Caveat]:
        self.unset, self.misread = unset, set()
        if isinstance(reader, Clause):
            reader.condition = self.guarded(reader.condition, is_test=True)
        else:
            reader.value = self.guarded(reader.value, is_test=False)
        if not self.misread:
            return []
        message = f"{', '.join(sorted(self.misread))} may be unset here, and is taken as 0 or false"
        return [Caveat(reader.source, reader.place, message)]

    def guarded(self, expr: Expr, is_test: bool) -> Expr:
        match expr:
            case Variable(name) if name in self.unset:
                # `undefined` fails a test but is no number. Harlowe's 0 is the other way round.
                if is_test == self.is_harlowe:
                    self.misread.add(name)
            case Call(sign, (Variable(name), Constant(value))) if sign in COMPARE:
                return self.compared(expr, name, value) if name in self.unset else expr
            case Call("and" | "or" as word, (left, right)):
                left = self.guarded(left, is_test=True)
                outer = self.unset
                self.unset -= _known_to_be_set(left, holds=word == "and")
                right, self.unset = self.guarded(right, is_test=True), outer
                return Call(word, (left, right))
            case Call(name, arguments):
                return Call(name, tuple(self.guarded(each, name == "not") for each in arguments))
        return expr

    def compared(self, test: Call, name: str, value: int | bool | str) -> Expr:
        if self.is_harlowe and type(value) is int:
            return test
        in_story = test.name == "!="
        if COMPARE[test.name](type(value)(), value) == in_story:
            return test
        flag = Variable(name + IS_SET)
        return Call("or", (Call("not", (flag,)), test)) if in_story else Call("and", (flag, test))


def _known_to_be_set(test: Expr, holds: bool) -> set[str]:
    """As `$gold` is after `def $gold and`."""
    match test:
        case Variable(name) if holds:
            return {name.removesuffix(IS_SET)}
        case Call("not", (inner,)):
            return _known_to_be_set(inner, not holds)
    return set()
