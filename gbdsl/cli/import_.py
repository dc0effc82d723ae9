"""`gbdsl import`"""

import dataclasses
import itertools
import os
import shlex
from pathlib import Path

import click

from gbdsl.cli.common import json_option, print_json
from gbdsl.diagnostics import GameError, Span, error
from gbdsl.diagnostics.phrases import counted

HEADINGS = {
    "notice": "Worth knowing",
    "guess": "Guessed; please check",
    "untranslated": "Not translated; kept as prose or as a comment",
}


@click.command("import")
@click.argument(
    "paths", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "-o",
    "--output",
    metavar="OUT.gb",
    type=click.Path(path_type=Path),
    help="The file to write. By default the first FILE's name, with .gb.",
)
@click.option("--force", is_flag=True, help="Replace the output file if it exists.")
@json_option
def command(paths: tuple[Path, ...], output: Path | None, force: bool, as_json: bool) -> None:
    """Bring in a book from another format.

    Reads typed rulebooks, numbered gamebooks, pangamebook Markdown, Twee 3, and Twine 2 HTML or
    JSON, and tells which from the content. Several files make one book.
    """
    from gbdsl.files import write_file
    from gbdsl.importers import import_book

    imported = import_book(paths)
    is_named = output is not None
    output = output or Path(f"{paths[0].stem}.gb")
    if os.path.isfile(output) and not force:
        message = "This file exists already, so I have left it alone."
        hint = "Pass `--force` to replace it, or pick another name with `-o`."
        raise GameError(error("file-exists", Span.of_file(str(output)), message, hint))
    kept = None if is_named else _keep_a_copy(output, imported.text)
    write_file(output, imported.text, inputs=paths)

    if as_json:
        notes = [dataclasses.asdict(note) for note in imported.notes]
        summary = {"output": str(output), "format": imported.format, "stages": imported.stages}
        print_json({**summary, "notes": notes})
        return

    click.echo(f"Wrote {output}: {counted(imported.stages, 'stage')} from a {imported.format}.")
    if kept:
        click.echo(f"The file that was there before is now {kept}.")
    for kind, heading in HEADINGS.items():
        lines = [f"  {n.file}:{n.line}: {n.message}" for n in imported.notes if n.kind == kind]
        if lines:
            click.echo("\n".join([f"\n{heading} ({len(lines)}):", *lines]))
    if imported.notes:
        click.echo(f"\nEach is marked `# import` in {output}.")
    click.echo(f"Next: gbdsl lint {shlex.quote(str(output))}")


def _keep_a_copy(path: Path, replacement: str) -> Path | None:
    """The author may have worked on an earlier import, and has not named the file with `-o`."""
    from gbdsl.files import write_file

    if not path.is_file() or (earlier := path.read_bytes()) == replacement.encode():
        return None
    names = (Path(f"{path}.old{number or ''}") for number in itertools.count())
    copy = next(name for name in names if not os.path.lexists(name))
    write_file(copy, earlier)
    return copy
