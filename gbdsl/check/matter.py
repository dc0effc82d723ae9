"""What the book as a whole needs: a title, a stage, and wording that can be used."""

import re

from gbdsl import wording
from gbdsl.check.model import Model
from gbdsl.diagnostics import GameError, error, warning
from gbdsl.diagnostics.phrases import listed
from gbdsl.sources.decode import decode

LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*")


def check_matter(model: Model) -> None:
    example = 'Start with `game "My Game"`, then `stage start:` and, indented, `win done`.'
    faults = []
    if model.source.whole:
        if not model.title.strip():
            hint = 'Add a line such as `game "My Game"`. If this is a chapter, check its main file.'
            faults.append(error("missing-title", model.span, "The game has no title.", hint))
        if not model.stages:
            faults.append(error("missing-stage", model.span, "The game has no stage.", example))
            model.sound = False

    if language := model.headings.get("language"):
        shipped = wording.base_language(language.value) in wording.languages()
        if not LANGUAGE_TAG.fullmatch(language.value):
            hint = 'Use its short code, such as "en", "de" or "pt-BR".'
            faults.append(error("bad-wording", language.span, "This is no language code.", hint))
        elif not (shipped or "wording" in model.headings):
            message = f"I have wording only for {listed(wording.languages())}, so I use English."
            hint = 'Translate it in a file of your own, and add `wording "mine.toml"`.'
            faults.append(warning("no-wording", language.span, message, hint))

    model.diagnostics += faults
    _read_wording(model)


def _read_wording(model: Model) -> None:
    heading = model.headings.get("wording")
    path = model.source.attachments.get(id(heading))
    if heading is None or path is None:
        return
    name = next(name for name, real in model.source.files.items() if real == path)
    try:
        model.own_wording = wording.read_own(decode(path.read_bytes(), name), name)
    except GameError as problem:
        model.diagnostics += problem.diagnostics
    except OSError as problem:
        message = f"I cannot read `{heading.value}`: {problem.strerror}."
        model.diagnostics.append(
            error("missing-file", heading.span, message, "Check who may read it.")
        )
