"""Lower `visit` and `go back`.

No routine is under way when a stage is entered, so a visit cannot be a call. It is a jump that
first puts its stage's locals away in variables, and the rest of that stage is a stage of its own.
Each visit has a variable for how deeply it is nested, which is 0 while it is not being made.
"""

from dataclasses import replace

from gbdsl.check.former_names import first_name
from gbdsl.program import core, leaving
from gbdsl.program import formulas as f
from gbdsl.program.core import Assign, Block, Constant, Read, Statement, Variable
from gbdsl.program.effects import Liveness
from gbdsl.program.state import State, Visit
from gbdsl.program.writer import Writer
from gbdsl.syntax import nodes


def visit(w: Writer, it: nodes.Visit) -> None:
    target = w.model.stages[it.stage.key]
    name = f"{w.name.removeprefix('stage ')}:after {first_name(target, target.name.key)}"
    name += f":{w.count(name)}"
    depth = Read(w.state.variable(f"visit:{name}", "shared", low=0, label=w.model.label(target)))
    made = w.state.visits[name] = Visit(name, it, depth)

    if id(it) in w.model.visits_that_may_repeat:
        with w.when(f.binary(">", depth, 0)):
            w.emit(core.Fail("repeated-visit", it.span))
    w.assign(depth, f.at_most(f.binary("+", _open(w.state), 1), _most(w.state)))
    w.assign(_open(w.state), depth)

    # It holds the place of the jump until the whole stage is known.
    mark = core.Say(())
    w.visits[mark] = made
    w.emit(mark)


def go_back(w: Writer, it: nodes.GoBack) -> None:
    state, ended = w.state, w.model.visits_ended.get(id(it), ())
    possible = [each for each in state.visits.values() if id(each.node) in ended]
    with w.when(f.binary("==", _open(state), 0) if possible else f.TRUE):
        w.emit(core.Fail("no-visit", it.span))

    w.has_left = True
    if possible:
        leaving.take_back(w, 0)
    w.dispatch(
        [(f.binary("==", each.depth, _open(state)), (core.GoTo(each.name),)) for each in possible]
    )


def _open(state: State) -> Read:
    return Read(state.variable(":visits", "shared", low=0))


def _most(state: State) -> int:
    """No visit is made twice at once. Saying so keeps the analysis from counting for ever."""
    return len(state.visits)


def split_at_visits(w: Writer, stage: core.Routine) -> list[core.Routine]:
    """The stage as far as its visits, and then the rest of it after each one."""
    liveness = Liveness(stage.body)
    kept = {
        mark: _put_away(w, made, liveness.after[mark], stage) for mark, made in w.visits.items()
    }
    jumps: dict[Statement, Block] = {
        mark: (
            *(Assign(Read(home), Read(local)) for local, home in kept[mark]),
            core.GoTo(made.node.stage.key),
        )
        for mark, made in w.visits.items()
    }

    # A local that is set only under a condition must still have something to put away.
    unset = sorted(liveness.at_start, key=lambda each: each.name)
    start = tuple(Assign(Read(each), f.clamped(Constant(0), each.low, each.high)) for each in unset)
    routines = [replace(stage, body=_with_jumps((*start, *stage.body), jumps))]

    for mark, made in w.visits.items():
        body = [
            Assign(_open(w.state), f.at_least(f.binary("-", made.depth, 1), 0)),
            Assign(made.depth, Constant(0)),
        ]
        for local, home in kept[mark]:
            value = f.clamped(Read(home), local.low, local.high)
            body += [Assign(Read(local), value), Assign(Read(home), Constant(0, home.kind))]
        rest = _rest(w, stage.body, mark) or ()
        whole = _with_jumps((*body, *rest), jumps)
        routines.append(replace(stage, name=made.name, body=whole, title=(), resumes=stage.name))
    return routines


def _put_away(
    w: Writer, made: Visit, live: frozenset[Variable], stage: core.Routine
) -> list[tuple[Variable, Variable]]:
    """Each variable that the rest of the stage needs, with its home during the visit."""
    needed = sorted(live, key=lambda each: each.name)
    first_visit = w.state.first_visit
    if isinstance(first_visit, Read) and first_visit.variable in w.lowering.effects.reads(
        stage.body
    ):
        needed.append(first_visit.variable)

    def home(it: Variable) -> Variable:
        name = f"visit:{made.name}:{it.name}"
        return w.state.variable(name, "shared", it.kind, min(it.low, 0), max(it.high, 0))

    return [(each, home(each)) for each in needed]


def _rest(w: Writer, block: Block, mark: Statement) -> Block | None:
    """All that runs after the mark; None if it is not in this block."""
    for at, statement in enumerate(block):
        if statement is mark:
            return block[at + 1 :]
        for inner in core.blocks_of(statement):
            rest = _rest(w, inner, mark)
            if rest is not None and isinstance(statement, core.Loop):
                # The first pass is only what was left of the one that made the visit.
                resuming = Read(w.local("resuming", "truth"))
                passes = core.If(((resuming, (Assign(resuming, f.FALSE), *rest)),), inner)
                rest = (Assign(resuming, f.TRUE), replace(statement, body=(passes,)))
            if rest is not None:
                return (*rest, *block[at + 1 :])
    return None


def _with_jumps(block: Block, jumps: dict[Statement, Block]) -> Block:
    rebuilt: list[Statement] = []
    for it in block:
        if it in jumps:
            return (*rebuilt, *jumps[it])
        if isinstance(it, core.If):
            branches = tuple((test, _with_jumps(body, jumps)) for test, body in it.branches)
            it = core.If(branches, _with_jumps(it.otherwise, jumps))
        elif isinstance(it, core.Table):
            rows = tuple(replace(row, body=_with_jumps(row.body, jumps)) for row in it.rows)
            it = replace(it, rows=rows)
        elif isinstance(it, core.Loop):
            it = replace(it, body=_with_jumps(it.body, jumps))
        rebuilt.append(it)
    return tuple(rebuilt)
