"""A stat that one rule looks after, and the lines that lower it behind that rule's back."""

from collections.abc import Iterator, Sequence

from gbdsl.check.dependencies import read_by
from gbdsl.check.model import Builtin, Model
from gbdsl.check.scope import Resolver, Scope
from gbdsl.check.support import Supports
from gbdsl.diagnostics import warning
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

WITH_BODIES = (decl.Stage, decl.Rule, decl.When, decl.Anytime, decl.Hook, decl.Deck)
WAYS_OUT = (nodes.Ending, nodes.GoTo, nodes.TurnTo, nodes.Visit, nodes.GoBack, nodes.Return)


def check_guard(checker: Resolver, guard: decl.Guard) -> None:
    scope = Scope(guard)
    stat = checker.resolve(guard.stat, scope, "stat", "bar {} = 10")
    rule = checker.resolve(guard.rule, scope, "rule", "rule {}(amount):")
    if stat and not (isinstance(stat, decl.Stat) and stat.word in ("stat", "bar")):
        checker.mismatch(guard.stat.span, "Only a stat or a bar can be guarded.", "Name one.")
    if rule and not isinstance(rule, decl.Rule):
        hint = f"Name the rule that lowers `{guard.stat.written}`."
        checker.mismatch(guard.rule.span, f"`{guard.rule.written}` is not a rule.", hint)


def warn_of_unguarded(model: Model, supports: Supports) -> None:
    for guard in model.declared(decl.Guard):
        stat, rule = model.meaning(guard.stat), model.meaning(guard.rule)
        assert isinstance(rule, decl.Rule)
        if any(_mentions(model, when.condition, stat) for when in model.whens):
            continue

        trusted = set(map(id, model.with_called(rule)))
        for declared in model.source.declarations:
            owner = (
                model.symbol_at(declared.target) if isinstance(declared, decl.Hook) else declared
            )
            is_theirs = declared.span.file in model.source.borrowed
            if isinstance(declared, WITH_BODIES) and id(owner) not in trusted and not is_theirs:
                for line in _unchecked(model, supports, declared, stat, rule):
                    _warn(model, guard, line)


def _unchecked(
    model: Model, supports: Supports, owner: tree.Node, stat: object, rule: decl.Rule
) -> Iterator[nodes.Assign]:
    """Those are let off that the author follows with a test of the stat, the rule, or a loss."""
    for parent in tree.walk(owner):
        lines = tree.children(parent)
        for at, line in enumerate(lines):
            if isinstance(line, nodes.Assign) and _lowers(model, supports, line, stat):
                rest = list(tree.walk(*lines[at + 1 :]))
                tested = any(
                    _mentions(model, each.condition, stat)
                    for each in rest
                    if isinstance(each, nodes.Branch)
                )
                is_lost = _is_lost(lines[at + 1 :])
                if not (tested or is_lost or any(model.symbol_at(each) is rule for each in rest)):
                    yield line


def _is_lost(lines: Sequence[tree.Node]) -> bool:
    """Whether these lines come to a `lose`, with no other way out before it."""
    for line in lines:
        if _is_loss(line):
            return True
        if any(isinstance(each, WAYS_OUT) and not _is_loss(each) for each in tree.walk(line)):
            return False
    return False


def _is_loss(node: tree.Node) -> bool:
    return isinstance(node, nodes.Ending) and node.outcome == "lose"


def _lowers(model: Model, supports: Supports, it: nodes.Assign, stat: object) -> bool:
    if model.symbol_at(it.target) is not stat:
        return False
    amounts = supports.of(it.value, options=False)
    if it.operator == "-=":
        return amounts.high > 0
    if it.operator == "+=":
        return amounts.exact and amounts.low < 0
    # A plain `=` is told only where it may leave nothing.
    fills = any(symbol is Builtin.FULL for _, symbol in read_by(model, it.value))
    return amounts.low <= 0 and not fills


def _mentions(model: Model, value: nodes.Expr, stat: object) -> bool:
    return any(symbol is stat for _, symbol in read_by(model, value))


def _warn(model: Model, guard: decl.Guard, line: nodes.Assign) -> None:
    stat, rule = guard.stat.written, guard.rule.written
    message = f"This lowers `{stat}` without `{rule}`, so nothing happens if it runs out."
    amount = line.value.span.text if line.operator == "-=" else "…"
    hint = f"Write `do {rule}({amount})`, or add a standing rule: `when {stat} <= 0: lose NAME`."
    related = ((guard.span, f"`{rule}` looks after it"),)
    model.diagnostics.append(warning("unguarded", line.span, message, hint, related=related))
