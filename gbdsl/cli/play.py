"""`gbdsl play`"""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from gbdsl.check import load_playable
from gbdsl.cli.common import outside_option, progress, set_option, start_option
from gbdsl.diagnostics import GameError, Line, Span, error
from gbdsl.emit.python import game_class
from gbdsl.program import core, lower
from gbdsl.runtime.computer import Adviser
from gbdsl.runtime.game import Game
from gbdsl.runtime.main import begin_game, forgive_encodings, show_last_words
from gbdsl.runtime.replay import replay
from gbdsl.runtime.rules import PlayError
from gbdsl.runtime.savefiles import read_file
from gbdsl.runtime.saves import read_json
from gbdsl.runtime.terminal import Terminal
from gbdsl.runtime.values import SettingError
from gbdsl.sources.decode import decode

SHORT_REPLAY = re.compile(r"(?:d(?P<dice>[0-9,]*))?/?(?:c(?P<choices>[0-9,]*))?")


@click.command()
@click.argument("file")
@click.option("--seed", type=int, help="The same seed and choices give the same game.")
@click.option("--auto", is_flag=True, help="Make every choice at random.")
@set_option
@start_option
@click.option("--name", "names", multiple=True, help="A player's name. Give one for each seat.")
@click.option(
    "--computer",
    "computers",
    multiple=True,
    metavar="SEAT",
    help="Let the computer play a seat, such as p2, or p2:easy. May be given many times.",
)
@click.option("--load", "save", metavar="SAVE", help="Go on from a saved game.")
@click.option("--save", "save_to", metavar="FILE", help="Save the game there when play stops.")
@click.option(
    "--after", metavar="SAVE", help="Begin a sequel from a finished save of its first book."
)
@click.option(
    "--replay",
    "script",
    metavar="WITNESS",
    help="First play a witness that lint gave, or a file of lint --json.",
)
@outside_option
def command(
    file: str,
    seed: int | None,
    auto: bool,
    settings: dict[str, str],
    start: str | None,
    names: tuple[str, ...],
    computers: tuple[str, ...],
    save: str | None,
    save_to: str | None,
    after: str | None,
    script: str | None,
    allow_outside: bool,
) -> None:
    """Play a game in the terminal."""
    if save and (seed is not None or settings or start or names or after or script):
        raise click.UsageError("A saved game has its own seed, settings, start and names.")
    program = lower(
        load_playable(file, settings=settings, start=start, allow_outside=allow_outside)
    )
    compiled = game_class(program)
    forgive_encodings()

    try:
        if save:
            game = compiled.load(read_file(compiled.rules, save))
        elif script:
            game = replay(
                compiled,
                _read_script(script),
                seed=seed,
                options=settings,
                start=start,
                names=names,
            )
        else:
            game = begin_game(compiled, seed, settings, start, names, after=after, auto=auto)
        earlier = _earlier_text(game) if script else ""
        status = Terminal(game, computers, auto, LateAdviser(program), save_to).run(earlier)
    except PlayError as fault:
        if script and fault.game is not None:
            click.echo(_earlier_text(fault.game))
        show_last_words(fault)
        raise GameError(error(fault.code, _line_of(fault), fault.message)) from None
    except SettingError:
        raise
    except ValueError as fault:
        if not (source := save or script or after):
            raise
        code = "bad-replay" if script else "bad-save"
        raise GameError(error(code, Span.of_file(source), str(fault))) from None
    click.get_current_context().exit(status)


class LateAdviser:
    """Solves or learns the game only when advice is first wanted, and anew if settings change."""

    def __init__(self, program: core.Program) -> None:
        self._program = program
        self._advisers: dict[str, Adviser] = {}
        self.policy = "best"

    def __call__(self, game: Game, seat: int) -> Sequence[float] | None:
        return self._adviser(game)(game, seat)

    def pick(self, game: Game, seat: int, roll: Callable[[int], int]) -> int | None:
        return self._adviser(game).pick(game, seat, roll)

    def fits(self, game: Game) -> bool:
        return True

    def _adviser(self, game: Game) -> Adviser:
        from gbdsl.analysis.adviser import adviser_for

        position = game.position
        key = repr((position.settings, position.start))
        if key not in self._advisers:
            with progress(game.rules.title) as tell:
                tell(game.rules.phrase("thinking"))
                self._advisers[key] = adviser_for(self._program, position.settings, position.start)
        self.policy = self._advisers[key].policy
        return self._advisers[key]


def _earlier_text(game: Game) -> str:
    return game.transcript.removesuffix(game.text).rstrip()


def _read_script(name: str) -> dict[str, Any]:
    """A replay in short, as `d3,5/c0`; else a file with one, or with diagnostics that have one."""
    short = SHORT_REPLAY.fullmatch(name)
    if short and not Path(name[:200]).is_file():
        parts = short.groupdict("").items()
        return {part: [int(n) for n in re.findall("[0-9]{1,16}", text)] for part, text in parts}
    try:
        found = read_json(decode(Path(name).read_bytes(), name))
    except OSError as fault:
        raise ValueError(f"I cannot read this file: {fault.strerror}.") from None
    if found is None:
        raise ValueError("This is not JSON. Save what `gbdsl lint --json` prints.")

    records = found.get("diagnostics", [found]) if isinstance(found, dict) else []
    for record in records if isinstance(records, list) else []:
        script = record.get("replay", record) if isinstance(record, dict) else None
        if isinstance(script, dict) and script.keys() & {"dice", "choices"}:
            return script
    raise ValueError("There is nothing to replay here: no witness with `dice` and `choices`.")


def _line_of(fault: PlayError) -> Span:
    try:
        lines = decode(Path(fault.file).read_bytes(), fault.file).split("\n")
        text = lines[fault.line - 1].rstrip()
    except (OSError, GameError, IndexError):
        return Span.of_file(fault.file, fault.line)
    return Span(Line(fault.file, fault.line, text), len(text) - len(text.lstrip()), len(text))
