"""A game as one web page that needs nothing else."""

import base64
from collections.abc import Mapping
from pathlib import Path

from gbdsl.diagnostics import GameError, Span, error
from gbdsl.dice.die import Die
from gbdsl.emit.dialects import JAVASCRIPT
from gbdsl.emit.outline import render, template
from gbdsl.emit.routines import Routines
from gbdsl.program.core import Program
from gbdsl.runtime.lines import Phrases
from gbdsl.wording.direction import book_direction

SOURCES = Path(__file__).parent.parent / "runtime" / "web"
RUNTIME = (
    "values.js",
    "generator.js",
    "choices.js",
    "scene.js",
    "play.js",
    "saves.js",
    "renames.js",
    "loading.js",
    "sequels.js",
    "game.js",
    "strong.js",
)
INTERFACE = (
    "text.js",
    "sheets.js",
    "controls.js",
    "story.js",
    "playthrough.js",
    "storage.js",
    "menu.js",
    "setup.js",
    "page.js",
)
STYLES = ("page.css", "story.css", "sheets.css")
SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8": "image/jpeg", b"GIF8": "image/gif"}


def web_page(program: Program, words: Mapping[str, str], skill: str | None = None) -> str:
    """`words` is the `web` part of the wording catalogue; `skill` is the strong computer's."""
    routines = Routines(program, JAVASCRIPT, keeps_frames=skill is not None)
    pictures = zip(routines.pictures, map(_data_url, program.pictures), strict=True)
    return template("page.html.jinja").render(
        title=program.title,
        byline=program.author and Phrases(program.words)("by", author=program.author),
        language=program.language,
        direction=book_direction(program.language, program.title),
        words=dict(words),
        style="\n\n".join(map(_source, STYLES)),
        game=_script(routines, skill),
        pictures=list(pictures),
        sections=map(_source, INTERFACE),
    )


def game_script(program: Program, skill: str | None = None) -> str:
    """The page's JavaScript without its interface: it defines `Game` and `RULES`."""
    return _script(Routines(program, JAVASCRIPT, keeps_frames=skill is not None), skill)


def _script(routines: Routines, skill: str | None) -> str:
    dice = [(notation, _described(die)) for notation, die in sorted(routines.dice.items())]
    return render("rules.js.jinja", routines, skill, sections=map(_source, RUNTIME), dice=dice)


def _described(die: Die) -> dict[str, object]:
    return {
        "sides": len(die.faces),
        "lowest": die.faces[0],
        "faces": None if isinstance(die.faces, range) else die.faces,
        "explode": die.explode,
        "keep": die.keep,
        "drop": die.drop,
        "keepLowest": die.keep_lowest,
        "success": die.success,
    }


def _source(name: str) -> str:
    return (SOURCES / name).read_text(encoding="utf-8").strip()


def _data_url(path: str) -> str:
    try:
        data = Path(path).read_bytes()
    except OSError as fault:
        message = f"I cannot read this picture: {fault.strerror}."
        raise GameError(error("bad-picture", Span.of_file(path), message)) from None
    kinds = (kind for signature, kind in SIGNATURES.items() if data.startswith(signature))
    return f"data:{next(kinds, 'image/svg+xml')};base64,{base64.b64encode(data).decode()}"
