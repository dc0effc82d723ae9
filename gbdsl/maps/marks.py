"""Which box of the map each fault belongs to."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from gbdsl.check.model import Model
from gbdsl.diagnostics import Diagnostic
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree


class Mark(NamedTuple):
    look: str
    words: str


UNREACHABLE = Mark("unreachable", "unreachable")
# Any other error is told by its code.
MARKS = {
    "unreachable-stage": UNREACHABLE,
    "unreachable-ending": UNREACHABLE,
    "trap": Mark("trap", "trap"),
    "range-gap": Mark("stuck", "missing row"),
}
# Later ones win, where a box has several faults.
LOOKS_BY_WEIGHT = ("unreachable", "stuck", "trap")


def marks_of(model: Model, diagnostics: Sequence[Diagnostic]) -> dict[int, list[Mark]]:
    """By the `id` of a stage, a `when`, an `anytime` or an ending; the weightiest last."""
    places = _Places(model)
    marks: dict[int, dict[Mark, None]] = {}
    for fault in diagnostics:
        # The checker tells a suspicion that lint has yet to prove in the same words.
        if fault.code in MARKS or fault.severity == "error" or not fault.certain:
            mark = MARKS.get(fault.code, Mark("stuck", fault.code.replace("-", " ")))
            for node in places.of(fault):
                marks.setdefault(id(node), {})[mark] = None
    return {
        key: sorted(each, key=lambda mark: LOOKS_BY_WEIGHT.index(mark.look))
        for key, each in marks.items()
    }


class _Places:
    def __init__(self, model: Model) -> None:
        self.model = model

    def of(self, fault: Diagnostic) -> Sequence[tree.Node]:
        model = self.model
        line = (fault.file, fault.line)
        if fault.code == "unreachable-ending":
            endings = (ending for each in model.endings.values() for ending in each)
            return [each for each in endings if (each.span.file, each.span.line) == line]
        if fault.stage in model.stages:
            return [model.stages[fault.stage]]

        holder = self.holders.get(line)
        if isinstance(holder, decl.Stat | decl.Monster):
            # Starting values are worked out on the way into the first stage.
            return [model.stages[model.start]]
        return self.places_that_use(holder) if holder else []

    def places_that_use(self, holder: tree.Node) -> list[tree.Node]:
        """A fault in a rule that no playthrough shows may be met wherever the rule is used."""
        found, seen = [holder], {id(holder)}
        for each in found:
            more = [user for user in self.users.get(id(each), []) if id(user) not in seen]
            seen.update(map(id, more))
            found += more
        return [each for each in found if isinstance(each, decl.Stage | decl.When | decl.Anytime)]

    @cached_property
    def holders(self) -> dict[tuple[str, int], tree.Node]:
        """The declaration that each line is part of. A variant may have added it from elsewhere."""
        return {(part.span.file, part.span.line): holder for holder, part in self.parts()}

    @cached_property
    def users(self) -> dict[int, list[tree.Node]]:
        users: dict[int, list[tree.Node]] = {}
        for holder, part in self.parts():
            tables = self.model.tables_of(part) if isinstance(part, nodes.RollOn) else []
            for used in (*tables, self.model.meanings.get(id(part))):
                if isinstance(used, tree.Node) and not isinstance(used, decl.Stage):
                    users.setdefault(id(used), []).append(holder)
        return users

    def parts(self) -> Iterator[tuple[tree.Node, tree.Node]]:
        """Every node, with its declaration. A hook counts as part of what it adds to."""
        for holder in self.model.source.declarations:
            if not isinstance(holder, decl.Hook):
                hooked = (*self.model.before(holder), *self.model.after(holder))
                yield from ((holder, part) for part in tree.walk(holder, *hooked))
