"""The `gbdsl` command. Each subcommand is imported only when it is called."""

import gc
import io
import os
import sys
from importlib import import_module

import click

COMMANDS = {
    "new": "Start a new book, fight or variant.",
    "import": "Bring in a book from text, Markdown or Twine.",
    "play": "Play in the terminal.",
    "bot": "Referee matches in chat: on IRC, on Discord or here.",
    "serve": "Preview in the browser while you write.",
    "lint": "Find mistakes, dead ends and traps.",
    "path": "Show a way to a stage or an ending.",
    "map": "Draw the stages and the ways between them.",
    "odds": "Work out the exact odds.",
    "simulate": "Estimate the odds by playing many games.",
    "sweep": "Odds over a range of settings.",
    "compare": "Odds of two variants, side by side.",
    "tune": "Find the settings that meet a target.",
    "report": "Write a page of charts on a game's balance.",
    "walkthrough": "Show the best route through a game.",
    "roll": "Roll dice, or draw their odds.",
    "compile": "Write a Python module, a rulebook, an e-book or a web page.",
    "fmt": "Tidy the layout of .gb files.",
    "lsp": "Run the language server, for an editor.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            from gbdsl.diagnostics.phrases import closest

            near = closest(cmd_name, COMMANDS)
            ctx.fail(
                f"There is no command '{cmd_name}'." + (f" Did you mean '{near}'?" if near else "")
            )
        module = import_module(f"gbdsl.cli.{'import_' if cmd_name == 'import' else cmd_name}")
        command: click.Command = module.command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gbdsl")
def gbdsl() -> None:
    """Check, play, measure and publish dice-driven gamebooks and fight rules.

    Where a command takes a FILE, the name of a bundled game will do: gbdsl play grand_melee
    """


def main() -> None:
    _speak_utf8()
    # Idle linear-algebra threads burn CPU, and slow SciPy badly on a busy machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and syntax trees make many objects and no cycles, so searching them often is waste.
    gc.set_threshold(500_000)
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except OSError as problem:
        # Standard output is full, or its reader has gone, as `head` does.
        if not isinstance(problem, BrokenPipeError):
            click.echo(f"I cannot write the result: {problem.strerror}.", err=True)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    gc.freeze()
    sys.exit(status)


def _run(arguments: list[str]) -> int:
    try:
        status = gbdsl.main(arguments, "gbdsl", standalone_mode=False)
    except (click.Abort, KeyboardInterrupt):
        click.echo("Stopped.", err=True)
        return 130
    except BrokenPipeError:
        raise
    except Exception as problem:
        if os.environ.get("GBDSL_TRACEBACK"):
            raise
        from gbdsl.cli.failures import report

        return report(problem, as_json="--json" in arguments)
    return status if isinstance(status, int) else 0


def _speak_utf8() -> None:
    """An ASCII locale must not garble or stop an author's text, names or file names."""
    if sys.getfilesystemencoding() == "ascii":
        # How file names are encoded is fixed as Python starts, so it has to start again.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "gbdsl", *sys.argv[1:]])
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
