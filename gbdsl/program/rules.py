"""Lower rules, tables and menus, with their hooks."""

from functools import partial

from gbdsl.check.former_names import first_name
from gbdsl.check.model import VALUE_KINDS, Kind, Local
from gbdsl.program import choices, core, tables
from gbdsl.program.core import Constant, Read, Variable
from gbdsl.program.state import State
from gbdsl.program.writer import Callee, Fixed, Manner, Writer, leaves
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def callee_of(state: State, rule: decl.Rule, fixed: tuple[Fixed, ...], manner: Manner) -> Callee:
    model = state.model
    prefix = "table " if rule.word == "table" else ""
    words = [prefix + rule.name.key, *(_written(state, each) for each in fixed)]
    monsters = [each for each in fixed if isinstance(each, decl.Monster)]
    return Callee(
        " ".join([*words, f":{manner}"] if manner else words),
        rule.name.span,
        partial(_rule, rule=rule, fixed=fixed, manner=manner),
        saved_as=prefix + first_name(rule, rule.name.key),
        silences=frozenset(map(id, model.not_during.get(id(rule), ()))),
        label=rule.label.plain if rule.label else "",
        monster=", ".join(map(model.label, monsters)),
    )


def _written(state: State, fixed: Fixed) -> str:
    if isinstance(fixed, Constant):
        return state.value_names[fixed.value]
    if isinstance(fixed, tuple):
        return f"({' '.join(thing.name.key for thing in fixed)})"
    return fixed.name.key


def _rule(w: Writer, rule: decl.Rule, fixed: tuple[Fixed, ...], manner: Manner) -> list[Variable]:
    parameters = _parameters(w, rule, list(fixed))
    if manner == "several":
        parameters.append(w.result("picks"))
    count = Read(parameters[-1]) if manner == "several" else None

    def body() -> None:
        w.block(w.model.before(rule))
        first = rule.body[0] if rule.body else None
        if manner == "pick" and isinstance(first, nodes.Roll):
            tables.roll(w, first, may_pick=True)
            return
        w.menu = rule.label.plain if rule.word == "menu" and rule.label else ""
        if manner and isinstance(first, nodes.Choose):
            choices.choose_in_manner(w, first, count, manner == "secretly")
        else:
            w.block(rule.body)
        w.menu = ""

    after = w.model.after(rule)
    if not after:
        body()
        return parameters

    answers = w.model.type_of(rule).kind is not Kind.NOTHING
    answer = w.local("answer", w.state.kind_of(rule)) if answers else None
    with w.loop(rule.span) as frame:
        frame.result, w.returning = answer, frame
        body()
        if not leaves(w.out):
            w.emit(core.Break(frame.label))
    w.block(after)
    if answer:
        w.emit(core.Return(Read(answer)))
    return parameters


def _parameters(w: Writer, rule: decl.Rule, fixed: list[Fixed]) -> list[Variable]:
    parameters = []
    for name in rule.parameters:
        local = w.model.meaning(name)
        assert isinstance(local, Local)
        is_fixed = local.type.kind in (Kind.MONSTER, Kind.GROUP, Kind.ITEM)
        given = fixed.pop(0) if is_fixed else None
        if given is None or isinstance(given, tuple):
            parameters.append(w.local(name.key, VALUE_KINDS.get(local.type.kind, "number")))
            w.locals[name.key] = Read(parameters[-1])
            if given is not None:
                w.state.candidates[parameters[-1]] = given
        else:
            w.locals[name.key] = given
    return parameters
