"""Where a command's output goes."""

from collections.abc import Iterable
from pathlib import Path

import click

from gbdsl.check.model import Model
from gbdsl.cli.earlier_outputs import may_be_replaced
from gbdsl.diagnostics import GameError, Span, error
from gbdsl.files import write_file

output_option = click.option(
    "-o",
    "--output",
    metavar="PATH",
    help="A file, a folder, or - for standard output.  [default: generated/]",
)


def names_a_file(output: str | None) -> bool:
    if not output or output == "-" or output.endswith(("/", "\\")):
        return False
    path = Path(output)
    return not path.is_dir() if path.exists() else bool(path.suffix)


def deliver(text: str, output: str | None, model: Model, ending: str) -> None:
    """In a folder, the file is named like the game's, with this ending."""
    if output == "-":
        click.echo(text, nl=False)
        return

    path = Path(output or "generated")
    if not names_a_file(output):
        path /= Path(model.source.file).stem + ending
    if path.suffix.lower() == ".gb":
        raise click.UsageError(f"{path} would be taken for a game. Pick another name.")
    write_output(path, text, output, files_of(model))


def files_of(model: Model) -> list[Path]:
    return [*model.source.files.values(), *model.source.attachments.values()]


def write_output(
    path: Path, content: bytes | str, output: str | None, inputs: Iterable[Path]
) -> None:
    """An author's own file is replaced only if `output`, as given to -o, is its name."""
    if path.resolve().name.lower().endswith(".numbers.json"):
        message = "A file of this name keeps a book's section numbers, so I will not write it."
        hint = "Pick another name."
        raise GameError(error("cannot-write", Span.of_file(str(path)), message, hint))

    named = output is not None and Path(output) == path
    if not named and not may_be_replaced(path):
        message = "This file exists already and gbdsl did not make it, so I have left it alone."
        hint = f"Write to another folder with `-o`, or replace the file with `-o {path}`."
        raise GameError(error("file-exists", Span.of_file(str(path)), message, hint))

    write_file(path, content, inputs)
    click.echo(f"Wrote {path}")
