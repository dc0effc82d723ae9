"""The same game, with the options that switch content on and off picked at random as it starts.

An option is a switch if it is true or false, a named value, the number of players, or now 0; and
wherever it alone decides a test, or sets odds or a roll. A price or a starting sum is not.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from gbdsl.dice.die import Die
from gbdsl.lint.rewriting import with_parts
from gbdsl.program import core
from gbdsl.runtime.values import LARGEST, PERCENT, Setting, Settings

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
DECIDING = {(core.Chance, "hits"), (core.Roll, "count"), (core.Table, "value")}
FEW_VALUES = 12
FAR = 100


def with_any_switches(program: core.Program, settings: Settings) -> core.Program | None:
    """None if the game has no switch."""
    switches = _Switches(program, settings)
    if not switches.options:
        return None
    setup, stages, rules = (
        switches.as_variables(program.setup),
        {name: switches.as_variables(each) for name, each in program.stages.items()},
        {name: switches.as_variables(each) for name, each in program.rules.items()},
    )
    if not switches.variables:
        return None

    draws: list[core.Statement] = []
    for name, variable in switches.variables.items():
        drawn = core.Variable(name, "local")
        die = Die("d?", switches.values_of(switches.options[name]))
        draws.append(core.Roll((drawn,), core.Constant(1), die, setup.site))
        draws.append(core.Assign(core.Read(variable), core.Read(drawn)))
    return replace(
        program,
        variables=(*program.variables, *switches.variables.values()),
        setup=replace(setup, body=(*draws, *setup.body)),
        stages=stages,
        rules=rules,
    )


class _Switches:
    def __init__(self, program: core.Program, settings: Settings) -> None:
        self.now = settings.options
        self.options = {each.name: each for each in program.settings if each.scope == "option"}
        self.variables: dict[str, core.Variable] = {}
        self.compared: set[int] = set()

        seating = [each for count in (program.players, *program.teams) for each in _leaves(count)]
        self.switches = {each.name for each in seating if isinstance(each, core.Option)}
        self.switches.update(
            name
            for name, option in self.options.items()
            if option.kind not in ("number", "percent") or self.now[name] == 0
        )

    def as_variables(self, part: Any, all_free: bool = False) -> Any:
        """With each switch, or with `all_free` each option, read from a variable."""
        if isinstance(part, core.Option):
            if not all_free and part.name not in self.switches:
                return part
            variable = core.Variable(f"option:{part.name}", "shared")
            return core.Read(self.variables.setdefault(part.name, variable))

        if isinstance(part, core.Binary) and part.operator in COMPARISONS:
            leaves = list(_leaves(part))
            all_free |= all(isinstance(each, core.Option | core.Constant) for each in leaves)
            if any(isinstance(each, core.Option) for each in leaves):
                self.compared.update(e.value for e in leaves if isinstance(e, core.Constant))

        def rewritten(inner: Any, field: str) -> Any:
            return self.as_variables(inner, all_free or (type(part), field) in DECIDING)

        new = with_parts(part, rewritten)
        if isinstance(part, core.Table) and new.value is not part.value:
            ends = [end for row in part.rows for each in row.ranges for end in each]
            self.compared.update(end for end in ends if abs(end) < LARGEST)
        return new

    def values_of(self, option: Setting) -> tuple[int, ...]:
        now = self.now[option.name]
        if option.kind == "truth":
            return 0, 1
        if option.values:
            return tuple(sorted(option.values))
        if option.kind == "percent":
            tried = {0, 50 * PERCENT, 100 * PERCENT}
        else:
            tried = {*range(-FEW_VALUES, FEW_VALUES + 1), -FAR, FAR, 2 * now}
        tried |= {number + step for number in (now, *self.compared) for step in (-1, 0, 1)}
        return tuple(sorted({min(max(each, option.low), option.high) for each in tried}))


def _leaves(expr: core.Expr) -> Iterator[core.Expr]:
    match expr:
        case core.Binary(_, left, right):
            yield from _leaves(left)
            yield from _leaves(right)
        case core.Unary(_, value):
            yield from _leaves(value)
        case _:
            yield expr
