"""`gbdsl lsp`"""

from importlib.util import find_spec

import click

from gbdsl.cli.common import outside_option


@click.command("lsp")
@outside_option
@click.option("--stdio", is_flag=True, expose_value=False, help="Changes nothing; editors pass it.")
def command(allow_outside: bool) -> None:
    """Run the language server for an editor.

    It speaks the Language Server Protocol on standard input and output.
    """
    if find_spec("pygls") is None:
        raise click.ClickException(
            "The language server needs gbdsl's `lsp` extra. Add it with: pip install pygls"
        )

    from gbdsl.lsp.server import serve_editor

    raise SystemExit(serve_editor(allow_outside))
