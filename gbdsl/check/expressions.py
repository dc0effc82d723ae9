"""Give each expression its type."""

from abc import abstractmethod
from typing import assert_never

from gbdsl.check import choices, gear
from gbdsl.check.constants import stage_number
from gbdsl.check.model import Builtin, Kind, Local, Model, Symbol, Type
from gbdsl.check.scope import (
    BUILTINS,
    ITEM,
    NUMBER,
    PERCENT,
    PLAYER,
    TRUTH,
    UNKNOWN,
    Resolver,
    Scope,
    described,
    quoted,
)
from gbdsl.diagnostics.phrases import counted
from gbdsl.sources.variants import word_of
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes
from gbdsl.syntax.nodes import Expr

BUILTIN_TYPES = {
    Builtin.NOBODY: PLAYER,
    Builtin.OUT: TRUTH,
    Builtin.TEAM: NUMBER,
    Builtin.TEAMS_LEFT: NUMBER,
    Builtin.PLAYERS_LEFT: NUMBER,
    Builtin.NOTHING: ITEM,
}
WORDS_FOR_FULL = ("max", "maximum", "full", "start", "initial")
HOW_TO_USE = {
    "grid": "Read it like `{}(d6, 2)`.",
    "contest": "Write `contest {0}:`, or `{0} gets +2`.",
    "menu": "Write `choose from {}`.",
    "deck": "Write `draw from {}`.",
    "anytime": "Its options are offered by themselves, at every `choose`.",
}


def is_players_own(symbol: Symbol) -> bool:
    if isinstance(symbol, decl.Stat):
        return not symbol.shared
    return isinstance(symbol, decl.Value | decl.ValueBy | decl.Bands | decl.Hand) or symbol in (
        Builtin.OUT,
        Builtin.TEAM,
    )


class ExpressionChecker(Resolver):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.foes: list[nodes.Foe] = []
        self.lists: dict[str, list[str]] = {}

    @abstractmethod
    def declared_type(self, declared: decl.Named, use: nodes.Name) -> Type:
        """Checks the declaration, if this is its first use."""

    @abstractmethod
    def use_rule(
        self, rule: decl.Rule, name: nodes.Name, arguments: tuple[Expr, ...], scope: Scope
    ) -> Type:
        """Checks the arguments and the rule, and gives the type of its answer."""

    def widened(self, given: Type) -> Type:
        """A local that starts as one named value may later hold any from the same lists."""
        if given.kind is Kind.NAMED and len(given.values) == 1:
            return Type(
                Kind.NAMED, tuple(self.lists.get(given.values[0], given.values)), loose=True
            )
        return given

    def text(self, text: nodes.Text | None, scope: Scope) -> None:
        if text and (len(text.parts) != 1 or not isinstance(text.parts[0], str)):
            self._parts(text.parts, scope.still("a text"))

    def _parts(self, parts: tuple[nodes.TextPart, ...], scope: Scope) -> None:
        for part in parts:
            match part:
                case str():
                    pass
                case nodes.Shown(value=nodes.Section() as section):
                    self.model.uses.add(nodes.Section)
                    self._section(section, scope)
                case nodes.Shown():
                    self.expression(part.value, scope)
                case nodes.Emphasis():
                    self._parts(part.parts, scope)
                case nodes.TextIf():
                    self.expect(part.condition, TRUTH, scope, "a condition")
                    self._parts(part.then + part.otherwise, scope)
                case nodes.OneOf():
                    for text in part.texts:
                        self._parts(text.parts, scope)
                case nodes.Counted():
                    self.expect(part.value, NUMBER, scope, "a word that agrees with it")
                    self._parts(part.one.parts + part.many.parts, scope)
                case _:
                    assert_never(part)

    def _section(self, value: nodes.Section, scope: Scope) -> decl.Stage | None:
        if value.stage:
            self.stage(value.stage)
        stage = self.model.stages.get(value.stage.key) if value.stage else scope.within
        if isinstance(stage, decl.Stage):
            self.model.meanings[id(value)] = stage
            return stage
        if stage:
            hint = "Name the stage, as in `section gate`, or hand its number to the rule."
            self.fault("misplaced", value.span, "`this section` stands only in a stage.", hint)
        return None

    def _section_number(self, value: nodes.Section, scope: Scope) -> Type:
        stage = self._section(value, scope)
        if stage and stage_number(stage.name.key) is None:
            message = f"The book picks a number for `{stage.name.written}`, so no sum can use it."
            hint = "Name the stage by a number of your own, as in `stage 137:`."
            return self.mismatch(value.span, message, hint)
        return NUMBER if stage else UNKNOWN

    def expression(self, value: Expr, scope: Scope) -> Type:
        self.model.uses.add(type(value))
        found = self.model.types[id(value)] = self._type(value, scope)
        if found is ITEM:
            self.model.has_item_values = True
        return found

    def _type(self, value: Expr, scope: Scope) -> Type:
        match value:
            case nodes.Number():
                return NUMBER
            case nodes.Name():
                symbol = self.resolve(value, scope, "stat, option or value", "stat {} = 0")
                if symbol and is_players_own(symbol) and not self._you(value, scope):
                    return UNKNOWN
                return self._named(value, symbol, scope) if symbol else UNKNOWN
            case nodes.Truth():
                return TRUTH
            case nodes.Percent():
                return PERCENT
            case nodes.AsPercent():
                self.expect(value.value, NUMBER, scope, "`%`")
                return PERCENT
            case nodes.Seat() | nodes.You() | nodes.Foe():
                return self._player(value, scope)
            case nodes.Field():
                return self._field(value, scope)
            case nodes.Dice() | nodes.SizedDice():
                return self._dice(value, scope)
            case nodes.Section():
                return self._section_number(value, scope)
            case nodes.Ask():
                choices.check_ask(self, value, scope)
                return NUMBER
            case nodes.Negative():
                return self._amount(value.value, scope, "a minus sign")
            case nodes.Arithmetic():
                return self._arithmetic(value, scope)
            case nodes.Comparison():
                self._compare(value.left, [value.right], value.operator not in ("==", "!="), scope)
            case nodes.Membership():
                ends = [end for each in value.members for end in (each.low, each.high) if end]
                self._compare(
                    value.value, ends, len(ends) > len(value.members), scope, is_list=True
                )
            case nodes.Not():
                self.expect(value.value, TRUTH, scope, "`not`")
            case nodes.Logic():
                self.expect(value.left, TRUTH, scope, f"`{value.operator}`")
                self._right_side(value, scope)
            case nodes.Has():
                if value.owner:
                    self.expect(value.owner, PLAYER, scope, "`has`")
                item = gear.carried(self, value.item, scope)
                is_plain = isinstance(item, decl.Stat) and self._is_above(value.item, scope)
                if item and is_plain and is_players_own(item) and not value.owner:
                    self._you(value, scope)
            case nodes.Visited():
                self.stage(value.stage)
            case nodes.Call():
                return self._call(value, scope)
            case nodes.FirstVisit():
                pass
            case _:
                assert_never(value)
        return TRUTH

    def _right_side(self, value: nodes.Logic, scope: Scope) -> None:
        given, left = self.expression(value.right, scope), value.left
        if given.kind in (Kind.NUMBER, Kind.NAMED) and isinstance(left, nodes.Comparison):
            both = f"{left.left.span.text} in {left.right.span.text}, {value.right.span.text}"
            message = f"Each side of `{value.operator}` must be a whole condition."
            self.mismatch(value.right.span, message, f"For one of several values, write `{both}`.")
        else:
            self.require(value.right, given, TRUTH, f"`{value.operator}`")

    def _named(self, name: nodes.Name, symbol: Symbol, scope: Scope) -> Type:
        match symbol:
            case Local():
                symbol.reads += 1
                return symbol.type
            case decl.NamedValue():
                return Type(Kind.NAMED, (name.key,))
            case decl.GameOption():
                return self.declared_type(symbol, name)
            case decl.Stat() | decl.Value() | decl.ValueBy() | decl.Bands():
                return self.declared_type(symbol, name) if self._is_above(name, scope) else UNKNOWN
            case decl.Monster():
                return Type(Kind.MONSTER, (name.key,)) if self._is_above(name, scope) else UNKNOWN
            case decl.Hand():
                return ITEM if self._is_above(name, scope) else UNKNOWN
            case decl.Group():
                return Type(Kind.GROUP, (name.key,))
            case Builtin.CONTINUED if self.model.continues:
                return TRUTH
            case decl.Rule(word="rule"):
                return self._answer(symbol, name, (), scope)
            case Builtin() if symbol in BUILTIN_TYPES:
                return BUILTIN_TYPES[symbol]
            case decl.Grid() | decl.NamedContest() | decl.Rule() | decl.Deck() | decl.Anytime():
                word = word_of(symbol)
                what = "an `anytime` block" if word == "anytime" else f"a {word}"
                hint = HOW_TO_USE[word].format(name.written)
                return self.mismatch(name.span, f"`{name.written}` is {what}, not a value.", hint)
            case decl.Stage() | decl.MonsterStat() | Builtin():
                pass
            case _:
                assert_never(symbol)
        hint = f"Declare it at the left margin: `stat {name.written} = 0`."
        self.unknown("unknown-name", name, "stat, option or value", self.model.names, hint)
        return UNKNOWN

    def _is_above(self, name: nodes.Name, scope: Scope) -> bool:
        if scope.above is None or name.key in scope.above:
            return True
        message = f"`{name.written}` has no value yet when this starting value is worked out."
        hint = "A starting value may read options, and the stats that are declared above it."
        self.fault("unknown-name", name.span, message, hint)
        return False

    def _you(self, value: Expr, scope: Scope) -> bool:
        if not scope.has_you:
            message = f"{quoted(value)} belongs to a player, but this belongs to the whole game."
            self.mismatch(value.span, message, "Use a number, an option or a shared stat.")
        return scope.has_you

    def _player(self, value: nodes.Seat | nodes.You | nodes.Foe, scope: Scope) -> Type:
        most = self.model.most_players
        needed = value.number if isinstance(value, nodes.Seat) else 1 + isinstance(value, nodes.Foe)
        if needed > most and "players" not in self.model.source.unread_words:
            message = f"There is no {quoted(value)}: the game has {counted(most, 'player')}."
            return self.fault("unknown-name", value.span, message, f"Write `players {needed}`.")
        if isinstance(value, nodes.Foe):
            self.foes.append(value)
        return PLAYER if isinstance(value, nodes.Seat) or self._you(value, scope) else UNKNOWN

    def _field(self, value: nodes.Field, scope: Scope) -> Type:
        owner, name = gear.thing_or_value(self, value.owner, scope), value.name
        if owner.kind is Kind.MONSTER:
            found = [self._monster_stat(self.model.names[key], name) for key in owner.values]
            return UNKNOWN if UNKNOWN in found else NUMBER
        if owner.kind is Kind.ITEM:
            return gear.property_type(self, name)
        if owner.kind is Kind.UNKNOWN:
            return UNKNOWN

        if owner.kind is not Kind.PLAYER:
            return self._nothing_to_read(value, owner)

        symbol = self.resolve(name, Scope(scope.within), "stat", "stat {} = 0")
        if symbol is None:
            return UNKNOWN
        if not is_players_own(symbol):
            message = f"`{name.written}` does not belong to any one player."
            return self.mismatch(value.span, message, f"Write just `{name.written}`.")
        if scope.above is not None and not self._you(value, scope):
            return UNKNOWN
        return self._named(name, symbol, scope)

    def _nothing_to_read(self, value: nodes.Field, owner: Type) -> Type:
        written, wanted = value.owner.span.text, value.name.written
        symbol = self.model.symbol_at(value.owner)
        hint = "Before a dot goes a player, a monster, an item or a hand."
        if owner.kind is Kind.GROUP:
            (group,) = owner.values
            hands = [it for it in self.model.declared(decl.Hand) if it.group.key == group]
            hint = f"Name one of its members, or go through them with `each one in {group}:`."
            if hands:
                hint = f"For the one in hand, write `{hands[0].name.written}.{wanted}`."
        elif isinstance(symbol, decl.Stat) and value.name.key in WORDS_FOR_FULL:
            hint = f"For the maximum of a bar, write `full({written})`."
        elif isinstance(symbol, Local) and symbol.word == "parameter":
            hint += f" To hand the rule an item, write its parameter as `item {written}`."
        message = f"{quoted(value.owner)} is {described(owner)}, so it has no `{wanted}`."
        return self.mismatch(value.owner.span, message, hint)

    def _monster_stat(self, monster: decl.Named, name: nodes.Name) -> Type:
        assert isinstance(monster, decl.Monster)
        stats = {stat.name.key: stat for stat in monster.stats}
        if name.key in stats:
            self.bind(name, stats[name.key])
            return NUMBER
        hint = f"Add `{name.written} = …` to the line of `{monster.name.written}`."
        if name.span.file in self.model.source.borrowed:
            message = f"`{monster.name.written}` has no `{name.written}`, which a rule needs."
            related = ((name.span, "needed here"),)
            return self.fault("unknown-name", monster.name.span, message, hint, related=related)
        self.unknown("unknown-name", name, f"stat of `{monster.name.written}`", stats, hint)
        return UNKNOWN

    def _dice(self, value: nodes.Dice | nodes.SizedDice, scope: Scope) -> Type:
        self.expect(value.count, NUMBER, scope, "a count of dice")
        if isinstance(value, nodes.SizedDice):
            self.expect(value.sides, NUMBER, scope, "a number of sides")
        if scope.no_dice:
            hint = f"Roll first, with `let result = {value.span.text[:40]}`, and use `result` here."
            if isinstance(scope.within, decl.When) and scope.no_dice.endswith("`when`"):
                hint = "Test only stats here, and roll in the block below."
            elif not isinstance(scope.within, decl.Stage | decl.Rule | decl.When | decl.Deck):
                hint = "Roll in a stat's starting value, and use that stat here."
            self.fault("misplaced", value.span, f"Dice cannot be rolled in {scope.no_dice}.", hint)
        return NUMBER

    def _amount(self, value: Expr, scope: Scope, place: str) -> Type:
        """A number or a percentage."""
        given = self.expression(value, scope)
        if given.kind in (Kind.NUMBER, Kind.PERCENT):
            return given
        self.require(value, given, NUMBER, place)
        return UNKNOWN

    def _arithmetic(self, value: nodes.Arithmetic, scope: Scope) -> Type:
        place = f"`{value.operator}`"
        left = self._amount(value.left, scope, place)
        right = self._amount(value.right, scope, place)
        if UNKNOWN in (left, right):
            return UNKNOWN
        if value.operator in "+-":
            self.require(value.right, right, left, f"this {place}")
            return left if left == right else UNKNOWN
        if value.operator == "/" or left == PERCENT:
            self.require(value.right, right, NUMBER, place)
            return left
        return right

    def _compare(
        self, value: Expr, others: list[Expr], ordered: bool, scope: Scope, is_list: bool = False
    ) -> None:
        left = self._amount(value, scope, "an order") if ordered else self.expression(value, scope)
        if left.kind is Kind.NAMED:
            left = self.widened(left)
            left = Type(Kind.NAMED, left.values, loose=True)
        for other in others:
            right = self.expression(other, scope)
            if right.kind in (Kind.ITEM, Kind.GROUP):
                left = self.as_thing(value, left)
            if left.kind is Kind.ITEM:
                right = self.as_thing(other, right)

            if right.kind is Kind.GROUP and left.kind is not Kind.GROUP and is_list:
                self.require(value, left, gear.members_type(self, other, scope), "this group")
            else:
                self.require(other, right, left, "this comparison")

    def _call(self, call: nodes.Call, scope: Scope) -> Type:
        name, arguments = call.name, call.arguments
        declared = self.model.names.get(name.key)
        if name.key in ("min", "max", "abs") or (
            name.key in ("full", "count") and not isinstance(declared, decl.Grid | decl.Rule)
        ):
            self.bind(name, BUILTINS[name.key])
            return self._function(call, scope)

        symbol = self.resolve(name, scope, "rule or grid", "rule {}:")
        if isinstance(symbol, decl.Rule) and symbol.word == "rule":
            return self._answer(symbol, name, arguments, scope)
        if isinstance(symbol, decl.Grid) and self.count_arguments(name, arguments, 2):
            for argument, keys in zip(arguments, grid_keys(symbol), strict=True):
                names = tuple(key.key for key in keys if isinstance(key, nodes.Name))
                wanted = Type(Kind.NAMED, names, loose=True) if names else NUMBER
                self.expect(argument, wanted, scope, "this key of the grid")
            return self.declared_type(symbol, name)

        if symbol and not isinstance(symbol, decl.Grid):
            hint = "Only rules, grids and the likes of `min` do. To multiply, write `*`."
            self.mismatch(name.span, f"`{name.written}` takes nothing in brackets.", hint)
        for argument in arguments:
            self.expression(argument, scope)
        return UNKNOWN

    def _function(self, call: nodes.Call, scope: Scope) -> Type:
        name, arguments = call.name, call.arguments
        wanted = 1 if name.key in ("abs", "full", "count") else max(1, len(arguments))
        if not self.count_arguments(name, arguments, wanted):
            return UNKNOWN

        if name.key == "count":
            return gear.count_type(self, arguments[0], scope)

        first = self._amount(arguments[0], scope, f"`{name.key}`")
        for other in arguments[1:]:
            self.expect(other, first, scope, f"this `{name.key}`")
        if name.key == "full" and first != UNKNOWN:
            bar = self.model.symbol_at(arguments[0])
            if not (isinstance(bar, decl.Stat) and bar.word == "bar"):
                hint = "Declare it with `bar` in place of `stat`."
                return self.mismatch(call.span, "Only a bar remembers its starting value.", hint)
        return first

    def count_arguments(self, name: nodes.Name, arguments: tuple[Expr, ...], wanted: int) -> bool:
        if len(arguments) != wanted:
            message = (
                f"`{name.written}` takes {counted(wanted, 'value')}, but is given {len(arguments)}."
            )
            hint = "Put them in brackets, with commas between." if wanted else "Leave them out."
            rule = self.model.symbol_at(name)
            if wanted and isinstance(rule, decl.Rule):
                hint = _how_to_call(rule)
            self.mismatch(name.span, message, hint)
        return len(arguments) == wanted

    def _answer(
        self, rule: decl.Rule, name: nodes.Name, arguments: tuple[Expr, ...], scope: Scope
    ) -> Type:
        if scope.no_rules:
            hint = f"Use it first, with `let answer = {name.written}`, or declare it as a `value`."
            return self.fault(
                "misplaced", name.span, f"A rule cannot be used in {scope.no_rules}.", hint
            )
        answer = self.use_rule(rule, name, arguments, scope)
        if answer.kind is not Kind.NOTHING:
            return answer
        hint = f"Write `do {name.written}` on its own line, or give the rule a `return true`."
        if self.model.source.whole:
            self.mismatch(name.span, f"The rule `{name.written}` gives no answer.", hint)
        return UNKNOWN


def _how_to_call(rule: decl.Rule) -> str:
    parameters = ", ".join(each.written.upper() for each in rule.parameters)
    hint = f"Write it like `{rule.name.written}({parameters})`."
    if "group" in rule.kinds:
        group = rule.parameters[rule.kinds.index("group")].written
        hint += f" {group.upper()} is one group, declared like `group {group}: first, second`."
    return hint


def grid_keys(grid: decl.Grid) -> tuple[list[nodes.Key], list[nodes.Key]]:
    return [row.key for row in grid.rows], list(grid.columns)
