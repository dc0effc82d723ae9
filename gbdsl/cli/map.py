"""`gbdsl map`."""

from pathlib import Path

import click

from gbdsl.check import load
from gbdsl.cli.common import budget_option, outside_option, progress, set_option
from gbdsl.cli.destination import deliver, names_a_file, output_option
from gbdsl.diagnostics import Diagnostic
from gbdsl.lint import MAX_STATES, lint_model
from gbdsl.maps import FORMS, stage_map

SUFFIXES = {"svg": ".svg", "dot": ".dot", "mermaid": ".mmd"}
FORM_OF_SUFFIX = {".svg": "svg", ".dot": "dot", ".gv": "dot", ".mmd": "mermaid"}


@click.command()
@click.argument("file")
@click.option(
    "-t",
    "--target",
    "form",
    type=click.Choice(FORMS, case_sensitive=False),
    help="The format. By default the one that -o's suffix names, or svg.",
)
@output_option
@click.option("--quick", is_flag=True, help="Mark only the faults that need no exploring.")
@budget_option(MAX_STATES, "How far to explore for faults.")
@set_option
@outside_option
def command(
    file: str,
    form: str | None,
    output: str | None,
    quick: bool,
    max_states: int,
    settings: dict[str, str],
    allow_outside: bool,
) -> None:
    """Draw the stages and the ways between them."""
    if form is None and output and names_a_file(output):
        form = FORM_OF_SUFFIX.get(Path(output).suffix.lower())
        if form is None:
            raise click.UsageError(f"End {output} in .svg, .dot or .mmd, or name a format with -t.")
    form = form or "svg"

    model = load(file, options=settings, allow_outside=allow_outside)
    with progress("map") as tell:
        found: list[Diagnostic] | None = None
        if model.sound and not quick:
            found = list(lint_model(model, max_states=max_states, progress=tell).diagnostics)
        tell("drawing")
        drawn = stage_map(model, form, diagnostics=found)

    deliver(drawn, output, model, f"_map{SUFFIXES[form]}")
    if any(fault.code == "undecided" for fault in found or ()):
        click.echo(
            "Not every question was settled, so a fault may be unmarked. `gbdsl lint` says more.",
            err=True,
        )
