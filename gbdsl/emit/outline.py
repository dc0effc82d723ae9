"""What a player must know of a game besides its code, and the templates that write it down."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from gbdsl.emit.dialects import python_string, script_json
from gbdsl.emit.expressions import place_of
from gbdsl.emit.routines import Routines
from gbdsl.program import core


def render(file: str, routines: Routines, skill: str | None, **more: Any) -> str:
    program = routines.program
    expr = routines.expressions()
    stages = [
        (name, routines.stage_names.given[name], place_of(stage.site, routines.whole_paths), stage)
        for name, stage in program.stages.items()
    ]
    return template(file).render(
        program=program,
        edition=_edition(program),
        players=expr.value(program.players),
        teams=[expr.value(team) for team in program.teams],
        sheet=[_sheet_row(entry, routines) for entry in program.sheet],
        moves={move: sorted(menus) for move, menus in sorted(routines.moves.items())},
        functions=routines.functions,
        depth=routines.depth,
        stages=stages,
        about=routines.about,
        skill=skill,
        **more,
    )


def _sheet_row(entry: core.SheetEntry, routines: Routines) -> dict[str, Any]:
    variable, label, singular = entry.variable, entry.label, entry.singular
    if entry.style not in ("item", "codeword") or entry.kind == "number":
        label = label[:1].upper() + label[1:]
        singular = singular[:1].upper() + singular[1:]
    return {
        "name": variable.name if variable else str(entry.routine).rpartition(":")[2],
        "label": label,
        "style": entry.style,
        "kind": entry.kind,
        "shared": variable is not None and variable.scope == "shared",
        "full": entry.full.name if entry.full else None,
        "work_out": routines.rule_names.given.get(entry.routine),
        "low": routines.rule_names.given.get(entry.low),
        "high": routines.rule_names.given.get(entry.high),
        "singular": singular,
        "group": entry.group,
    }


def _edition(program: core.Program) -> str:
    stats = [(v.name, v.scope, v.kind, v.low, v.high) for v in program.variables]
    settings = [(s.name, s.scope, s.kind, s.low, s.high, s.values) for s in program.settings]
    described = script_json([stats, settings, program.values, program.seats])
    return hashlib.sha256(described.encode()).hexdigest()[:12]


def _python_literal(value: object) -> str:
    return python_string(value) if isinstance(value, str) else repr(value)


@cache
def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"py": _python_literal, "js": script_json}
    return environment.get_template(name)
