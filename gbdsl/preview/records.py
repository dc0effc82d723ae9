"""What the preview's page is told of a game and its problems, as JSON."""

from typing import Any

from gbdsl.book.edition import anchor
from gbdsl.diagnostics import Diagnostic, Span
from gbdsl.maps.sketch import printed_numbers
from gbdsl.preview.build import Build
from gbdsl.runtime.values import Setting, write_value
from gbdsl.syntax import declarations as decl

Record = dict[str, Any]

SEVERITIES = ("error", "warning", "note")
NO_GAME: Record = {"title": "", "stages": [], "options": {}, "sheet": [], "play": "", "book": ""}


def game(build: Build) -> Record:
    model, program = build.model, build.program
    numbers = printed_numbers(model)
    stages = [
        {
            "key": key,
            "name": stage.name.written,
            "title": stage.label.plain if stage.label else "",
            "number": numbers.get(key, ""),
            "anchor": anchor("section", numbers.get(key, "")),
        }
        for key, stage in model.stages.items()
    ]
    return {
        "title": model.title,
        "start": model.start,
        "stages": stages,
        "options": {
            each.name: write_value(each.kind, program.values, each.default)
            for each in program.settings
            if each.scope == "option"
        },
        "sheet": [
            _starting_value(build, each) for each in program.settings if each.scope != "option"
        ],
    }


def _starting_value(build: Build, setting: Setting) -> Record:
    """Something that a game may be given as it starts. Without `values`, it is typed."""
    declared = build.model.names.get(setting.name)
    numbers = (1, 0) if setting.kind == "truth" else setting.values
    return {
        "name": setting.name,
        "label": setting.label or setting.name,
        "word": declared.word if isinstance(declared, decl.Stat) else "stat",
        "kind": setting.kind,
        "values": [write_value(setting.kind, build.program.values, each) for each in numbers],
    }


def problems(diagnostics: list[Diagnostic]) -> list[Record]:
    """The worst first."""
    return [
        {**each.as_json(), "stops": each.stops_play, "quote": _quote(each.span)}
        for each in sorted(diagnostics, key=lambda each: SEVERITIES.index(each.severity))
    ]


def _quote(span: Span) -> list[str]:
    """The line in three parts, with the fault in the middle."""
    text = span.source.text
    return [text[: span.start].lstrip(), span.text, text[span.end :]]
