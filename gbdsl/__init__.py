"""A language and compiler for dice-driven gamebooks and fight rules.

The names in `__all__` are the whole public API; docs/api.md describes them. Each is imported at
its first use, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gbdsl.api import (
        Diagnostic,
        Game,
        GameError,
        PlayError,
        SettingError,
        compile_game,
        exact_odds,
        format_source,
        import_book,
        lint_game,
        load_game,
        simulate_game,
        sweep_odds,
        tune_game,
    )

__all__ = [
    "Diagnostic",
    "Game",
    "GameError",
    "PlayError",
    "SettingError",
    "compile_game",
    "exact_odds",
    "format_source",
    "import_book",
    "lint_game",
    "load_game",
    "simulate_game",
    "sweep_odds",
    "tune_game",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'gbdsl' has no attribute {name!r}")
        return getattr(import_module("gbdsl.api"), name)
