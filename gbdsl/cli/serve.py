"""`gbdsl serve`"""

import threading
import time
from contextlib import closing
from typing import TYPE_CHECKING

import click

from gbdsl.cli.common import outside_option, set_option
from gbdsl.diagnostics import GameError, Span, error

if TYPE_CHECKING:
    from gbdsl.preview.server import PreviewServer
    from gbdsl.preview.watching import Preview

# A browser keeps saved games by port, so the same one is used whenever it is free.
USUAL_PORT = 4266
POLL_SECONDS = 0.1


@click.command("serve")
@click.argument("file")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help=f"The port to listen on. By default {USUAL_PORT}, or else any free one.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@set_option
@outside_option
def command(
    file: str, port: int | None, no_browser: bool, settings: dict[str, str], allow_outside: bool
) -> None:
    """Preview a game in the browser while you write it.

    Shows the game, its rulebook, its map and its problems, and follows every save.
    """
    import webbrowser

    from gbdsl.preview.watching import Preview

    with (
        closing(Preview(file, settings, allow_outside)) as preview,
        _listen(preview, file, port) as server,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            shown = f"the bundled game {file}" if preview.is_bundled else file
            click.echo(f"Previewing {shown} at {server.address} (Ctrl-C to stop)")
            if preview.which_file:
                click.echo(preview.which_file)
            if not no_browser:
                threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
            while True:
                time.sleep(POLL_SECONDS)
                preview.refresh()
        except KeyboardInterrupt:
            server.shutdown()


def _listen(preview: "Preview", file: str, port: int | None) -> "PreviewServer":
    from gbdsl.preview.server import PreviewServer

    try:
        return PreviewServer(preview, USUAL_PORT if port is None else port)
    except OSError as fault:
        if port is None:
            return _listen(preview, file, 0)
        message = f"I cannot listen on port {port}: {fault.strerror}."
        hint = "Leave out `--port`, and I will find a free one."
        raise GameError(error("cannot-listen", Span.of_file(file), message, hint)) from None
