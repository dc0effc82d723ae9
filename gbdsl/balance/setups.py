"""A game as it is to be measured, and warnings where that is not the game that people play."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from gbdsl.balance.fixed_picks import chooser_named, is_pick, statements_of, with_pick
from gbdsl.diagnostics import Diagnostic, warning
from gbdsl.diagnostics.phrases import listed
from gbdsl.program import core, evaluate, settings_for, start_stage
from gbdsl.program.effects import read_by
from gbdsl.runtime.values import Settings, fold

Given = Mapping[str, object]


class Setup(NamedTuple):
    program: core.Program
    settings: Settings
    start: str


def setup_of(program: core.Program, given: Given, start: str | None) -> Setup:
    """`given` holds settings and picks. Raises SettingError."""
    settings = settings_for(program, {name: it for name, it in given.items() if not is_pick(name)})
    players = evaluate(program.players, settings.options)
    for name, option in given.items():
        if is_pick(name):
            program = with_pick(program, chooser_named(name, players), str(option))
    return Setup(program, settings, start_stage(program, start))


def with_picks(settings: Given | None, picks: Given | None) -> dict[str, object]:
    """Both in one mapping, where a pick is known by its `@`."""
    marked = {name if is_pick(name) else f"{name}@": it for name, it in (picks or {}).items()}
    return {**(settings or {}), **marked}


def setup_warnings(
    program: core.Program, given: Iterable[str], start: str | None
) -> list[Diagnostic]:
    """`given` are the names that are set or varied."""
    first = start_stage(program, start)
    stats = {each.name for each in program.settings if each.scope != "option"}
    names = {fold(name.strip()).rpartition(".")[2] for name in given if not is_pick(name)}
    return [
        *(_skipped_stages(program, first, stats - names) if start else ()),
        *_overwritten_stats(program, first, stats & names),
    ]


def _skipped_stages(program: core.Program, start: str, stats: set[str]) -> Iterator[Diagnostic]:
    """The stages on the way to `start` that play never comes back to."""
    if not stats:
        return
    import networkx

    onward = {name: _next_stages(program, name) for name in program.stages}
    graph = networkx.from_dict_of_lists(dict(onward), networkx.DiGraph)
    skipped = networkx.ancestors(graph, start) - networkx.descendants(graph, start)
    for name, stage in program.stages.items():
        statements = statements_of(program, [stage]) if name in skipped else ()
        changed = dict.fromkeys(stat for each in statements if (stat := _stat_set(each)) in stats)
        if changed:
            quoted = listed([f"`{stat}`" for stat in changed])
            message = (
                f"Starting at `{start}` skips the stage `{stage.resumes or name}`, which sets "
                f"{quoted}. So these odds may not be those of the real game."
            )
            hint = _pick_hint(program, stage) or f"Give {quoted} a value with `--set`."
            yield warning("start-skips-setup", stage.site, message, hint)
            return


def _overwritten_stats(program: core.Program, start: str, stats: set[str]) -> Iterator[Diagnostic]:
    """Those that play sets anew before it first reads them."""
    waiting = set(stats)
    for name in _stages_from(program, start) if stats else ():
        stage = program.stages[name]
        for statement in statements_of(program, [stage]):
            waiting -= _stats_read(statement)
            if (stat := _stat_set(statement)) in waiting:
                waiting.remove(stat)
                message = (
                    f"The stage `{stage.resumes or name}` sets `{stat}` itself, so the value that "
                    "you give it may count for nothing."
                )
                hint = _pick_hint(program, stage) or "Use `--start` to begin after this stage."
                yield warning("setting-overwritten", stage.site, message, hint)


def _pick_hint(program: core.Program, stage: core.Routine) -> str | None:
    statements = statements_of(program, [stage])
    if not any(isinstance(each, core.Choose | core.ChooseSecretly) for each in statements):
        return None
    name = stage.resumes or stage.name
    return (
        f"Play that stage, and fix what is picked there: `--vary p1@{name}` tries each option, "
        f"and `--pick p1@{name}=OPTION` takes one."
    )


def _next_stages(program: core.Program, name: str) -> list[str]:
    statements = statements_of(program, [program.stages[name]])
    return [each.stage for each in statements if isinstance(each, core.GoTo)]


def _stages_from(program: core.Program, start: str) -> list[str]:
    """Nearest first."""
    found, seen = [start], {start}
    for name in found:
        onward = [each for each in dict.fromkeys(_next_stages(program, name)) if each not in seen]
        seen.update(onward)
        found += onward
    return found


def _stat_set(statement: core.Statement) -> str:
    if isinstance(statement, core.Assign) and statement.target.variable.scope != "local":
        return statement.target.variable.name
    return ""


def _stats_read(statement: core.Statement) -> set[str]:
    if isinstance(statement, core.Say):
        return set()
    variables = (each for each in read_by(statement) if isinstance(each, core.Variable))
    return {variable.name for variable in variables if variable.scope != "local"}
