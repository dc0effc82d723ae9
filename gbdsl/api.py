"""The public functions. `file` is a path, or the name of a bundled game."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from pathlib import Path

from gbdsl.analysis.results import GAMES, MAX_STATES, Odds, Sample, policies_in
from gbdsl.balance.axes import Values
from gbdsl.balance.measuring import Method
from gbdsl.balance.setups import setup_of, with_picks
from gbdsl.balance.sweeps import Sweep, sweep
from gbdsl.balance.tuning import Tuning, tune
from gbdsl.check import load, load_playable
from gbdsl.diagnostics import Diagnostic, GameError
from gbdsl.emit.python import game_class
from gbdsl.formatter import format_source
from gbdsl.importers import import_book
from gbdsl.lint import MAX_STATES as LINT_STATES
from gbdsl.lint import lint_model
from gbdsl.program import lower
from gbdsl.runtime.game import Game
from gbdsl.runtime.rules import PlayError
from gbdsl.runtime.values import SettingError
from gbdsl.targets import build, numbers_file

__all__ = [
    "Diagnostic",
    "Game",
    "GameError",
    "PlayError",
    "SettingError",
    "format_source",
    "import_book",
]

File = str | os.PathLike[str]
Options = Mapping[str, object] | None


def load_game(file: File, *, allow_outside: bool = False) -> type[Game]:
    """The `Game` class that `gbdsl compile` would write, without the file."""
    return game_class(lower(load_playable(file, allow_outside=allow_outside)))


def compile_game(
    file: File,
    target: str = "python",
    *,
    options: Options = None,
    paper: str = "a5",
    fonts: Iterable[File] = (),
    allow_outside: bool = False,
) -> bytes:
    """The output's content. A gamebook's section numbers are kept in a file beside it."""
    model = load_playable(file, options=options, allow_outside=allow_outside)
    paths = [Path(font) for font in fonts]
    return build(model, target, paper=paper, fonts=paths, numbers=numbers_file(model))


def lint_game(
    file: File,
    *,
    options: Options = None,
    quick: bool = False,
    max_states: int = LINT_STATES,
    allow_outside: bool = False,
) -> list[Diagnostic]:
    """Every fault, in the order of the source. Faults are returned, not raised."""
    model = load(file, options=options, allow_outside=allow_outside)
    return list(lint_model(model, quick=quick, max_states=max_states).diagnostics)


def exact_odds(
    file: File,
    *,
    options: Options = None,
    picks: Options = None,
    start: str | None = None,
    policy: str = "random",
    max_states: int = MAX_STATES,
    allow_outside: bool = False,
) -> Odds:
    from gbdsl.analysis.solve import odds

    shared, *others = policies_in(policy)
    if others or shared == "skilled":
        raise SettingError(
            f"Exact odds are for `random` or `best` play, not `{policy}`. Use `simulate_game`."
        )
    program = lower(load_playable(file, settings=options, start=start, allow_outside=allow_outside))
    setup = setup_of(program, with_picks(options, picks), start)
    return odds.exact_odds(*setup, policy=shared, max_states=max_states)


def simulate_game(
    file: File,
    *,
    games: int = GAMES,
    seed: int | None = None,
    options: Options = None,
    picks: Options = None,
    start: str | None = None,
    policy: str = "random",
    allow_outside: bool = False,
) -> Sample:
    from gbdsl.analysis.simulate import simulate

    policies_in(policy)
    if games < 1:
        raise SettingError(f"At least one game must be played, not {games}.")
    program = lower(load_playable(file, settings=options, start=start, allow_outside=allow_outside))
    setup = setup_of(program, with_picks(options, picks), start)
    return simulate(*setup, games=games, seed=seed, policy=policy)


def sweep_odds(
    file: File,
    vary: Mapping[str, Values],
    *,
    options: Options = None,
    picks: Options = None,
    start: str | None = None,
    policy: str = "random",
    executor: Executor | None = None,
    allow_outside: bool = False,
) -> Sweep:
    """The odds for each combination of the values in `vary`; sampled where too large to solve."""
    policies_in(policy)
    model = load_playable(file, settings=options, start=start, allow_outside=allow_outside)
    given, method = with_picks(options, picks), Method(policy=policy)
    return sweep(model, vary, settings=given, start=start, method=method, executor=executor)


def tune_game(
    file: File,
    vary: Mapping[str, Values],
    *targets: str,
    options: Options = None,
    picks: Options = None,
    start: str | None = None,
    policy: str = "random",
    allow_outside: bool = False,
) -> Tuning:
    """The values in `vary` that come nearest to a target such as "p1 wins 50%"."""
    method = Method(policy=",".join(policies_in(policy)))
    model = load_playable(file, settings=options, start=start, allow_outside=allow_outside)
    return tune(
        model, vary, targets, settings=with_picks(options, picks), start=start, method=method
    )
