"""What runs without being called: `when` blocks, `anytime` options and hooks."""

from gbdsl.check.dependencies import read_by
from gbdsl.check.model import Builtin, Model
from gbdsl.check.scope import TRUTH, Resolver, Scope
from gbdsl.diagnostics import warning
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

CHANGING = (decl.Stat, decl.Hand, decl.Monster)
COUNTS_OF_PLAYERS = (Builtin.OUT, Builtin.PLAYERS_LEFT, Builtin.TEAMS_LEFT)


def attach_hooks(checker: Resolver) -> None:
    """Each is checked later, as part of the rule or stage that it adds to."""
    model = checker.model
    for hook in model.declared(decl.Hook):
        name, found = hook.target, _routines_named(model, hook.target.key)
        if hook.word == "stage":
            checker.stage(name)
        fitting = [each for each in found if isinstance(each, decl.Stage) == (hook.word == "stage")]
        if fitting:
            target = fitting[-1 if hook.word == "table" else 0]
            checker.bind(name, target)
            model.hooks.setdefault(id(target), []).append(hook)
        elif hook.word != "stage":
            hint = "A hook adds to a rule that is declared elsewhere. Name one of those."
            if found:
                hint = f"It is a stage: write `before stage {name.written}:`."
            checker.unknown("unknown-name", name, hook.word, _rule_names(model), hint)


def check_when(checker: Resolver, when: decl.When) -> None:
    model, scope = checker.model, Scope(when)
    place = "the condition of a `when`"
    given = checker.expect(when.condition, TRUTH, scope.still(place), place)
    checker.block(when.body, scope)

    parts = list(read_by(model, when.condition))
    can_change = any(
        isinstance(symbol, CHANGING) or symbol in COUNTS_OF_PLAYERS or isinstance(part, nodes.Foe)
        for part, symbol in parts
    )
    all_known = all(symbol for part, symbol in parts if isinstance(part, nodes.Name))
    if given == TRUTH and all_known and not can_change:
        message = "This never runs: no statement can change what its condition reads."
        hint = "Test a stat, a flag or an item. To act on entering a stage, write `before stage`."
        model.diagnostics.append(warning("never-true", when.condition.span, message, hint))


def check_anytime(checker: Resolver, anytime: decl.Anytime) -> None:
    model = checker.model
    for name in anytime.except_during:
        found = _routines_named(model, name.key)
        for routine in found:
            model.not_during.setdefault(id(routine), []).append(anytime)
        if found:
            checker.bind(name, found[0])
        else:
            known = [*_rule_names(model), *model.stages]
            hint = "Name the rules and stages in which these options are not to be offered."
            checker.unknown("unknown-name", name, "rule or stage", known, hint)
    checker.block(anytime.body, Scope(anytime))


def _routines_named(model: Model, key: str) -> list[decl.Rule | decl.Stage]:
    found = (model.names.get(key), model.tables.get(key), model.stages.get(key))
    return [each for each in found if isinstance(each, decl.Rule | decl.Stage)]


def _rule_names(model: Model) -> list[str]:
    return [rule.name.key for rule in model.declared(decl.Rule)]
