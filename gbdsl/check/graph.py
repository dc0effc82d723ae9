"""The stage graph: unreachable stages, dead ends, visits, and loops with no way out."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from gbdsl.check.flow import Flow, FlowTracer, Routine, raise_to
from gbdsl.check.model import Kind, Model
from gbdsl.check.support import Supports
from gbdsl.check.ways import MAYBE, NEVER, SURELY, WITH_OTHER_OPTIONS, Reach, Ways
from gbdsl.diagnostics import Diagnostic, Span, error, warning
from gbdsl.diagnostics.phrases import listed
from gbdsl.syntax import declarations as decl

if TYPE_CHECKING:
    import networkx as nx

# For each stage, how surely play goes from it to each other.
WaysOut = Mapping[str, Mapping[str, Reach]]


def check_graph(model: Model, supports: Supports, rules: list[decl.Rule]) -> None:
    """`rules` has each rule after all that it calls."""
    flows: dict[int, Flow] = {}
    tracer = FlowTracer(Ways(model, supports), flows)
    for rule in rules:
        _check_answer(model, rule, tracer.trace(rule))
    standing: list[Routine] = [*model.whens, *model.anytimes]
    for block in standing:
        tracer.trace(block)
    stages = {key: tracer.trace(stage) for key, stage in model.stages.items()}
    if standing:
        for flow in stages.values():
            _include_standing(flow, flows)

    for twin in model.declared(decl.Stage):
        # Where a duplicate leads is not to blame for its name.
        if twin is not model.stages[twin.name.key]:
            for other in tracer.trace(twin).jumps:
                stages[twin.name.key].jumps.setdefault(other, WITH_OTHER_OPTIONS)

    ways = {key: _ways_out(flow) for key, flow in stages.items()}
    has_faults = any(flow.faults for flow in flows.values())
    is_sound = not has_faults and _is_plainly_sound(model.start, stages, ways)
    reached = dict.fromkeys(stages, SURELY) if is_sound else _grade(ways, model.start)

    entered = {id(model.stages[key]): reach for key, reach in reached.items()}
    routines: list[Routine] = [*model.stages.values(), *standing, *reversed(rules)]
    for routine in routines:
        _report(model, routine, flows[id(routine)], entered)

    if not is_sound:
        _report_unreachable(model, ways, reached)
        _report_traps(model, ways, stages, reached)
        _match_visits(model, ways, stages)


def _include_standing(flow: Flow, flows: dict[int, Flow]) -> None:
    """One standing block may set off another, in any order."""
    included: dict[int, Reach] = {}
    while included != flow.standing:
        included = dict(flow.standing)
        for block, reach in included.items():
            flow.include(flows[block], reach)


def _ways_out(flow: Flow) -> dict[str, Reach]:
    ways = dict(flow.jumps) if flow.visits else flow.jumps
    for reach, visit in flow.visits:
        raise_to(ways, visit.stage.key, reach)
    return ways


def _is_plainly_sound(start: str, stages: dict[str, Flow], ways: WaysOut) -> bool:
    """Whether every stage is reached and leads to an exit, so that there is nothing to find.

    Importing networkx would take a quarter of such a book's time to compile.
    """
    if any(flow.visits or flow.runs_off >= MAYBE for flow in stages.values()):
        return False
    onward = {key: [to for to, at in out.items() if at >= MAYBE] for key, out in ways.items()}
    backward: dict[str, list[str]] = {key: [] for key in ways}
    for key, targets in onward.items():
        for target in targets:
            backward[target].append(key)

    exits = [key for key, flow in stages.items() if _is_exit(flow)]
    for waiting, edges in (([start], onward), (exits, backward)):
        while waiting:
            waiting += edges.pop(waiting.pop(), [])
    return not onward and not backward


def _is_exit(flow: Flow) -> bool:
    return max(flow.is_over, flow.runs_off, *flow.backs.values()) >= MAYBE


def _digraph(ways: WaysOut, level: Reach = WITH_OTHER_OPTIONS) -> nx.DiGraph[str]:
    import networkx as nx

    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(ways)
    for key, out in ways.items():
        graph.add_edges_from((key, to) for to, reach in out.items() if reach >= level)
    return graph


def _reachable(graph: nx.DiGraph[str], start: str) -> set[str]:
    import networkx as nx

    return {start, *nx.descendants(graph, start)}


def _grade(ways: WaysOut, start: str) -> dict[str, Reach]:
    reached = dict.fromkeys(ways, NEVER)
    for level in (WITH_OTHER_OPTIONS, MAYBE, SURELY):
        reached.update(dict.fromkeys(_reachable(_digraph(ways, level), start), level))
    return reached


def _report(model: Model, routine: Routine, flow: Flow, entered: dict[int, Reach]) -> None:
    """A fault counts only as surely as play gets to it."""
    entry = entered.get(id(routine), NEVER)
    for rule, reach in flow.calls.items():
        raise_to(entered, rule, min(entry, reach))

    faults = list(flow.faults)
    if isinstance(routine, decl.Stage):
        for block, reach in flow.standing.items():
            raise_to(entered, block, min(entry, reach))
        if flow.runs_off >= MAYBE:
            faults.append((flow.runs_off, dead_end(routine, flow.loose_end)))
    for reach, fault in faults:
        if min(entry, reach) >= MAYBE:
            certain = min(entry, reach) is SURELY or fault.severity != "error"
            model.diagnostics.append(replace(fault, certain=certain))


def _report_unreachable(model: Model, ways: WaysOut, reached: dict[str, Reach]) -> None:
    graph = _digraph(ways)
    for key in (key for key, reach in reached.items() if reach is NEVER):
        others = [other for other in graph.predecessors(key) if other != key]
        model.diagnostics.append(unreachable(model.stages[key], _why_not(others, reached)))


def _report_traps(
    model: Model, ways: WaysOut, stages: dict[str, Flow], reached: dict[str, Reach]
) -> None:
    import networkx as nx

    order = {key: at for at, key in enumerate(stages)}
    for loop in nx.attracting_components(_digraph(ways, MAYBE)):
        reach = max(reached[key] for key in loop)
        if reach >= MAYBE and not any(_is_exit(stages[key]) for key in loop):
            found = traps(model, sorted(loop, key=order.__getitem__))
            model.diagnostics += [replace(each, certain=reach is SURELY) for each in found]


def _match_visits(model: Model, ways: WaysOut, stages: dict[str, Flow]) -> None:
    """Note which visits each `go back` may end, and which may be made again meanwhile."""
    visits = [(key, visit) for key, flow in stages.items() for _, visit in flow.visits]
    if not visits:
        return
    graph, jumps = _digraph(ways), _digraph({key: flow.jumps for key, flow in stages.items()})
    targets = {visit.stage.key for _, visit in visits}
    during = {target: _reachable(graph, target) for target in targets}
    backs = {
        target: {back for key in _reachable(jumps, target) for back in stages[key].backs}
        for target in targets
    }

    for key, visit in visits:
        target = visit.stage.key
        for back in backs[target]:
            model.visits_ended.setdefault(back, set()).add(id(visit))
        if key in during[target]:
            model.visits_that_may_repeat.add(id(visit))
        if not backs[target]:
            name = visit.stage.written
            message = f"Play never comes back from `{name}`: it leads to no `go back`."
            hint = f"End it with `go back`, or write `-> {name}` here."
            model.diagnostics.append(warning("no-way-back", visit.span, message, hint))


def dead_end(stage: decl.Stage, loose_end: Span | None = None) -> Diagnostic:
    message = f"Play can run off the end of `{stage.name.written}`, with nowhere to go."
    hint = "A stage never runs on into the next. End it with `-> STAGE`, or `win`, `lose` or `end`."
    related = ((loose_end, "play can get past this, and nothing follows"),) if loose_end else ()
    return error("dead-end", stage.name.span, message, hint, related=related)


def unreachable(stage: decl.Stage, reason: str) -> Diagnostic:
    name = stage.name.written
    hint = f"Lead to it with `-> {name}` from a stage that play reaches, or remove it."
    return warning(
        "unreachable-stage", stage.name.span, f"Play never reaches `{name}`: {reason}.", hint
    )


def traps(model: Model, loop: list[str]) -> list[Diagnostic]:
    names = listed([f"`{key}`" for key in loop], most=5)
    message = f"Play can get stuck for ever in {names}, with no way to an ending."
    hint = "Give the loop a way out: a jump to another stage, or an ending."
    return [error("trap", model.stages[key].name.span, message, hint) for key in loop]


def _why_not(sources: list[str], reached: dict[str, Reach]) -> str:
    if not sources:
        return "nothing leads to it"
    names = listed([f"`{source}`" for source in sources], most=4)
    if all(reached[source] is NEVER for source in sources):
        return f"it is entered only from {names}, which play never reaches either"
    return f"the jump from {names} is never taken"


def _check_answer(model: Model, rule: decl.Rule, flow: Flow) -> None:
    if (
        model.type_of(rule).kind not in (Kind.NOTHING, Kind.UNKNOWN)
        and flow.runs_off > NEVER
        and model.sound
    ):
        message = f"`{rule.name.written}` gives an answer, but play can reach its end without one."
        hint = "Make its last line a `return` with a value."
        model.diagnostics.append(error("missing-answer", rule.name.span, message, hint))
        model.sound = False
