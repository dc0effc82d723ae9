"""The stage graph: unreachable stages, dead ends, visits, and loops with no way out."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from gbdsl.check.flow import Flow, FlowTracer, Routine, raise_to
from gbdsl.check.model import Kind, Model
from gbdsl.check.support import Supports
from gbdsl.check.ways import MAYBE, NEVER, SURELY, WITH_OTHER_OPTIONS, Reach, Ways
from gbdsl.diagnostics import Diagnostic, Span, error, warning
from gbdsl.diagnostics.phrases import listed
from gbdsl.syntax import declarations as decl

# For each stage, how surely play goes from it to each other.
Graph = Mapping[str, Mapping[str, Reach]]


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

    graph = {key: _ways_out(flow) for key, flow in stages.items()}
    reached = dict.fromkeys(stages, NEVER)
    found = {model.start}
    for level in (SURELY, MAYBE, WITH_OTHER_OPTIONS):
        if len(found) < len(stages) or level is SURELY:
            found = _reachable(graph, found, level)
            reached.update({key: level for key in found if reached[key] is NEVER})

    entered = {id(model.stages[key]): reach for key, reach in reached.items()}
    routines: list[Routine] = [*model.stages.values(), *standing, *reversed(rules)]
    for routine in routines:
        _report(model, routine, flows[id(routine)], entered)

    _report_unreachable(model, graph, reached)
    _report_traps(model, graph, stages, reached)
    _match_visits(model, graph, stages)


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


def _reachable(graph: Graph, starts: Iterable[str], level: Reach = WITH_OTHER_OPTIONS) -> set[str]:
    found = set(starts)
    waiting = list(found)
    while waiting:
        for other, reach in graph[waiting.pop()].items():
            if reach >= level and other not in found:
                found.add(other)
                waiting.append(other)
    return found


def _backwards(graph: Graph) -> Graph:
    sources: dict[str, dict[str, Reach]] = {key: {} for key in graph}
    for key, ways in graph.items():
        for other, reach in ways.items():
            sources[other][key] = reach
    return sources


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


def _report_unreachable(model: Model, graph: Graph, reached: dict[str, Reach]) -> None:
    missed = [key for key, reach in reached.items() if reach is NEVER]
    sources = _backwards(graph) if missed else {}
    for key in missed:
        others = [other for other in sources[key] if other != key]
        model.diagnostics.append(unreachable(model.stages[key], _why_not(others, reached)))


def _report_traps(
    model: Model, graph: Graph, stages: dict[str, Flow], reached: dict[str, Reach]
) -> None:
    exits = [
        key
        for key, flow in stages.items()
        if max(flow.is_over, flow.runs_off, *flow.backs.values()) >= MAYBE
    ]
    free = _reachable(_backwards(graph), exits, MAYBE)
    stuck = [key for key in stages if key not in free and reached[key] >= MAYBE]
    if not stuck:
        return

    import networkx as nx

    closed: nx.DiGraph[str] = nx.DiGraph()
    closed.add_nodes_from(stuck)
    for key in stuck:
        closed.add_edges_from((key, other) for other, at in graph[key].items() if at >= MAYBE)
    order = {key: at for at, key in enumerate(stuck)}
    for loop in nx.attracting_components(closed):
        certain = any(reached[key] is SURELY for key in loop)
        names = sorted(loop, key=order.__getitem__)
        model.diagnostics += [replace(each, certain=certain) for each in traps(model, names)]


def _match_visits(model: Model, graph: Graph, stages: dict[str, Flow]) -> None:
    """Note which visits each `go back` may end, and which may be made again meanwhile."""
    visits = [(key, visit) for key, flow in stages.items() for _, visit in flow.visits]
    jumps = {key: flow.jumps for key, flow in stages.items()} if visits else {}
    targets = {visit.stage.key for _, visit in visits}
    during = {target: _reachable(graph, [target]) for target in targets}
    backs = {
        target: {back for key in _reachable(jumps, [target]) for back in stages[key].backs}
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
