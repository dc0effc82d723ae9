"""Fix the options' values, and with them the number of players and their teams."""

from collections.abc import Mapping

from gbdsl.check.constants import constant
from gbdsl.check.expressions import ExpressionChecker
from gbdsl.check.model import VALUE_KINDS, Kind, Type
from gbdsl.check.scope import NUMBER, UNKNOWN, Scope
from gbdsl.runtime.values import LARGEST, Setting, SettingError, fold, read_settings
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

MOST_PLAYERS = 8


def settle_options(checker: ExpressionChecker, given: Mapping[str, object]) -> None:
    """Raises SettingError if `given` does not suit the game."""
    model = checker.model
    for declared in model.source.declarations:
        if isinstance(declared, decl.GameOption):
            model.settings.setdefault(declared.name.key, _setting(checker, declared))

    players = model.setup["players"].values if "players" in model.setup else ()
    sizes = model.setup["teams"].values if "teams" in model.setup else ()
    ranges = [_count(checker, model.setup["players"], value) for value in players]
    for value in sizes:
        _count(checker, model.setup["teams"], value)

    # A slip in the file is the likelier cause of an unknown name, and is told instead.
    given = given if model.source.whole else {}
    for name in given:
        if isinstance(model.names.get(fold(name).rpartition(".")[2]), decl.Stat):
            raise SettingError(f"`{name}` is a stat. This command can set only options.")
    model.options = read_settings(list(model.settings.values()), list(model.values), given).options

    if players:
        model.fewest_players, model.most_players = ranges[0]
        model.players = min(max(constant(model, players[0]) or 1, ranges[0][0]), ranges[0][1])
    dealt = [max(1, constant(model, size) or 1) for size in sizes] or [1]
    dealt += dealt[-1:] * MOST_PLAYERS
    teams = [team for team, size in enumerate(dealt, 1) for _ in range(min(size, MOST_PLAYERS))]
    model.teams = tuple(teams[: model.players])


def _setting(checker: ExpressionChecker, option: decl.GameOption) -> Setting:
    model, key = checker.model, option.name.key
    label = model.label(option)
    if option.value is None:
        names = tuple(value.name.key for value in option.values)
        model.types[id(option)] = Type(Kind.NAMED, names)
        numbers = tuple(model.value_numbers.get(name, 0) for name in names)
        return Setting(key, "option", "named", numbers[0], values=numbers, label=label)

    model.types[id(option)] = UNKNOWN
    numbers_given = []
    for value in filter(None, (option.value, option.low, option.high)):
        plain = not any(isinstance(part, nodes.Name | nodes.Dice) for part in tree.walk(value))
        given = (
            checker.expect(value, model.type_of(option), Scope(option), "a bound")
            if plain
            else None
        )
        number = constant(model, value) if plain else None
        if given is None or number is None or given.kind is Kind.PLAYER:
            hint = "Write `100`, `60%` or `true`. If it is rolled or worked out, use `stat`."
            checker.mismatch(value.span, "An option is a plain value.", hint)
            return Setting(key, "option", "number")
        if value is option.value:
            model.types[id(option)] = given
        numbers_given.append(number)

    default, low, high = [*numbers_given, -LARGEST, LARGEST][:3]
    if not low <= default <= high:
        message = "This option's value lies outside its own bounds."
        checker.fault("bad-bounds", option.value.span, message, "Change the value or the bounds.")
    kind = VALUE_KINDS.get(model.type_of(option).kind, "number")
    return Setting(key, "option", kind, default, low, high, label=label)


def _count(checker: ExpressionChecker, line: decl.Setup, value: nodes.Expr) -> tuple[int, int]:
    """The fewest and the most players that `value` may stand for. An option is held to those."""
    model = checker.model
    faults = len(model.diagnostics)
    checker.expect(value, NUMBER, Scope(line), f"`{line.word}`")
    # The type alone would not tell: no stat has one yet.
    if len(model.diagnostics) > faults:
        return 1, MOST_PLAYERS

    option = model.symbol_at(value)
    if isinstance(option, decl.GameOption):
        setting = model.settings[option.name.key]
        now, low, high = setting.default, max(setting.low, 1), min(setting.high, MOST_PLAYERS)
        model.settings[option.name.key] = setting._replace(low=low, high=high)
    elif (fixed := constant(model, value, options=False)) is not None:
        now = low = high = fixed
    else:
        if model.source.whole:
            hint = "Write a number, or the name of an option."
            checker.mismatch(value.span, "This must be known before play starts.", hint)
        return 1, MOST_PLAYERS

    if 1 <= now <= MOST_PLAYERS and low <= high:
        return low, high
    if line.word == "teams" and now < 1:
        hint = "Make it at least 1: a team of one is a player who plays alone."
        checker.fault("empty-team", value.span, "This makes a team with no one in it.", hint)
    else:
        message = f"A game has from 1 to {MOST_PLAYERS} players, not {now}."
        checker.fault("limit", value.span, message, "Pick a number in that range.")
    return 1, MOST_PLAYERS
