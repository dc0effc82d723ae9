"""The variables that outlive a stage, and who is playing."""

from typing import Literal, NamedTuple

from gbdsl.check.constants import constant
from gbdsl.check.model import VALUE_KINDS, Builtin, Model
from gbdsl.program import core
from gbdsl.program.core import Constant, Expr, Read, Variable
from gbdsl.program.formulas import NOBODY, TRUE, binary, either, joined, negation
from gbdsl.runtime.values import LARGEST, ValueKind
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree


class Slot(NamedTuple):
    """Something that can be assigned to."""

    read: Read
    stat: decl.Stat | decl.Hand | None = None
    # For a monster's stat or a bar's full value: how the transcript names it, and the monster.
    name: str = ""
    monster: str = ""


class Timer(NamedTuple):
    """For `= … for N turns`: how many turns are left, and the value to come back to."""

    slot: Slot
    turns: Variable
    earlier: Variable


class Boost(NamedTuple):
    """For `+= … for N turns`: what is to be added after one more turn, after two, and so on."""

    slot: Slot
    due: list[Variable]


class Visit(NamedTuple):
    # Of the core stage that holds the rest of the stage that makes it.
    name: str
    node: nodes.Visit
    depth: Read


class State:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.variables: dict[str, Variable] = {}
        self.seats = range(1, model.most_players + 1)
        self._stats: dict[int, Variable] = {}
        self.timers: dict[Variable, Timer] = {}
        self.boosts: dict[Variable, Boost] = {}
        self.cooldowns: dict[Variable, None] = {}
        self.visits: dict[str, Visit] = {}
        self.anytime_offers: dict[int, list[core.Offer]] = {}

        # Items are numbered after the author's named values, with `nothing` first.
        self.value_names = list(model.values)
        self.nothing = Constant(len(self.value_names), "named")
        if model.has_item_values:
            is_taken = "nothing" in model.values or "nothing" in model.names
            self.value_names.append(":nothing" if is_taken else "nothing")
            self.value_names += [thing.name.key for thing in model.things]
        self._value_numbers = {name: at for at, name in enumerate(self.value_names)}
        # What a variable that holds an item may be, where that is fewer than all.
        self.candidates: dict[Variable, tuple[decl.Stat, ...]] = {}

        self.turn = self.variable(":turn", "shared", "player", low=1)
        self.you = Read(self.turn)

        counts = model.setup["players"].values if "players" in model.setup else ()
        fixed = model.fewest_players == model.most_players
        self.players: Expr = Constant(model.most_players) if fixed else self._count(counts[0])
        self.has_teams = "teams" in model.setup
        self.has_knockouts = nodes.KnockOut in model.uses or Builtin.OUT in model.uses

        # Going back is no new entry, so the answer must then be kept where it can be put away.
        self.first_visit: Expr = core.FirstVisit()
        if {nodes.Visit, nodes.FirstVisit} <= model.uses:
            self.first_visit = Read(self.variable(":first visit", "shared", "truth"))

    @property
    def count_of_timers_and_visits(self) -> int:
        owed = sum(len(boost.due) for boost in self.boosts.values())
        return owed + len(self.timers) + len(self.cooldowns) + len(self.visits)

    def variable(
        self,
        name: str,
        scope: Literal["shared", "player"],
        kind: ValueKind = "number",
        low: int = -LARGEST,
        high: int = LARGEST,
        label: str = "",
        hidden: bool = False,
    ) -> Variable:
        if name not in self.variables:
            least, most = self.range_of(kind)
            low, high = max(low, least), min(high, most)
            self.variables[name] = Variable(name, scope, kind, low, high, label, hidden)
        return self.variables[name]

    def beside(
        self, other: Variable, what: str, kind: ValueKind = "number", low: int = -LARGEST
    ) -> Variable:
        """A variable that belongs with another, and has the same owner."""
        scope: Literal["shared", "player"] = "player" if other.scope == "player" else "shared"
        return self.variable(
            f"{other.name}:{what}", scope, kind, low, label=other.label, hidden=other.hidden
        )

    def range_of(self, kind: ValueKind) -> tuple[int, int]:
        highest = {"truth": 1, "player": self.seats[-1], "named": len(self.value_names) - 1}
        return (0, highest[kind]) if kind in highest else (-LARGEST, LARGEST)

    def kind_of(self, node: tree.Node) -> ValueKind:
        return VALUE_KINDS.get(self.model.type_of(node).kind, "number")

    # Stats

    def stat(self, stat: decl.Stat | decl.Hand) -> Variable:
        if id(stat) not in self._stats:
            self._stats[id(stat)] = (
                self._hand(stat) if isinstance(stat, decl.Hand) else self._stat(stat)
            )
        return self._stats[id(stat)]

    def _hand(self, hand: decl.Hand) -> Variable:
        members = self.model.members_of(self.model.group_of(hand))
        things = tuple(each for each in members if isinstance(each, decl.Stat))
        high = max(each.value for each in [self.nothing, *map(self.thing, things)])
        variable = self.variable(
            hand.name.key, "player", "named", self.nothing.value, high, self.model.label(hand)
        )
        self.candidates[variable] = things
        return variable

    def _stat(self, stat: decl.Stat) -> Variable:
        low = constant(self.model, stat.low, options=False) if stat.low else None
        high = constant(self.model, stat.high, options=False) if stat.high else None
        if stat.word == "item" and stat.low is None:
            low = 0
        # A low bound that moves can push the stat past its high one.
        if stat.low and low is None:
            high = None
        return self.variable(
            stat.name.key,
            "shared" if stat.shared else "player",
            self.kind_of(stat),
            -LARGEST if low is None else low,
            LARGEST if high is None else high,
            self.model.label(stat),
            stat.hidden,
        )

    def full(self, bar: decl.Stat) -> Variable:
        return self.beside(self.stat(bar), "full")

    def monster_stat(self, monster: decl.Monster, key: str) -> Variable:
        return self.variable(f"{monster.name.key}:{key}", "shared", label=self.model.label(monster))

    def thing(self, stat: decl.Stat) -> Constant:
        return Constant(self._value_numbers[stat.name.key], "named")

    def member(self, member: decl.Stat | decl.Monster) -> Constant | decl.Monster:
        """What a local holds that stands for this member of a group."""
        return member if isinstance(member, decl.Monster) else self.thing(member)

    def note_candidates(self, copy: Variable, value: Expr) -> None:
        if isinstance(value, Read) and value.variable in self.candidates:
            self.candidates[copy] = self.candidates[value.variable]

    def option(self, key: str) -> core.Option:
        setting = self.model.settings[key]
        return core.Option(key, setting.low, setting.high)

    def continued(self) -> Read:
        return Read(self.variable(":continued", "shared", "truth"))

    def stats(self, *words: str) -> list[decl.Stat]:
        found = [each for each in self.model.names.values() if isinstance(each, decl.Stat)]
        return [stat for stat in found if not words or stat.word in words]

    # Players

    def seat(self, number: int) -> Expr:
        """Nobody, if fewer play."""
        return either(self.is_seated(number), Constant(number, "player"), NOBODY)

    def is_seated(self, number: int) -> Expr:
        return TRUE if number <= self.model.fewest_players else binary(">=", self.players, number)

    def out(self, seat: Expr) -> Read:
        return Read(self.variable(":out", "player", "truth"), seat)

    def not_out(self, seat: Expr) -> Expr:
        return negation(self.out(seat)) if self.has_knockouts else TRUE

    def is_playing(self, number: int) -> Expr:
        return binary("and", self.is_seated(number), self.not_out(Constant(number, "player")))

    def foe(self, seat: Expr) -> Expr:
        if self.model.most_players > 2:
            return Read(self.variable(":foe", "player", "player"), seat)
        return either(self.is_seated(2), binary("-", 3, seat), NOBODY)

    def players_left(self) -> Expr:
        return joined("+", [either(self.is_playing(seat), 1, 0) for seat in self.seats])

    # Teams

    def dealt_teams(self) -> tuple[Expr, ...]:
        if not self.has_teams:
            return tuple(Constant(seat) for seat in self.seats)
        sizes = [self._count(size) for size in self.model.setup["teams"].values]
        sizes += sizes[-1:] * len(self.seats)
        last_seats = [joined("+", sizes[:team]) for team in self.seats]
        return tuple(
            joined(
                "+", [Constant(1), *(binary(">", seat, last) for last in last_seats[: seat - 1])]
            )
            for seat in self.seats
        )

    def team(self, seat: Expr) -> Expr:
        if not self.has_teams:
            return seat
        return Read(self.variable(":team", "player", low=0, high=self.seats[-1]), seat)

    def teams_left(self) -> Expr:
        def has_player(team: int) -> Expr:
            members = [
                binary("and", self.is_playing(seat), binary("==", self.team(Constant(seat)), team))
                for seat in self.seats[team - 1 :]
            ]
            return either(joined("or", members), 1, 0)

        return (
            joined("+", [has_player(team) for team in self.seats])
            if self.has_teams
            else self.players_left()
        )

    def other_side(self, seat: Expr) -> Expr:
        """Who wins when `seat` loses: someone of the other side, if there are exactly two."""
        if not self.has_teams:
            return either(binary("==", self.players, 2), binary("-", 3, seat), NOBODY)
        other = either(binary("==", self.team(seat), 1), self.players, 1)
        return either(binary("==", self.team(self.players), 2), other, NOBODY)

    def _count(self, value: nodes.Expr) -> Expr:
        number = constant(self.model, value, options=False)
        if number is not None:
            return Constant(number)
        assert isinstance(value, nodes.Name)
        return core.Option(value.key)
