"""How values are held in play, and how `--set` and `options=` are read.

Every value is a whole number: false and true are 0 and 1, a percentage counts in `PERCENT`s,
a named value is its index in the game's list of them, and a player is a seat, or 0 for nobody.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Literal, NamedTuple

ValueKind = Literal["number", "truth", "percent", "named", "player"]

LARGEST = 2**53 - 1
PERCENT_PLACES = 10
PERCENT: int = 10**PERCENT_PLACES
STEP_LIMIT = 1_000_000

# No source file may hold a control character, so these can mark emphasis within a line.
EM_ON, EM_OFF, STRONG_ON, STRONG_OFF = "\x01", "\x02", "\x03", "\x04"


class Setting(NamedTuple):
    """An option, or a starting value of the whole game or of each player."""

    name: str
    scope: Literal["option", "shared", "player"]
    kind: ValueKind
    default: int = 0
    low: int = -LARGEST
    high: int = LARGEST
    # For a named value: the numbers of those allowed.
    values: tuple[int, ...] = ()
    label: str = ""


@dataclass
class Settings:
    """Every option's value, and the starting values given, by name and seat (0 for everyone)."""

    options: dict[str, int]
    presets: dict[tuple[str, int], int] = field(default_factory=dict)

    def preset(self, name: str, seat: int) -> int | None:
        return self.presets.get((name, seat), self.presets.get((name, 0)))


class SettingError(ValueError):
    """An unknown name or an ill-typed value among a game's options."""


def fold(name: str) -> str:
    """The form in which names are compared."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def fold_stage(name: str) -> str:
    """As `fold`, and `007` is `7`."""
    return re.sub(r"^0+(?=[0-9])", "", fold(name)) if name.startswith("0") else fold(name)


def fold_answer(typed: str) -> str:
    """The form in which a riddle's answers are compared: no case, spaces or punctuation.

    A number keeps its minus sign, and loses its leading zeros.
    """
    text = fold(unicodedata.normalize("NFKC", typed)).strip().replace("\u2212", "-")
    kept = "".join(each for each in text if unicodedata.category(each)[0] in "LMNS")
    if not re.fullmatch("[0-9]+", kept):
        return kept
    return ("-" if re.match(r"-\s*0*[1-9]", text) else "") + (kept.lstrip("0") or "0")


def suggestion(name: str, known: Sequence[str]) -> str:
    close = get_close_matches(name, known, 1)
    if close:
        return f" Did you mean `{close[0]}`?"
    return f" There are: {', '.join(known)}." if 0 < len(known) <= 20 else ""


def read_settings(
    known: Sequence[Setting], values: Sequence[str], given: Mapping[str, object]
) -> Settings:
    by_name = {setting.name: setting for setting in known}
    settings = Settings({each.name: each.default for each in known if each.scope == "option"})

    for written, value in given.items():
        owner, _, name = fold(str(written).strip()).rpartition(".")
        if name not in by_name:
            hint = suggestion(name, list(by_name))
            raise SettingError(f"There is no option or stat `{name}` to set.{hint}")
        setting = by_name[name]
        if owner and setting.scope != "player":
            raise SettingError(f"`{name}` is one for the whole game. Set it without `{owner}.`.")
        if owner and not re.fullmatch(r"p[1-8]", owner):
            raise SettingError(f"`{owner}` is not a seat. Write it like `p1.{name}`.")

        number = read_value(setting, values, value)
        if setting.scope == "option":
            settings.options[name] = number
        else:
            settings.presets[name, int(owner[1:] or 0)] = number
    return settings


def check_seats(settings: Settings, players: int) -> None:
    for name, seat in settings.presets:
        if seat > players:
            raise SettingError(f"`p{seat}.{name}` cannot be set: the last seat is p{players}.")


def read_value(setting: Setting, values: Sequence[str], value: object) -> int:
    text = fold(str(value).strip()).replace("\u2212", "-")
    number = None

    if setting.kind == "number":
        wanted = "a whole number"
        number = int(text) if re.fullmatch(r"[-+]?[0-9]{1,20}", text) else None
    elif setting.kind == "percent":
        wanted = "a percentage such as 60%"
        found = re.fullmatch(rf"(-?[0-9]{{1,3}})(?:\.([0-9]{{1,{PERCENT_PLACES}}}))?\s*%", text)
        number = int(found[1] + (found[2] or "").ljust(PERCENT_PLACES, "0")) if found else None
    elif setting.kind == "truth":
        wanted = "true or false"
        number = {"true": 1, "false": 0}.get(text)
    else:
        words = [write_value(setting.kind, values, each) for each in setting.values]
        wanted = "one of " + ", ".join(words)
        number = setting.values[words.index(text)] if text in words else None

    if number is None:
        raise SettingError(f"`{setting.name}` must be {wanted}, not `{value}`.")
    if not setting.low <= number <= setting.high:
        low, high = (write_value(setting.kind, values, end) for end in (setting.low, setting.high))
        raise SettingError(f"`{setting.name}` must be from {low} to {high}, not `{value}`.")
    return number


def write_value(kind: ValueKind, values: Sequence[str], number: int) -> str:
    """The text that `read_value` reads back as `number`."""
    if kind == "percent":
        whole, rest = divmod(abs(number), PERCENT)
        digits = f"{whole}.{rest:0{PERCENT_PLACES}}".rstrip("0").rstrip(".")
        return f"{'-' if number < 0 else ''}{digits}%"
    if kind == "truth":
        return "true" if number else "false"
    if kind == "named":
        return values[number]
    if kind == "player":
        return f"p{number}" if number else "nobody"
    return str(number)
