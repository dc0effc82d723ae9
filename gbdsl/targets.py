"""What a game can be compiled to."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from gbdsl.check.model import Model
from gbdsl.diagnostics import Diagnostic
from gbdsl.sources.bundled import bundled_folder

ENDINGS = {
    "python": ".py",
    "html": ".html",
    "markdown": ".md",
    "pdf": ".pdf",
    "epub": ".epub",
    "docx": ".docx",
    "web": ".web.html",
}


def build(
    model: Model,
    target: str,
    *,
    paper: str = "a5",
    fonts: Sequence[Path] = (),
    numbers: Path | None = None,
    warn: Callable[[Diagnostic], None] | None = None,
    strong: bool = False,
    progress: Callable[[str], None] | None = None,
) -> bytes:
    """With `strong`, a module or a page carries the strong computer player. Raises GameError."""
    if target not in ENDINGS:
        raise ValueError(f"There is no target {target!r}. There are: {', '.join(ENDINGS)}.")
    if target not in ("python", "web"):
        from gbdsl.book import render_book

        return render_book(
            model, target, paper=paper, fonts=tuple(fonts), numbers=numbers, warn=warn
        )

    from gbdsl.program import lower, settings_for

    program, skill = lower(model), None
    if strong:
        from gbdsl.analysis.learn.policies import strong_player

        skill = strong_player(program, settings_for(program, {}), program.start, progress=progress)

    if target == "python":
        from gbdsl.emit.python import python_module

        return python_module(program, skill).encode()

    from gbdsl.emit.web import web_page

    return web_page(program, model.phrases("web"), skill).encode()


def output_name(file: str, target: str) -> str:
    stem = Path(file).stem
    if target == "python":
        # So that it can be imported.
        stem = re.sub(r"\W+", "_", stem).strip("_") or "game"
        stem = stem if stem.isidentifier() else f"game_{stem}"
    return stem + ENDINGS[target]


def numbers_file(model: Model) -> Path | None:
    """Where the book's section numbers are kept. An installed game's are only ever read."""
    source = model.source.files[model.source.file]
    if source.is_relative_to(bundled_folder().resolve()) and Path(model.source.file).is_absolute():
        return None
    return source.with_name(f"{source.stem}.numbers.json")
