"""`gbdsl compile`."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from gbdsl.check import load
from gbdsl.cli.common import outside_option, progress, set_option, show
from gbdsl.cli.destination import files_of, names_a_file, output_option, write_output
from gbdsl.diagnostics import Diagnostic, GameError
from gbdsl.targets import ENDINGS, build, numbers_file, output_name

# What authors write and read books in, beyond the kinds of file that Python knows.
DOCUMENTS = {".twee", ".tw", ".twine", ".ink", ".yarn", ".markdown", ".mdown", ".rst", ".adoc"}
DOCUMENTS |= {".odt", ".fodt", ".rtf", ".pages", ".typ", ".org", ".xhtml", ".mobi", ".azw", ".azw3"}
DOCUMENTS |= {".fb2", ".xlsx", ".ods", ".pptx", ".odp", ".yaml", ".yml", ".toml", ".mmd", ".gv"}


def _checked_paper(_: click.Context, __: click.Parameter, name: str) -> str:
    # The default is let through, so that compiling a module never imports the book.
    if name != "a5":
        from gbdsl.book.formats.paper import paper_named

        try:
            paper_named(name)
        except ValueError as wrong:
            raise click.BadParameter(str(wrong)) from None
    return name


@click.command("compile")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "-t",
    "--target",
    "targets",
    multiple=True,
    type=click.Choice(list(ENDINGS), case_sensitive=False),
    help="What to write; if left out, what -o's suffix names, or python. May be given many times.",
)
@output_option
@set_option
@click.option(
    "--paper",
    metavar="SIZE",
    callback=_checked_paper,
    default="a5",
    show_default=True,
    help="The page size: a5, a4, b5, letter, or a trim size such as 6x9 (inches) or 129x198mm.",
)
@click.option(
    "--font",
    "fonts",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="A font file for the PDF. May be given many times.",
)
@click.option(
    "--strong",
    is_flag=True,
    help="Learn the game, and put a strong computer player into the module or the web page.",
)
@outside_option
def command(
    files: tuple[str, ...],
    targets: tuple[str, ...],
    output: str | None,
    settings: dict[str, str],
    paper: str,
    fonts: tuple[Path, ...],
    strong: bool,
    allow_outside: bool,
) -> None:
    """Check each FILE, then write it as a Python module, a rulebook, an e-book or a web page."""
    files, targets = (
        tuple(dict.fromkeys(files)),
        tuple(dict.fromkeys(targets or [_target_of(output)])),
    )
    places = _places(files, targets, output)
    models = {file: load(file, options=settings, allow_outside=allow_outside) for file in files}
    inputs = [path for model in models.values() for path in files_of(model)]

    failed = False
    for file, model in models.items():
        show(
            each
            if each.stops_play or each.severity != "error"
            else replace(each, severity="warning")
            for each in model.diagnostics
        )
        if any(each.stops_play for each in model.diagnostics):
            failed = True
            continue
        # Each format of a book has the same warnings.
        told: list[Diagnostic] = []
        for target in targets:
            try:
                with progress("compile") as tell:
                    content = build(
                        model,
                        target,
                        paper=paper,
                        fonts=fonts,
                        numbers=numbers_file(model),
                        warn=partial(_show_once, told),
                        strong=strong,
                        progress=tell,
                    )
                if place := places[file, target]:
                    write_output(place, content, output, [*inputs, *fonts])
                else:
                    click.echo(content, nl=False)
            except GameError as problem:
                show(problem.diagnostics)
                failed = True
    if failed:
        raise click.exceptions.Exit(1)


def _show_once(told: list[Diagnostic], diagnostic: Diagnostic) -> None:
    if diagnostic not in told:
        told.append(diagnostic)
        show([diagnostic])


def _target_of(output: str | None) -> str:
    name = (output or "").lower() if names_a_file(output) else ""
    fitting = [target for target, ending in ENDINGS.items() if name.endswith(ending)]
    if not fitting and _is_document(Path(name).suffix):
        known = ", ".join(ENDINGS.values())
        raise click.UsageError(
            f"I cannot write a {Path(name).suffix} file. End the name in one of {known}, "
            "or say what to write with -t."
        )
    return max(fitting, key=lambda target: len(ENDINGS[target]), default="python")


def _is_document(suffix: str) -> bool:
    if suffix in ("", ".gb"):
        return False
    from mimetypes import MimeTypes

    # A new table holds Python's own list alone, so every computer gives the same answer.
    kind, _ = MimeTypes().guess_type(f"book{suffix}")
    return suffix in DOCUMENTS or kind not in (None, "text/x-python", "application/octet-stream")


def _places(
    files: tuple[str, ...], targets: tuple[str, ...], output: str | None
) -> dict[tuple[str, str], Path | None]:
    """None stands for standard output."""
    if output == "-":
        if len(files) * len(targets) > 1:
            raise click.UsageError("Only one file and one target can go to standard output.")
        return {(files[0], targets[0]): None}

    place = Path(output or "generated")
    if len(files) == len(targets) == 1 and names_a_file(output):
        if place.suffix.lower() == ".gb":
            message = f"{place} is named like a game's source, so I will not write over it."
            raise click.ClickException(message)
        return {(files[0], targets[0]): place}
    if names_a_file(output) and (place.suffix.lower() in ENDINGS.values() or place.exists()):
        raise click.UsageError("With several files or targets, -o must name a folder.")

    places = {
        (file, target): place / output_name(file, target) for file in files for target in targets
    }
    taken: dict[str, str] = {}
    for (file, _), path in places.items():
        if (other := taken.setdefault(str(path).casefold(), file)) != file:
            raise click.UsageError(
                f"{other} and {file} would both be written to {path}. Rename one."
            )
    return dict(places)
