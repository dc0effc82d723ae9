"""What `--set` and `--start` mean for a program."""

from collections.abc import Mapping

from gbdsl.intervals import OPERATIONS
from gbdsl.program import core
from gbdsl.runtime.values import (
    SettingError,
    Settings,
    check_seats,
    fold_stage,
    read_settings,
    suggestion,
)


def settings_for(program: core.Program, given: Mapping[str, object] | None = None) -> Settings:
    """Raises SettingError."""
    settings = read_settings(program.settings, program.values, given or {})
    check_seats(settings, evaluate(program.players, settings.options))
    return settings


def start_stage(program: core.Program, name: str | None = None) -> str:
    """Raises SettingError."""
    key = program.start if name is None else fold_stage(name.strip())
    if key not in program.stages:
        raise SettingError(f"There is no stage `{name}`.{suggestion(key, list(program.stages))}")
    return key


def evaluate(value: core.Expr, options: Mapping[str, int]) -> int:
    """For `Program.players` and `Program.teams`, which only add and compare options."""
    if isinstance(value, core.Constant):
        return value.value
    if isinstance(value, core.Option):
        return options[value.name]
    if isinstance(value, core.Binary):
        left, right = evaluate(value.left, options), evaluate(value.right, options)
        return int(OPERATIONS[value.operator](left, right))
    raise TypeError(f"{type(value).__name__} is not known before play")
