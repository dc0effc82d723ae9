"""The values that a sweep gives to one setting."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gbdsl.balance.fixed_picks import chooser_named, is_pick, name_of_option, option_names
from gbdsl.program.core import Program
from gbdsl.runtime.values import (
    LARGEST,
    PERCENT,
    Setting,
    SettingError,
    fold,
    read_value,
    suggestion,
    write_value,
)

MOST_CELLS = 10_000
# A bare name takes every value between the setting's bounds, if there are no more than these.
MOST_IMPLIED = 101
PERCENT_STEP = 10 * PERCENT

# As on the command line (`"20..100:20"`, `"red, blue"`), the values themselves, or None for all.
Values = str | Iterable[object] | None


class Axis(NamedTuple):
    # As `--set` takes them: `p1.champion`, and `knight` or `60%`. Or a pick: `p1@select`.
    name: str
    values: tuple[str, ...]
    # Where each value lies on a scale, unless the values are names.
    numbers: tuple[float, ...] | None


def axes_of(
    program: Program,
    vary: Mapping[str, Values],
    fixed: Iterable[str],
    percent_step: int = PERCENT_STEP,
) -> tuple[Axis, ...]:
    axes = tuple(axis_of(program, name, values, percent_step) for name, values in vary.items())
    taken = {fold(name.strip()) for name in fixed}
    for axis in axes:
        if axis.name in taken:
            raise SettingError(f"`{axis.name}` is given twice. Either set it or vary it, once.")
        taken.add(axis.name)
    return axes


def axis_of(program: Program, name: str, values: Values, percent_step: int = PERCENT_STEP) -> Axis:
    name = fold(name.strip())
    if is_pick(name):
        return _pick_axis(program, name, values)
    known = {setting.name: setting for setting in program.settings}
    bare = name.rpartition(".")[2]
    if bare not in known:
        hint = suggestion(bare, list(known))
        raise SettingError(f"There is no option or stat `{bare}` to vary.{hint}")
    setting = known[bare]

    if values is None:
        numbers = _all_values(setting, name, percent_step)
    else:
        parts = values.split(",") if isinstance(values, str) else values
        numbers = []
        for part in parts:
            numbers += _part(program, setting, str(part), percent_step)
            if len(numbers) > MOST_CELLS:
                raise too_many_cells()
    if not numbers:
        raise SettingError(f"`{name}` needs at least one value to take.")

    numbers = list(dict.fromkeys(numbers))
    written = tuple(write_value(setting.kind, program.values, number) for number in numbers)
    unit = {"number": 1, "percent": PERCENT}.get(setting.kind)
    return Axis(name, written, tuple(number / unit for number in numbers) if unit else None)


def too_many_cells() -> SettingError:
    return SettingError(
        f"A sweep takes at most {MOST_CELLS:,} settings. Use bigger steps, as in `20..100:20`."
    )


def _pick_axis(program: Program, name: str, values: Values) -> Axis:
    place = chooser_named(name, program.seats).place
    if values is None:
        return Axis(name, tuple(option_names(program, place)), None)
    parts = values.split(",") if isinstance(values, str) else values
    options = dict.fromkeys(name_of_option(program, place, str(part)) for part in parts)
    if not options:
        raise SettingError(f"`{name}` needs at least one option to take.")
    return Axis(name, tuple(options), None)


def _all_values(setting: Setting, name: str, percent_step: int) -> list[int]:
    if setting.kind == "truth":
        return [0, 1]
    if setting.kind in ("named", "player"):
        return list(setting.values)
    if setting.kind == "percent":
        low, high = max(setting.low, 0), min(setting.high, 100 * PERCENT)
        return list(range(low, high + 1, percent_step))
    if setting.high - setting.low < MOST_IMPLIED:
        return list(range(setting.low, setting.high + 1))
    raise SettingError(
        f"Say which values `{name}` takes, as in `{name}=1,5,9` or `{name}=20..100:20`."
    )


def _part(program: Program, setting: Setting, part: str, percent_step: int) -> list[int]:
    """One value, or `LOW..HIGH` (also `LOW-HIGH`, as in a table) with an optional `:STEP`."""
    part = re.sub(r"(?<=[0-9%])\s*[-\u2013]\s*(?=[0-9])", "..", part)
    if ".." not in part:
        return [read_value(setting, program.values, part)]
    if setting.kind not in ("number", "percent"):
        raise SettingError(f"`{setting.name}` is no number, so list its values with commas.")

    ends, has_step, step_text = part.partition(":")
    first, last = (read_value(setting, program.values, end) for end in ends.split("..", 1))
    step = percent_step if setting.kind == "percent" else 1
    if has_step:
        steps = Setting(f"the step of {setting.name}", "option", setting.kind, 0, -LARGEST, LARGEST)
        step = abs(read_value(steps, program.values, step_text))
    if step == 0:
        raise SettingError(f"The step in `{part.strip()}` cannot be 0.")

    numbers = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    if len(numbers) > MOST_CELLS:
        raise too_many_cells()
    return list(numbers)
